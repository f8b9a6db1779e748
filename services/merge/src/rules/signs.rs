//! Signs in the text, beyond its syntax, that two changes are or are not related.

use std::collections::HashSet;

use bstr::ByteSlice;
use globset::GlobBuilder;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};

use umpire_syntax::outline::words::{Class, terms, words};
use umpire_syntax::outline::{Genre, Part, Role, Sort};

use super::records::share_a_new_value;
use crate::diff::Terms;
use crate::drafts::Drafts;
use crate::version::Version;

/// An entry with this share of its words in another may be the same news told twice.
const SAME_NEWS: f32 = 0.85;
/// Two parts that share this much of their words are about one thing, or follow one pattern.
const ALIKE: f32 = 0.6;
/// A side that removes one line from this many places is retiring it.
const SWEEP: usize = 3;

/// The first words of the names of matchers, conversions and plain questions.
const QUESTIONS: &str = "to as is isinstance has hasattr contains includes starts startswith ends endswith exists len size count str some ok err";

/// The lines that each side has been clearing out of a file, by [`Side`].
pub(super) struct Sweeps<'a>([HashSet<&'a [u8]>; 2]);

impl<'a> Sweeps<'a> {
    pub(super) fn of(drafts: &'a Drafts) -> Self {
        let counts = drafts.parents.blobs.each_ref().map(|blob| {
            let lines = blob.lines().take_while(|_| drafts.format().holds_code());
            lines.map(<[u8]>::trim_ascii).counts()
        });
        Sweeps(Side::BOTH.map(|side| {
            let before = counts.base.iter();
            let swept = before.filter(|&(line, &count)| {
                count >= SWEEP
                    && count >= counts[side].get(line).unwrap_or(&0) + SWEEP
                    && terms(line).nth(2).is_some()
            });
            swept.map(|(line, _)| *line).collect()
        }))
    }

    /// Whether one side of a hunk adds such a line of the other's. The new code then follows a
    /// pattern that is being retired, and syntax cannot tell if that matters.
    pub(super) fn are_missed_in(&self, hunk: &Sides<Vec<u8>>) -> bool {
        Side::BOTH.into_iter().any(|side| {
            let [old, new] = [&hunk.base, &hunk[side]].map(|text| {
                let lines = text.lines().map(<[u8]>::trim_ascii);
                lines
                    .filter(|it| self.0[side.other() as usize].contains(it))
                    .counts()
            });
            new.iter().any(|(line, count)| Some(count) > old.get(line))
        })
    }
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
        _ if target.place.commutes == Some(Sort::Member) => same_number,
        _ if target.place.commutes == Some(Sort::Pattern) => {
            covers(target, source) || covers(source, target)
        }
        _ if target.place.commutes == Some(Sort::Record) => {
            target.key == source.key || share_a_new_value(target, source)
        }
        (Role::Entry, Role::Entry) => {
            let same_subject = match subject(target).zip(subject(source)) {
                Some((one, other)) => one == other,
                None => is_modelled_on(target, source),
            };
            same_news() || genre == Genre::Prose && same_subject
        }
        // A document has one title, and a changelog one section for each release.
        (Role::Section, Role::Section) if genre == Genre::Prose => {
            same_news() || both_titles(|title| title.starts_with("# "))
        }
        (Role::Section, Role::Section) if genre == Genre::Changelog => {
            let releases = [target, source].map(|it| Version::find(it.key.as_ref()?.as_bytes()));
            both_titles(|title| title.to_lowercase().contains("unreleased"))
                || releases[0].is_some() && releases[0] == releases[1]
        }
        (Role::Section, _) | (_, Role::Section) => false,
        (Role::Declaration, Role::Declaration) if genre == Genre::Settings => false,
        _ => same_number || are_overloads() || !claims(target).is_disjoint(&claims(source)),
    }
}

/// Whether all that an assertion calls is, by its name, a question that changes nothing.
pub(super) fn only_asks(assertion: &Part<'_>) -> bool {
    let calls = words(assertion.bare_text()).tuple_windows();
    let calls = calls.filter(|(name, next)| name.class == Class::Name && next.text == b"(");
    // The assertion's own name has no space or bracket before it.
    let head = assertion.bare_text().find_byteset(b" (").unwrap_or(0);
    calls
        .filter(|(name, _)| name.range.start > head)
        .all(|(name, _)| {
            let end = (1..name.text.len()).find(|&at| !name.text[at].is_ascii_lowercase());
            let first = &name.text[..end.unwrap_or(name.text.len())];
            (QUESTIONS.split(' ')).any(|word| first.eq_ignore_ascii_case(word.as_bytes()))
        })
}

/// Whether a pattern of an ignore file fits all that another does.
fn covers(wide: &Part<'_>, narrow: &Part<'_>) -> bool {
    let [wide, narrow] = [wide, narrow].map(|part| part.bare_text().to_str_lossy());
    let wide = match wide.trim_end_matches('/') {
        anchored if anchored.contains('/') => anchored.trim_start_matches('/').to_owned(),
        anywhere => format!("**/{anywhere}"),
    };
    let glob = GlobBuilder::new(&wide).literal_separator(true).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(narrow.trim_matches('/')))
}

/// Whether two parts are mostly the same words.
fn is_modelled_on(one: &Part<'_>, other: &Part<'_>) -> bool {
    Terms::of(one.bare_text()).likeness(&Terms::of(other.bare_text())) >= ALIKE
}

/// What an entry in a directory or glossary is about: the link or the term that it starts with.
fn subject<'p>(entry: &'p Part<'_>) -> Option<&'p [u8]> {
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
