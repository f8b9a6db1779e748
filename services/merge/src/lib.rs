//! Steps 4 to 6 on one conflicted file: build the options, strike the unsafe ones, and rule on
//! what syntax proves. It needs no repository, clock or network.

mod diff;
mod drafts;
mod layout;
mod line_ends;
mod merge;
mod moved;
mod options;
mod rules;
mod version;
mod vetoes;

use std::fmt;

use bstr::{BString, ByteSlice};
pub use umpire_contracts::Segment;
use umpire_contracts::{Label, Side, Sides};
use umpire_syntax::{Limits, ParseError};

use drafts::Drafts;
use layout::Layout;

/// The merged lines shown on either side of a hunk.
const CONTEXT: usize = 3;

/// A text file as git's merge left it.
#[derive(Clone, Debug)]
pub struct ConflictedFile {
    pub path: BString,
    /// The three whole files. The base is empty when both sides added the file.
    pub blobs: Sides<Vec<u8>>,
    pub segments: Vec<Segment>,
}

/// A conflicted file's hunks, ready to be decided.
pub struct Examined {
    /// In file order. A hunk may span several of git's conflicts and the lines around them.
    pub hunks: Vec<Hunk>,
    drafts: Drafts,
}

#[derive(Clone, Debug)]
pub struct Hunk {
    /// Where the hunk starts in the target's file, from 1.
    pub line: usize,
    pub sides: Sides<Vec<u8>>,
    /// A few merged lines on either side.
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// The definition or section around the hunk.
    pub symbol: Option<String>,
    /// Best first, struck ones included.
    pub options: Vec<Resolution>,
    pub ruling: Option<Ruling>,
}

/// One way to fill a hunk.
#[derive(Clone, Debug)]
pub struct Resolution {
    /// `both`, `both-2`, …, `target` or `source`.
    pub name: String,
    /// What taking this option claims: `Independent` for both sides, `Redundant` for one.
    pub label: Label,
    pub text: Vec<u8>,
    /// How it was built, in a few words.
    pub summary: String,
    pub veto: Option<String>,
}

/// A rule's decision.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// An index into [`Hunk::options`].
    pub option: usize,
    pub reason: String,
}

/// Options that are safe one by one and not together.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Veto(pub String);

pub fn examine(file: &ConflictedFile, limits: Limits) -> Result<Examined, ParseError> {
    let layout = line_ends::reconcile(Layout::new(&file.segments), &file.blobs);
    let (drafts, mut offers) = options::build(file, layout, limits)?;
    vetoes::strike(&drafts, &mut offers)?;
    let places = drafts.lines_in_target().into_iter().zip(drafts.symbols());
    let hunks =
        offers
            .into_iter()
            .zip(places)
            .enumerate()
            .map(|(index, (offer, (line, symbol)))| {
                let [before, after] =
                    [index, index + 1].map(|at| drafts.layout.between[at].lines_with_terminator());
                let before: Vec<&[u8]> = before.rev().take(CONTEXT).collect();
                Hunk {
                    line,
                    sides: drafts.layout.hunks[index].clone(),
                    before: before.into_iter().rev().flatten().copied().collect(),
                    after: after.take(CONTEXT).flatten().copied().collect(),
                    symbol,
                    ruling: offer
                        .ruling
                        .filter(|ruling| offer.options[ruling.option].veto.is_none()),
                    options: offer.options,
                }
            });
    Ok(Examined {
        hunks: hunks.collect(),
        drafts,
    })
}

impl Examined {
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
            let veto = self
                .drafts
                .draft(filled)
                .and_then(|draft| vetoes::of_whole(&self.drafts, &draft));
            veto.unwrap_or_else(|error| Some(error.to_string()))
                .map_or(Ok(()), |veto| Err(Veto(veto)))?;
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

impl Resolution {
    /// The option that takes one side alone.
    pub fn of_side(side: Side, sides: &Sides<Vec<u8>>) -> Resolution {
        Resolution {
            name: side.to_string(),
            label: Label::Redundant,
            text: sides[side].clone(),
            summary: format!("the {side}'s text alone"),
            veto: None,
        }
    }

    /// The side that it takes alone, if it takes only one.
    fn side(&self) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|side| side.as_str() == self.name)
    }
}

impl Hunk {
    /// The options that no veto struck, with their indexes.
    pub fn surviving(&self) -> impl Iterator<Item = (usize, &Resolution)> {
        self.options
            .iter()
            .enumerate()
            .filter(|(_, option)| option.veto.is_none())
    }
}

/// `text` for a sentence: in backticks, on one line, and cut if it is long.
fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let line = bstr::join(" ", text.as_ref().fields());
    let short: String = line.chars().filter(|&c| c != '`').take(LONGEST).collect();
    format!(
        "`{short}{}`",
        if line.chars().nth(LONGEST).is_some() {
            "…"
        } else {
            ""
        }
    )
}
