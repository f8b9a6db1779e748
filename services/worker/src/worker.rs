//! What the handlers of all messages share.

use std::sync::Arc;
use std::time::Duration;

use async_nats::HeaderMap;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use umpire_contracts::{Outcome, Verdict};
use umpire_jetstream::work::{Kind, Queues};
use umpire_jetstream::{Bus, Delivery, Error, History, Result, Topic, Verdicts};

use crate::claims::Claims;
use crate::judge::Bench;
use crate::pool::Pool;
use crate::{Condition, Judges, Observer, WorkerConfig};

const SPARE_SLOTS: usize = 16;

pub struct Worker {
    pub(crate) bus: Bus,
    pub(crate) config: WorkerConfig,
    pub(crate) judge: Arc<dyn Bench>,
    pub(crate) observer: Arc<dyn Observer>,
    pub(crate) verdicts: Verdicts,
    pub(crate) claims: Claims,
    pub(crate) history: History,
    pub(crate) queues: Queues,
    /// For all work that needs no model.
    quick: Pool,
    /// For events that wait on the model.
    slow: Pool,
    mends: Pool,
    /// Tells the supervisor to look for new lanes now.
    pub(crate) look: Notify,
    pub(crate) condition: Condition,
    /// No further judging begins.
    pub(crate) draining: CancellationToken,
    /// The judging in hand ends.
    pub(crate) out_of_time: CancellationToken,
}

/// What to do with a message that has been looked at.
pub(crate) enum Next {
    Ack,
    Later(Duration),
    /// The machine keeps this worker from judging, for this reason.
    Unable(String),
}

impl Worker {
    /// Creates the streams and buckets that are missing.
    pub async fn open(
        bus: Bus,
        config: WorkerConfig,
        judges: Judges,
        observer: Arc<dyn Observer>,
    ) -> Result<Worker> {
        Worker::of(bus, config, Arc::new(judges), observer).await
    }

    pub fn condition(&self) -> Condition {
        self.condition.clone()
    }

    pub(crate) async fn of(
        bus: Bus,
        config: WorkerConfig,
        judge: Arc<dyn Bench>,
        observer: Arc<dyn Observer>,
    ) -> Result<Worker> {
        if config.ack_wait < Duration::from_millis(500) {
            return Err(Error::Invalid(
                "worker.ack_wait must be at least 500ms".to_owned(),
            ));
        }
        let (verdicts, claims, history) =
            tokio::try_join!(bus.verdicts(), Claims::open(&bus), bus.history())?;
        let queues = Queues::open(&bus).await?;
        // A few more events than calls, so that the next is ready when a call ends.
        let (calls, mends) = judge.at_once();
        Ok(Worker {
            quick: Pool::new(config.concurrency.get(), 4, SPARE_SLOTS),
            slow: Pool::new(calls + calls.div_ceil(4), 2, calls),
            mends: Pool::new(mends, 1, mends / 2),
            look: Notify::new(),
            condition: Condition::new(),
            draining: CancellationToken::new(),
            out_of_time: CancellationToken::new(),
            bus,
            config,
            judge,
            observer,
            verdicts,
            claims,
            history,
            queues,
        })
    }

    pub(crate) fn pool(&self, kind: Kind) -> &Pool {
        match kind {
            Kind::Model => &self.slow,
            Kind::Mend => &self.mends,
            Kind::Conflicted | Kind::Tested | Kind::Deadline | Kind::Composed => &self.quick,
        }
    }

    /// Tells the log and the observer of an outcome that this worker was first to store.
    pub(crate) fn decided(&self, outcome: &Outcome, latency: Option<Duration>) {
        let cause = match &outcome.verdict {
            Verdict::Escalation { escalation } => serde_json::to_value(escalation.cause).ok(),
            _ => None,
        };
        tracing::info!(
            outcome = Topic::of(&outcome.verdict).as_str(),
            cause = cause.as_ref().and_then(|cause| cause.as_str()),
            tokens = outcome.tokens.total(),
            "decided"
        );
        outcome
            .warnings
            .iter()
            .for_each(|warning| tracing::warn!(warning));
        self.observer.decided(outcome, latency);
    }
}

/// The headers that carry the sender's trace on.
pub(crate) fn trace(delivery: &Delivery) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if let Some(traceparent) = delivery.traceparent() {
        headers.insert("traceparent", traceparent);
    }
    headers
}
