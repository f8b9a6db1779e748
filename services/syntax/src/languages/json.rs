//! JSON.

use crate::profile::{Bodies, Effect::*, Is, Meaning, Profile, Reader, Role, Words, when};

pub(super) static JSON: Profile = Profile {
    name: "JSON",
    files: "*.json *.jsonc",
    reader: Reader::Grammar(|| tree_sitter_json::LANGUAGE.into()),
    kinds: &[PARTS],
    words: Words {
        comments: "// /*",
        ..Words::NONE
    },
    bodies: Bodies::Braces,
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

const MEANINGS: &[Meaning] = &[
    // Of a package's conditions, the first that holds is taken.
    when("pair")
        .in_files("*/package.json")
        .under("exports* | imports > *")
        .matching(r#"^"[a-z]"#)
        .then(&[Plays(Role::Member)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Key, "pair"),
    (Is::Array, "array"),
    (Is::List, "array object"),
    (Is::String, "string"),
];
