//! Cuts each hunk's options out of the whole file as its plan is written.

use std::ops::Range;

use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::ParseError;

use super::combined::{Combined, note};
use crate::drafts::Drafts;
use crate::plan::{Fate, Order, Plan};
use crate::render::{self, Written};
use crate::verdict::Making;

/// Hunks are joined across at most this many bytes of merged text.
const LONGEST_JOIN: usize = 2000;

/// The file in one order, and the plans that it does not bear out.
struct Rendering<'p, 'a> {
    written: Written,
    failed: Vec<&'p Plan<'a>>,
}

/// For each hunk, what it gets in the best order and in the other.
pub(super) fn cut(
    drafts: &mut Drafts,
    plan: &Plan<'_>,
) -> Result<Vec<[Option<Combined>; 2]>, ParseError> {
    let (mut stuck, mut has_order) = (Vec::new(), false);
    plan.walk(&mut |plan| {
        stuck.extend(matches!(plan.fate, Fate::Stuck).then_some(plan));
        has_order |= plan.stack.is_some();
    });
    if !soundness(drafts, &stuck).contains(&true) {
        return Ok(drafts.layout.hunks.iter().map(|_| [None, None]).collect());
    }
    let best = Rendering::of(drafts, plan, Order::Best, &stuck)?;
    best.entwined(drafts)
        .into_iter()
        .rev()
        .for_each(|first| drafts.join(first));
    let other = has_order
        .then(|| Rendering::of(drafts, plan, Order::Other, &stuck))
        .transpose()?;
    let mut others = other
        .into_iter()
        .flat_map(|other| other.hunks(drafts, plan));
    let bests = best.hunks(drafts, plan).into_iter();
    Ok(bests.map(|best| [best, others.next().flatten()]).collect())
}

impl<'p, 'a> Rendering<'p, 'a> {
    fn of(
        drafts: &Drafts,
        plan: &'p Plan<'a>,
        order: Order,
        stuck: &[&'p Plan<'a>],
    ) -> Result<Self, ParseError> {
        let written = render::write(plan, order);
        let outline = drafts.outline(written.text.clone())?;
        let mut failed = render::conflicts_with(plan, &written, &outline.root());
        failed.extend(stuck);
        Ok(Rendering { written, failed })
    }

    /// The hunks that merge only together with the next.
    fn entwined(&self, drafts: &Drafts) -> Vec<usize> {
        let (is_sound, between) = (
            soundness(drafts, &self.failed),
            locate(drafts, &self.written),
        );
        let is_entwined = |&first: &usize| {
            between[first + 1].is_none()
                && is_sound[first]
                && is_sound[first + 1]
                && drafts.layout.between[first + 1].len() <= LONGEST_JOIN
        };
        (0..is_sound.len().saturating_sub(1))
            .filter(is_entwined)
            .collect()
    }

    fn hunks(&self, drafts: &Drafts, plan: &Plan<'_>) -> Vec<Option<Combined>> {
        let (is_sound, between) = (
            soundness(drafts, &self.failed),
            locate(drafts, &self.written),
        );
        let mut makings = vec![Making::default(); is_sound.len()];
        note(plan, self.written.order, &mut makings, |plan| {
            plan.hunks(drafts)
        });
        let combined = |(index, sides)| {
            let [before, after]: [&Option<Range<usize>>; 2] =
                [&between[index], &between[index + 1]];
            let range = before.as_ref().filter(|_| is_sound[index])?.end..after.as_ref()?.start;
            Combined::cut(&self.written, range, makings[index], sides)
        };
        drafts
            .layout
            .hunks
            .iter()
            .enumerate()
            .map(combined)
            .collect()
    }
}

/// For each hunk, whether none of `failed` reaches into it.
fn soundness(drafts: &Drafts, failed: &[&Plan<'_>]) -> Vec<bool> {
    let mut is_sound = vec![true; drafts.layout.hunks.len()];
    failed
        .iter()
        .for_each(|plan| is_sound[plan.hunks(drafts)].fill(false));
    is_sound
}

/// Where each stretch of merged text is in what was written, if it came through unchanged.
fn locate(drafts: &Drafts, written: &Written) -> Vec<Option<Range<usize>>> {
    let copies = Side::BOTH.map(|side| {
        written
            .copies
            .iter()
            .filter(|copy| copy.side == side)
            .sorted_by_key(|copy| copy.from.start)
            .collect_vec()
    });
    let between = &drafts.layout.between;
    let mut reached = 0;
    let find = |(index, text): (usize, &Vec<u8>)| {
        let guesses = match index {
            0 => vec![0],
            _ if index + 1 == between.len() => {
                Vec::from_iter(written.text.len().checked_sub(text.len()))
            }
            // It lies as far from a part that was copied from in or around it as it did before.
            _ => Side::BOTH
                .into_iter()
                .flat_map(|side| {
                    let (start, copies) = (
                        drafts.sides[side].hunks[index - 1].end,
                        &copies[side as usize],
                    );
                    let next = copies.partition_point(|copy| copy.from.end <= start);
                    let near = [next, next + 1, next.saturating_sub(1)]
                        .into_iter()
                        .filter_map(|at| copies.get(at));
                    near.filter_map(move |copy| (copy.to + start).checked_sub(copy.from.start))
                })
                .collect(),
        };
        let fits = |&at: &usize| {
            at >= reached
                && written
                    .text
                    .get(at..)
                    .is_some_and(|rest| rest.starts_with(text))
        };
        let at = guesses.into_iter().find(fits)?;
        reached = at + text.len();
        Some(at..reached)
    };
    between.iter().enumerate().map(find).collect()
}
