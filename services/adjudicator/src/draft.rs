//! A conflicted file as far as it is decided, for a work tree.

use bstr::BString;
use umpire_contracts::Sides;
use umpire_git::Edit;

/// How much of a merge is of use to the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All or nothing, so the model is asked no more once a hunk stays open.
    Whole,
    /// Every hunk that can be decided.
    Partial,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub path: BString,
    /// Nothing if the file is deleted.
    pub pieces: Option<Vec<Piece>>,
    /// Set if the file has no conflict, as when an edit follows a definition to it.
    pub clean: Option<Clean>,
    /// A model's choice in it did not pass the second look, and must not stay from an earlier run.
    pub is_recalled: bool,
}

/// What git's own merge made of a file. Nothing if it has no such file.
#[derive(Clone, Debug, PartialEq)]
pub struct Clean(pub Option<Vec<u8>>);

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
    pub(crate) fn whole(Edit { path, content }: Edit, clean: Option<Clean>) -> Draft {
        let pieces = content.map(|text| vec![Piece::Merged(text)]);
        Draft {
            path,
            pieces,
            clean,
            is_recalled: false,
        }
    }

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
