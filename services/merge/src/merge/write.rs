//! Writes a plan out, and checks that the result reads back as planned.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::squeezed;
use umpire_syntax::outline::{Part, Role};

use super::{Fate, Plan, Within, joints};

#[derive(Default)]
pub(crate) struct Written {
    pub text: Vec<u8>,
    /// Where the parts that were copied whole came from, in order.
    pub copies: Vec<Copied>,
    /// Where each part was written, in the order of the plan, outer parts first.
    places: Vec<Range<usize>>,
}

pub(crate) struct Copied {
    pub side: Side,
    pub from: Range<usize>,
    pub to: usize,
}

/// Where the plan is stuck, the target's version is written.
pub(crate) fn write(plan: &Plan<'_>) -> Written {
    let mut written = Written::default();
    written.plan(plan, None);
    written
}

/// The plans that `root`, which is the written text parsed afresh, does not bear out. A line can
/// end up inside a comment, under another parent or joined to its neighbour, and still parse.
pub(crate) fn conflicts_with<'p, 'a>(
    plan: &'p Plan<'a>,
    written: &Written,
    root: &Part<'_>,
) -> Vec<&'p Plan<'a>> {
    let mut failed = Vec::new();
    check(plan, Some(root), &mut written.places.iter(), &mut failed);
    failed
}

fn check<'p, 'a>(
    plan: &'p Plan<'a>,
    read: Option<&Part<'_>>,
    places: &mut std::slice::Iter<'_, Range<usize>>,
    failed: &mut Vec<&'p Plan<'a>>,
) {
    let Fate::Within(within) = &plan.fate else {
        places.next();
        let is_same = |read: &Part| read.is_like(plan.part());
        if !plan.is_idle() && !read.is_some_and(is_same) {
            failed.push(plan);
        }
        return;
    };
    places.next();
    let Some(read) = read else {
        failed.push(plan);
        return within
            .written()
            .into_iter()
            .for_each(|plan| check(plan, None, places, &mut Vec::new()));
    };
    let mut parts = if within.is_unwrapped {
        read.unwrapped()
    } else {
        read.parts()
    }
    .into_iter()
    .peekable();
    for plan in within.written() {
        let place = places.as_slice()[0].clone();
        if plan.part().role == Role::Comment {
            // Whether a comment stands alone or with the next part is of no account.
            check(plan, None, places, &mut Vec::new());
            continue;
        }
        while parts
            .next_if(|part| {
                part.range.end < place.end
                    || part.kind == "start of text" && plan.part().kind != part.kind
            })
            .is_some()
        {}
        let mut read =
            parts.next_if(|part| part.range.end == place.end && part.range.start <= place.start);
        while let Some(read) = read.as_mut().filter(|read| {
            read.range.start < place.start
                && read
                    .lead()
                    .first()
                    .is_some_and(|lead| lead.role == Role::Comment)
        }) {
            read.detach_first();
        }
        check(
            plan,
            read.filter(|read| read.range == place).as_ref(),
            places,
            failed,
        );
    }
}

impl<'a> Within<'a> {
    fn written(&self) -> Vec<&Plan<'a>> {
        self.plans.iter().filter(|plan| plan.is_written()).collect()
    }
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
    }

    fn within(&mut self, within: &Within<'_>) {
        let plans = within.written();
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
        .and_then(|(target, source)| {
            joints::agree(plan.base().map(Part::tail_text), target, source)
        })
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
