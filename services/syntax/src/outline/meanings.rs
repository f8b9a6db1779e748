//! Applies a profile's meanings to a part.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::{Captures, Regex};

use super::number::{number, numbered};
use super::part::{Part, Tie};
use super::words::reading;
use crate::format::Format;
use crate::profile::{Bond, Effect, Meaning, Patterns, Role, Sort, Spelling};
use crate::wildcard;

/// In bytes. A longer line is not searched further back for what introduces a part.
const LONGEST_OPENING: usize = 200;

/// Applies those that read the part alone. `by_kind` has a bit for each that selects its kind.
pub(super) fn of_bare(part: &mut Part<'_>, format: &Format, by_kind: u64) {
    apply(part, format, by_kind & format.meanings & !format.with_lead);
    // The system reads only a file's first line, so a second such line would be passed over.
    let is_near_top = || {
        let mut above = part.file[..part.start].lines().skip(1);
        above.all(|it| matches!(it.trim_ascii(), [] | [b'#', ..] | [b'/', b'/', ..]))
    };
    if part.text().starts_with(b"#!") && !part.text().starts_with(b"#![") && is_near_top() {
        part.place.leads = u8::MAX;
        part.ties.push(Tie {
            bond: Bond::Claims,
            noun: "first line",
            name: "#!".to_owned(),
        });
    }
}

/// Moves into `part` what belongs to it from the end of `parts`, and applies the other meanings.
pub(super) fn with_lead<'a>(
    part: &mut Part<'a>,
    parts: &mut Vec<Part<'a>>,
    format: &Format,
    by_kind: u64,
) {
    take_lead(part, parts);
    apply(part, format, by_kind & format.meanings & format.with_lead);
}

/// Makes `part` a member of its parent's set, if it is of `kinds` or only stands between members.
pub(super) fn in_set(part: &mut Part<'_>, kinds: &str) {
    let is_member = part.role != Role::Comment && wildcard::any(kinds, part.kind);
    if !is_member && part.role != Role::Token {
        return;
    }
    part.place.commutes = Some(Sort::Member);
    if matches!(part.role, Role::Element | Role::Other) {
        part.role = Role::Entry;
        part.key = Some(reading(part.bare_text()).replace('\'', "\""));
    }
}

fn selects(meaning: &Meaning, patterns: &Patterns, part: &Part<'_>, text: &[u8]) -> bool {
    let scope = part.scope.as_deref().unwrap_or_default();
    let is_under = |keys: &str| {
        keys.split('|')
            .any(|keys| wildcard::fits(keys.trim(), scope))
    };
    let before = || {
        let near = &part.file[part.start.saturating_sub(LONGEST_OPENING)..part.start];
        near.rsplit_once_str("\n").map_or(near, |(_, line)| line)
    };
    let nearest = || scope.rsplit(" > ").next().unwrap_or_default().as_bytes();
    meaning.role.is_none_or(|role| role == part.role)
        && meaning.under.is_none_or(is_under)
        && patterns.after.is_in(before) != Some(false)
        && patterns.text.is_in(|| text) != Some(false)
        && patterns.not_under.is_in(nearest) != Some(true)
        && patterns.unless.is_in(|| text) != Some(true)
}

fn apply(part: &mut Part<'_>, format: &Format, chosen: u64) {
    for (meaning, patterns) in format.table.meanings(chosen) {
        let text = if meaning.has_lead {
            part.text()
        } else {
            part.bare_text()
        };
        if !selects(meaning, patterns, part, text) {
            continue;
        }
        let pattern = || patterns.text.regex();
        let name = |spelling| {
            pattern()
                .captures(text)
                .map(|found| spelled(&found, spelling))
        };
        for effect in meaning.effects {
            match *effect {
                Effect::Plays(role) => part.role = role,
                Effect::Named(spelling) => part.name(name(spelling).unwrap_or_default()),
                Effect::Keyed(spelling) => (part.key, part.names) = (name(spelling), Vec::new()),
                Effect::Numbered => {
                    part.number = name(Spelling::Exact).and_then(|it| numbered(&it))
                }
                Effect::Joins => part.is_prefix = true,
                Effect::Inert => part.place.is_inert = true,
                Effect::Commutes(sort) => part.place.commutes = Some(sort),
                Effect::Gathers(kinds) => part.gathers = kinds,
                Effect::Leads(by) => part.place.leads = by,
                Effect::Trails(by) => part.place.trails = by,
                Effect::Ranks(rank) => part.place.rank = Some(rank),
                Effect::Prefers(taste) => part.place.taste = taste,
                Effect::Ends(is_final) => part.is_final = is_final,
                Effect::Pins => part.is_pin = true,
                Effect::Has(bond, noun, spelling) => {
                    let names = names(pattern(), text, spelling);
                    part.ties
                        .extend(names.map(|(name, _)| Tie { bond, noun, name }));
                }
            }
        }
    }
}

/// The name that each match gives, and where the match is.
pub(super) fn names(
    pattern: &Regex,
    text: &[u8],
    spelling: Spelling,
) -> impl Iterator<Item = (String, Range<usize>)> {
    // A branch of the pattern with no group only passes over some text.
    let found = (pattern.captures_iter(text))
        .filter(|found| found.len() == 1 || found.iter().flatten().nth(1).is_some());
    found.map(move |found| {
        (
            spelled(&found, spelling),
            found.get(0).map_or(0..0, |it| it.range()),
        )
    })
}

fn spelled(found: &Captures<'_>, spelling: Spelling) -> String {
    let groups = found.iter().skip(1).flatten();
    let name = groups.map(|group| reading(group.as_bytes())).join(" ");
    let step = |step| {
        if str::starts_with(step, [':', '{', '<', '[']) {
            "{}"
        } else {
            step
        }
    };
    match spelling {
        Spelling::Exact => name,
        Spelling::Value => {
            number(name.as_bytes()).map_or(name, |it| it.value.cast_signed().to_string())
        }
        Spelling::AnyCase => name.to_lowercase(),
        Spelling::Package => name.to_lowercase().replace(['_', '.'], "-"),
        Spelling::Route => name
            .trim_end_matches('/')
            .replace(" :", " /:")
            .split('/')
            .map(step)
            .join("/")
            .to_lowercase(),
    }
}

/// Moves the attributes before `part`, and the comments with no blank line after them, into it.
fn take_lead<'a>(part: &mut Part<'a>, parts: &mut Vec<Part<'a>>) {
    let leads = |part: &Part| part.role == Role::Comment || part.is_prefix;
    if part.role == Role::Token || leads(part) {
        return;
    }
    while let Some(last) = parts.pop_if(|last| {
        let touches = last.file[last.end()..part.range.start]
            .find_iter("\n")
            .count()
            < 2;
        // These must stay where they are, whatever is put before the part under them.
        let is_pinned = last.role == Role::Comment
            && (last.place.binds()
                || last.text().starts_with(b"#!")
                || last.text().contains_str("-*-"));
        leads(last)
            && !is_pinned
            && last.separator.is_none()
            && (touches || last.role != Role::Comment)
    }) {
        part.range.start = last.range.start;
        part.lead.push(last);
    }
    part.lead.reverse();
}
