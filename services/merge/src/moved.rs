//! A move against an edit. Git reports only the place that one side emptied, and takes the moved
//! text for a clean addition. One hunk that reaches from there to the new place lets the edit follow.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::{Part, Role};

use crate::drafts::Drafts;
use crate::layout::Layout;

/// A move is followed across at most this many bytes.
const FARTHEST: usize = 100_000;

/// The most moves that are followed in one file.
const MOST: usize = 4;

/// A definition that stands in a hunk, and also in merged text because `side` put it there.
struct Move {
    side: Side,
    hunk: usize,
    /// The lines of the new copy, in the base's draft.
    copy: Range<usize>,
}

/// The layout with each move inside a hunk, if any is outside.
pub(crate) fn follow(drafts: &Drafts) -> Option<Layout> {
    let moves = find(drafts);
    let hunks = &drafts.sides.base.hunks;
    let mut layout = moves.first().map(|_| drafts.layout.clone())?;
    // Last first, so that the earlier offsets hold.
    for Move { side, copy, .. } in moves.iter().rev() {
        let stretch = hunks.partition_point(|hunk| hunk.end <= copy.start);
        let offset = stretch.checked_sub(1).map_or(0, |before| hunks[before].end);
        layout.between[stretch].get(copy.start - offset..copy.end - offset)?;
        let after = layout.between[stretch].split_off(copy.end - offset);
        let text = layout.between[stretch].split_off(copy.start - offset);
        let only = |this| {
            if this == *side {
                text.clone()
            } else {
                Vec::new()
            }
        };
        let added = Sides {
            base: Vec::new(),
            target: only(Side::Target),
            source: only(Side::Source),
        };
        layout.hunks.insert(stretch, added);
        layout.between.insert(stretch + 1, after);
    }
    let spans = moves
        .iter()
        .enumerate()
        .flat_map(|(earlier, Move { hunk, copy, .. })| {
            let new = earlier + hunks.partition_point(|hunk| hunk.end <= copy.start);
            let old = hunk + moves.partition_point(|it| it.copy.start < hunks[*hunk].start);
            new.min(old)..new.max(old)
        });
    spans
        .unique()
        .sorted()
        .rev()
        .for_each(|first| layout.join(first));
    Some(layout)
}

/// In the order of their copies.
fn find(drafts: &Drafts) -> Vec<Move> {
    let base = &drafts.sides.base;
    let mut found = Vec::new();
    if drafts.layout.hunks.iter().all(|hunk| hunk.base.is_empty()) {
        return found;
    }
    base.outline.visit(&base.hunks, |_, parts| {
        let is_movable = |part: &&Part| {
            matches!(
                part.role,
                Role::Declaration | Role::Key | Role::Section | Role::Case
            )
        };
        let keyed = parts
            .iter()
            .filter(is_movable)
            .filter_map(|part| Some((part.key.as_ref()?, part)));
        let pairs = keyed
            .into_group_map()
            .into_values()
            .filter_map(|parts| parts.into_iter().collect_tuple());
        let pairs = pairs.flat_map(|(one, other)| [(one, other), (other, one)]);
        found.extend(pairs.filter_map(|(old, copy)| as_move(drafts, old, copy)));
    });
    found.sort_by_key(|found| found.copy.start);
    found.dedup_by(|next, kept| next.copy.start < kept.copy.end);
    found.truncate(MOST);
    found
}

fn as_move(drafts: &Drafts, old: &Part<'_>, copy: &Part<'_>) -> Option<Move> {
    let base = &drafts.sides.base;
    let hunk = base.hunk_of(old).filter(|_| base.hunk_of(copy).is_none())?;
    let start = copy.range.start - copy.indent()?.len();
    let end = copy.range.start + lines_of(copy)?.len();
    let side = drafts.parents.only_holder(&copy.file()[start..end])?;
    let first_line = old.bare_text().lines().next()?;
    let sides = &drafts.layout.hunks[hunk];
    let is_edited = !sides[side.other()].contains_str(lines_of(old)?);
    (!sides[side].contains_str(first_line)
        && is_edited
        && start.abs_diff(old.range.start) <= FARTHEST)
        .then_some(Move {
            side,
            hunk,
            copy: start..end,
        })
}

/// A part with the rest of its last line.
fn lines_of<'a>(part: &Part<'a>) -> Option<&'a [u8]> {
    let end = part.end() + part.file()[part.end()..].find_byte(b'\n')?;
    Some(&part.file()[part.range.start..=end])
}
