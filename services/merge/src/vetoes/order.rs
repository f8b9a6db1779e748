//! An option may not invent an order that has meaning.

use std::cell::LazyCell;

use itertools::Itertools;
use umpire_syntax::outline::{Part, Role};

use super::duplicates::Strictness;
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
    strictness: Strictness,
    veto: &mut impl FnMut(usize, Hazard),
) {
    let new = parts.iter().filter(|part| part.role != Role::Token);
    let new = new
        .filter_map(|part| {
            Some((
                part,
                draft.hunk_of(part)?,
                LazyCell::new(|| draft.author(part, parents)),
            ))
        })
        .collect_vec();
    // Many a table of paths takes the closest fit, so only an option is held to their order.
    let has_paths = strictness == Strictness::Doubtful && !draft.outline.genre().is_prose();
    let precedes = |one: &Part<'_>, other: &Part<'_>| {
        match [one, other].map(|it| it.role == Role::Comment) {
            [false, false] => one.place.must_precede(other.place) || has_paths && other.hides(one),
            // A comment has a place only if it must open the file.
            [true, _] => one.place.must_precede(other.place) && one.place.binds(),
            [false, true] => false,
        }
    };
    let bound = new
        .iter()
        .positions(|(part, ..)| part.place.binds() || has_paths && part.may_hide());
    for at in bound.take(MOST_PLACED) {
        let pairs = (0..new.len()).map(|other| (&new[at.min(other)], &new[at.max(other)]));
        let mut passed = pairs.filter(|(earlier, later)| precedes(later.0, earlier.0));
        if let Some((earlier, later)) = passed.find(|(earlier, later)| {
            (earlier.2.zip(*later.2)).is_some_and(|(one, other)| one != other)
        }) {
            let [part, after] = [later.0, earlier.0].map(|part| Excerpt::of(part.bare_text()));
            veto(later.1, Hazard::Misplaced { part, after });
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
        // Labels with nothing under them share the body that follows them all.
        let is_label = |it: &Part<'_>| it.bare_text().trim_ascii_end().ends_with(b":");
        let runs_into =
            one.falls_through && next.role != Role::Token && !(is_label(one) && is_label(next));
        let wraps = runs_into || one.role == Role::Decorator && next.role == Role::Decorator;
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
