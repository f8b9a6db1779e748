//! `umpire serve` as processes on real servers.

mod commands;
mod console;
mod delivery;
mod limits;
mod merge_queue;
mod model;
mod operations;
mod radar;
mod record;
pub(crate) mod rig;
mod security;
mod visitor;
