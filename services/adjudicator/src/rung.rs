//! How far judging may go, so that a caller can keep slow work apart from quick work.

use serde::{Deserialize, Serialize};
use umpire_contracts::Tokens;

/// Each takes longer than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rung {
    Rules,
    /// Hunks, and the second look.
    Model,
    Mending,
}

/// There is no verdict without a higher rung. The answers paid for so far are in the cache.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Beyond {
    pub needs: Rung,
    pub spent: Tokens,
}

impl Rung {
    pub(crate) fn allows(self, needed: Rung) -> Result<(), Rung> {
        (needed <= self).then_some(()).ok_or(needed)
    }
}
