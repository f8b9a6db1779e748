//! Signs in the text, beyond its syntax, that two changes are or are not related.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};

use umpire_syntax::outline::words::{Class, terms, words};
use umpire_syntax::outline::{Genre, Part, Role};

use crate::diff::Terms;
use crate::drafts::Drafts;
use crate::plan::Plan;

/// An entry with this share of its words in another may be the same news told twice.
const SAME_NEWS: f32 = 0.85;
/// A side that removes one line from this many places is retiring it.
const SWEEP: usize = 3;

/// Whether one side of a hunk adds a line that the other has been clearing out of the file.
/// The new code then follows a pattern that is being retired, and syntax cannot tell if that matters.
pub(super) fn misses_sweep(drafts: &Drafts, hunk: &Sides<Vec<u8>>) -> bool {
    let blobs = &drafts.parents.blobs;
    let misses = |side: Side| {
        let mut added = hunk[side].lines().map(<[u8]>::trim_ascii).counts();
        for line in hunk.base.lines() {
            added
                .entry(line.trim_ascii())
                .and_modify(|count| *count = count.saturating_sub(1));
        }
        added.retain(|line, count| *count > 0 && terms(line).nth(2).is_some());
        let [before, after] = [&blobs.base, &blobs[side.other()]].map(|blob| {
            let lines = blob
                .lines()
                .take_while(|_| !added.is_empty())
                .map(<[u8]>::trim_ascii);
            lines.filter(|line| added.contains_key(line)).counts()
        });
        (before.iter()).any(|(line, &count)| count >= after.get(line).unwrap_or(&0) + SWEEP)
    };
    drafts.format().holds_code() && Side::BOTH.into_iter().any(misses)
}

/// Whether two additions with different names may still be after one thing.
pub(super) fn may_compete(target: &Part<'_>, source: &Part<'_>, genre: Genre) -> bool {
    let same_number = target
        .number
        .zip(source.number)
        .is_some_and(|(one, other)| one.value == other.value);
    // A route, a command or a wire name is given as a string in an attribute.
    let claims = |part: &Part<'_>| -> HashSet<Vec<u8>> {
        let attributes = part
            .lead()
            .iter()
            .filter(|lead| lead.role != Role::Comment)
            .map(Part::text);
        let inline = part.bare_text().lines().take_while(|line| {
            line.trim_start().starts_with(b"@") || line.trim_start().starts_with(b"[")
        });
        let tag = part.bare_text().ends_with(b"`").then(|| part.bare_text());
        let claiming = attributes
            .chain(inline)
            .chain(tag)
            .filter(|text| !text.contains_str("cfg") && !text.contains_str("Suppress"));
        claiming
            .filter_map(|text| words(text).find(|word| word.class == Class::Quoted))
            .map(|word| word.text.to_vec())
            .collect()
    };
    let are_overloads = || {
        let names = [target, source].map(|part| Some(part.key.as_ref()?.split_once('(')?.0));
        names[0].is_some_and(|name| !name.contains(' ')) && names[0] == names[1]
    };
    let same_news = || {
        let tickets = |part: &Part<'_>| -> HashSet<Vec<u8>> {
            part.text()
                .split_str("#")
                .skip(1)
                .filter_map(|rest| terms(rest).next())
                .filter(|term| term[0].is_ascii_digit())
                .map(<[u8]>::to_vec)
                .collect()
        };
        Terms::of(target.text()).containment(&Terms::of(source.text())) >= SAME_NEWS
            || !tickets(target).is_disjoint(&tickets(source))
    };
    let both_titles = |holds: fn(&str) -> bool| {
        [target, source]
            .iter()
            .all(|part| part.key.as_deref().is_some_and(holds))
    };
    match (target.role, source.role) {
        (Role::Entry, Role::Entry) => {
            same_news() || genre == Genre::Prose && subject(target) == subject(source)
        }
        // A document has one title, and a changelog one pending release.
        (Role::Section, Role::Section) if genre == Genre::Prose => {
            same_news() || both_titles(|title| title.starts_with("# "))
        }
        (Role::Section, Role::Section) if genre == Genre::Changelog => {
            both_titles(|title| title.to_lowercase().contains("unreleased"))
        }
        (Role::Section, _) | (_, Role::Section) => false,
        (Role::Declaration, Role::Declaration) if genre == Genre::Settings => false,
        _ => same_number || are_overloads() || !claims(target).is_disjoint(&claims(source)),
    }
}

/// What an entry in a directory or glossary is about: the link or the term that it starts with.
pub(super) fn subject<'p>(entry: &'p Part<'_>) -> Option<&'p [u8]> {
    if entry.names.is_empty() {
        return entry.key.as_ref().map(String::as_bytes);
    }
    let text = entry.text().get(1..)?.trim_ascii_start();
    if let Some(link) = text.strip_prefix(b"[") {
        return link.split_once_str("](").map(|(title, _)| title);
    }
    if let Some(bold) = text.strip_prefix(b"**") {
        return bold.split_once_str("**").map(|(term, _)| term);
    }
    let (term, rest) = text.strip_prefix(b"`")?.split_once_str("`")?;
    let is_defined = ["-", ":", "–", "—"]
        .iter()
        .any(|mark| rest.trim_ascii().starts_with_str(mark));
    is_defined.then_some(term)
}

/// Whether all that `side` does to a part is to reword the comments above it.
pub(super) fn only_rewords(plan: &Plan<'_>, side: Side) -> bool {
    let (Some(old), Some(new)) = (plan.base(), plan.of(side)) else {
        return false;
    };
    let is_prose = |part: &Part| part.role == Role::Comment && !is_directive(part.text());
    let is_reworded =
        |part: &Part| is_prose(part) || part.has_lead() && part.lead().iter().all(is_prose);
    plan.moved_by.is_none()
        && is_reworded(old)
        && is_reworded(new)
        && old.tail_text() == new.tail_text()
        && (old.role == Role::Comment && new.role == Role::Comment
            || old.bare_text() == new.bare_text())
}

/// Whether a comment may be meant for a tool, as `@ts-ignore`, `nolint:errcheck` and `go:build` are.
fn is_directive(comment: &[u8]) -> bool {
    let text = comment.trim_start_with(|c| "/*#! \t".contains(c));
    let first = text.fields().next().unwrap_or_default();
    let is_plain_word = first
        .trim_end_with(|c| ",.".contains(c))
        .chars()
        .all(char::is_alphanumeric);
    !first.is_empty() && text.fields().nth(2).is_none()
        || !is_plain_word && first[0].is_ascii_lowercase()
        || first.starts_with(b"@")
}
