//! Starting judges as they are needed, and answering them while they work.

use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use umpire_model::{Account, Budget, Cache, Model};

use super::process::{Mishap, Process};
use super::protocol::{Briefing, Said, Task};
use crate::Places;

pub(super) const IDLE_TIME: Duration = Duration::from_secs(30);
/// An allocator keeps what one large task took, so such a judge is not kept.
const IDLE_BYTES: u64 = 64 << 20;

/// All that judging takes.
pub struct Staffing {
    /// Starts a process that calls [`do_tasks`](crate::do_tasks).
    pub command: Box<dyn Fn() -> Command + Send + Sync>,
    /// Is handed to that call.
    pub configuration: serde_json::Value,
    /// The bytes of memory that one judge may take.
    pub memory: u64,
    pub places: Places,
    pub budget: Arc<dyn Budget>,
    pub models: Models,
    /// Where each merge is saved as a case.
    pub record_in: Option<PathBuf>,
}

pub struct Models {
    /// None, one, or one and a second that has to agree.
    pub all: Vec<Arc<dyn Model>>,
    pub cache: Arc<dyn Cache>,
    /// How many calls may run at once.
    pub calls: usize,
    /// How many mends of one repository may.
    pub mends: usize,
}

pub(super) struct Roster {
    pub(super) staffing: Staffing,
    /// Each with the time since when. The one that worked last comes last.
    idle: Mutex<Vec<(Process, Instant)>>,
}

/// Who pays for a task's model calls, and until when they wait out a fault.
pub(super) type Payer<'a> = Option<(&'a Account, Instant)>;

impl Roster {
    /// Starts one judge, so that a worker which cannot judge does not start either.
    pub(super) async fn new(staffing: Staffing) -> Result<Roster, Mishap> {
        let roster = Roster {
            staffing,
            idle: Mutex::default(),
        };
        roster.rest(roster.start().await?);
        Ok(roster)
    }

    /// Dropping the future kills the judge.
    pub(super) async fn run<T: DeserializeOwned>(
        &self,
        task: &Task,
        payer: Payer<'_>,
    ) -> Result<T, Mishap> {
        let idle = std::iter::from_fn(|| self.idle().pop());
        let usable = { idle }.find_map(|(mut judge, _)| judge.is_usable().then_some(judge));
        let mut judge = match usable {
            Some(judge) => judge,
            None => self.start().await?,
        };
        judge.tell(task).await?;
        let Models { all, cache, .. } = &self.staffing.models;
        loop {
            match judge.hear(self.staffing.memory).await? {
                Said::Ask { model, prompt } => {
                    let (model, (account, deadline)) =
                        all.get(model).zip(payer).ok_or(Mishap::Crashed)?;
                    judge
                        .tell(&model.complete_by(&prompt, account, deadline).await)
                        .await?;
                }
                Said::Recall { key } => judge.tell(&cache.get(&key).await).await?,
                Said::Keep { key, value } => {
                    cache.put(&key, &value).await;
                    judge.tell(&()).await?;
                }
                Said::Done(result) => {
                    self.rest(judge);
                    return Ok(result);
                }
            }
        }
    }

    /// Ends the judges that have long had nothing to do, but for one.
    pub(super) fn thin_out(&self) {
        let mut idle = self.idle();
        let stale = idle.partition_point(|(_, since)| since.elapsed() > IDLE_TIME);
        let count = stale.min(idle.len().saturating_sub(1));
        idle.drain(..count);
    }

    async fn start(&self) -> Result<Process, Mishap> {
        let Staffing {
            command,
            configuration,
            models,
            ..
        } = &self.staffing;
        let mut judge = Process::start(command()).map_err(Mishap::Start)?;
        let named = |it: &Arc<dyn Model>| (it.name().to_owned(), it.identity().map(str::to_owned));
        let briefing = Briefing {
            configuration: configuration.clone(),
            scratch: judge.scratch.path().into(),
            models: models.all.iter().map(named).collect(),
        };
        let greeting = async {
            judge.tell(&briefing).await?;
            judge.hear::<Said<()>>(u64::MAX).await
        };
        greeting
            .await
            .map_err(|_| Mishap::Start(io::Error::other("it ended at once")))?;
        Ok(judge)
    }

    fn rest(&self, judge: Process) {
        if judge.memory() < Some(IDLE_BYTES) {
            self.idle().push((judge, Instant::now()));
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Process, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
