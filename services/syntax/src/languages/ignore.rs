//! Lists of patterns for paths: those that a tool leaves alone, and their owners or attributes.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Blocks, Meaning, Profile, Reader, Role, Sort, Trait, Words, when};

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

pub(super) static BY_PATH: Profile = Profile {
    name: "settings by path",
    files: "*/codeowners */.gitattributes",
    reader: Reader::Lines(Blocks::Listed),
    traits: &[Trait::LastFitWins],
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    ..Profile::PLAIN
};

/// The last pattern that fits a path decides, so only an exception has a place.
#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("block section").matching(r"^([^#!].*)").then(&[Plays(Role::Key), Keyed(Exact), Ranks(0), Commutes(Sort::Pattern)]),
    when("block").matching(r"^(!.*)").then(&[Plays(Role::Member), Keyed(Exact), Ranks(1)]),
];
