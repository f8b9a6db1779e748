//! Judging in processes of the worker's own.
//!
//! A repository's content meets parsers written in C, which can abort, and work that can take any
//! time or memory. Only a process can be stopped in the middle of those. So the worker itself reads
//! no content: it keeps a few judges, gives each one task at a time, and kills one whose time is up.
//! The models, the budget and the cache stay with the worker, which all judges share.

mod attempt;
mod judge;
mod process;
mod protocol;
mod recording;
mod roster;

pub use attempt::Judges;
pub use judge::do_tasks;
pub use roster::{Models, Staffing};
