//! Whether a worker is able to work.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A message that was handed back comes again sooner, so a fault that lasts is noted again.
const REMEMBERED: Duration = Duration::from_secs(60);

/// Clones share it.
#[derive(Clone)]
pub struct Condition(Arc<Mutex<State>>);

struct State {
    fault: Option<(Instant, &'static str)>,
    able_since: Instant,
}

impl Condition {
    pub(crate) fn new() -> Condition {
        let (fault, able_since) = (None, Instant::now());
        Condition(Arc::new(Mutex::new(State { fault, able_since })))
    }

    /// Why messages are being handed back, in fixed words.
    pub fn fault(&self) -> Option<&'static str> {
        let (at, what) = self.state().fault?;
        (at.elapsed() < REMEMBERED).then_some(what)
    }

    pub(crate) fn note_fault(&self, what: &'static str) {
        self.state().fault = Some((Instant::now(), what));
    }

    pub(crate) fn note_success(&self) {
        self.state().fault = None;
    }

    pub(crate) fn note_outage(&self) {
        self.state().able_since = Instant::now();
    }

    /// The part of an event's wait during which this worker could reach the queue.
    pub(crate) fn while_able(&self, wait: Duration) -> Duration {
        wait.min(self.state().able_since.elapsed())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
