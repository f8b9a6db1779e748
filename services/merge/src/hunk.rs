//! What goes into the judge, and what comes out.

use bstr::BString;
use umpire_contracts::{Label, Segment, Side, Sides};

use crate::verdict::{Choice, Hazard, Making, Proof};

/// A text file as git's merge left it.
#[derive(Clone, Debug)]
pub struct ConflictedFile {
    pub path: BString,
    /// The three whole files. The base is empty when both sides added the file.
    pub blobs: Sides<Vec<u8>>,
    pub segments: Vec<Segment>,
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

impl Resolution {
    /// The option that takes one side alone.
    pub fn of_side(side: Side, sides: &Sides<Vec<u8>>) -> Resolution {
        let making = Making {
            alone: Some(side),
            ..Making::default()
        };
        Resolution::new(Choice::Alone(side), sides[side].clone(), making, None)
    }

    pub(crate) fn new(
        choice: Choice,
        text: Vec<u8>,
        making: Making,
        hazard: Option<Hazard>,
    ) -> Resolution {
        Resolution {
            name: choice.to_string(),
            label: match choice {
                Choice::Both(_) => Label::Independent,
                Choice::Alone(_) => Label::Redundant,
            },
            text,
            summary: making.to_string(),
            veto: hazard.as_ref().map(Hazard::to_string),
        }
    }
}

impl Ruling {
    pub(crate) fn new(option: usize, proof: &Proof) -> Ruling {
        Ruling {
            option,
            reason: proof.to_string(),
        }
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
