//! What a file defines, uses and imports: a view of its parse, which the adjudicator, the ladder
//! and the radar all read.
//!
//! There is no type checker behind it, so a use carries what the file itself says about its
//! owner, and no more.

mod definitions;
mod found;
mod header;
mod markup;
mod parameters;
mod reading;
mod references;
pub(crate) mod tuples;
mod types;
mod walk;

pub use crate::profile::{Imported, Kind, Mark, Relation};
pub use found::{Arguments, Definition, Import, Need, Owner, Parameter, Reference, Symbols};
pub use references::is_this;

#[cfg(test)]
mod tests;
