//! Markdown.

use crate::profile::{Bodies, Is, Profile, Reader, Words};

pub(super) static MARKDOWN: Profile = Profile {
    name: "Markdown",
    files: "*.md *.markdown",
    reader: Reader::Grammar(|| tree_sitter_md::LANGUAGE.into()),
    kinds: &[PARTS],
    words: Words {
        separators: "",
        ..Words::NONE
    },
    bodies: Bodies::Sections,
    ..Profile::PLAIN
};

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Key, "link_reference_definition"),
    (Is::Transparent, "list"),
    (Is::Array, "pipe_table"),
    (Is::String, "code_fence_content indented_code_block html_block minus_metadata"),
    (Is::Prose, "paragraph inline pipe_table_cell"),
    (Is::Section, "section"),
    (Is::ListItem, "list_item"),
];
