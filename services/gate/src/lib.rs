//! The path gate and the secret scan. Only this crate makes the [`Pass`] that reading a blob needs.

mod config;
mod paths;
mod patterns;
mod secrets;

pub use config::{GateConfig, POLICY_FILE};
pub use paths::{Gate, Pass, Protection};
pub use patterns::{BadPattern, Patterns};
pub use secrets::{Secret, find_secret, marked_never_surface, or_withheld, sensitive};
