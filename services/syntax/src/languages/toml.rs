//! TOML.

use crate::profile::{Is, Profile, Reader, Words};

pub(super) static TOML: Profile = Profile {
    name: "TOML",
    files: "*.toml",
    reader: Reader::Grammar(|| tree_sitter_toml_ng::LANGUAGE.into()),
    kinds: &[PARTS],
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    ..Profile::PLAIN
};

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Declaration, "table"),
    (Is::Key, "pair"),
    (Is::Array, "array"),
    (Is::List, "array inline_table"),
    (Is::String, "string"),
    (Is::NameFirst, "table"),
];
