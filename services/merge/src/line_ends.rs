//! A change of line ends against an edit. Git sees every line as changed and makes the whole file
//! one hunk; with the other side converted too, only the real conflicts are left.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Segment, Side, Sides};

use crate::diff::changes;
use crate::layout::Layout;

pub(crate) fn reconcile(layout: Layout, blobs: &Sides<Vec<u8>>) -> Layout {
    let crlf = blobs
        .each_ref()
        .map(|blob| 2 * blob.find_iter("\r\n").count() > blob.find_iter("\n").count());
    if blobs.base.is_empty() || crlf.target == crlf.base && crlf.source == crlf.base {
        return layout;
    }
    let convert = |(text, was_crlf): (&Vec<u8>, bool)| match (was_crlf == crlf.base, crlf.base) {
        (false, _) => text.clone(),
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace("\r\n", "\n").replace("\n", "\r\n"),
    };
    let mut segments = vec![Segment::Merged(layout.between[0].clone())];
    for (sides, after) in layout.hunks.iter().zip(&layout.between[1..]) {
        segments.extend(split(sides.each_ref().zip(crlf).map(convert)));
        segments.push(Segment::Merged(after.clone()));
    }
    Layout::new(&segments)
}

/// Merges by lines as git does. One conflict is always left, so that the hunk is still reported.
fn split(sides: Sides<Vec<u8>>) -> Vec<Segment> {
    let lines = sides
        .each_ref()
        .map(|text| text.lines_with_terminator().collect_vec());
    let edits = Side::BOTH.map(|side| changes(lines.base.iter(), lines[side].iter()));
    let touched = edits
        .iter()
        .flatten()
        .map(|edit| edit.old.clone())
        .sorted_by_key(|old| old.start);
    let touched = touched.coalesce(|one, next| {
        if next.start <= one.end {
            Ok(one.start..one.end.max(next.end))
        } else {
            Err((one, next))
        }
    });
    let (mut segments, mut at) = (Vec::new(), 0);
    for region in touched {
        let text = |side: Side| {
            let edits = &edits[side as usize];
            let moved = |line: usize, passed: usize| {
                passed.checked_sub(1).map_or(line, |last| {
                    line - edits[last].old.end + edits[last].new.end
                })
            };
            let start = moved(
                region.start,
                edits.partition_point(|edit| edit.old.end < region.start),
            );
            let end = moved(
                region.end,
                edits.partition_point(|edit| edit.old.start <= region.end),
            );
            lines[side][start..end].concat()
        };
        segments.push(Segment::Merged(lines.base[at..region.start].concat()));
        segments.push(Segment::Conflict(Sides {
            base: lines.base[region.clone()].concat(),
            target: text(Side::Target),
            source: text(Side::Source),
        }));
        at = region.end;
    }
    if segments.is_empty() {
        return vec![Segment::Conflict(sides)];
    }
    segments.push(Segment::Merged(lines.base[at..].concat()));
    let settled = |segment: &Segment| match segment {
        Segment::Conflict(sides) if sides.target == sides.base => Some(sides.source.clone()),
        Segment::Conflict(sides) if sides.source == sides.base || sides.source == sides.target => {
            Some(sides.target.clone())
        }
        _ => None,
    };
    let is_clean = segments
        .iter()
        .all(|segment| matches!(segment, Segment::Merged(_)) || settled(segment).is_some());
    let settle = |(at, segment): (usize, Segment)| {
        settled(&segment)
            .filter(|_| !(is_clean && at == 1))
            .map_or(segment, Segment::Merged)
    };
    segments.into_iter().enumerate().map(settle).collect()
}
