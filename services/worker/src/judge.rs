//! What a worker calls on.

use std::time::Duration;

use async_trait::async_trait;
use umpire_adjudicator::{Beyond, Rung};
use umpire_contracts::service::RejectionCause;
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome};
use umpire_jetstream::{Delivery, Past};

use crate::pool::Turn;

/// Is told what the worker does, for metrics.
pub trait Observer: Send + Sync {
    /// This worker's outcome is the one that was stored, `latency` after the event was.
    fn decided(&self, outcome: &Outcome, latency: Option<Duration>);
    fn rejected(&self, cause: RejectionCause);
    fn redelivered(&self);
    /// A message was handed back because NATS or the machine failed.
    fn failed(&self);
}

/// What reaches verdicts for a worker. That is its judge processes, but for this crate's tests.
#[async_trait]
pub(crate) trait Bench: Send + Sync {
    /// Why the event cannot be judged at all, in words that quote none of its content.
    fn check(&self, event: &ConflictEvent) -> Result<(), String>;

    /// The outcome, unless it would take a higher rung than the hearing's.
    async fn attempt(
        &self,
        hearing: Hearing<'_>,
        turn: &mut Turn<'_>,
    ) -> Result<Result<Outcome, Beyond>, Setback>;

    /// Words an escalation that the worker itself raises. `detail` may quote a test's output.
    fn escalation(&self, cause: Cause, detail: String) -> Escalation;

    /// How many model calls may run at once, and how many mends of one repository.
    fn at_once(&self) -> (usize, usize);
}

#[derive(Clone, Copy)]
pub(crate) struct Hearing<'a> {
    pub(crate) event: &'a ConflictEvent,
    pub(crate) past: Past,
    pub(crate) top: Rung,
    pub(crate) delivery: &'a Delivery,
}

/// Why there is no verdict yet. None of these says anything about the request.
pub(crate) enum Setback {
    /// This worker can judge nothing now. The event waits for as long as that lasts.
    Machine(String),
    /// The repository is out of reach. The event waits for `worker.repository_wait`.
    Repository(String),
    /// The worker is ending.
    Draining,
}
