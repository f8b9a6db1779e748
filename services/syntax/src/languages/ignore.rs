//! Lists of patterns for the files that a tool leaves alone.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Blocks, Meaning, Profile, Reader, Role, Sort, Words, when};

pub(super) static IGNORE: Profile = Profile {
    name: "ignore patterns",
    files: "*/.*ignore *.gitignore *.dockerignore",
    reader: Reader::Lines(Blocks::Listed),
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

/// The last pattern that fits a path decides, so only an exception has a place.
#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("block section").matching(r"^([^#!].*)").then(&[Plays(Role::Key), Keyed(Exact), Ranks(0), Commutes(Sort::Pattern)]),
    when("block").matching(r"^(!.*)").then(&[Plays(Role::Member), Keyed(Exact), Ranks(1)]),
];
