//! The released paths of items that have moved.

/// The judging of one file, which is the `umpire-merge` crate.
pub mod judge {
    pub use umpire_merge::{
        ConflictedFile, Examined, Hunk, Resolution, Ruling, Segment, Veto, examine,
    };
}
