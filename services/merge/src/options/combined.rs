//! What applying both sides' changes gives for one hunk.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{squeezed, terms};

use crate::plan::{Fate, Order, Plan};
use crate::render::Written;
use crate::verdict::Making;

pub(super) struct Combined {
    pub text: Vec<u8>,
    pub making: Making,
    pub authors: Vec<(Range<usize>, Side)>,
}

impl Combined {
    /// What is at `range` in a written plan, unless it brings back what a side deleted.
    pub(super) fn cut(
        written: &Written,
        range: Range<usize>,
        making: Making,
        sides: &Sides<Vec<u8>>,
    ) -> Option<Combined> {
        let text = written
            .text
            .get(range.clone())
            .filter(|text| keeps_deletions(sides, text))?;
        let first = written
            .authors
            .partition_point(|(it, _)| it.end <= range.start);
        let inside = written.authors[first..]
            .iter()
            .take_while(|(it, _)| it.start < range.end);
        let within = |at: usize| at.clamp(range.start, range.end) - range.start;
        Some(Combined {
            text: text.to_vec(),
            making: Making {
                alone: Side::BOTH.into_iter().find(|&side| sides[side] == text),
                is_merged: true,
                ..making
            },
            authors: inside
                .map(|(it, side)| (within(it.start)..within(it.end), *side))
                .collect(),
        })
    }
}

/// Notes in `makings` what a reader should know of `plan` as written in `order`. `place` gives
/// the makings that a plan bears on.
pub(super) fn note(
    plan: &Plan<'_>,
    order: Order,
    makings: &mut [Making],
    place: impl Fn(&Plan<'_>) -> Range<usize>,
) {
    plan.walk(&mut |plan| match &plan.fate {
        Fate::Higher(_) => makings[place(plan)]
            .iter_mut()
            .for_each(|it| it.has_higher = true),
        Fate::Within(within) => {
            for (one, next) in within.ordered(order).into_iter().tuple_windows() {
                if let (Some(first), Some(second)) = (one.placed_by(), next.placed_by())
                    && first != second
                {
                    makings[place(next)]
                        .iter_mut()
                        .for_each(|it| it.first = it.first.or(Some(first)));
                }
            }
        }
        _ => {}
    });
}

/// Whether every line that a side removed or changed is gone from `text`. A merge of parts misses
/// one that the other side has wrapped in a new parent.
fn keeps_deletions(sides: &Sides<Vec<u8>>, text: &[u8]) -> bool {
    let lines = |text: &[u8]| {
        let lines = text.lines().filter(|line| terms(line).next().is_some());
        lines
            .map(|line| squeezed(line.trim_end_with(|c| ", \t\\".contains(c))))
            .counts()
    };
    let (counts, kept) = (sides.each_ref().map(|text| lines(text)), lines(text));
    counts.base.iter().all(|(line, &before)| {
        let [target, source] = Side::BOTH.map(|side| counts[side].get(line).copied().unwrap_or(0));
        let (fewer, more) = (target.min(source), target.max(source));
        let most = fewer + more.saturating_sub(before);
        fewer >= before || kept.get(line).is_none_or(|&kept| kept <= most)
    })
}
