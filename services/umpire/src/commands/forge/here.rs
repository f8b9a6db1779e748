//! Judging a forge's requests in this process, as `umpire resolve` does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinSet;
use umpire_adjudicator::ask::Asker;
use umpire_adjudicator::{Adjudicator, Delivery, Request, Rung, Settings};
use umpire_contracts::{ConflictEvent, Outcome, Tested};
use umpire_forge::Judge;
use umpire_git::Repository;
use umpire_jetstream::Past;
use umpire_model::{Budget, MemoryBudget};

use super::answers::SavedAnswers;
use crate::commands::local;
use crate::config::Config;
use crate::model_setup::{self, ModelFlags};
use crate::wiring;

pub(super) struct Here {
    settings: Arc<Settings>,
    /// One for the whole run.
    budget: Arc<dyn Budget>,
    asker: Option<Asker>,
    ledger: Option<PathBuf>,
    /// It looks for faults in merges with no conflict, and its candidates go nowhere.
    only_checks: bool,
    /// A model or a mender can take minutes, so their merges are judged beside the sweep.
    slow: Mutex<Slow>,
    turns: Arc<Semaphore>,
    /// Apart from `turns`, so that long mends hold up nothing else.
    mends: Arc<Semaphore>,
}

#[derive(Default)]
struct Slow {
    running: JoinSet<Outcome>,
    /// By id.
    ended: HashMap<String, Outcome>,
}

impl Here {
    pub(super) fn new(
        config: &Config,
        model: &ModelFlags,
        state: &Path,
        is_dry: bool,
    ) -> anyhow::Result<Here> {
        let plain = Here::by_rules(config)?;
        let answers = Arc::new(SavedAnswers::open(state.join("answers")));
        Ok(Here {
            asker: model_setup::asker(config, model, plain.budget.clone(), Some(answers))?,
            ledger: (!is_dry).then(|| state.join("ledger.jsonl")),
            only_checks: false,
            ..plain
        })
    }

    pub(super) fn by_rules(config: &Config) -> anyhow::Result<Here> {
        Ok(Here {
            settings: Arc::new(wiring::settings(config)?),
            budget: Arc::new(MemoryBudget::new(config.budget.clone())),
            asker: None,
            ledger: None,
            only_checks: true,
            slow: Mutex::default(),
            turns: Arc::new(Semaphore::new(config.model.concurrency.get() as usize)),
            mends: Arc::new(Semaphore::new(config.model.mends_at_once())),
        })
    }

    /// Drops the work that a sweep has left, if it was cut short.
    pub(super) async fn forget(&self) {
        *self.slow.lock().await = Slow::default();
    }
}

#[async_trait::async_trait]
impl Judge for Here {
    async fn judge(
        &self,
        event: &ConflictEvent,
        past: Past,
        clone: &Repository,
    ) -> anyhow::Result<Option<Outcome>> {
        Adjudicator::check(event).map_err(|why| anyhow!(why))?;
        let adjudicator = Adjudicator {
            settings: self.settings.clone(),
            repositories: Arc::new(clone.clone()),
            budget: self.budget.clone(),
            asker: self.asker.clone(),
        };
        let request = Request {
            earlier_candidates: past.candidates,
            failed_before: past.failed,
            delivery: Delivery::Objects,
            checks_past_gate: self.only_checks && event.resolution.is_none(),
            ..Request::default()
        };
        let mut slow = self.slow.lock().await;
        let outcome = match slow.ended.remove(&event.id) {
            None => adjudicator.up_to(Rung::Rules, event, request).await,
            Some(ended) => Ok(ended),
        };
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(beyond) => {
                let (event, turns) = (event.clone(), [&self.turns, &self.mends].map(Arc::clone));
                slow.running.spawn(async move {
                    let (mut beyond, mut spent) = (beyond, beyond.spent);
                    loop {
                        let is_mend = beyond.needs == Rung::Mending;
                        let _turn = turns[usize::from(is_mend)].acquire().await;
                        beyond = match adjudicator.up_to(beyond.needs, &event, request).await {
                            Ok(mut outcome) => {
                                outcome.tokens += spent;
                                return outcome;
                            }
                            Err(beyond) => beyond,
                        };
                        spent += beyond.spent;
                    }
                });
                return Ok(None);
            }
        };
        local::no_fault(&outcome)?;
        if let Some(ledger) = self
            .ledger
            .as_ref()
            .filter(|_| local::candidate(&outcome).is_some())
        {
            local::record_reasons(ledger, event, &outcome)?;
        }
        Ok(Some(outcome))
    }

    async fn next(&self) -> Option<String> {
        let mut slow = self.slow.lock().await;
        let outcome = slow.running.join_next().await?;
        let outcome = outcome.unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic()));
        let mr = outcome.mr.clone();
        slow.ended.insert(outcome.id.clone(), outcome);
        Some(mr)
    }

    /// The request's comment is the only record.
    async fn tested(&self, _repo: &str, _tested: &Tested) -> anyhow::Result<()> {
        Ok(())
    }
}
