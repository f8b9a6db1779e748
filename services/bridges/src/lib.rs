//! Joins other people's merge queues to the workers.

mod bridge;
mod chipset;
mod files;
mod gastown;
mod journal;

pub use bridge::{Bridge, Passes};
pub use chipset::{Chipset, Ends};
pub use gastown::GasTown;
