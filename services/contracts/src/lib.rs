//! The versioned messages that Umpire reads and writes. `schemas/` is generated from them.

pub mod event;
pub mod ladder;
pub mod ledger;
pub mod outcome;
pub mod radar;
pub mod resolution;
pub mod schemas;
mod segment;
pub mod service;
mod shape;
mod sides;

pub use event::*;
pub use outcome::*;
pub use resolution::*;
pub use segment::Segment;
pub use shape::Shape;
pub use sides::{Side, Sides};

/// The `v` of every message.
pub const VERSION: u32 = 1;
