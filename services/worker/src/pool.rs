//! How many messages are in hand at once.

use tokio::sync::{Mutex, Semaphore};

/// Slots that lanes share, first come first served. No lane can fill them all.
pub(crate) struct Pool {
    pub(crate) per_lane: usize,
    pub(crate) slots: Semaphore,
    /// Held while judging an event that may be what killed a worker.
    pub(crate) quarantine: Mutex<()>,
}

impl Pool {
    /// Room for `lanes` lanes to be full at once.
    pub(crate) fn new(per_lane: usize, lanes: usize) -> Pool {
        let per_lane = per_lane.clamp(1, 10_000);
        Pool {
            per_lane,
            slots: Semaphore::new(per_lane * lanes),
            quarantine: Mutex::new(()),
        }
    }
}
