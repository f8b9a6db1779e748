//! Fails calls at once while a provider is known to be down, so that the queue keeps moving.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// One prompt can upset a healthy server, so a single failed call proves nothing.
const FAILED_CALLS_TO_OPEN: u32 = 3;

pub(crate) struct Breaker {
    cooldown: Duration,
    outage: Mutex<Outage>,
}

#[derive(Default)]
struct Outage {
    failed_calls: u32,
    /// When the provider was last given up on or probed, and what was wrong.
    open: Option<(Instant, String)>,
}

impl Breaker {
    pub(crate) fn new(cooldown: Duration) -> Breaker {
        Breaker {
            cooldown,
            outage: Mutex::default(),
        }
    }

    /// Lets an attempt through, or says why not. In an outage, one passes after each cooldown.
    pub(crate) fn admit(&self) -> Result<(), String> {
        match &mut self.outage().open {
            Some((since, why)) if since.elapsed() < self.cooldown => {
                Err(format!("not asked, after a recent failure: {why}"))
            }
            Some((since, _)) => {
                *since = Instant::now();
                Ok(())
            }
            None => Ok(()),
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.outage().open.is_some()
    }

    /// The provider answered.
    pub(crate) fn close(&self) {
        *self.outage() = Outage::default();
    }

    /// A call used up its attempts.
    pub(crate) fn count_failure(&self, why: &str) {
        let mut outage = self.outage();
        outage.failed_calls = outage.failed_calls.saturating_add(1);
        if outage.failed_calls >= FAILED_CALLS_TO_OPEN {
            outage.open = Some((Instant::now(), why.to_owned()));
        }
    }

    /// The provider said that no call will work.
    pub(crate) fn open(&self, why: &str) {
        self.outage().open = Some((Instant::now(), why.to_owned()));
    }

    fn outage(&self) -> MutexGuard<'_, Outage> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
