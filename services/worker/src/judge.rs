//! What a worker calls on.

use std::time::Duration;

use async_trait::async_trait;
use umpire_contracts::service::RejectionCause;
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome};

use crate::Past;

/// The adjudicator, as the worker sees it.
#[async_trait]
pub trait Judge: Send + Sync {
    /// Why the event cannot be judged at all, in words that quote none of its content.
    fn check(&self, event: &ConflictEvent) -> Result<(), String>;

    /// The outcome, or nothing if it would take the model.
    async fn without_model(&self, event: &ConflictEvent, past: &Past) -> Option<Outcome>;

    async fn with_model(&self, event: &ConflictEvent, past: &Past) -> Outcome;

    /// Words an escalation that the worker itself raises. `detail` may quote a test's output.
    fn escalation(&self, cause: Cause, detail: String) -> Escalation;

    /// How many model calls may run at once.
    fn model_calls(&self) -> usize;
}

/// Is told what the worker does, for metrics.
pub trait Observer: Send + Sync {
    /// This worker's outcome is the one that was stored, `latency` after the event was.
    fn decided(&self, outcome: &Outcome, latency: Option<Duration>);
    fn rejected(&self, cause: RejectionCause);
    fn redelivered(&self);
    /// A message was handed back because NATS failed.
    fn failed(&self);
}
