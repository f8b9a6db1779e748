//! Model providers, retries, pacing, budgets and recorded answers.

mod budget;
mod cache;
mod config;

pub use budget::{
    Account, Budget, BudgetConfig, BudgetError, MemoryBudget, Meter, Reservation, WhenExhausted,
};
pub use cache::{Cache, MemoryCache};
pub use config::{LimitField, ModelConfig, Provider};
