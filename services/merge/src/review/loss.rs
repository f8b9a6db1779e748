//! What is amiss with one statement, and how that is put to whoever resolved the merge.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Finding, FindingKind, Side};
use umpire_syntax::outline::Voice;

use crate::verdict::Excerpt;

/// The most lines that a finding shows, and the most characters of each.
const SHOWN: usize = 12;
const LONGEST_LINE: usize = 300;
/// In lines. Git too makes one conflict of two that are this close.
const NEAR: usize = 3;

/// A token that has outlived its file's tree.
pub(super) type Spelled = (Voice, Vec<u8>);

pub(super) struct Remark<'t> {
    pub how: How,
    /// The side that did what is lost. Nothing if both only kept it.
    pub side: Option<Side>,
    /// In the result, from 1.
    pub line: usize,
    /// What it is about, with the lines' numbers in the version that they are from.
    pub lines: Vec<(usize, &'t [u8])>,
    pub is_kept_test: bool,
    pub lead: Lead,
}

/// What another file would have to show for a remark not to stand.
#[derive(Default)]
pub(super) struct Lead {
    /// The digest of the statement's own tokens.
    pub digest: Option<u64>,
    /// Its text without white space.
    pub text: Vec<u8>,
    pub missing: Vec<Spelled>,
    /// The names that the result has in the place of the missing ones.
    pub gained: Vec<Vec<u8>>,
    /// The functions that the statement calls, if the result has only taken something out of it.
    pub callees: Vec<Vec<u8>>,
    /// Its names and its operators, as digests.
    pub logic: Option<(u64, u64)>,
    /// For a removal that stands only if the other side took the definition with this name to
    /// another file, and the result has the text there.
    pub left_with: Option<Vec<u8>>,
    /// Nothing holds it to this file.
    pub may_leave: bool,
    /// The other side has taken away its place.
    pub is_displaced: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum How {
    Dropped,
    CommentedOut,
    /// Holds what the result has instead.
    Altered(Vec<u8>),
    Unreached,
    Skipped,
    /// Holds the head of the block that the result has it in, unless that is the file.
    Misplaced(Option<Excerpt>),
    Unsorted,
    /// The side removed it, and the result has it.
    Kept,
    /// The same, in the file that the other side moved it to.
    KeptElsewhere,
    Stacked,
    /// Each side has it after a step of its own, and the result only after the other side's.
    Shared,

    // These lose nothing.
    Written,
    Moved,
    Removed,
    Doubled,
    Reordered,
    NumberedTwice,
    HeadingTwice,
}

impl How {
    pub(super) fn kind(&self) -> FindingKind {
        match self {
            How::HeadingTwice => FindingKind::Duplicate,
            How::Written
            | How::Moved
            | How::Removed
            | How::Doubled
            | How::Reordered
            | How::NumberedTwice => FindingKind::Extra,
            _ => FindingKind::Lost,
        }
    }
}

/// One finding for each run of statements with the same thing amiss.
pub(super) fn findings(path: &[u8], remarks: Vec<Remark<'_>>) -> Vec<Finding> {
    let mut runs: Vec<Remark> = Vec::new();
    for next in remarks {
        let is_like = |run: &&mut Remark| (&run.how, run.side) == (&next.how, next.side);
        let goes_on = |run: &&mut Remark| {
            let (last, first) = (run.lines.iter().map(|it| it.0).max(), next.lines.first());
            let is_next = (last.zip(first)).is_some_and(|(last, first)| first.0 <= last + NEAR);
            run.line == next.line || is_next && run.line <= next.line
        };
        match runs.iter_mut().rev().take(4).find(is_like).filter(goes_on) {
            Some(run) => {
                run.lines.extend(next.lines);
                run.is_kept_test |= next.is_kept_test;
            }
            None => runs.push(next),
        }
    }
    runs.into_iter().map(|run| run.finding(path)).collect()
}

impl Remark<'_> {
    fn finding(mut self, path: &[u8]) -> Finding {
        self.lines.sort_unstable();
        let lines = self.lines.iter().dedup().map(|it| it.1).collect_vec();
        let cut = |line: &&[u8]| String::from_iter(line.chars().take(LONGEST_LINE).chain(['\n']));
        Finding {
            side: self.side,
            line: Some(self.line),
            text: Some(lines.iter().take(SHOWN).map(cut).collect()),
            kept_test: self.is_kept_test,
            ..Finding::new(self.how.kind(), path, self.sentence(&lines))
        }
    }

    fn sentence(&self, lines: &[&[u8]]) -> String {
        let what = match &self.how {
            How::Altered(new) => named(lines, new),
            _ => named(lines, b""),
        };
        let who = self
            .side
            .map_or("both sides".into(), |it| format!("the {it}"));
        let had = format!("{who} {} {what}", self.side.map_or("kept", |_| "wrote"));
        let (found, step) = match &self.how {
            How::Dropped => (format!("{had}, and the result lacks it"), "put it back"),
            How::CommentedOut => (
                format!("{had}, and the result has it only in a comment or a string"),
                "make it code again",
            ),
            How::Altered(new) => {
                let new = Excerpt::apart_from(new, lines.first().copied().unwrap_or_default());
                (
                    format!("{had}, and the result has {new}"),
                    "restore the change",
                )
            }
            How::Unreached => (
                format!("{had}, and the result never reaches it"),
                "put it where it runs",
            ),
            How::Skipped => (
                format!("{had}, and the result skips that test"),
                "let it run",
            ),
            How::Misplaced(under) => {
                let place = (under.as_ref())
                    .map_or("at the top of the file".into(), |it| format!("under {it}"));
                let found = format!("the result has {what} {place}, where {who} did not");
                (found, "move it back")
            }
            How::Unsorted => (
                format!("{who} moved {what}, and the result has the old order"),
                "restore that order",
            ),
            How::Kept => (
                format!("{who} removed or replaced {what}, and the result keeps it"),
                "take it out",
            ),
            How::KeptElsewhere => (
                format!(
                    "{who} removed {what}, and the result keeps it in the file that it was moved to"
                ),
                "take it out there",
            ),
            How::Stacked => (
                format!("both sides edited {what}, and the result has it once for each"),
                "make one of the two",
            ),
            How::Shared => (
                format!(
                    "{had} after its own step, and the result has it only after the other side's"
                ),
                "write it for each",
            ),
            How::Written => return format!("neither side wrote {what}"),
            How::Moved => return format!("the result has {what} here, and a side in another file"),
            How::Removed => return format!("neither side removed {what}"),
            How::Doubled => return format!("the result has {what} once more than the sides do"),
            How::Reordered => return format!("neither side put {what} in this order"),
            How::NumberedTwice => {
                return format!("{what} has the number of one of the other side's");
            }
            How::HeadingTwice => return format!("the heading {what} appears twice; keep one"),
        };
        format!("{found}; {step}, or give a reason")
    }
}

/// `instead` is what stands in the place of the first line.
fn named(lines: &[&[u8]], instead: &[u8]) -> String {
    let first = Excerpt::apart_from(lines.first().copied().unwrap_or_default(), instead);
    match lines.len() {
        0 | 1 => first.to_string(),
        2 => format!("{first} and 1 more line"),
        count => format!("{first} and {} more lines", count - 1),
    }
}
