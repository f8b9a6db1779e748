//! A summary of every outcome and the ledger's rows, kept in memory so that lists are quick.

mod follow;
mod known;
mod summary;
mod tries;

pub(super) use follow::Board;
pub(super) use known::Known;
pub(super) use summary::{Event, Kind, Summary, Way};
