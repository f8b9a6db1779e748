//! Saving merges as cases, which runs behind the verdicts and never holds one up.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;
use tracing::Instrument;
use umpire_contracts::{ConflictEvent, Outcome};

use super::protocol::{Folder, Task};
use super::roster::Roster;

/// The most merges that wait to be recorded.
const BACKLOG: usize = 64;
const LONGEST: Duration = Duration::from_secs(300);

pub(super) struct Recording {
    places: Arc<Semaphore>,
    /// One at a time, since recording a merge costs more than judging it.
    turn: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Recording {
    pub(super) fn new(tasks: &TaskTracker) -> Recording {
        Recording {
            places: Arc::new(Semaphore::new(BACKLOG)),
            turn: Arc::new(Semaphore::new(1)),
            tasks: tasks.clone(),
        }
    }

    pub(super) fn add(
        &self,
        roster: &Arc<Roster>,
        event: &ConflictEvent,
        outcome: &Outcome,
        repository: Folder,
    ) {
        let Some(cases) = &roster.staffing.record_in else {
            return;
        };
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            return tracing::warn!(why = "too many merges wait their turn", "not recorded");
        };
        let task = Task::Record {
            event: event.clone().into(),
            outcome: outcome.clone().into(),
            repository,
            cases: cases.into(),
        };
        let (roster, turn) = (roster.clone(), self.turn.clone());
        let record = async move {
            let _held = (place, turn.acquire().await);
            let recorded =
                tokio::time::timeout(LONGEST, roster.run::<Result<String, String>>(&task, None));
            match recorded.await {
                Ok(Ok(Ok(folder))) => tracing::info!(folder, "recorded"),
                Ok(Ok(Err(why))) => tracing::info!(why, "not recorded"),
                Ok(Err(why)) => tracing::warn!(%why, "not recorded"),
                Err(_) => tracing::warn!(why = "it takes too long", "not recorded"),
            }
        };
        self.tasks.spawn(record.in_current_span());
    }
}
