//! A file as one tree of parts: the units that a merge keeps whole.
//!
//! Parts are made on demand, so a large file costs only as much as the path to what changed.

mod blocks;
mod divide;
mod effect;
pub(crate) mod embedded;
mod guess;
mod hiding;
mod identity;
mod likeness;
mod lines;
mod meanings;
mod nodes;
mod number;
mod part;
mod statement;
mod statements;
mod text;
mod ties;
mod tree;
pub mod words;

pub use crate::genre::{Genre, heading};
pub use crate::profile::{Bond, Role, Sort};
pub use effect::{is_binder, is_constant};
pub use number::Number;
pub use part::{Part, Place, Tie};
pub use statement::{Sign, Statement, Token, Voice};
pub use statements::statements;
pub use tree::Outline;

#[cfg(test)]
mod tests;
