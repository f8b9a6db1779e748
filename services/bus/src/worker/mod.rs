//! The worker: takes events, has them judged, then stores, publishes and acknowledges, in that order.
//!
//! Every step can be repeated, and only the first stored verdict is ever published. So a worker
//! may die anywhere, and two may hold the same event.

mod backlog;
mod claims;
mod conflict;
mod history;
mod lanes;
mod reject;
mod tested;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use umpire_contracts::service::RejectionCause;
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome};

pub use backlog::{Backlog, Waiting};
pub use history::Past;
use lanes::Pool;

use crate::objects::Objects;
use crate::{Bus, Error, Result, Verdicts};

pub struct Worker {
    bus: Bus,
    config: WorkerConfig,
    judge: Arc<dyn Judge>,
    observer: Arc<dyn Observer>,
    verdicts: Verdicts,
    claims: claims::Claims,
    history: history::History,
    objects: Objects,
    rejected: Objects,
    /// For all work that needs no model.
    quick: Pool,
    /// For events that wait on the model.
    slow: Pool,
    /// Tells the supervisor to look for new lanes now.
    look: Notify,
}

/// The `[worker]` section of the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerConfig {
    /// Judge and record, but publish only `skipped`.
    pub shadow: bool,
    /// Events of one repository judged at once, not counting those that wait on the model.
    pub concurrency: NonZeroUsize,
    /// A larger event is rejected. The server's `max_payload` limits it too.
    pub max_event_bytes: usize,
    /// How long after a worker's death its events go to another.
    #[serde(with = "humantime_serde")]
    pub ack_wait: Duration,
    /// An event that has waited this long for its turn at the model escalates.
    #[serde(with = "humantime_serde")]
    pub model_wait: Duration,
    /// An event that takes this long to judge escalates.
    #[serde(with = "humantime_serde")]
    pub judge_timeout: Duration,
    /// A candidate with no test result after this long escalates.
    #[serde(with = "humantime_serde", skip_serializing_if = "Option::is_none")]
    pub test_deadline: Option<Duration>,
    /// How long events in hand may take after SIGTERM before they are handed back.
    #[serde(with = "humantime_serde")]
    pub drain_timeout: Duration,
}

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

impl Worker {
    /// Creates the streams and buckets that are missing.
    pub async fn open(
        bus: Bus,
        config: WorkerConfig,
        judge: Arc<dyn Judge>,
        observer: Arc<dyn Observer>,
    ) -> Result<Worker> {
        if config.ack_wait < Duration::from_millis(500) {
            return Err(Error::Invalid(
                "worker.ack_wait must be at least 500ms".to_owned(),
            ));
        }
        let work = vec![bus.subjects().named("work.>")];
        let (verdicts, claims, history, objects, rejected, _, ()) = tokio::try_join!(
            bus.verdicts(),
            claims::Claims::open(&bus),
            history::History::open(&bus),
            bus.objects("objects", bus.config().max_bytes),
            bus.objects("rejected", bus.config().small_bytes()),
            bus.outbox(),
            bus.ensure_work_queue(bus.subjects().stream("work"), work),
        )?;
        bus.inbox().await?;
        // A few more events than calls, so that the next is ready when a call ends.
        let calls = judge.model_calls();
        Ok(Worker {
            quick: Pool::new(config.concurrency.get(), 4),
            slow: Pool::new(calls + calls.div_ceil(4), 2),
            look: Notify::new(),
            bus,
            config,
            judge,
            observer,
            verdicts,
            claims,
            history,
            objects,
            rejected,
        })
    }

    /// Works until `stop` is cancelled, then finishes or hands back the events in hand.
    ///
    /// If its streams vanish, it cancels `stop` itself and fails.
    pub async fn run(self, stop: CancellationToken) -> Result<()> {
        let worker = Arc::new(self);
        let ended = lanes::supervise(&worker, &stop).await;
        let flushed = worker.bus.client().flush();
        let _ = tokio::time::timeout(Duration::from_secs(1), flushed).await;
        ended
    }
}

impl Default for WorkerConfig {
    fn default() -> Self {
        WorkerConfig {
            shadow: false,
            concurrency: const { NonZeroUsize::new(8).expect("not zero") },
            max_event_bytes: 8 << 20,
            ack_wait: Duration::from_secs(30),
            model_wait: Duration::from_secs(15 * 60),
            judge_timeout: Duration::from_secs(15 * 60),
            test_deadline: None,
            drain_timeout: Duration::from_secs(25),
        }
    }
}
