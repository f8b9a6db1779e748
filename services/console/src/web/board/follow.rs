//! Keeps what is known in step with JetStream.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use jiff::Timestamp;
use tokio::sync::{Notify, watch};
use umpire_jetstream::{Bus, Change, Entry, Ledger, Recorded, Refusal, Result, Verdicts};

use super::known::Known;

const BUCKETS: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(crate) struct Board {
    known: Mutex<Known>,
    retention: Duration,
    /// How many of the buckets have been read to their end.
    caught_up: watch::Sender<usize>,
    wanted: Notify,
}

impl Board {
    pub(crate) fn new(retention: Duration) -> Board {
        Board {
            known: Mutex::default(),
            retention,
            caught_up: watch::Sender::new(0),
            wanted: Notify::new(),
        }
    }

    /// Reads the buckets and then each change, until it is dropped. It starts at the first visit,
    /// so that a worker that nobody looks at does not pay for every other worker's verdicts.
    pub(crate) async fn follow(self: Arc<Self>, bus: Bus, verdicts: Verdicts, ledger: Ledger) {
        self.wanted.notified().await;
        let outcomes = verdicts
            .watch()
            .then(move |change| whole(bus.clone(), change));
        tokio::join!(
            self.absorb(outcomes.boxed(), |known, it| known.add_outcome(&it.value)),
            self.absorb(verdicts.watch_tests(), Known::add_test_result),
            self.absorb(ledger.watch(), Known::add_rows),
        );
    }

    /// Waits for the first reading, since half a queue would look like all of it.
    pub(crate) async fn ready(&self) -> Result<(), Refusal> {
        self.wanted.notify_one();
        let mut caught_up = self.caught_up.subscribe();
        let wait = caught_up.wait_for(|&count| count == BUCKETS);
        let late = "The stored outcomes are still being read. Try again shortly.";
        let waited = tokio::time::timeout(LONGEST_WAIT, wait).await;
        waited
            .map(drop)
            .map_err(|_| Refusal::Unavailable(late.to_owned()))
    }

    pub(crate) fn read<T>(&self, look: impl FnOnce(&Known) -> T) -> T {
        let mut known = self.lock();
        if let Ok(horizon) = Timestamp::now().checked_sub(self.retention) {
            known.expire(horizon);
        }
        look(&known)
    }

    /// For what a page has just read or written, which the watch may not have brought yet.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn absorb<T>(
        &self,
        mut changes: BoxStream<'static, Result<Change<T>>>,
        add: fn(&mut Known, Entry<T>),
    ) {
        while let Some(change) = changes.next().await {
            match change {
                Ok(Change::Put(entry)) => add(&mut self.lock(), entry),
                Ok(Change::CaughtUp) => self.caught_up.send_modify(|count| *count += 1),
                Ok(Change::Removed(_)) => {}
                Err(error) => {
                    tracing::warn!(%error, "the console cannot read a stored record");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}

/// A large outcome is stored without its hunks. If they have expired, the rest still counts.
async fn whole(bus: Bus, mut change: Result<Change<Recorded>>) -> Result<Change<Recorded>> {
    if let Ok(Change::Put(Entry { value, .. })) = &mut change
        && value.outcome.stored.is_some()
        && let Ok(outcome) = bus.whole(value.outcome.clone()).await
    {
        value.outcome = outcome;
    }
    change
}
