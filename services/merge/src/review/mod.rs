//! The review of the files that someone else resolved: whether each thing that a side did is in
//! effect, and who wrote each thing that is there.
//!
//! The four `versions` of a file are divided into statements, and each is `paired` with what it
//! became. That `comparison` gives what is `lost` and what is `extra`. A loss stands only if
//! nothing `elsewhere` in the merge explains it.

mod comparison;
mod edit;
mod elsewhere;
mod extra;
mod file;
mod loss;
mod lost;
mod markers;
mod paired;
mod restored;
mod skipped;
mod tokens;
mod versions;

pub use elsewhere::{Rewrite, settle};
pub use file::{Account, ResolvedText, Review};
