//! Token budgets: reserve before a call, settle from what it used.

mod config;
mod memory;
mod meter;
mod rules;

pub use config::{BudgetConfig, WhenExhausted};
pub use memory::MemoryBudget;
pub use meter::{Account, Meter};
pub use rules::{Budget, BudgetError, Lease, Reservation};
