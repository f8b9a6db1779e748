//! Where two texts differ, for showing to a person.

use std::ops::Range;

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, InternedInput};

/// The unchanged lines kept on either side of a difference.
const CONTEXT: usize = 2;

/// Lines have their line ends.
pub(crate) struct Passage<'a> {
    /// Where it starts in the old text, from 1.
    pub(crate) line: usize,
    pub(crate) before: Vec<&'a [u8]>,
    pub(crate) old: Vec<&'a [u8]>,
    pub(crate) new: Vec<&'a [u8]>,
    pub(crate) after: Vec<&'a [u8]>,
}

/// Differences that are only a few lines apart make one passage, so that a moved line is seen whole.
pub(crate) fn passages<'a>(old: &'a [u8], new: &'a [u8]) -> Vec<Passage<'a>> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let mut spans: Vec<[Range<usize>; 2]> = Vec::new();
    for hunk in diff.hunks() {
        let [old, new] =
            [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize);
        match spans.last_mut() {
            Some([last_old, last_new]) if old.start - last_old.end <= 2 * CONTEXT => {
                (last_old.end, last_new.end) = (old.end, new.end);
            }
            _ => spans.push([old, new]),
        }
    }
    let [old, new] = [old, new].map(|text| text.lines_with_terminator().collect::<Vec<_>>());
    let passages = spans.into_iter().map(|[in_old, in_new]| Passage {
        line: in_old.start + 1,
        before: old[in_old.start.saturating_sub(CONTEXT)..in_old.start].to_vec(),
        after: old[in_old.end..old.len().min(in_old.end + CONTEXT)].to_vec(),
        old: old[in_old].to_vec(),
        new: new[in_new].to_vec(),
    });
    passages.collect()
}
