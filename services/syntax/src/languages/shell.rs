//! Shell scripts.

use super::common;
use super::ties::{RUNS_MAKE, RUNS_SCRIPT};
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{Is, Meaning, Names, Profile, Reader, Role, Sharing, Words, nouns, when};

pub(super) static SHELL: Profile = Profile {
    name: "shell",
    files: "*.sh *.bash *.zsh *.bats",
    programs: "sh bash dash ksh zsh",
    reader: Reader::Grammar(|| tree_sitter_bash::LANGUAGE.into()),
    traits: &[Code, SigilReads],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        comments: "#",
        separators: "",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    names: Some(&NAMES),
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("command").matching(RUNS_MAKE).then(&[Has(Needs, nouns::MAKE_TARGET, Exact)]),
    when("command").matching(RUNS_SCRIPT).then(&[Has(Needs, "script", Exact)]),
    when("command").matching(r"^(?:(?:exit|return|break|continue)\b|exec\s+[^\d<>\s-])").then(&[Ends(true)]),
    when("variable_assignment declaration_command").under("").matching(r"^(?:(?:export|readonly)\s+)?([A-Z][A-Z\d_]*)=[^$`]*$")
        .then(&[Plays(Role::Key), Keyed(Exact)]),
    when("variable_assignment declaration_command").matching(r#"^[^=]*="?\$\{?([1-9])(?::?[-?=][^}]*)?\}?"?$"#).then(&[Has(Claims, "argument", Exact)]),
    when("case_item").matching(r"^\(?([^)]*)\)").then(&[Plays(Role::Case), Named(Exact), Ranks(0)]),
    when("case_item").matching(r"^\*\)").then(&[Ranks(1)]),
    common::constant("variable_assignment declaration_command").playing(Role::Key),
    when("case_item").matching(r"(?:^\(?|\|)\s*([^\s|)]+)|\)(?s:.*)").unless(r"^[^)]*[*?\[]|;&$").then(&[Has(Claims, "pattern", Exact)]),
    when("case_item").matching(r"^[\w|-]+\)(?s:.*);;$").then(&[Plays(Role::Key)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Declaration, "function_definition"),
    (Is::Array, "array"),
    (Is::String, "string raw_string ansi_c_string heredoc_redirect concatenation"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "variable_name word"),
    (Is::Opaque, "subscript"),
];

static NAMES: Names = Names {
    family: "shell",
    sharing: Sharing::Loading,
    defines: &[
        ("function_definition", Function, "name"),
        ("variable_assignment", Variable, "name"),
    ],
    labels: &[
        ("command", "argument"),
        ("case_item", "value"),
        ("concatenation array file_redirect", ""),
    ],
    ..Names::NONE
};
