//! The only place where Umpire starts git. Every call blocks.
//!
//! A [`Repository`] is a user's, and is only asked for names and handed objects. All merging
//! happens in a [`Scratch`] that borrows its objects, where none of its settings apply.

mod branch;
mod candidate;
mod diff;
mod error;
mod history;
mod id;
mod lines;
mod markers;
mod merge;
mod mirror;
mod objects;
mod process;
mod repository;
mod sample;
mod scratch;
mod stopped;
mod temporary;
mod version;
mod worktree;

pub use candidate::{CANDIDATE_REF, NewCommit, NewFile};
pub use diff::{Change, Renames};
pub use error::{Error, Result};
pub use history::PastMerge;
pub use id::ObjectId;
pub use markers::segments;
pub use merge::{Merge, OtherConflict, TextConflict, merge_texts};
pub use mirror::Mirror;
pub use objects::{Entry, Mode};
pub use repository::Repository;
pub use sample::SampleBranch;
pub use scratch::{SCRATCH_PREFIX, Scratch, Workplace};
pub use stopped::{Operation, Stopped};
pub use temporary::{Temporary, TreeFile};
pub use umpire_contracts::Segment;
pub use version::version;
pub use worktree::Worktree;
