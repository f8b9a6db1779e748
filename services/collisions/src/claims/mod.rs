//! Path claims: owners in ordered layers claim paths, and two claims on one path collide.
//!
//! [`Layout`] says where the claims are written, [`gather`] reads them out of a [`Tree`], and
//! [`check`] compares them.

mod check;
mod claim;
mod gather;
mod gathered;
mod layout;
mod manifest;
#[cfg(test)]
mod tests;

pub use check::{Collision, Excuse, Excused, Kind, MAX_PAIRS, Report, check};
pub use claim::Claim;
pub use gather::{Links, Tree, gather};
pub use gathered::{Gathered, Problem};
pub use layout::Layout;
