//! Parsed versions of a conflicted file, each with something in every hunk.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::{Outline, Part};
use umpire_syntax::{Format, Limits, ParseError};

use crate::diff::changes;
use crate::layout::{Filled, Layout};
use crate::parents::Parents;

/// How many drafts are remembered: the two orders of keeping both.
const REMEMBERED: usize = 2;

pub(crate) struct Drafts {
    pub layout: Layout,
    pub parents: Parents,
    /// With each side in every hunk.
    pub sides: Sides<Draft>,
    remembered: Mutex<Vec<Arc<Outline>>>,
}

#[derive(Clone)]
pub(crate) struct Draft {
    pub outline: Arc<Outline>,
    pub hunks: Vec<Range<usize>>,
    /// What one side alone wrote, in order, in the hunks that a plan has filled.
    pub authors: Vec<(Range<usize>, Side)>,
}

impl Drafts {
    pub(crate) fn new(
        path: &[u8],
        blobs: &Sides<Vec<u8>>,
        layout: Layout,
        limits: Limits,
    ) -> Result<Drafts, ParseError> {
        let filled = layout.versions();
        let (format, target) = (Format::of(path, &filled.target.text), &filled.target);
        let from = |first: Outline| -> Result<_, ParseError> {
            Ok(Sides {
                base: first.revised(filled.base.text.clone())?,
                source: first.revised(filled.source.text.clone())?,
                target: first,
            })
        };
        let mut outlines = from(Outline::around(
            format,
            target.text.clone(),
            &target.hunks,
            limits,
        )?)?;
        // Where the drafts differ in their errors the parents are asked, which takes all of the file.
        let errors = outlines.each_ref().into_array().map(Outline::errors);
        if outlines.target.is_partial() && !errors.iter().all_equal() {
            outlines = from(Outline::whole(format, target.text.clone(), limits)?)?;
        }
        let sides = outlines
            .zip(filled)
            .map(|(outline, filled)| Draft::new(Arc::new(outline), filled.hunks));
        Ok(Drafts {
            layout,
            parents: Parents::new(blobs.clone(), sides.target.outline.clone()),
            sides,
            remembered: Mutex::default(),
        })
    }

    pub(crate) fn format(&self) -> &Format {
        self.sides.target.outline.format()
    }

    /// Makes one hunk of hunk `first`, the next, and the text between them. No draft's text changes.
    pub(crate) fn join(&mut self, first: usize) {
        self.layout.join(first);
        let Sides {
            base,
            target,
            source,
        } = &mut self.sides;
        for draft in [base, target, source] {
            draft.hunks[first].end = draft.hunks.remove(first + 1).end;
        }
    }

    pub(crate) fn outline(&self, text: Vec<u8>) -> Result<Arc<Outline>, ParseError> {
        let mut remembered = self
            .remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let sides = Side::BOTH.map(|side| &self.sides[side].outline);
        if let Some(known) = remembered
            .iter()
            .chain(sides)
            .find(|known| known.text() == text)
        {
            return Ok(known.clone());
        }
        let outline = Arc::new(self.sides.target.outline.revised(text)?);
        if remembered.len() < REMEMBERED {
            remembered.push(outline.clone());
        }
        Ok(outline)
    }

    pub(crate) fn draft(&self, filled: Filled) -> Result<Draft, ParseError> {
        Ok(Draft::new(self.outline(filled.text)?, filled.hunks))
    }

    /// The line at which each hunk starts in the target's own file, from 1.
    pub(crate) fn lines_in_target(&self) -> Vec<usize> {
        let draft = &self.sides.target;
        let text = draft.outline.text();
        let edits = changes(text.lines(), self.parents.blobs.target.lines());
        let (mut at, mut line) = (0, 0);
        let place = |hunk: &Range<usize>| {
            line += text[at..hunk.start].find_iter("\n").count();
            at = hunk.start;
            let passed = edits[..edits.partition_point(|edit| edit.old.end <= line)].last();
            1 + passed.map_or(line, |edit| line - edit.old.end + edit.new.end)
        };
        draft.hunks.iter().map(place).collect()
    }
}

impl Draft {
    pub(crate) fn new(outline: Arc<Outline>, hunks: Vec<Range<usize>>) -> Draft {
        Draft {
            outline,
            hunks,
            authors: Vec::new(),
        }
    }

    /// The one side that wrote or edited `part`. Where no plan says, the parents' text does.
    pub(crate) fn author(&self, part: &Part<'_>, parents: &Parents) -> Option<Side> {
        let start = part.range.end - part.bare_text().len();
        let after = &self.authors[self
            .authors
            .partition_point(|(range, _)| range.end <= start)..];
        let inside = after
            .iter()
            .take_while(|(range, _)| range.start < part.range.end);
        match inside.map(|(_, side)| *side).dedup().at_most_one() {
            Ok(None) => parents.only_holder(part.bare_text()),
            found => found.ok().flatten(),
        }
    }

    /// The first hunk that reaches into the part.
    pub(crate) fn hunk_in(&self, part: &Part<'_>) -> Option<usize> {
        let index = self
            .hunks
            .partition_point(|hunk| hunk.end <= part.range.start);
        (self.hunks.get(index)?.start < part.range.end).then_some(index)
    }

    /// The hunk that the part's own first line is in.
    pub(crate) fn hunk_of(&self, part: &Part<'_>) -> Option<usize> {
        let start = part.range.end - part.bare_text().len();
        let index = self.hunks.partition_point(|hunk| hunk.end <= start);
        self.hunks
            .get(index)
            .filter(|hunk| hunk.start <= start)
            .map(|_| index)
    }
}
