//! `umpire serve` as processes on real servers.

mod commands;
mod delivery;
mod limits;
mod merge_queue;
mod model;
mod operations;
mod rig;
mod security;
