//! The text of a plan.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::Part;
use umpire_syntax::outline::words::squeezed;

use super::joints;
use crate::plan::{Fate, Order, Plan, Within, agree};

pub(crate) struct Written {
    pub order: Order,
    pub text: Vec<u8>,
    /// What one side alone wrote, in order.
    pub authors: Vec<(Range<usize>, Side)>,
    /// Where the parts that were copied whole came from, in order.
    pub copies: Vec<Copied>,
    /// Where each part was written, in the order of the plan, outer parts first.
    pub(super) places: Vec<Range<usize>>,
}

pub(crate) struct Copied {
    pub side: Side,
    pub from: Range<usize>,
    pub to: usize,
}

/// Where the plan is stuck, the target's version is written.
pub(crate) fn write(plan: &Plan<'_>, order: Order) -> Written {
    let mut written = Written {
        order,
        text: Vec::new(),
        authors: Vec::new(),
        copies: Vec::new(),
        places: Vec::new(),
    };
    written.plan(plan, None);
    written
}

impl Written {
    fn plan(&mut self, plan: &Plan<'_>, shift: Option<(&[u8], &[u8])>) {
        let (start, place) = (self.text.len(), self.places.len());
        self.places.push(start..start);
        let part = plan.part();
        match (&plan.fate, shift) {
            (Fate::Within(within), _) => self.within(within),
            (_, Some((old, new))) => {
                let mut lines = part.text().lines_with_terminator();
                self.text.extend(lines.next().unwrap_or_default());
                lines.for_each(|line| self.text.extend(reindented(line, old, new)));
            }
            _ => {
                self.copies.push(Copied {
                    side: plan.side(),
                    from: part.range.clone(),
                    to: start,
                });
                self.text.extend(part.text());
            }
        }
        self.places[place].end = self.text.len();
        if let Fate::Taken(side) | Fate::Higher(side) = plan.fate {
            self.authors.push((start..self.text.len(), side));
        }
    }

    fn within(&mut self, within: &Within<'_>) {
        let plans = within.written(self.order);
        let is_reindented = plans.iter().any(|plan| {
            plan.of(Side::Target)
                .zip(plan.of(Side::Source))
                .is_some_and(|(one, other)| one.indent() != other.indent())
        });
        for (at, plan) in plans.iter().enumerate() {
            let shift = is_reindented.then(|| joints::shift(&plans, at)).flatten();
            if let Some(before) = at.checked_sub(1).map(|at| plans[at]) {
                let joint = joints::between(within, before, plan);
                self.text.extend(joint.separator);
                self.text.extend(tail(before));
                let (lines, indent) = joint.space.split_at(
                    joint
                        .space
                        .rfind_byte(b'\n')
                        .map_or(joint.space.len(), |at| at + 1),
                );
                self.text.extend(lines);
                match shift.filter(|_| lines.ends_with(b"\n")) {
                    Some((old, new)) => self.text.extend(shifted(indent, old, new)),
                    None => self.text.extend(indent),
                }
            }
            self.plan(plan, shift);
        }
        self.text
            .extend(plans.last().map(|last| tail(last)).unwrap_or_default());
    }
}

fn tail<'a>(plan: &Plan<'a>) -> &'a [u8] {
    let tails = Side::BOTH
        .iter()
        .filter_map(|&side| plan.of(side))
        .map(Part::tail_text)
        .collect_tuple();
    tails
        .and_then(|(target, source)| agree(plan.base().map(Part::tail_text), target, source))
        .unwrap_or(plan.part().tail_text())
}

fn reindented(line: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    if squeezed(line).is_empty() {
        line.to_vec()
    } else {
        shifted(line, old, new)
    }
}

/// Changing between tabs and spaces changes every level; anything else moves the whole part.
fn shifted(mut line: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let every_level = !old.is_empty() && !new.is_empty() && old[0] != new[0];
    let mut text = Vec::new();
    while let Some(rest) = line.strip_prefix(old) {
        text.extend(new);
        line = rest;
        if !every_level {
            break;
        }
    }
    text.extend(line);
    text
}
