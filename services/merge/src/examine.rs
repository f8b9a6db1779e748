//! The steps from a conflicted file to its hunks, and from choices to the merged file.

use std::fmt;

use bstr::ByteSlice;
use umpire_syntax::{Limits, ParseError};

use crate::drafts::Drafts;
use crate::hunk::{ConflictedFile, Hunk, Resolution, Ruling, Veto};
use crate::layout::Layout;
use crate::options::{self, Offer};
use crate::plan::{self, Settings};
use crate::verdict::Hazard;
use crate::{line_ends, moved, rules, vetoes};

/// The merged lines shown on either side of a hunk.
const CONTEXT: usize = 3;

/// A conflicted file's hunks, ready to be decided.
pub struct Examined {
    /// In file order. A hunk may span several of git's conflicts and the lines around them.
    pub hunks: Vec<Hunk>,
    pub(crate) drafts: Drafts,
}

/// Judges the hunks that a merge by lines has left in a file.
pub fn examine(file: &ConflictedFile, limits: Limits) -> Result<Examined, ParseError> {
    let layout = line_ends::reconcile(Layout::new(&file.segments), &file.blobs);
    let mut drafts = Drafts::new(&file.path, &file.blobs, layout, limits)?;
    if let Some(layout) = moved::follow(&drafts) {
        drafts = Drafts::new(&file.path, &file.blobs, layout, limits)?;
    }
    // The plan borrows these, and outlives the joining of hunks.
    let outlines = drafts.sides.each_ref().map(|draft| draft.outline.clone());
    let settings = Settings {
        genre: drafts.format().genre(),
        nesting: limits.nesting,
        is_flat: drafts.format().language().is_none(),
    };
    let plan = plan::plan(outlines.each_ref().map(|outline| outline.root()), settings)?;
    let mut offers = options::build(&mut drafts, &plan, settings)?;
    rules::prove(&drafts, &plan, &mut offers);
    vetoes::strike(&drafts, &plan, &mut offers)?;

    let places = drafts
        .lines_in_target()
        .into_iter()
        .zip(plan.enclosing(&drafts.sides.target.hunks));
    let hunk = |(index, (offer, (line, symbol))): (usize, (Offer, _))| {
        let [before, after] =
            [index, index + 1].map(|at| drafts.layout.between[at].lines_with_terminator());
        let before: Vec<&[u8]> = before.rev().take(CONTEXT).collect();
        let proof = offer.proof.filter(|_| offer.options[0].hazard.is_none());
        let options = offer.options.into_iter();
        Hunk {
            line,
            sides: drafts.layout.hunks[index].clone(),
            before: before.into_iter().rev().flatten().copied().collect(),
            after: after.take(CONTEXT).flatten().copied().collect(),
            symbol,
            ruling: proof.map(|proof| Ruling::new(0, &proof)),
            options: options
                .map(|it| Resolution::new(it.choice, it.text, it.making, it.hazard))
                .collect(),
        }
    };
    let hunks = offers
        .into_iter()
        .zip(places)
        .enumerate()
        .map(hunk)
        .collect();
    Ok(Examined { hunks, drafts })
}

impl Examined {
    /// The merged text before each hunk, and then after the last.
    pub fn between(&self) -> &[Vec<u8>] {
        &self.drafts.layout.between
    }

    /// The merged file, given an index into [`Hunk::options`] for each hunk.
    pub fn compose(&self, choices: &[usize]) -> Result<Vec<u8>, Veto> {
        let chosen = |index: usize| &self.hunks[index].options[choices[index]];
        if let Some(veto) = (0..self.hunks.len()).find_map(|index| chosen(index).veto.clone()) {
            return Err(Veto(veto));
        }
        let filled = self.drafts.layout.fill(|index| &chosen(index).text);
        let text = filled.text.clone();
        // A lone hunk's options were each tried in the whole file already.
        if self.hunks.len() > 1 {
            let draft = self.drafts.draft(filled);
            let found = draft.and_then(|draft| vetoes::of_whole(&self.drafts, &draft));
            if let Some(hazard) = found.unwrap_or_else(|error| Some(Hazard::Unreadable(error))) {
                return Err(Veto(hazard.to_string()));
            }
        }
        Ok(text)
    }
}

impl fmt::Debug for Examined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Examined")
            .field("hunks", &self.hunks)
            .finish_non_exhaustive()
    }
}
