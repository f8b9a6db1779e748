//! Text with no profile of its own, and what holds for the sections and items of any document.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Meaning, Profile, Role, when};

pub(super) static TEXT: Profile = Profile {
    meanings: &[MEANINGS, LINES],
    ..Profile::PLAIN
};

#[rustfmt::skip]
pub(super) const MEANINGS: &[Meaning] = &[
    when("section").in_files("*change* *history* *news* *release*")
        .matching(r"(?i)^([#=]+)?\s*[\[(]?(unreleased)[\])]?\s*(?:\r?\n|$)").then(&[Named(AnyCase)]),
    when("section").in_files("*change* *history* *news* *release*")
        .matching(r"(?i)^([#=]+)?\s*[\[(]?(?:unreleased|upcoming|next|vnext|pending|in development|tbd)(?: (?:release|version|changes))?[\])]?\s*(?:\r?\n|$|- |\()")
        .then(&[Has(Claims, "pending release", Exact)]),
    when("section").in_files("*change* *history* *news* *release*")
        .matching(r"(?i)^(?:[#=]+ *)?\[?(?:v|version )?(\d+\.\d+[\w.+-]*)").then(&[Has(Claims, "release", Exact)]),
    when("").in_files("*change* *history* *news* *release*").matching(r"(?mi)^(?:[#=]+ *)?[\[(]?(unreleased)[\])]?[ \r]*$")
        .then(&[Has(ClaimsInFile, "heading", AnyCase)]),
    // Others refer to a numbered section by its number.
    when("section").matching(r"^(?:[#=]+ +)?(?:((?:[A-Za-z]+[ -]?#?)?\d+(?:\.\d+)*|[A-Za-z]+ [A-Z])(?:[.):]| -| \xE2\x80[\x93\x94]) |(\d+\.\d+) [A-Z])")
        .then(&[Has(Claims, "section number", AnyCase)]),
    when("").in_files("*.md *.markdown *.mdx *.mdc *.adoc *.rst *.tex").matching(HEADING_NUMBER).then(&[Has(ClaimsInFile, "section number", AnyCase)]),
    when("").in_files("*.md *.markdown *.mdx").matching(r"(?m)^(?s:```.*?\n```)|^(?:[-*+] +(?:\[.\] +)?)?\*\*([A-Z]+-?\d+)(?:[.:]|\*\*)")
        .then(&[Has(ClaimsInFile, "item number", Exact)]),
    when("").in_files("*.md *.markdown *.mdx").matching(r"(?m)^(?s:```.*?\n```)|^\|[ *`\[]*([A-Z]+-?\d+)[ *`\]]*[|(]")
        .then(&[Has(ClaimsInFile, "row number", Exact)]),
    when("section").matching(IN_SERIES).then(&[Numbered]),
];

#[rustfmt::skip]
const LINES: &[Meaning] = &[
    when("entry block").in_files("*.rst *.mdx *.adoc *.txt").matching(IN_SERIES).then(&[Numbered]),
    when("").in_files("*.rst *.adoc").matching(r"(?m)^\.\. _([\w .-]+):\s*|^\[(?:\[|#)([\w-]+)\]+\s*").then(&[Has(ClaimsInFile, "label", AnyCase)]),
    when("").in_files("*.svg").matching(r#"\sid="([^"]+)"#).then(&[Has(ClaimsInFile, "id", Exact)]),
    when("").in_files("*.tex").matching(r"%.*|\\label\{([^{}#]+)\}").then(&[Has(ClaimsInFile, "label", Exact)]),
    when("block").in_files("*.lua").under("").matching(r"^(?:local\s+)?function\s+([\w.:]+)").then(&[Plays(Role::Member), Named(Exact)]),
    // What stands before the `=` are a function's name and its parameters, and it may have many clauses.
    when("block").in_files("*.hs *.elm *.purs").under("").matching(r"^([a-z]\S*) [^=\n]*=").then(&[Keyed(Exact)]),
    when("block").in_files("*.hs *.elm *.purs").under("").matching(r"^([a-z]\S* ::?) ").then(&[Plays(Role::Member), Named(Exact)]),
    when("block").in_files("*.astro").under("").matching(r"^(---)$").then(&[Has(Claims, "front matter's fence", Exact)]),
    when("section block").in_files("*.rst").matching(r"(?m)^\.\. \[(\d+|#[\w-]+)\] ").then(&[Has(Claims, "footnote", AnyCase)]),
];

/// A heading or an item that starts with its number, as against a date or a version.
pub(super) const IN_SERIES: &str =
    r"^(?:[#=]+ +|[-*+] +(?:\[.\] +)?)?[*\[]*((?:[A-Za-z]+[ -]?#?)?\d+)[.):*\]]*\s";

/// A number or a letter that starts a heading: after its marks, in a command, or over a rule.
const HEADING_NUMBER: &str = concat!(
    r"(?m)^(?s:```.*?\n```)",
    r"|^(?:[#=]+ +|\\(?:chapter|(?:sub)*section)\*?\{)((?:[A-Za-z]+[ -]?#?)?\d+(?:\.\d+)*|[A-Za-z]+ [A-Z])(?:[.):]| -| \xE2\x80[\x93\x94]) ",
    r"|^((?:[A-Za-z]+[ -]?)?\d+)[.):] .*\n[=~^-]{4,}\r?$",
);
