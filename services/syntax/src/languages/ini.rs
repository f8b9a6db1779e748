//! INI files: sections in square brackets, with keys.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Meaning, Profile, Role, Words, when};

pub(super) static INI: Profile = Profile {
    name: "INI",
    files: "*.ini *.cfg *.gitmodules",
    words: Words {
        comments: "# ;",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("section").then(&[Plays(Role::Declaration)]),
    when("block").matching(r"^([\w.-]+)\s*[=:](?:[^=]|$)").then(&[Plays(Role::Key), Named(AnyCase)]),
];
