//! Puts what Umpire has decided into a work tree, and leaves the rest marked.

mod apply;
mod choices;
pub mod install;
mod markers;
mod patch;

pub use apply::{
    Applied, ApplyError, Progress, apply_partly, apply_whole, check_untouched, staged_otherwise,
};
pub use choices::{remember, with_earlier};
pub use markers::{Markers, Style};
pub use patch::filled_in;
