//! A file as a merge by lines leaves it.

use crate::sides::Sides;

/// A stretch of git's merge in diff3 form, in the parents' exact bytes: no marker, and no newline
/// that git added before one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Merged(Vec<u8>),
    Conflict(Sides<Vec<u8>>),
}

impl Segment {
    /// The length of the markers that git is asked for: longer than any rule that people draw.
    pub const MARKER_SIZE: usize = 307;

    /// Whether it is a hunk over a conflict between several common ancestors.
    pub fn has_conflicted_base(&self) -> bool {
        let Segment::Conflict(sides) = self else {
            return false;
        };
        let mut lines = sides.base.split(|&byte| byte == b'\n');
        lines.any(|line| Segment::marker_sign(line).is_some())
    }

    /// The sign of the marker that `line` starts with, if it starts with one.
    pub fn marker_sign(line: &[u8]) -> Option<u8> {
        let run = line.get(..Segment::MARKER_SIZE)?;
        (b"<|=>".contains(&run[0]) && run.iter().all(|&byte| byte == run[0])).then_some(run[0])
    }
}
