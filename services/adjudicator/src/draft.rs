//! A conflicted file as far as it is decided, for a work tree.

use bstr::BString;
use umpire_contracts::Sides;

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub path: BString,
    /// Nothing if the file is deleted.
    pub pieces: Option<Vec<Piece>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Merged(Vec<u8>),
    Hunk {
        /// As an outcome names it.
        line: usize,
        sides: Sides<Vec<u8>>,
        /// Nothing while it is open.
        resolved: Option<Vec<u8>>,
    },
}

impl Draft {
    /// For each hunk, whether it is decided.
    pub fn decided(&self) -> impl Iterator<Item = bool> {
        self.pieces.iter().flatten().filter_map(|it| match it {
            Piece::Merged(_) => None,
            Piece::Hunk { resolved, .. } => Some(resolved.is_some()),
        })
    }

    pub fn is_whole(&self) -> bool {
        self.decided().all(|is_decided| is_decided)
    }
}
