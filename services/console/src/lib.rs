//! Umpire's HTTP side: health, metrics and the web page.

mod health;
mod listener;
mod metrics;
mod web;

pub use health::{health, worker_health};
pub use listener::{ConsoleConfig, Listener};
pub use metrics::Metrics;
pub use web::web;
