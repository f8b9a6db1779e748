//! Having an event judged, and telling a fault of the machine from a verdict.

use std::sync::Arc;

use anyhow::anyhow;
use async_trait::async_trait;
use tokio_util::task::TaskTracker;
use umpire_adjudicator::{Adjudicator, Beyond};
use umpire_contracts::radar::{Collision, Derived, Edit, Overlap, Peer};
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome, Verdict};
use umpire_git::ObjectId;
use umpire_model::{Account, BudgetError, WhenExhausted};

use super::process::Mishap;
use super::protocol::{Case, Commits, Folder, Judged, Task};
use super::recording::Recording;
use super::roster::{IDLE_TIME, Roster, Staffing};
use crate::ScratchFolder;
use crate::judge::{Bench, Hearing, Setback};
use crate::pool::Turn;

/// A worker's judges. Clones share them.
#[derive(Clone)]
pub struct Judges {
    roster: Arc<Roster>,
    recording: Arc<Recording>,
}

impl Judges {
    /// Waiting for `tasks` waits for the merges that are still to be recorded.
    pub async fn start(staffing: Staffing, tasks: &TaskTracker) -> anyhow::Result<Judges> {
        let roster = Arc::new(Roster::new(staffing).await?);
        let weak = Arc::downgrade(&roster);
        tokio::spawn(async move {
            while weak.upgrade().map(|roster| roster.thin_out()).is_some() {
                tokio::time::sleep(IDLE_TIME).await;
            }
        });
        let recording = Arc::new(Recording::new(tasks));
        Ok(Judges { roster, recording })
    }

    /// What a session has moved and stands on, and warnings about what was left out.
    pub(crate) async fn derive(
        &self,
        repo: &str,
        commits: &[ObjectId; 2],
        turns: &tokio::sync::Semaphore,
        session: &str,
        collisions: Vec<Collision>,
    ) -> anyhow::Result<(Derived, Vec<String>)> {
        let task = |at| Task::Derive(at, session.to_owned(), collisions);
        self.at_work(repo, commits, turns, task).await
    }

    /// How a session's edits go with its peers'.
    pub(crate) async fn compare(
        &self,
        repo: &str,
        commits: &[ObjectId; 2],
        turns: &tokio::sync::Semaphore,
        edits: Vec<Edit>,
        peers: Vec<Peer>,
    ) -> anyhow::Result<Vec<Overlap>> {
        let task = |at| Task::Compare(at, edits, peers);
        self.at_work(repo, commits, turns, task).await
    }

    async fn at_work<T: serde::de::DeserializeOwned>(
        &self,
        repo: &str,
        commits: &[ObjectId; 2],
        turns: &tokio::sync::Semaphore,
        task: impl FnOnce(Commits) -> Task,
    ) -> anyhow::Result<T> {
        let folder = self.roster.staffing.places.find(repo, commits).await;
        let task = task(Commits {
            repo: repo.to_owned(),
            repository: folder.map_err(|unreached| anyhow!(unreached.why))?.into(),
            base: commits[0].to_string(),
            head: commits[1].to_string(),
        });
        let _turn = turns.acquire().await?;
        let found: Result<_, String> = self.roster.run(&task, None).await?;
        found.map_err(anyhow::Error::msg)
    }

    async fn solvency(&self, account: &Account) -> Result<Result<(), BudgetError>, Setback> {
        let budget = &self.roster.staffing.budget;
        if budget.config().when_exhausted == WhenExhausted::RulesOnly {
            return Ok(Ok(()));
        }
        match budget.check(account).await {
            Err(error @ BudgetError::Unavailable(_)) => Err(Setback::Machine(error.to_string())),
            checked => Ok(checked),
        }
    }
}

#[async_trait]
impl Bench for Judges {
    fn check(&self, event: &ConflictEvent) -> Result<(), String> {
        Adjudicator::check(event)
    }

    async fn attempt(
        &self,
        hearing: Hearing<'_>,
        turn: &mut Turn<'_>,
    ) -> Result<Result<Outcome, Beyond>, Setback> {
        let (event, Staffing { places, budget, .. }) = (hearing.event, &self.roster.staffing);
        let (account, commits) = (budget.config().account(event), commits(event));
        let solvency = self.solvency(&account).await?;
        // Nothing is fetched for an event that is skipped or barred, so a judge has to ask first.
        let mut repository: Option<Folder> = match event.files {
            Some(_) => None,
            None => places
                .at_hand(&event.repo, &commits)
                .await
                .map(|it| Ok(it.into())),
        };
        let mut has_failed = false;
        loop {
            let folder = repository
                .clone()
                .unwrap_or_else(|| Err("it is not fetched".to_owned()));
            let task = Task::Judge(Box::new(Case {
                event: event.clone(),
                past: hearing.past,
                repository: folder.clone(),
                solvency: solvency.clone(),
                top: hearing.top,
                delivery: hearing.delivery.count,
                traceparent: hearing.delivery.traceparent().map(str::to_owned),
            }));
            let payer = turn.model_deadline.map(|deadline| (&account, deadline));
            let outcome = match self.roster.run::<Judged>(&task, payer).await {
                Ok(Judged {
                    wanted_repository: true,
                    ..
                }) if repository.is_none() => {
                    repository = Some(
                        match turn.set_aside(places.find(&event.repo, &commits)).await {
                            Err(unreached) if unreached.may_pass => {
                                return Err(Setback::Repository(unreached.why));
                            }
                            found => found.map(Into::into).map_err(|unreached| unreached.why),
                        },
                    );
                    continue;
                }
                Ok(Judged { outcome, .. }) => match outcome {
                    Ok(outcome) => outcome,
                    beyond => return Ok(beyond),
                },
                Err(mishap @ Mishap::Start(_)) => return Err(Setback::Machine(mishap.to_string())),
                Err(mishap @ Mishap::TooHeavy(_)) => {
                    return Ok(Ok(ended_by(event, Cause::TooLarge, &mishap)));
                }
                Err(mishap @ Mishap::Crashed) => ended_by(event, Cause::WorkerFailed, &mishap),
            };
            // A full disk or a killed git looks like these. They stand only on a sound machine, twice.
            if let Verdict::Escalation { escalation } = &outcome.verdict
                && matches!(
                    escalation.cause,
                    Cause::WorkerFailed | Cause::RepositoryUnavailable
                )
                && !matches!(repository, Some(Err(_)))
            {
                tracing::warn!(escalation.detail, "judging failed");
                examine_machine()
                    .await
                    .map_err(|why| Setback::Machine(format!("{why:#}")))?;
                if !std::mem::replace(&mut has_failed, true) {
                    continue;
                }
            }
            self.recording.add(&self.roster, event, &outcome, folder);
            return Ok(Ok(outcome));
        }
    }

    fn escalation(&self, cause: Cause, detail: String) -> Escalation {
        Adjudicator::escalation(cause, detail)
    }

    fn at_once(&self) -> (usize, usize) {
        let models = &self.roster.staffing.models;
        (models.calls, models.mends)
    }
}

fn commits(event: &ConflictEvent) -> Vec<ObjectId> {
    let resolved = event.resolution.iter().map(|resolution| &resolution.commit);
    let named = [&event.target.commit, &event.source.commit].into_iter();
    named
        .chain(resolved)
        .filter_map(|commit| commit.as_ref()?.parse().ok())
        .collect()
}

fn ended_by(event: &ConflictEvent, cause: Cause, mishap: &Mishap) -> Outcome {
    let escalation = Adjudicator::escalation(cause, mishap.to_string());
    Outcome::of(event, Verdict::Escalation { escalation })
}

async fn examine_machine() -> anyhow::Result<()> {
    let examine = || {
        let folder = std::env::temp_dir();
        let written = ScratchFolder::new(&folder).and_then(|scratch| scratch.try_out());
        written.map_err(|error| anyhow!("cannot write in {}: {error}", folder.display()))?;
        Ok(umpire_git::version().map(drop)?)
    };
    tokio::task::spawn_blocking(examine).await?
}
