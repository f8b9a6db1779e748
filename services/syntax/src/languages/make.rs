//! Makefiles, by their lines.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Blocks, Meaning, Profile, Reader, Role, Words, when};

pub(super) static MAKE: Profile = Profile {
    name: "Make",
    files: "*/makefile */gnumakefile *.mk",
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
    when("block").under("").matching(r"^([\w$(][^=:#\n]*):(?:[^:=\n][^=\n]*)?(?:\n|$)").then(&[Plays(Role::Declaration), Named(Exact)]),
    when("block").under("").matching(r"^\.PHONY:\s*\S+$").then(&[Joins]),
    when("block").under("").matching(r"^(?:export\s+)?([\w.-]+)\s*[:?]?=").then(&[Plays(Role::Member), Named(Exact)]),
];
