//! What a file defines, uses and imports: a view of its parse, which the adjudicator, the ladder
//! and the radar all read.
//!
//! There is no type checker behind it, so a use carries what the file itself says about its
//! owner, and no more.

mod definitions;
mod found;
mod markup;
mod parameters;
mod reading;
mod references;
mod types;
mod walk;

pub use crate::profile::{Imported, Kind, Relation};
pub use found::{Arguments, Definition, Import, Need, Owner, Parameter, Reference, Symbols};

#[cfg(test)]
mod tests;
