//! How many events are judged at once, and whose turn it is.

use std::time::Instant;

use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};

/// Slots that lanes share, first come first served. No lane can fill them all.
pub(crate) struct Pool {
    pub(crate) per_lane: usize,
    shared: Semaphore,
    /// For when slow events fill the shared ones. A lane takes one of these at the most.
    spare: Semaphore,
    /// Held while judging an event that may be what killed a worker.
    quarantine: Mutex<()>,
}

/// One lane's claim on the spare slots.
pub(crate) struct Seat(Semaphore);

/// An event's hold on a slot.
pub(crate) struct Turn<'a> {
    pool: &'a Pool,
    seat: &'a Seat,
    is_suspect: bool,
    held: Option<(Slot<'a>, Option<MutexGuard<'a, ()>>)>,
    /// Until when the model is waited for. Nothing if the event may not use it.
    pub(crate) model_deadline: Option<Instant>,
}

type Slot<'a> = [Option<SemaphorePermit<'a>>; 2];

impl Pool {
    /// Room for `lanes` lanes to be full at once, and for one event each of `spare` lanes more.
    pub(crate) fn new(per_lane: usize, lanes: usize, spare: usize) -> Pool {
        let per_lane = per_lane.clamp(1, 10_000);
        Pool {
            per_lane,
            shared: Semaphore::new(per_lane * lanes),
            spare: Semaphore::new(spare),
            quarantine: Mutex::new(()),
        }
    }

    /// Waits until one of the lane's events could start, and says how many could.
    pub(crate) async fn room(&self, seat: &Seat) -> usize {
        drop(self.slot(seat).await);
        self.shared.available_permits().max(1)
    }

    /// A suspect waits until no other is being judged.
    pub(crate) async fn turn<'a>(&'a self, seat: &'a Seat, is_suspect: bool) -> Turn<'a> {
        let mut turn = Turn {
            pool: self,
            seat,
            is_suspect,
            held: None,
            model_deadline: None,
        };
        turn.take().await;
        turn
    }

    async fn slot<'a>(&'a self, seat: &'a Seat) -> Slot<'a> {
        let spare = async { [seat.0.acquire().await.ok(), self.spare.acquire().await.ok()] };
        tokio::select! {
            biased;
            shared = self.shared.acquire() => [shared.ok(), None],
            spare = spare => spare,
        }
    }
}

impl Default for Seat {
    fn default() -> Seat {
        Seat(Semaphore::new(1))
    }
}

impl Turn<'_> {
    /// Lets other events have the slot during a wait that takes no work.
    pub(crate) async fn set_aside<T>(&mut self, wait: impl Future<Output = T>) -> T {
        self.held = None;
        let result = wait.await;
        self.take().await;
        result
    }

    async fn take(&mut self) {
        let alone = match self.is_suspect {
            true => Some(self.pool.quarantine.lock().await),
            false => None,
        };
        self.held = Some((self.pool.slot(self.seat).await, alone));
    }
}
