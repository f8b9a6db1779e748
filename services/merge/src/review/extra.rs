//! Text outside the conflicts that neither side wrote.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Segment, Sides};

use super::text::{Line, Text, terms};

/// A run of lines that the result adds to the merge by lines, or takes out of it.
pub(super) struct Extra {
    /// In the result, from 1.
    pub line: usize,
    pub is_added: bool,
    pub text: Vec<u8>,
}

pub(super) fn find(segments: &[Segment], sides: &Sides<Text<'_>>, result: &Text<'_>) -> Vec<Extra> {
    let (merged, conflicts) = with_targets_hunks(segments);
    let merged = Text::new(&merged);
    let is_worded = |line: &&Line<'_>| !terms(line.raw).is_empty();
    let is_new = |line: &&Line<'_>| {
        (sides.each_ref().into_array().iter()).all(|side| side.count_line(line) == 0)
    };
    // A side's own line that is gone counts as lost.
    let is_gone =
        |line: &&Line<'_>| sides.base.count_line(line) > 0 && result.count_line(line) == 0;
    let extra = merged.changes_to(result).into_iter().filter_map(|change| {
        let before = change.old.start.checked_sub(1);
        let after = merged.lines.get(change.old.end);
        let start = before.map_or(1, |at| merged.lines[at].number + 1);
        let end = after.map_or(usize::MAX, |line| line.number);
        let next = conflicts.partition_point(|conflict| conflict.end < start);
        if conflicts.get(next).is_some_and(|it| it.start <= end) {
            return None;
        }
        let added = result.lines[change.new.clone()].iter().filter(is_worded);
        let added = added.filter(is_new).collect_vec();
        let gone = merged.lines[change.old].iter().filter(is_worded);
        let gone = gone.filter(|line| change.new.is_empty() && is_gone(line));
        let line = added.first().map(|first| first.number);
        let lines = added.iter().copied().chain(gone).map(|line| line.raw);
        let text = bstr::join("\n", lines);
        (!text.is_empty()).then(|| Extra {
            line: line.unwrap_or(result.number_at(change.new.start)),
            is_added: line.is_some(),
            text,
        })
    });
    extra.collect()
}

/// The file with the target's text in each conflict, and the numbers of those lines.
fn with_targets_hunks(segments: &[Segment]) -> (Vec<u8>, Vec<Range<usize>>) {
    let (mut file, mut conflicts, mut line) = (Vec::new(), Vec::new(), 1);
    for segment in segments {
        let text = match segment {
            Segment::Merged(text) => text,
            Segment::Conflict(sides) => &sides.target,
        };
        let end = line + text.lines().count();
        if matches!(segment, Segment::Conflict(_)) {
            conflicts.push(line..end);
        }
        file.extend(text);
        line = end;
    }
    (file, conflicts)
}
