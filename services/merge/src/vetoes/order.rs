//! An option may not invent an order that has meaning.

use std::cell::LazyCell;

use itertools::Itertools;
use umpire_syntax::outline::{Part, Role};

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

/// The most parts with a place of their own that are compared with all others in one list.
const MOST_PLACED: usize = 100;

/// Vetoes one side's part that must come before one of the other's, and does not.
pub(super) fn misplaced(
    parents: &Parents,
    draft: &Draft,
    parts: &[Part<'_>],
    veto: &mut impl FnMut(usize, Hazard),
) {
    let new = parts
        .iter()
        .filter(|part| !matches!(part.role, Role::Token | Role::Comment));
    let new = new
        .filter_map(|part| {
            Some((
                part,
                draft.hunk_of(part)?,
                LazyCell::new(|| draft.author(part, parents)),
            ))
        })
        .collect_vec();
    for (at, (part, hunk, author)) in new
        .iter()
        .enumerate()
        .filter(|(_, it)| it.0.place.binds())
        .take(MOST_PLACED)
    {
        let mut passed = new[..at]
            .iter()
            .filter(|(earlier, ..)| part.place.must_precede(earlier.place));
        if let Some((earlier, ..)) =
            passed.find(|(.., other)| author.zip(**other).is_some_and(|(own, other)| own != other))
        {
            let [part, after] = [part, earlier].map(|part| Excerpt::of(part.bare_text()));
            veto(*hunk, Hazard::Misplaced { part, after });
        }
    }
}

pub(super) fn invented(
    parents: &Parents,
    draft: &Draft,
    parts: &[Part<'_>],
    veto: &mut impl FnMut(usize, Hazard),
) {
    for (one, next) in parts
        .iter()
        .filter(|part| part.role != Role::Comment)
        .tuple_windows()
    {
        let wraps = one.role == Role::Decorator && next.role == Role::Decorator;
        let cuts_off = one.is_final
            && one.role != Role::Token
            && one.indent().is_some()
            && !matches!(next.role, Role::Token | Role::Declaration);
        let Some(hunk) = draft.hunk_of(next).filter(|_| wraps || cuts_off) else {
            continue;
        };
        let authors = draft.author(one, parents).zip(draft.author(next, parents));
        if authors.is_some_and(|(first, second)| first != second) {
            let [after, part] = [one, next].map(|part| Excerpt::of(part.bare_text()));
            veto(
                hunk,
                match wraps {
                    true => Hazard::InventedOrder(after, part),
                    false => Hazard::Unreached { part, after },
                },
            );
        }
    }
}
