//! CSS and SCSS.

use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{Bodies, Is, Meaning, Profile, Reader, Role, Words, when};

pub(super) static CSS: Profile = Profile {
    name: "CSS",
    files: "*.css",
    reader: Reader::Grammar(|| tree_sitter_css::LANGUAGE.into()),
    meanings: &[MEANINGS],
    ..STYLES
};

pub(super) static SCSS: Profile = Profile {
    name: "SCSS",
    files: "*.scss",
    reader: Reader::Grammar(tree_sitter_scss::language),
    meanings: &[MEANINGS, SASS],
    ..STYLES
};

const STYLES: Profile = Profile {
    traits: &[LooseQuotes],
    kinds: &[&[(Is::String, "string_value"), (Is::List, "selectors")]],
    words: Words {
        comments: "/* //",
        ..Words::NONE
    },
    bodies: Bodies::Braces,
    ..Profile::PLAIN
};

/// The later of two rules or declarations wins, so only what is looked up by name is free.
#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("charset_statement").then(&[Leads(2)]),
    when("import_statement").then(&[Prefers(-1)]),
    when("import_statement").in_files("*.css").then(&[Leads(1)]),
    when("rule_set").matching(r"^([^{]+)").then(&[Plays(Role::Member), Named(Exact)]),
    when("keyframes_statement").matching(r"^([^{]+)").then(&[Plays(Role::Declaration), Named(Exact)]),
    when("declaration").matching(r"^([\w$-]+)").then(&[Plays(Role::Member), Named(Exact)]),
    when("declaration").matching(r"^(?:--|\$)").then(&[Plays(Role::Key)]),
    // A shorthand sets all of its longhands anew.
    when("declaration").matching(r"^(?:margin|padding|border|background|font|flex|grid|outline|overflow|transition|animation|list-style|text-decoration|mask)-")
        .then(&[Ranks(0)]),
    when("declaration").matching(r"^(?:top|right|bottom|left|line-height|row-gap|column-gap)\s*:").then(&[Ranks(0)]),
    when("declaration").matching(r"^border-(?:top|right|bottom|left|color|style|width|radius)\s*:").then(&[Ranks(-1)]),
    when("declaration").matching(r"^(?:all|margin|padding|border|background|font|flex|grid|outline|overflow|transition|animation|list-style|text-decoration|mask|inset|gap)\s*:")
        .then(&[Ranks(-2)]),
];

#[rustfmt::skip]
const SASS: &[Meaning] = &[
    when("use_statement").matching(r"^([^;]+)").then(&[Plays(Role::Import), Named(Exact), Prefers(-2)]),
    when("mixin_statement function_statement").matching(r"^(@\w+\s+[\w-]+)").then(&[Plays(Role::Declaration), Named(Exact)]),
];
