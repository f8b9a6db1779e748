//! Differences between two sequences of anything.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner, Token};
use itertools::Itertools;
use umpire_syntax::outline::words;

/// Past this many items, the histogram diff is too slow on a table with every row edited.
const LONG: usize = 1000;

/// A run of the old sequence and the run of the new one that stands in its place.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(crate) fn changes<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Change> {
    let input = interned(old, new);
    let (old, new) = (&input.before[..], &input.after[..]);
    if old.len() + new.len() <= LONG {
        return between(&input, Algorithm::Histogram, (0, 0));
    }
    let (mut found, mut next) = (Vec::new(), (0, 0));
    for (at_old, at_new) in anchors(&input).into_iter().chain([(old.len(), new.len())]) {
        let gap = (&old[next.0..at_old], &new[next.1..at_new]);
        if gap.0 != gap.1 {
            let gap = interned(gap.0.iter(), gap.1.iter());
            let is_long = gap.before.len() + gap.after.len() > LONG;
            found.extend(between(
                &gap,
                if is_long {
                    Algorithm::Myers
                } else {
                    Algorithm::Histogram
                },
                next,
            ));
        }
        next = (at_old + 1, at_new + 1);
    }
    found
}

fn interned<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> InternedInput<T> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(0),
    };
    input.update_before(old);
    input.update_after(new);
    input
}

/// The changes within `input`, which starts at `from` in the two sequences.
fn between<T>(input: &InternedInput<T>, algorithm: Algorithm, from: (usize, usize)) -> Vec<Change> {
    let mut diff = Diff::compute(algorithm, input);
    diff.postprocess_no_heuristic(input);
    let span =
        |range: Range<u32>, from: usize| from + range.start as usize..from + range.end as usize;
    let change = |hunk: imara_diff::Hunk| Change {
        old: span(hunk.before, from.0),
        new: span(hunk.after, from.1),
    };
    diff.hunks().map(change).collect()
}

/// The places of the items that each sequence has once, as many as keep their order.
fn anchors<T>(input: &InternedInput<T>) -> Vec<(usize, usize)> {
    let places = |tokens: &[Token]| {
        let mut places = vec![(0, 0); input.interner.num_tokens() as usize];
        for (at, token) in tokens.iter().enumerate() {
            places[token.0 as usize] = (places[token.0 as usize].0 + 1, at);
        }
        places
    };
    let (old, new) = (places(&input.before), places(&input.after));
    // Tokens are numbered as they are first met, so these are in the old order.
    let unique = old
        .iter()
        .zip(&new)
        .filter(|(old, new)| old.0 == 1 && new.0 == 1);
    let pairs = unique.map(|(old, new)| (old.1, new.1)).collect_vec();
    // The last pair of the best rising run of each length, and the pair before each.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let longest = std::iter::successors(ends.last().copied(), |&at| before[at]);
    longest
        .map(|at| pairs[at])
        .collect_vec()
        .into_iter()
        .rev()
        .collect()
}

/// How often each name and number occurs in a text.
#[derive(PartialEq)]
pub(crate) struct Terms<'a> {
    counts: HashMap<&'a [u8], usize>,
    total: usize,
}

impl<'a> Terms<'a> {
    pub(crate) fn of(text: &'a [u8]) -> Self {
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

    pub(crate) fn count(&self, term: &[u8]) -> usize {
        self.counts.get(term).copied().unwrap_or(0)
    }

    /// From 0, with no term in common, to 1.
    pub(crate) fn likeness(&self, other: &Terms<'_>) -> f32 {
        2.0 * self.shared(other) as f32 / (self.total + other.total).max(1) as f32
    }

    /// The share of the shorter text that is also in the longer.
    pub(crate) fn containment(&self, other: &Terms<'_>) -> f32 {
        self.shared(other) as f32 / self.total.min(other.total).max(1) as f32
    }

    fn shared(&self, other: &Terms<'_>) -> usize {
        self.counts
            .iter()
            .map(|(term, &count)| count.min(other.count(term)))
            .sum()
    }
}
