//! A move against an edit. Git reports only the place that one side emptied, and takes the moved
//! text for a clean addition. One hunk that reaches from there to the new place lets the edit follow.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::{Part, Role};

use super::drafts::Drafts;
use super::layout::Layout;

/// A move is followed across at most this many bytes.
const FARTHEST: usize = 100_000;

/// A definition that stands in a hunk, and also in merged text because `side` put it there.
struct Move {
    side: Side,
    hunk: usize,
    /// The lines of the new copy, in the base's draft.
    copy: Range<usize>,
}

/// The layout with one more move inside a hunk, if any is outside.
pub(super) fn follow(drafts: &Drafts) -> Option<Layout> {
    let Move { side, hunk, copy } = find(drafts)?;
    let hunks = &drafts.sides.base.hunks;
    let stretch = hunks.partition_point(|hunk| hunk.end <= copy.start);
    let offset = stretch.checked_sub(1).map_or(0, |before| hunks[before].end);
    let mut layout = drafts.layout.clone();
    layout.between[stretch].get(copy.start - offset..copy.end - offset)?;

    let after = layout.between[stretch].split_off(copy.end - offset);
    let text = layout.between[stretch].split_off(copy.start - offset);
    let only = |this| {
        if this == side {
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
    let joined = if stretch <= hunk {
        stretch..hunk + 1
    } else {
        hunk..stretch
    };
    joined.rev().for_each(|first| layout.join(first));
    Some(layout)
}

fn find(drafts: &Drafts) -> Option<Move> {
    let base = &drafts.sides.base;
    let mut found = None;
    base.outline.visit(&base.hunks, |_, parts| {
        let movable = parts.iter().filter(|part| {
            matches!(
                part.role,
                Role::Declaration | Role::Key | Role::Section | Role::Case
            )
        });
        let namesakes = movable
            .filter_map(|part| Some((part.key.as_ref()?, part)))
            .into_group_map();
        let pairs = namesakes
            .into_values()
            .filter_map(|parts| parts.into_iter().collect_tuple());
        let moves = (pairs.flat_map(|(one, other)| [(one, other), (other, one)]))
            .filter_map(|(old, copy)| as_move(drafts, old, copy));
        found = found
            .take()
            .into_iter()
            .chain(moves)
            .min_by_key(|found| found.copy.start);
    });
    found
}

fn as_move(drafts: &Drafts, old: &Part<'_>, copy: &Part<'_>) -> Option<Move> {
    let base = &drafts.sides.base;
    let hunk = base.hunk_of(old).filter(|_| base.hunk_of(copy).is_none())?;
    let start = copy.range.start - copy.indent()?.len();
    let end = copy.end() + copy.file()[copy.end()..].find_byte(b'\n')? + 1;
    let has_copy = |side: &Side| drafts.blobs[*side].contains_str(&copy.file()[start..end]);
    let side = Side::BOTH.into_iter().filter(has_copy).exactly_one().ok()?;
    let first_line = old.bare_text().lines().next()?;
    let has_left = !drafts.layout.hunks[hunk][side].contains_str(first_line);
    (has_left && start.abs_diff(old.range.start) <= FARTHEST).then_some(Move {
        side,
        hunk,
        copy: start..end,
    })
}
