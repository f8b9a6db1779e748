//! A worker's recorder, which runs behind the verdicts and never holds one up.

use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};
use tokio_util::task::TaskTracker;
use tracing::Instrument;
use umpire_contracts::{ConflictEvent, Outcome};
use umpire_evaluation::Recorder;

/// The most merges that wait to be recorded.
const BACKLOG: usize = 64;

pub struct Recording {
    /// One at a time, since recording a merge costs more than judging it.
    recorder: Arc<Mutex<Recorder>>,
    places: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Recording {
    /// Waiting for `tasks` waits for the backlog.
    pub fn new(recorder: Recorder, tasks: &TaskTracker) -> Recording {
        Recording {
            recorder: Arc::new(Mutex::new(recorder)),
            places: Arc::new(Semaphore::new(BACKLOG)),
            tasks: tasks.clone(),
        }
    }

    pub(crate) fn add(&self, event: &ConflictEvent, outcome: &Outcome) {
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            return tracing::warn!(why = "too many merges wait their turn", "not recorded");
        };
        let (recorder, event, outcome) = (self.recorder.clone(), event.clone(), outcome.clone());
        let record = async move {
            match recorder.lock().await.record(&event, false, &outcome).await {
                Ok(folder) => tracing::info!(folder = %folder.display(), "recorded"),
                Err(why) => tracing::info!(why = format!("{why:#}"), "not recorded"),
            }
            drop(place);
        };
        self.tasks.spawn(record.in_current_span());
    }
}
