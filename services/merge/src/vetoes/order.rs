//! An option may not invent an order that has meaning.

use itertools::Itertools;
use umpire_syntax::outline::{Part, Role};

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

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
