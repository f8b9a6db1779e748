//! Meanings that hold alike in several languages, each for the kinds that its grammar has.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Meaning, Role, Sort, when};

/// A list with one of these in its name is run through in order, or read by position.
const SEQUENCES: &str = "(?i)step|stage|phase|pipe|chain|order|sequence|priorit|fallback|middleware|plugin|preset|hook\
    |handler|interceptor|filter|transform|rule|pattern|matcher|route|redirect|rewrite|migration|patch|layer|polic|task\
    |command|queue|column|field|input|output|param|arg|want|expect";

/// A record that holds code, or says when it applies, may be one of several that are tried in turn.
const BEHAVIOUR: &str = r#"(?i)\A(?:[^"'`(]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)*?(?:\(|=>)|[{,]\s*["']?(?:path|pattern|match\w*|regexp?|test|when|if|condition|run|up|sql|order|priority|rank|index|version|after|before)["']?\s*:"#;

/// A list of plain records that each start with their name is a catalogue, where they are looked up.
#[rustfmt::skip]
pub(super) const fn catalogue(records: &'static str) -> [Meaning; 2] {
    let record = when(records).playing(Role::Element).not_under(SEQUENCES);
    [
        record.matching(r#"^\{\s*["']?(?i:id|slug|key|name|label|title|\w+_(?:id|name))["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|(\d+))"#)
            .unless(BEHAVIOUR).then(&[Keyed(Exact), Commutes(Sort::Record)]),
        record.matching(r#"^\{\s*["']?(?i:id|slug)["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|(\d+))"#).then(&[Has(Claims, "id", Exact)]),
    ]
}

/// Storing a name or a constant in a member calls nothing, so stores to distinct members cannot meet.
#[rustfmt::skip]
pub(super) const fn store(statements: &'static str) -> Meaning {
    when(statements)
        .matching(r#"^(\w+(?:\.#?\w+)+)\s*(?::[^=\n]+)?=\s*(?:[\w.]+|\[\]|\{\}|"[^"$\\{]*"|'[^']*');?$"#)
        .then(&[Named(Exact), Has(Sets, "member", Exact), Commutes(Sort::Store)])
}

/// Every assertion has to hold, so their order cannot make a test pass that would have failed.
pub(super) const fn check(statements: &'static str, pattern: &'static str) -> Meaning {
    when(statements)
        .matching(pattern)
        .then(&[Commutes(Sort::Assertion)])
}

/// Two assertions of what one expression equals may contradict each other. The pattern gives it.
pub(super) const fn equality(statements: &'static str, pattern: &'static str) -> Meaning {
    when(statements)
        .matching(pattern)
        .then(&[Has(Sets, "expectation", Exact)])
}

/// A function's parameters, its result and who may call it are declared apart.
pub(super) const fn signature(parts: &'static str) -> Meaning {
    when(parts).then(&[Commutes(Sort::Signature)])
}

/// What a caller may leave out stands after all that it must pass.
pub(super) const fn optional(parts: &'static str) -> Meaning {
    when(parts).then(&[Trails(1)])
}

/// What takes all the rest of a list stands last in it.
pub(super) const fn rest(parts: &'static str) -> Meaning {
    when(parts).then(&[Trails(2)])
}

/// A constant whose value is a number or a code, where the grammar does not mark the value.
#[rustfmt::skip]
pub(super) const fn constant(definitions: &'static str) -> Meaning {
    when(definitions).matching(r#"^[^=\n]*=\s*["']?([A-Za-z_-]*\d+)(?:["'](?:\.freeze)?)?;?$"#).then(&[Numbered])
}

/// A row that starts with a whole number, which may be its place in a series.
pub(super) const fn numbered_row(rows: &'static str) -> Meaning {
    when(rows)
        .matching(r"^[(\[]\s*(\d+)\s*,\s*[^\d\s-]")
        .then(&[Numbered])
}

/// Arms for distinct literals take distinct values, wherever they stand.
#[rustfmt::skip]
pub(super) const fn literal_arm(arms: &'static str) -> Meaning {
    when(arms)
        .matching(r#"^(?:case\s+|when\s+)?(?:(?:"[^"$#{\\]*"|'[^'\\]*'|-?\d+\b|:\w+)[ \t]*(?:[,|]\s*)?)+(?:->|=>|:\s|then\b|\r?\n\s*[^\s.])"#)
        .then(&[Plays(Role::Key)])
}

/// A comment that tells a tool how to read the file, which it can be told only once, at the top.
pub(super) const fn pragma(pattern: &'static str) -> Meaning {
    when("comment")
        .matching(pattern)
        .then(&[Has(Claims, "pragma", Exact), Leads(3)])
}

/// The first handler that fits an error takes it. So those for the standard classes that others
/// derive from go last: `wide` ones, `wider` ones, and the `widest`, which take all.
pub(super) const fn handlers(
    clauses: &'static str,
    [wide, wider, widest]: [&'static str; 3],
) -> [Meaning; 4] {
    [
        when(clauses).then(&[Ranks(0)]),
        when(clauses).matching(wide).then(&[Ranks(1)]),
        when(clauses).matching(wider).then(&[Ranks(2)]),
        when(clauses).matching(widest).then(&[Ranks(3)]),
    ]
}

/// What is spread into a record would replace a key before it, which would then have no effect.
pub(super) const fn spread(parts: &'static str) -> Meaning {
    when(parts).then(&[Prefers(-1)])
}
