//! INI files: sections in square brackets, with keys.

use crate::profile::{Effect, Profile, Role, Words, when};

pub(super) static INI: Profile = Profile {
    name: "INI",
    files: "*.ini *.cfg *.gitmodules",
    words: Words {
        comments: "# ;",
        ..Words::NONE
    },
    meanings: &[&[when("section").then(&[Effect::Plays(Role::Declaration)])]],
    ..Profile::PLAIN
};
