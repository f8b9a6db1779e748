//! Differences between two sequences of anything.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};
use umpire_syntax::outline::words;

/// A run of the old sequence and the run of the new one that stands in its place.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) fn changes<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Change> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(0),
    };
    input.update_before(old);
    input.update_after(new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let span = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Change {
            old: span(hunk.before),
            new: span(hunk.after),
        })
        .collect()
}

/// How often each name and number occurs in a text.
#[derive(PartialEq)]
pub(super) struct Terms<'a> {
    counts: HashMap<&'a [u8], usize>,
    total: usize,
}

impl<'a> Terms<'a> {
    pub(super) fn of(text: &'a [u8]) -> Self {
        let mut terms = Terms {
            counts: HashMap::new(),
            total: 0,
        };
        for term in words::terms(text) {
            *terms.counts.entry(term).or_default() += 1;
            terms.total += 1;
        }
        terms
    }

    pub(super) fn count(&self, term: &[u8]) -> usize {
        self.counts.get(term).copied().unwrap_or(0)
    }

    /// From 0, with no term in common, to 1.
    pub(super) fn likeness(&self, other: &Terms<'_>) -> f32 {
        2.0 * self.shared(other) as f32 / (self.total + other.total).max(1) as f32
    }

    /// The share of the shorter text that is also in the longer.
    pub(super) fn containment(&self, other: &Terms<'_>) -> f32 {
        self.shared(other) as f32 / self.total.min(other.total).max(1) as f32
    }

    fn shared(&self, other: &Terms<'_>) -> usize {
        self.counts
            .iter()
            .map(|(term, &count)| count.min(other.count(term)))
            .sum()
    }
}
