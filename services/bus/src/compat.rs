//! The worker's types, which version 0.1 exported from this crate.

pub use umpire_worker::{Judge, Observer, Past, Worker, WorkerConfig};
