//! The diff by lines, with each change placed where git's merge places it.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Interner, Token};
use itertools::Itertools;

use crate::diff::{self, Change};

/// How many of the lines that two texts start or end with alike take part in their diff.
const MARGIN: usize = 256;
/// The histogram diff takes quadratic time where every other line is edited.
const MOST_LINES: usize = 30_000;

/// The diff crate would first cut off all that the texts start and end with alike. Git keeps those
/// lines, and they bear on where a change is put, so each text is wrapped in a token of its own.
pub(crate) fn changes(old: &[&[u8]], new: &[&[u8]]) -> Vec<Change> {
    let start = (old.iter().zip(new)).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let [start, end] = [start, end].map(|alike| alike.saturating_sub(MARGIN));
    if old.len() + new.len() - 2 * (start + end) > MOST_LINES {
        return diff::changes(old.iter(), new.iter());
    }
    let mut interner = Interner::new(old.len() - start - end);
    let [before, after] = [(old, 0), (new, 1)].map(|(lines, which)| {
        let inner = lines[start..lines.len() - end].iter().map(Ok);
        let wrapped = [Err(which)].into_iter().chain(inner).chain([Err(which)]);
        wrapped
            .map(|line| interner.intern(line))
            .collect::<Vec<Token>>()
    });
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Histogram, &before, &after, interner.num_tokens());
    let flags = |count: usize, is_changed: fn(&Diff, u32) -> bool| {
        let at = |line| {
            (start..count - end)
                .contains(&line)
                .then(|| line - start + 1)
        };
        let flag = |line| at(line).is_some_and(|at| is_changed(&diff, at as u32));
        (0..count).map(flag).collect_vec()
    };
    let mut removed = flags(old.len(), Diff::is_removed);
    let mut added = flags(new.len(), Diff::is_added);
    slide(old, &mut removed, &added);
    slide(new, &mut added, &removed);
    let pairs = gaps(&removed).zip(gaps(&added));
    let changes = pairs.filter(|(old, new)| !old.is_empty() || !new.is_empty());
    changes.map(|(old, new)| Change { old, new }).collect()
}

/// The changed lines before each unchanged one, and after the last. Two texts have equally many.
fn gaps(changed: &[bool]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    changed.split(|changed| !changed).map(move |run| {
        start += run.len() + 1;
        start - run.len() - 1..start - 1
    })
}

/// A run of changed lines that ends as the text before it does could as well stand higher. Runs are
/// joined where they can meet, and each is put opposite a change in the other text, or else lowest.
fn slide(lines: &[&[u8]], changed: &mut [bool], opposite: &[bool]) {
    let is_opposed = gaps(opposite).map(|gap| !gap.is_empty()).collect_vec();
    let mut run = Run {
        lines,
        changed,
        at: 0..0,
        gap: 0,
    };
    while run.advance() {
        let mut opposed;
        loop {
            let length = run.at.len();
            while run.up() {}
            opposed = is_opposed[run.gap].then_some(run.gap);
            while run.down() {
                opposed = is_opposed[run.gap].then_some(run.gap).or(opposed);
            }
            if run.at.len() == length {
                break;
            }
        }
        while opposed.is_some_and(|gap| gap < run.gap) && run.up() {}
    }
}

struct Run<'a> {
    lines: &'a [&'a [u8]],
    changed: &'a mut [bool],
    at: Range<usize>,
    /// How many unchanged lines come before it.
    gap: usize,
}

impl Run<'_> {
    fn advance(&mut self) -> bool {
        let Some(skipped) = self.changed[self.at.end..].iter().position(|&it| it) else {
            return false;
        };
        self.gap += skipped;
        self.at = self.at.end + skipped..self.at.end + skipped;
        self.join_neighbours()
    }

    fn up(&mut self) -> bool {
        let Range { start, end } = self.at;
        if start == 0 || self.lines[start - 1] != self.lines[end - 1] {
            return false;
        }
        self.changed.swap(start - 1, end - 1);
        (self.at, self.gap) = (start - 1..end - 1, self.gap - 1);
        self.join_neighbours()
    }

    fn down(&mut self) -> bool {
        let Range { start, end } = self.at;
        if self.lines.get(end) != Some(&self.lines[start]) {
            return false;
        }
        self.changed.swap(start, end);
        (self.at, self.gap) = (start + 1..end + 1, self.gap + 1);
        self.join_neighbours()
    }

    fn join_neighbours(&mut self) -> bool {
        let (before, after) = (&self.changed[..self.at.start], &self.changed[self.at.end..]);
        self.at.start -= before.iter().rev().take_while(|&&it| it).count();
        self.at.end += after.iter().take_while(|&&it| it).count();
        true
    }
}
