//! The vocabulary in which `languages/` describes each language and format.

mod definition;
mod kinds;
mod meaning;
pub(crate) mod modules;
mod names;
pub(crate) mod nodes;
mod table;
mod traits;

pub(crate) use definition::{Blocks, Bodies, Heading, ImportNames, Profile, Reader, Words};
pub(crate) use kinds::Is;
pub use meaning::{Bond, Role};
pub(crate) use meaning::{Effect, Meaning, Spelling, when};
pub use names::{Imported, Kind, Relation};
pub(crate) use names::{Imports, Names};
#[cfg(test)]
pub(crate) use table::compile;
pub(crate) use table::{Rule, Table};
pub use traits::{Sharing, Trait};
