//! Writes a plan out in the parents' own bytes, and checks that it reads back as planned.

mod joints;
mod read_back;
mod write;

pub(crate) use read_back::conflicts_with;
pub(crate) use write::{Written, write};
