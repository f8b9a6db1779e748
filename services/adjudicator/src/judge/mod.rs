//! Steps 4 to 6 on one conflicted file: build the options, strike the unsafe ones, and rule on
//! what syntax proves. It needs no repository, clock or network.

use bstr::BString;
use umpire_contracts::{Label, Side, Sides};
use umpire_syntax::{Limits, ParseError};

/// A text file as git's merge left it.
#[derive(Clone, Debug)]
pub struct ConflictedFile {
    pub path: BString,
    /// The three whole files. The base is empty when both sides added the file.
    pub blobs: Sides<Vec<u8>>,
    pub segments: Vec<Segment>,
}

/// A stretch of git's merge in diff3 form, in the parents' exact bytes: no marker, and no newline
/// that git added before one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Merged(Vec<u8>),
    Conflict(Sides<Vec<u8>>),
}

/// A conflicted file's hunks, ready to be decided.
#[derive(Clone, Debug)]
pub struct Examined {
    /// In file order. A hunk may span several of git's conflicts and the lines around them.
    pub hunks: Vec<Hunk>,
    /// The merged text before each hunk, then after the last.
    between: Vec<Vec<u8>>,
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

pub fn examine(file: &ConflictedFile, _limits: Limits) -> Result<Examined, ParseError> {
    let mut examined = Examined {
        hunks: Vec::new(),
        between: vec![Vec::new()],
    };
    for segment in &file.segments {
        match segment {
            Segment::Merged(text) => examined.between[examined.hunks.len()].extend(text),
            Segment::Conflict(sides) => {
                let stacked = Resolution {
                    name: "both".into(),
                    label: Label::Independent,
                    text: [&sides[Side::Target][..], &sides[Side::Source]].concat(),
                    summary: "the target's lines, then the source's".into(),
                    veto: (!sides.base.is_empty())
                        .then(|| "both sides replace the same text".into()),
                };
                examined.hunks.push(Hunk {
                    line: 1,
                    sides: sides.clone(),
                    before: Vec::new(),
                    after: Vec::new(),
                    symbol: None,
                    options: vec![stacked],
                    ruling: None,
                });
                examined.between.push(Vec::new());
            }
        }
    }
    Ok(examined)
}

impl Examined {
    /// The merged file, given an index into [`Hunk::options`] for each hunk.
    pub fn compose(&self, choices: &[usize]) -> Result<Vec<u8>, Veto> {
        let mut text = self.between[0].clone();
        for ((hunk, &choice), after) in self.hunks.iter().zip(choices).zip(&self.between[1..]) {
            text.extend(&hunk.options[choice].text);
            text.extend(after);
        }
        Ok(text)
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
