//! Joins other people's merge queues to the workers.

mod bridge;
mod chipset;

pub use bridge::{Bridge, Passes};
pub use chipset::{Chipset, Ends};
