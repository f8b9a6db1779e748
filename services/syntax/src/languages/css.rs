//! CSS and SCSS.

use super::ties::{READS_VARIABLE, SETS_VARIABLE};
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{Bodies, Is, Meaning, Profile, Reader, Role, Sort, Words, when};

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
    traits: &[LooseQuotes, FixedWords, Routines],
    kinds: &[&[(Is::String, "string_value"), (Is::List, "selectors")]],
    words: Words {
        comments: "/* //",
        ..Words::NONE
    },
    bodies: Bodies::Braces,
    ..Profile::PLAIN
};

const RULES: &str = "rule_set media_statement";

/// The later of two rules or declarations wins, so only what is looked up by name is free.
#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("keyframes_statement").matching(r"^@keyframes\s+([\w-]+)").then(&[Has(ProvidesHere, "animation", Exact)]),
    when("declaration").matching(r"^animation(?:-name)?\s*:\s*([\w-]+)").then(&[Has(Needs, "animation", Exact)]),
    when("declaration").matching(SETS_VARIABLE).then(&[Has(ProvidesHere, "style variable", Exact)]),
    when("declaration include_statement").matching(READS_VARIABLE).then(&[Has(Needs, "style variable", Exact)]),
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
    // Two rules that set no property in common give the same in either order.
    when(RULES).unless(r"[{;]\s*all\s*:|@(?:apply|include|extend|layer)\b").then(&[Commutes(Sort::Style)]),
    when(RULES).matching(r"[{;/]\s*(?:-\w+-)?(--[\w-]+|[a-z]+)[a-z-]*\s*:").then(&[Has(Sets, "property", Exact)]),
    // Each of these groups has a shorthand or an alias that goes by another name.
    when(RULES).matching(r"[{;/]\s*(?:inset|top|right|bottom|left)\b").then(&[Has(Sets, "offset", Exact)]),
    when(RULES).matching(r"[{;/]\s*(?:font|line-height)\b").then(&[Has(Sets, "font", Exact)]),
    when(RULES).matching(r"[{;/]\s*(?:(?:grid-)?(?:row-|column-)?gap|columns?)\b").then(&[Has(Sets, "gap", Exact)]),
    when(RULES).matching(r"[{;/]\s*(?:place|align|justify)-").then(&[Has(Sets, "alignment", Exact)]),
    when(RULES).matching(r"[{;/]\s*(?:width|height|inline-size|block-size)\b").then(&[Has(Sets, "size", Exact)]),
    when(RULES).matching(r"[{;/]\s*(?:word-wrap|overflow-wrap|white-space|text-wrap)\b").then(&[Has(Sets, "wrapping", Exact)]),
    when("selectors").then(&[Gathers("*")]),
];

#[rustfmt::skip]
const SASS: &[Meaning] = &[
    when("mixin_statement").matching(r"^@mixin\s+([\w-]+)").then(&[Has(ProvidesHere, "mixin", Exact)]),
    when("include_statement").matching(r"^@include\s+([\w-]+)").then(&[Has(Needs, "mixin", Exact)]),
    when("use_statement").matching(r"^([^;]+)").then(&[Plays(Role::Import), Named(Exact), Prefers(-2)]),
    when("mixin_statement function_statement").matching(r"^(@\w+\s+[\w-]+)").then(&[Plays(Role::Declaration), Named(Exact)]),
];
