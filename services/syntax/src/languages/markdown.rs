//! Markdown.

use super::prose;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Bodies, Is, Meaning, Profile, Reader, Role, Words, when};

pub(super) static MARKDOWN: Profile = Profile {
    name: "Markdown",
    files: "*.md *.markdown *.mdc",
    reader: Reader::Grammar(|| tree_sitter_md::LANGUAGE.into()),
    kinds: &[PARTS],
    words: Words {
        separators: "",
        ..Words::NONE
    },
    bodies: Bodies::Sections,
    meanings: &[MEANINGS, prose::MEANINGS],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("section").matching(r"(?m)^\[([^\^\]][^\]]*)\]:\s").then(&[Has(Claims, "link label", AnyCase)]),
    when("").matching(r"(?m)^(?s:```.*?\n```)|^\[(\^[^\]\s]+)\]:").then(&[Has(ClaimsInFile, "footnote", AnyCase)]),
    when("").matching(r"(?m)^(?s:```.*?\n```)|^(---)\r?\n(?:[\w-]+:.*\n(?:(?: |- ).*\n)*)+---").then(&[Has(ClaimsInFile, "front matter", Exact)]),
    when("pipe_table_row").matching(r"^\|[\s*`\[]*((?:[A-Z]+-?|#)?\d+)[\s*`\]]*[|(]").then(&[Has(Claims, "row number", Exact)]),
    when("list_item paragraph").matching(r"^(?:[-*+]\s+(?:\[.\]\s+)?)?\*\*([A-Z]+-?\d+)(?:[.:]|\*\*)").then(&[Has(Claims, "item number", Exact)]),
    // A row that starts with a term, as against a step's number, is about that term.
    when("pipe_table_row").matching(r"^\|\s*([^|\d\s][^|]*?)\s*\|").then(&[Plays(Role::Entry), Keyed(Exact)]),
    // A numbered list is numbered afresh when it is shown.
    when("list_item").playing(Role::Entry).matching(prose::IN_SERIES).then(&[Numbered]),
];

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
