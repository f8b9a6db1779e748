//! The bridge to a merge queue that lives in a chipset state folder.

mod budget;
mod entry;
mod passes;
mod state;
mod steps;

pub use passes::{Chipset, Ends};
