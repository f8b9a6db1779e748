//! Puts what Umpire has decided into a work tree, and leaves the rest marked.

mod apply;
pub mod hook;
pub mod install;
mod markers;
mod names;
mod notes;
mod patch;

pub use apply::{Applied, ApplyError, Progress, apply_partly, apply_whole, recall};
pub use markers::{Markers, Style};
pub use names::Names;
pub use notes::Notes;
pub use patch::filled_in;
