//! A side's changes that have no trace in a resolution.
//!
//! A change is suspect where the result departs from the side's own lines. Its words are then
//! counted: a merge that keeps everything has each word as often as the two sides together, less
//! the base. A word that is short of that count, and that stands in no line like its own, is lost.
//! Counting is what lets a change be moved, wrapped or folded into the other side's line.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::words::{Class, Word};

use super::text::{Line, Pool, Text, is_term, shared, terms, words};
use crate::diff::{Change, changes};
use crate::version::Version;

/// One of a side's changes, or the part of it that is gone.
pub(super) struct Loss<'a> {
    /// In the result, from 1.
    pub line: usize,
    pub how: How,
    pub lines: Vec<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum How {
    /// The side wrote the lines, and the result lacks them.
    Dropped,
    /// The side removed or replaced the lines, and the result has them.
    Kept,
    /// The side moved the lines into or out of a block, and the result does not.
    Unnested,
}

/// The versions of a file, as one side sees them.
pub(super) struct Inquiry<'t, 'a> {
    pub base: &'t Text<'a>,
    pub own: &'t Text<'a>,
    pub other: &'t Text<'a>,
    pub result: &'t Text<'a>,
    /// Lines that whoever resolved the merge wrote or moved, in this file or another.
    pub written: &'t Pool<'a>,
    /// Lines of the base, trimmed, that neither side keeps in their file.
    pub superseded: &'t HashSet<&'a [u8]>,
    pub is_prose: bool,
    pub is_indented: bool,
}

/// A run of the side's lines, and what the result has in its place.
struct Departure<'a> {
    change: Change,
    pool: OnceCell<Pool<'a>>,
}

impl<'a> Inquiry<'_, 'a> {
    pub(super) fn losses(&self) -> Vec<Loss<'a>> {
        let edits = self.base.changes_to(self.own);
        let departures = (self.own.changes_to(self.result).into_iter()).map(|change| Departure {
            change,
            pool: OnceCell::new(),
        });
        let departures = departures.collect_vec();
        let in_edit = |edit: &Change| {
            let first = departures.partition_point(|it| it.change.old.end < edit.new.start);
            let end = departures.partition_point(|it| it.change.old.start <= edit.new.end);
            self.in_edit(edit, &departures[first..end])
        };
        let mut losses = edits.iter().filter_map(in_edit).collect_vec();
        if self.is_indented {
            let departures = departures.into_iter().map(|it| it.change).collect_vec();
            losses.extend(self.unnested(&edits, &departures));
        }
        losses
    }

    fn in_edit(&self, edit: &Change, near: &[Departure<'a>]) -> Option<Loss<'a>> {
        let (old, new) = (
            &self.base.lines[edit.old.clone()],
            &self.own.lines[edit.new.clone()],
        );
        if near.is_empty() && !old.iter().any(|line| self.is_back(line)) {
            return None;
        }
        let [removed, inserted] = changed_words(old, new);
        let dropped = edit.new.clone().zip(&inserted).filter_map(|(at, words)| {
            let departure = near.get(near.partition_point(|it| it.change.old.end <= at))?;
            let line = &self.own.lines[at];
            (departure.change.old.contains(&at) && self.is_dropped(line, words, departure))
                .then_some((departure, line.raw))
        });
        let dropped = dropped.collect_vec();
        if let Some((place, _)) = dropped.first() {
            return Some(Loss {
                line: self.result.number_at(place.change.new.start),
                how: How::Dropped,
                lines: dropped.iter().map(|(_, line)| *line).collect(),
            });
        }
        let kept = old.iter().zip(&removed);
        let kept = kept.filter(|(line, words)| self.is_kept(line, words, near));
        let kept = kept.map(|(line, _)| line).collect_vec();
        let (first, from) = (
            kept.first()?,
            near.first().map_or(0, |it| it.change.new.start),
        );
        let further = (self.result.lines[from..].iter()).position(|line| line.key == first.key);
        Some(Loss {
            line: self.result.number_at(from + further.unwrap_or(0)),
            how: How::Kept,
            lines: kept.iter().map(|line| line.raw).collect(),
        })
    }

    /// Whether the result has a line that the base had once, and the side has no more.
    fn is_back(&self, line: &Line<'a>) -> bool {
        self.own.count_line(line) == 0
            && self.base.count_line(line) == 1
            && self.other.count_line(line) == 1
            && self.result.count_line(line) > 0
    }

    /// Whether a line of the side's is gone, with some of the words that it brought.
    fn is_dropped(&self, line: &Line<'a>, new: &[Word<'a>], place: &Departure<'a>) -> bool {
        let copies = self.result.count_line(line);
        let own_terms = terms(line.raw);
        if own_terms.is_empty()
            || self.base.count_line(line) == 0 && self.superseded.contains(line.raw.trim_ascii())
            || copies >= self.own.count_line(line)
            || copies > self.other.count_line(line)
        {
            return false;
        }
        let pools = [self.pool(place), self.written];
        let is_missing = |word: &&Word<'a>| {
            self.surplus(word.text) < 0 && !pools.iter().any(|it| it.traces(word.text, &own_terms))
        };
        let missing = self.telling(new).filter(is_missing).collect_vec();
        !missing.is_empty()
            && !self.is_overtaken(line, &missing, place)
            && !self.is_fitted(&own_terms, &missing)
    }

    /// Whether a line of the base's is still there, with the words that the side took out of it.
    fn is_kept(&self, line: &Line<'a>, gone: &[Word<'a>], near: &[Departure<'a>]) -> bool {
        let [base, own, other, result] =
            [self.base, self.own, self.other, self.result].map(|text| text.count_line(line));
        let own_terms = terms(line.raw);
        let gone = self.telling(gone).collect_vec();
        if own_terms.is_empty() || gone.is_empty() {
            return false;
        }
        let is_near = |word: &[u8]| near.iter().any(|it| self.pool(it).traces(word, &own_terms));
        if own < base && result > own + (other - base).max(0) {
            return self.is_back(line) || is_near(own_terms[0]);
        }
        let survives = |word: &&&Word<'a>| {
            self.surplus(word.text) > 0
                && self.other.count_word(word.text) > self.own.count_word(word.text)
                && is_near(word.text)
        };
        // Only the other side's own edit of the line explains that some of its words are gone.
        let surviving = gone.iter().filter(survives).count();
        surviving == gone.len() || other < base && 2 * surviving > gone.len()
    }

    /// The words that carry a change. Punctuation does only where nothing else changed.
    fn telling<'w>(&self, words: &'w [Word<'a>]) -> impl Iterator<Item = &'w Word<'a>> {
        let is_prose = self.is_prose;
        let only_marks = words.iter().all(|word| word.class == Class::Mark);
        let is_sign = move |word: &Word<'_>| word.class == Class::Operator || only_marks;
        (words.iter()).filter(move |word| is_term(word) || !is_prose && is_sign(word))
    }

    /// How much more often the result has a word than a merge that keeps everything would.
    fn surplus(&self, word: &[u8]) -> isize {
        let [base, own, other, result] =
            [self.base, self.own, self.other, self.result].map(|text| text.count_word(word));
        result - (own + other - base)
    }

    /// Whether the side raised a version, and a line like its own has a higher one.
    fn is_overtaken(&self, line: &Line<'a>, missing: &[&Word<'a>], place: &Departure<'a>) -> bool {
        let Some(version) = missing
            .iter()
            .find_map(|word| as_version(word.text, line.raw))
        else {
            return false;
        };
        let is_name = |term: &&[u8]| !is_number(term);
        let names = terms(line.raw).into_iter().filter(is_name).collect_vec();
        let rivals = self.result.lines[place.change.new.clone()].iter();
        rivals.take(1000).any(|rival| {
            let (own, numbers): (Vec<_>, Vec<_>) = terms(rival.raw).into_iter().partition(is_name);
            let mut versions = numbers.iter().filter_map(|it| Version::parse(it));
            shared(&names, &own) == names.len()
                && self.base.count_line(rival) == 0
                && versions.any(|other| other > version)
        })
    }

    /// Whether the line was written again with other names in place of the missing ones, or with
    /// another number where both sides had taken the same.
    fn is_fitted(&self, own: &[&[u8]], missing: &[&Word<'a>]) -> bool {
        let may_change = |word: &&Word<'a>| match word.class {
            Class::Number => self.other.count_word(word.text) > self.base.count_word(word.text),
            class => class == Class::Name,
        };
        let wanted = missing.iter().unique_by(|word| word.text).count();
        let mut rewritten = own.iter().flat_map(|term| self.written.holding(term));
        missing.iter().all(may_change)
            && rewritten.any(|line| {
                let is_new = |term: &&&[u8]| !own.contains(term) && self.surplus(term) > 0;
                let common = shared(own, line);
                4 * common >= own.len() + line.len()
                    && line.iter().filter(is_new).count() >= if self.is_prose { 1 } else { wanted }
            })
    }

    /// Lines whose indentation the side changed, and the result has as the base did.
    fn unnested(&self, edits: &[Change], departures: &[Change]) -> Option<Loss<'a>> {
        let depth = |line: &Line<'_>| line.raw.len() - line.raw.trim_ascii_start().len();
        let undone = self.own.lines.iter().enumerate().filter_map(|(at, own)| {
            let base = &self.base.lines[counterpart(edits, at, |it| (&it.new, &it.old))?];
            let result = &self.result.lines[counterpart(departures, at, |it| (&it.old, &it.new))?];
            let is_undone = depth(own) != depth(base) && depth(result) == depth(base);
            (is_undone && !terms(own.raw).is_empty()).then_some((result.number, own.raw))
        });
        let (numbers, lines): (Vec<_>, Vec<_>) = undone.unzip();
        Some(Loss {
            line: *numbers.first()?,
            how: How::Unnested,
            lines,
        })
    }

    fn pool<'d>(&self, departure: &'d Departure<'a>) -> &'d Pool<'a> {
        let lines = &self.result.lines[departure.change.new.clone()];
        (departure.pool).get_or_init(|| Pool::of(lines.iter().map(|line| line.raw)))
    }
}

/// For each old line the words that an edit removes, and for each new line those that it inserts.
fn changed_words<'a>(old: &[Line<'a>], new: &[Line<'a>]) -> [Vec<Vec<Word<'a>>>; 2] {
    let all = [old, new].map(|lines| {
        let numbered = lines.iter().enumerate();
        let words = numbered.flat_map(|(at, line)| words(line.raw).map(move |word| (at, word)));
        words.collect_vec()
    });
    let [before, after] = (all.each_ref()).map(|words| words.iter().map(|(_, word)| word.text));
    let mut changed = [old, new].map(|lines| vec![Vec::new(); lines.len()]);
    for change in changes(before, after) {
        for (which, range) in [change.old, change.new].into_iter().enumerate() {
            for (line, word) in &all[which][range] {
                changed[which][*line].push(word.clone());
            }
        }
    }
    changed
}

/// Where an unchanged line stands in the other text. `ends` gives a change's own run, then the other's.
fn counterpart(
    changes: &[Change],
    line: usize,
    ends: impl Fn(&Change) -> (&Range<usize>, &Range<usize>),
) -> Option<usize> {
    let passed = changes.partition_point(|change| ends(change).0.start <= line);
    match passed.checked_sub(1).map(|last| ends(&changes[last])) {
        Some((own, other)) => line.checked_sub(own.end).map(|beyond| other.end + beyond),
        None => Some(line),
    }
}

/// A bare `1.5` is a version only where its line says so.
fn as_version(word: &[u8], line: &[u8]) -> Option<Version> {
    let is_decimal = word.to_str().is_ok_and(|text| text.parse::<f64>().is_ok());
    let is_pinned = ["version", "==", ">=", "^", "~", "\"", "@"]
        .iter()
        .any(|sign| line.to_ascii_lowercase().contains_str(sign));
    Version::parse(word).filter(|_| !is_decimal || is_pinned)
}

fn is_number(term: &[u8]) -> bool {
    matches!(term, [b'0'..=b'9', ..] | [b'v', b'0'..=b'9', b'.', ..])
}
