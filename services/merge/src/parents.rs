//! The files that a merge starts from.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::ParseError;
use umpire_syntax::outline::Outline;

pub(crate) struct Parents {
    pub blobs: Sides<Vec<u8>>,
    /// Some version of the file, from which theirs are parsed.
    like: Arc<Outline>,
    outlines: OnceLock<Result<[Outline; 2], ParseError>>,
}

impl Parents {
    pub(crate) fn new(blobs: Sides<Vec<u8>>, like: Arc<Outline>) -> Parents {
        Parents {
            blobs,
            like,
            outlines: OnceLock::new(),
        }
    }

    /// The target's and the source's own files, which are parsed only once something looks wrong.
    pub(crate) fn outlines(&self) -> Result<&[Outline; 2], ParseError> {
        let parse = |side: Side| self.like.revised(self.blobs[side].clone());
        let both = self
            .outlines
            .get_or_init(|| Ok([parse(Side::Target)?, parse(Side::Source)?]));
        both.as_ref().map_err(Clone::clone)
    }

    /// The one side whose file holds `text`.
    pub(crate) fn only_holder(&self, text: &[u8]) -> Option<Side> {
        let holders = Side::BOTH
            .into_iter()
            .filter(|&side| self.blobs[side].contains_str(text));
        holders.exactly_one().ok()
    }
}
