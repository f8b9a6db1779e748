//! An option may not invent an order that has meaning.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::{Part, Role};

use crate::drafts::{Draft, Drafts};
use crate::quoted;

pub(super) fn invented(
    drafts: &Drafts,
    draft: &Draft,
    parts: &[Part<'_>],
    veto: &mut impl FnMut(usize, String),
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
        let sides = &drafts.layout.hunks[hunk];
        let has = |side: Side, part: &Part| {
            sides[side].lines().any(|line| {
                Some(line.trim_ascii()) == part.bare_text().lines().next().map(<[u8]>::trim_ascii)
            }) || !part.bare_text().contains(&b'\n')
                && part.indent().is_none()
                && sides[side].contains_str(part.bare_text())
        };
        let only_in = |part: &Part| {
            Side::BOTH
                .into_iter()
                .filter(|&side| has(side, part))
                .exactly_one()
                .ok()
        };
        if only_in(one)
            .zip(only_in(next))
            .is_some_and(|(first, second)| first != second)
        {
            let [one, next] = [one, next].map(|part| quoted(part.bare_text()));
            veto(
                hunk,
                if wraps {
                    format!("neither side chose the order of {one} and {next}")
                } else {
                    format!("{next} would never be reached after {one}")
                },
            );
        }
    }
}
