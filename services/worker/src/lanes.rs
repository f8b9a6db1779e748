//! Who goes next. Each repository has its own consumers, so none waits behind another's backlog,
//! and events that need the model or a mender move to lanes of their own, so no other waits on them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;
use tracing::field::Empty;
use umpire_jetstream::work::{Kind, Lane};
use umpire_jetstream::{Delivery, Error, Result, Subscription, check_repo_name};

use crate::pool::Seat;
use crate::worker::{Next, Worker};

/// Inline events may name any repository, so lanes are found by looking at the streams.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const SEARCH_EVERY: Duration = Duration::from_secs(3);
const MAX_LANES: usize = 256;
const RETIRE_AFTER: Duration = Duration::from_secs(600);
const AFTER_FAILURE: Duration = Duration::from_secs(5);
const QUEUE_FAULT: &str = "JetStream fails to keep what the worker does; the log says why";
/// A cluster that is starting up may deny its streams for a moment.
const MAX_REFUSALS: u32 = 6;

/// What all lanes and their jobs share.
#[derive(Clone)]
struct Crew {
    worker: Arc<Worker>,
    tasks: TaskTracker,
    stop: CancellationToken,
    give_up: CancellationToken,
    crowded: Arc<AtomicBool>,
}

impl Worker {
    /// Works until `stop` is cancelled, then finishes or hands back the events in hand.
    ///
    /// If its streams vanish, it cancels `stop` itself and fails.
    pub async fn run(self, stop: CancellationToken) -> Result<()> {
        let worker = Arc::new(self);
        let ended = supervise(&worker, &stop).await;
        let flushed = worker.bus.client().flush();
        let _ = tokio::time::timeout(Duration::from_secs(1), flushed).await;
        ended
    }
}

async fn supervise(worker: &Arc<Worker>, stop: &CancellationToken) -> Result<()> {
    let crew = Crew {
        worker: worker.clone(),
        tasks: TaskTracker::new(),
        stop: stop.clone(),
        give_up: CancellationToken::new(),
        crowded: Arc::default(),
    };
    let failure = stop.run_until_cancelled(crew.staff_lanes()).await;
    stop.cancel();
    worker.draining.cancel();
    crew.tasks.close();
    let drained = tokio::time::timeout(worker.config.drain_timeout, crew.tasks.wait());
    if drained.await.is_err() {
        tracing::warn!("handing back the events that did not finish in time");
        worker.out_of_time.cancel();
        // They get a moment to note that they were not what ended the worker.
        let _ = tokio::time::timeout(Duration::from_secs(1), crew.tasks.wait()).await;
        crew.give_up.cancel();
        let _ = tokio::time::timeout(Duration::from_secs(2), crew.tasks.wait()).await;
    }
    failure.map_or(Ok(()), Err)
}

impl Crew {
    /// Ends only if the streams are gone, as when NATS comes back without its data. All that this
    /// process knows of them is then wrong, so a new one has to set them up again.
    async fn staff_lanes(&self) -> Error {
        let mut running: HashMap<Lane, JoinHandle<()>> = HashMap::new();
        let mut refusals = 0;
        loop {
            running.retain(|_, task| !task.is_finished());
            let found = self.worker.queues.lanes().await;
            refusals = match found {
                Err(error @ Error::Refused(_)) if refusals >= MAX_REFUSALS => return error,
                Err(Error::Refused(_)) => refusals + 1,
                _ => 0,
            };
            let lanes = found.unwrap_or_else(|error| {
                tracing::error!(%error, "cannot look for events");
                self.worker.condition.note_outage();
                Vec::new()
            });
            for lane in lanes {
                if running.len() < MAX_LANES && !running.contains_key(&lane) {
                    let task = self.tasks.spawn(self.clone().work(lane.clone()));
                    running.insert(lane, task);
                }
            }
            self.crowded
                .store(running.len() >= MAX_LANES, Ordering::Relaxed);
            let _ = tokio::time::timeout(LOOK_EVERY, self.worker.look.notified()).await;
        }
    }

    async fn work(self, lane: Lane) {
        let result = match check_repo_name(&lane.repo) {
            Ok(()) => self.consume(&lane).await,
            Err(why) => self.worker.sweep(&lane, &why).await,
        };
        if let Err(error) = result {
            tracing::error!(%error, repo = lane.repo, "cannot take events");
            self.stop
                .run_until_cancelled(tokio::time::sleep(AFTER_FAILURE))
                .await;
        }
    }

    /// Pulls only as many as can start, so that the rest stay free for other workers.
    async fn consume(&self, lane: &Lane) -> Result<()> {
        let pool = self.worker.pool(lane.kind);
        let mut subscription = (self.worker.queues).subscribe(lane, self.worker.config.ack_wait);
        let window = Arc::new(Semaphore::new(pool.per_lane));
        let seat = Arc::new(Seat::default());
        let (mut pending, mut last_busy, mut last_search) = (0, Instant::now(), Instant::now());
        loop {
            let room = async {
                drop(window.acquire().await);
                match lane.kind {
                    Kind::Conflicted | Kind::Model | Kind::Mend | Kind::Composed => {
                        pool.room(&seat).await
                    }
                    Kind::Tested | Kind::Deadline => usize::MAX,
                }
            };
            let Some(room) = self.stop.run_until_cancelled(room).await else {
                return Ok(());
            };
            let free = window.available_permits().min(room);
            let pulled = subscription.pull(free.min(pending).max(1), |delivery| {
                pending = usize::try_from(delivery.pending).unwrap_or(usize::MAX);
                last_busy = Instant::now();
                let place = window.clone().try_acquire_owned();
                let job = self.clone().job(lane.clone(), seat.clone(), delivery);
                self.tasks.spawn(async move {
                    job.await;
                    drop(place);
                });
            });
            pulled.await?;
            if last_busy.max(last_search).elapsed() > SEARCH_EVERY {
                self.rescue(lane, &seat, &subscription).await;
                last_search = Instant::now();
            }
            let patience = if self.crowded.load(Ordering::Relaxed) {
                LOOK_EVERY
            } else {
                RETIRE_AFTER
            };
            if window.available_permits() == pool.per_lane && last_busy.elapsed() > patience {
                return Ok(());
            }
        }
    }

    /// A server that is killed can come back with messages in the stream that its consumer takes to
    /// be finished. They would count as backlog for ever, and may not be finished at all.
    async fn rescue(
        &self,
        lane: &Lane,
        seat: &Arc<Seat>,
        subscription: &Subscription,
    ) -> Option<()> {
        let (queues, mut from) = (&self.worker.queues, 1);
        while !self.stop.is_cancelled() {
            let delivery = queues.next_stranded(lane, subscription, from).await?;
            from = delivery.message.sequence + 1;
            self.clone().job(lane.clone(), seat.clone(), delivery).await;
        }
        Some(())
    }

    async fn job(self, lane: Lane, seat: Arc<Seat>, delivery: Delivery) {
        let worker = &self.worker;
        if self.stop.is_cancelled() {
            return delivery.release(Duration::ZERO).await;
        }
        let span = tracing::info_span!(
            "event",
            repo = lane.repo,
            id = Empty,
            lane = lane.kind.name(),
            delivery = delivery.count,
            traceparent = delivery.traceparent(),
        );
        let handled = async {
            match lane.kind {
                Kind::Conflicted | Kind::Model | Kind::Mend | Kind::Composed => {
                    worker.conflict(&lane, &seat, &delivery).await
                }
                Kind::Tested => worker.tested(&lane, &delivery).await,
                Kind::Deadline => worker.deadline(&lane, &delivery).await,
            }
        };
        let handled = self
            .give_up
            .run_until_cancelled(handled)
            .instrument(span.clone());
        let (what, error) = match handled.await.unwrap_or(Ok(Next::Later(Duration::ZERO))) {
            Ok(Next::Later(delay)) => return delivery.release(delay).await,
            Ok(Next::Ack) => match delivery.ack().await {
                Ok(()) if matches!(lane.kind, Kind::Tested | Kind::Deadline) => return,
                Ok(()) => return worker.condition.note_success(),
                Err(error) => (QUEUE_FAULT, error.to_string()),
            },
            Ok(Next::Unable(why)) => {
                delivery.release(AFTER_FAILURE).await;
                ("events cannot be judged; the log says why", why)
            }
            Err(error) => {
                delivery.release(AFTER_FAILURE).await;
                (QUEUE_FAULT, error.to_string())
            }
        };
        worker.observer.failed();
        worker.condition.note_fault(what);
        tracing::error!(parent: &span, error, "the message will be delivered again");
    }
}
