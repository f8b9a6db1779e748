//! A conflicted file as hunks and the merged text between them.

use std::ops::Range;

use umpire_contracts::{Segment, Sides};

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub hunks: Vec<Sides<Vec<u8>>>,
    /// The merged text before each hunk, then after the last.
    pub between: Vec<Vec<u8>>,
}

/// The file with something in each hunk.
pub(crate) struct Filled {
    pub text: Vec<u8>,
    pub hunks: Vec<Range<usize>>,
}

impl Layout {
    pub(crate) fn new(segments: &[Segment]) -> Layout {
        let mut layout = Layout {
            hunks: Vec::new(),
            between: vec![Vec::new()],
        };
        for segment in segments {
            match segment {
                Segment::Merged(text) => layout.between[layout.hunks.len()].extend(text),
                Segment::Conflict(sides) => {
                    layout.hunks.push(sides.clone());
                    layout.between.push(Vec::new());
                }
            }
        }
        layout
    }

    pub(crate) fn fill<'a>(&self, mut content: impl FnMut(usize) -> &'a [u8]) -> Filled {
        let mut filled = Filled {
            text: self.between[0].clone(),
            hunks: Vec::new(),
        };
        for (index, after) in self.between[1..].iter().enumerate() {
            let start = filled.text.len();
            filled.text.extend(content(index));
            filled.hunks.push(start..filled.text.len());
            filled.text.extend(after);
        }
        filled
    }

    /// The file with each side in every hunk. The three differ nowhere else.
    pub(crate) fn versions(&self) -> Sides<Filled> {
        Sides {
            base: self.fill(|index| &self.hunks[index].base),
            target: self.fill(|index| &self.hunks[index].target),
            source: self.fill(|index| &self.hunks[index].source),
        }
    }

    /// Makes one hunk of hunk `first`, the next, and the text between them.
    pub(crate) fn join(&mut self, first: usize) {
        let between = self.between.remove(first + 1);
        let second = self.hunks.remove(first + 1);
        let joined = std::mem::take(&mut self.hunks[first]).zip(second);
        self.hunks[first] = joined.map(|(one, two)| [one, between.clone(), two].concat());
    }
}

/// The hunks that `range` overlaps; failing that, the nearest.
pub(crate) fn hunks_at(hunks: &[Range<usize>], range: &Range<usize>) -> Range<usize> {
    let first = hunks.partition_point(|hunk| hunk.end <= range.start);
    let last = hunks.partition_point(|hunk| hunk.start < range.end);
    if first < last {
        return first..last;
    }
    let distance = |&index: &usize| {
        let hunk = &hunks[index];
        hunk.start.saturating_sub(range.end) + range.start.saturating_sub(hunk.end)
    };
    let nearest = (first.saturating_sub(1)..hunks.len().min(first + 1)).min_by_key(distance);
    nearest.map_or(0..0, |index| index..index + 1)
}
