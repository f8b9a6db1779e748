//! JSON.

use super::common;
use super::ties::RUNS_SCRIPT;
use crate::loaders;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Bodies, Is, Meaning, Profile, Reader, Role, Words, nouns, when};

pub(super) static JSON: Profile = Profile {
    name: "JSON",
    files: "*.json *.jsonc *.ipynb *.webmanifest *.xcstrings",
    reader: Reader::Grammar(|| tree_sitter_json::LANGUAGE.into()),
    kinds: &[PARTS],
    words: Words {
        comments: "// /*",
        ..Words::NONE
    },
    bodies: Bodies::Braces,
    loads: loaders::json,
    meanings: &[MEANINGS, &common::catalogue("object")],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("pair").in_files("*/composer.json").under("require*").matching(r#"^"([\w.-]+/[\w.-]+)"#).then(&[Has(Provides, nouns::COMPOSER_PACKAGE, AnyCase)]),
    when("pair").in_files("*/package.json").under("scripts").matching(r#"^"([^"]+)"#).then(&[Has(Provides, "script", Exact)]),
    when("pair").in_files("*/package.json").under("scripts").matching(RUNS_SCRIPT).then(&[Has(Needs, "script", Exact)]),
    when("object").in_files("*.ipynb").under("cells").matching(r#"(?m)^\s*"id":\s*"([^"]+)"#).then(&[Has(Claims, "cell id", Exact)]),
    // Of a package's conditions, the first that holds is taken.
    when("pair").in_files("*/package.json").under("exports* | imports > *").matching(r#"^"[a-z]"#)
        .then(&[Plays(Role::Member), Ranks(0)]),
    when("pair").in_files("*/package.json").under("exports* | imports > *").matching(r#"^"types""#).then(&[Ranks(-1)]),
    when("pair").in_files("*/package.json").under("exports* | imports > *").matching(r#"^"default""#).then(&[Ranks(1)]),
    when("pair").in_files("*/package.json */composer.json").under("*ependencies | *overrides | resolutions | require*").then(&[Pins]),
    when("pair").in_files("*/package.json").under("*ependencies").matching(r#"^"([^"]+)"#)
        .then(&[Has(Provides, "npm package", Exact)]),
    // In these lists only an exception, which starts with `!`, has a place.
    when("array").in_files("*/package.json */tsconfig*.json */jsconfig.json *schema.json")
        .after(r#""(?:files|keywords|workspaces|include|exclude|types|lib|required|enum)"\s*:\s*$"#).unless(r#""!"#).then(&[Gathers("string")]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Key, "pair"),
    (Is::Array, "array"),
    (Is::List, "array object"),
    (Is::String, "string"),
];
