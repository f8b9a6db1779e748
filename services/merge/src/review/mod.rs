//! The review of one file that someone else resolved.

mod extra;
mod file;
mod lost;
mod markers;
mod text;

pub use file::{ResolvedText, Review, Written, broken};
