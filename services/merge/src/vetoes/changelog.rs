//! A new changelog entry must not land in a release that it was not written for.

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::{Genre, heading};

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};
use crate::version::Version;

const PENDING: [&str; 11] = [
    "unreleased",
    "upcoming",
    "next release",
    "next version",
    "vnext",
    "in development",
    "pending",
    "not yet",
    "to be ",
    "tbd",
    "not released",
];

/// In words.
const LONGEST_PLAIN_HEADING: usize = 6;

/// An entry's first line, with the release that it is under.
struct Entry<'a> {
    at: usize,
    line: &'a [u8],
    release: Release<'a>,
}

#[derive(Clone, Copy, Default)]
struct Release<'a> {
    heading: &'a [u8],
    is_pending: bool,
}

pub(super) fn misplaced(parents: &Parents, draft: &Draft, veto: &mut impl FnMut(usize, Hazard)) {
    let Some(last) = draft
        .hunks
        .last()
        .filter(|_| draft.outline.genre() == Genre::Changelog)
    else {
        return;
    };
    let released = entries(&draft.outline.text()[..last.end])
        .into_iter()
        .filter(|entry| !entry.release.is_pending);
    let placed = released.filter_map(|entry| {
        let hunk = draft.hunks.partition_point(|hunk| hunk.end <= entry.at);
        (draft.hunks.get(hunk)?.start <= entry.at).then_some((hunk, entry))
    });
    let old = LazyCell::new(|| {
        parents
            .blobs
            .base
            .lines()
            .map(<[u8]>::trim_ascii)
            .collect::<HashSet<_>>()
    });
    let written_under = LazyCell::new(|| {
        let all = Side::BOTH
            .into_iter()
            .flat_map(|side| entries(&parents.blobs[side]));
        all.map(|entry| (entry.line, entry.release))
            .into_group_map()
    });
    for (hunk, Entry { line, release, .. }) in placed.filter(|(_, entry)| !old.contains(entry.line))
    {
        let is_meant = |meant: &Release| {
            !meant.is_pending && Version::find(meant.heading) == Version::find(release.heading)
        };
        if written_under
            .get(line)
            .is_some_and(|meant| !meant.iter().any(is_meant))
        {
            let [entry, heading] = [line, release.heading].map(Excerpt::of);
            veto(hunk, Hazard::Released { entry, heading });
        }
    }
}

fn entries(text: &[u8]) -> Vec<Entry<'_>> {
    let is_pending = |line: &[u8]| {
        let line = line.to_ascii_lowercase();
        let starts_word = |at: usize| !line[..at].last().is_some_and(u8::is_ascii_alphabetic);

        PENDING
            .iter()
            .any(|word| line.find_iter(word).any(starts_word))
    };
    let (mut entries, mut release, mut at) = (Vec::new(), Release::default(), 0);
    // A release may say that it is pending in a line between its heading and its first entry.
    let mut in_preface = false;
    for (line, next) in text
        .lines_with_terminator()
        .chain([&b""[..]])
        .tuple_windows()
    {
        // A plain text file has no mark for a heading but that it starts with the release.
        let starts_with_release = || {
            let first = line.fields().take(2).collect_vec().join(&b' ');
            line[0].is_ascii_alphanumeric()
                && line.fields().count() <= LONGEST_PLAIN_HEADING
                && (Version::find(&first).is_some() || !in_preface && is_pending(&first))
        };
        if heading(line.trim_ascii_end(), next).is_some() || starts_with_release() {
            in_preface = is_pending(line) || Version::find(line).is_some();
            if in_preface {
                release = Release {
                    heading: line.trim_ascii(),
                    is_pending: is_pending(line),
                };
            }
        } else if matches!(line.trim_ascii_start(), [b'-' | b'*' | b'+', b' ', ..]) {
            in_preface = false;
            entries.push(Entry {
                at,
                line: line.trim_ascii(),
                release,
            });
        } else if in_preface {
            release.is_pending |= is_pending(line);
        }
        at += line.len();
    }
    entries
}
