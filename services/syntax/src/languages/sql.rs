//! SQL.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Is, Meaning, Profile, Reader, Role, Trait, Words, when};

pub(super) static SQL: Profile = Profile {
    name: "SQL",
    files: "*.sql",
    reader: Reader::Grammar(|| tree_sitter_sequel::LANGUAGE.into()),
    traits: &[Trait::Routines, Trait::AltersTables],
    kinds: &[PARTS],
    words: Words {
        comments: "-- /*",
        separators: ", ;",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

/// Statements run in order. Only an index is needed by none that follows.
#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("statement").matching(r#"(?i)^create\s+(?:unique\s+)?(table|view|type|index|trigger)\s+(?:concurrently\s+)?(?:if\s+not\s+exists\s+)?(?:public\.)?["`]?([\w.]+)"#)
        .then(&[Plays(Role::Member), Named(AnyCase)]),
    when("statement").matching(r"(?i)^create\s+index\b").then(&[Plays(Role::Declaration)]),
    when("statement").matching(r#"(?i)^alter\s+table\s+["`]?([\w.]+)["`]?\s+add\s+column\s+["`]?(\w+)"#).then(&[Has(Claims, "column", AnyCase)]),
    when("column_definition").matching(r#"^["`]?(\w+)"#).then(&[Plays(Role::Member), Named(AnyCase)]),
    when("statement").matching(r#"(?i)^insert\s+into\s+["`]?([\w.]+)["`]?\s*(?:\([^)]*\)\s*)?values\s*\((\d+),"#).then(&[Has(Claims, "row number", AnyCase)]),
    when("list").matching(r"^\((\d+),").then(&[Has(Claims, "row number", Exact)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Mark, "keyword_*"),
    (Is::Comment, "marginalia"),
    (Is::Statements, "program"),
    (Is::Array, "insert"),
    (Is::List, "insert list column_definitions select_expression"),
    (Is::String, "literal"),
];
