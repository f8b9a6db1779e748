//! Text with no profile of its own, and what holds for the sections and items of any document.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Meaning, Profile, when};

pub(super) static TEXT: Profile = Profile {
    meanings: &[MEANINGS, LINES],
    ..Profile::PLAIN
};

#[rustfmt::skip]
pub(super) const MEANINGS: &[Meaning] = &[
    when("section").in_files("*change* *history* *news* *release*")
        .matching(r"(?i)^([#=]+)?\s*[\[(]?(unreleased)[\])]?\s*(?:\r?\n|$)").then(&[Named(AnyCase)]),
    // Others refer to a numbered section by its number.
    when("section").matching(r"^(?:[#=]+ +)?(?:((?:[A-Za-z]+[ -]?)?\d+(?:\.\d+)*)(?:[.):]| -| \xE2\x80[\x93\x94]) |(\d+\.\d+) [A-Z])")
        .then(&[Has(Claims, "section number", AnyCase)]),
    when("section").matching(IN_SERIES).then(&[Numbered]),
];

#[rustfmt::skip]
const LINES: &[Meaning] = &[
    when("entry block").in_files("*.rst *.mdx *.adoc *.txt").matching(IN_SERIES).then(&[Numbered]),
    when("block").in_files("*.astro").under("").matching(r"^(---)$").then(&[Has(Claims, "front matter's fence", Exact)]),
    when("section block").in_files("*.rst").matching(r"(?m)^\.\. \[(\d+|#[\w-]+)\] ").then(&[Has(Claims, "footnote", AnyCase)]),
];

/// A heading or an item that starts with its number, as against a date or a version.
pub(super) const IN_SERIES: &str =
    r"^(?:[#=]+ +|[-*+] +(?:\[.\] +)?)?[*\[]*((?:[A-Za-z]+[ -]?#?)?\d+)[.):*\]]*\s";
