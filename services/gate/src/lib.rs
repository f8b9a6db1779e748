//! The path gate and the secret scan. Only this crate makes the [`Pass`] that reading a blob needs.

mod config;
mod paths;
mod secrets;

pub use config::{GateConfig, POLICY_FILE};
pub use paths::{BadPattern, Gate, Pass};
pub use secrets::{Secret, find_secret, marked_never_surface, or_withheld, sensitive};
