//! Whether what was written is read as it was planned.

use std::ops::Range;

use umpire_syntax::outline::{Part, Role};

use super::write::Written;
use crate::plan::{Fate, Order, Plan};

/// The plans that `root`, which is the written text parsed afresh, does not bear out. A line can
/// end up inside a comment, under another parent or joined to its neighbour, and still parse.
pub(crate) fn conflicts_with<'p, 'a>(
    plan: &'p Plan<'a>,
    written: &Written,
    root: &Part<'_>,
) -> Vec<&'p Plan<'a>> {
    let mut failed = Vec::new();
    check(
        plan,
        written.order,
        Some(root),
        &mut written.places.iter(),
        &mut failed,
    );
    failed
}

fn check<'p, 'a>(
    plan: &'p Plan<'a>,
    order: Order,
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
            .written(order)
            .into_iter()
            .for_each(|plan| check(plan, order, None, places, &mut Vec::new()));
    };
    let mut parts = if within.is_unwrapped {
        read.unwrapped()
    } else {
        read.parts()
    }
    .into_iter()
    .peekable();
    for plan in within.written(order) {
        let place = places.as_slice()[0].clone();
        if plan.part().role == Role::Comment {
            // Whether a comment stands alone or with the next part is of no account.
            check(plan, order, None, places, &mut Vec::new());
            continue;
        }
        while parts
            .next_if(|part| {
                part.range.end < place.end || part.is_start() && !plan.part().is_start()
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
            order,
            read.filter(|read| read.range == place).as_ref(),
            places,
            failed,
        );
    }
}
