//! The only place where Umpire touches a repository. Every call blocks.
//!
//! A [`Repository`] is a user's, and is only asked for names and handed objects. All merging
//! happens in a [`Scratch`] that borrows its objects, where none of its settings apply. Git
//! itself merges and walks history; objects are read and written in this process.

mod branch;
mod candidate;
mod checkout;
mod diff;
mod entry;
mod error;
#[doc(hidden)]
pub mod fuzz;
mod hand_over;
mod history;
mod id;
mod lines;
mod markers;
mod merge;
mod mirror;
mod objects;
mod origin;
mod process;
mod rebasing;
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
mod user;
mod version;
mod worktree;

pub use candidate::{Edit, NewCommit, NewFile};
pub use checkout::Checkout;
pub use diff::{Change, Renames};
pub use entry::{Entry, Mode};
pub use error::{Error, Result};
pub use hand_over::CANDIDATE_REF;
pub use history::PastMerge;
pub use id::ObjectId;
pub use markers::segments;
pub use merge::{Merge, OtherConflict, TextConflict, merge_texts};
pub use mirror::Mirror;
pub use remote::{Pushed, Remote};
pub use repository::Repository;
pub use sample::SampleBranch;
pub use scratch::{SCRATCH_PREFIX, Scratch, Workplace};
pub use shapes::Listed;
pub use stopped::{Operation, Stopped};
pub use temporary::{Temporary, TreeFile};
pub use umpire_contracts::Segment;
pub use user::{SettingsFile, user_editor, user_merge, user_setting};
pub use version::version;
pub use worktree::Worktree;
