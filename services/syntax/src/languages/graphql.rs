//! GraphQL's types and their fields.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Blocks, Meaning, Profile, Reader, Role, Words, when};

pub(super) static GRAPHQL: Profile = Profile {
    name: "GraphQL",
    files: "*.graphql *.graphqls *.gql",
    reader: Reader::Lines(Blocks::Listed),
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("block").under("").matching(r"^(?:type|interface|input|enum|union|scalar)\s+(\w+)\s*(?:[{=@\n]|implements\b|$)")
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    when("block").under("").matching(r"^(fragment|query|mutation|subscription)\s+(\w+)\s*(?:[{(@]|on\b)")
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    // A field, an argument or an alias. A line of a description may have a colon too, but no type after it.
    when("block").matching(r"^(\w+)\s*(?:\((?s:.*)\))?\s*:\s*[\[\]\w!]+[ \t]*(?:[=@#,({]|$)").then(&[Plays(Role::Member), Named(Exact)]),
    when("block").in_files_with("enum ").matching(r"^([A-Z_\d]+)[ \t]*(?:[@#,]|$)").then(&[Plays(Role::Member), Named(Exact)]),
];
