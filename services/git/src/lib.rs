//! The only place where Umpire touches a repository. Every call blocks.
//!
//! A [`Repository`] is a user's, and is only asked for names and handed objects. All merging
//! happens in a [`Scratch`] that borrows its objects, where none of its settings apply. Git
//! itself merges; names, history and objects are read in this process.

mod alternates;
mod branches;
mod candidate;
mod checkout;
mod diff;
mod driven;
mod entry;
mod error;
#[doc(hidden)]
pub mod fuzz;
mod going_on;
mod graph;
mod hand_over;
mod history;
mod id;
mod index;
mod markers;
mod merge;
mod message;
mod mirror;
mod objects;
mod origin;
mod partial_clone;
mod process;
mod recent;
mod recommit;
mod refs;
mod remote;
mod repository;
mod resolving;
mod sample;
mod scratch;
mod script;
mod shapes;
mod stopped;
mod store;
mod temporary;
mod train;
mod user;
mod version;
mod worktree;

pub use branches::{Branches, Reference};
pub use candidate::{Edit, NewCommit};
pub use checkout::Checkout;
pub use diff::{Change, Renames};
pub use driven::{DRIVER_SWITCH, Driven};
pub use entry::{Entry, Mode};
pub use error::{Error, Result};
pub use going_on::Went;
pub use hand_over::CANDIDATE_REF;
pub use history::{FileHistory, Listed, PastMerge};
pub use id::ObjectId;
pub use index::{Conflicted, Stages};
pub use markers::segments;
pub use merge::{Merge, OtherConflict, TextConflict};
pub use mirror::Mirror;
pub use recommit::Committer;
pub use remote::{Pushed, Remote};
pub use repository::Repository;
pub use sample::SampleBranch;
pub use scratch::{SCRATCH_PREFIX, Scratch, Workplace};
pub use script::TreeFile;
pub use stopped::{Operation, Stopped};
pub use temporary::Temporary;
pub use umpire_contracts::Segment;
pub use user::{SettingsFile, user_editor, user_merge, user_setting};
pub use version::version;
pub use worktree::Worktree;
