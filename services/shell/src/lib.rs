//! Runs an operator's command on a repository's code, with no keys and a time limit.

mod run;
mod withheld;

pub use run::{Failure, Shell};
pub use withheld::Withheld;
