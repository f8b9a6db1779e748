//! The bridge to a merge queue that lives in a chipset state folder.
//!
//! Each pass moves every known conflict on as far as it can go, and then looks for new ones.

mod budget;
mod files;
mod journal;
mod state;
mod steps;

use std::path::Path;

use anyhow::{Context, ensure};
use umpire_bus::{Bus, SharedBudget, Verdicts};
use umpire_contracts::{ConflictEvent, Parent, VERSION};
use umpire_git::{ObjectId, Repository, Scratch, Workplace};

use crate::config::Config;
use journal::{Entry, Journal, Stage};
use state::{MergeRequest, State};

/// The start of the name of each branch that the bridge makes.
const BRANCH_PREFIX: &str = "umpire/";

pub(crate) struct Bridge {
    state: State,
    journal: Journal,
    /// The name by which the workers know the repository.
    repo: String,
    repository: Repository,
    mayor: String,
    bus: Bus,
    verdicts: Verdicts,
    budget: SharedBudget,
}

/// What the bridge joins.
pub(crate) struct Ends<'a> {
    pub(crate) state: &'a Path,
    pub(crate) repo: String,
    pub(crate) repository: Repository,
    pub(crate) mayor: String,
}

impl Bridge {
    pub(crate) async fn open(ends: Ends<'_>, bus: Bus, config: &Config) -> anyhow::Result<Bridge> {
        let state = State(ends.state.to_owned());
        ensure!(
            state.queue().is_dir(),
            "{} has no merge-queue folder; name the state folder with --chipset",
            ends.state.display()
        );
        Ok(Bridge {
            journal: Journal::open(ends.state)?,
            state,
            repo: ends.repo,
            repository: ends.repository,
            mayor: ends.mayor,
            verdicts: bus.verdicts().await?,
            budget: bus.budget(config.budget.clone()).await?,
            bus,
        })
    }

    /// Returns what went wrong. Trouble with one request never holds up another.
    pub(crate) async fn pass(&self) -> anyhow::Result<Vec<anyhow::Error>> {
        let mut problems = Vec::new();
        for file in self.journal.unfinished()? {
            let advanced = async { self.advance(Entry::read(&file)?).await };
            problems.extend(advanced.await.err());
        }
        for file in files::list(&self.state.queue())? {
            problems.extend(self.consider(&file).await.err());
        }
        Ok(problems)
    }

    async fn consider(&self, file: &Path) -> anyhow::Result<()> {
        let is_new_work = |request: &MergeRequest| {
            request.is_conflicted() && !request.source_branch.starts_with(BRANCH_PREFIX)
        };
        let Some(request) = MergeRequest::read(file)?.filter(is_new_work) else {
            return Ok(());
        };
        let commits = self.commits(&request);
        let [target, source] = commits.with_context(|| file.display().to_string())?;
        let id = format!("{}-{}-{}", request.id, target.short(), source.short());
        if self.journal.knows(&self.repo, &id) {
            return Ok(());
        }
        let work = self.state.work_item(&request.bead_id)?;
        let event = ConflictEvent {
            v: VERSION,
            id,
            repo: self.repo.clone(),
            mr: request.id,
            status: "conflicted".to_owned(),
            convoy: self.state.convoy_of(&request.bead_id)?,
            target: Parent {
                commit: Some(target.to_string()),
                branch: Some(request.target_branch),
                ..Parent::default()
            },
            source: Parent {
                commit: Some(source.to_string()),
                branch: Some(request.source_branch),
                agent: work.assignee,
                intent: work.title,
            },
            files: None,
            changed_paths: None,
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut entry = Entry::new(name.into_owned(), request.bead_id, event);
        if !self.conflicts(&target, &source)? {
            entry.stage = Stage::closed("git merges it cleanly, so its tests or its push failed");
        }
        self.record(&entry)?;
        match entry.stage {
            Stage::Found => self.advance(entry).await,
            _ => Ok(()),
        }
    }

    async fn advance(&self, mut entry: Entry) -> anyhow::Result<()> {
        loop {
            let next = match &entry.stage {
                Stage::Found => self.submit(&entry).await.map(Some),
                Stage::Submitted => self.deliver_verdict(&entry).await,
                Stage::Offered { branch, commit } => self.watch(&entry, branch, commit).await,
                Stage::Failed { branch } => self.deliver_failure(&entry, branch).await,
                // Only a crash between two writes leaves a closed entry among the open ones.
                Stage::Closed { .. } => return self.journal.save(&entry),
            };
            let Some(stage) = next.with_context(|| entry.event.id.clone())? else {
                return Ok(());
            };
            entry.stage = stage;
            self.record(&entry)?;
            if matches!(entry.stage, Stage::Closed { .. }) {
                return Ok(());
            }
        }
    }

    fn record(&self, entry: &Entry) -> anyhow::Result<()> {
        self.journal.save(entry)?;
        tracing::info!(id = entry.event.id, stage = ?entry.stage, "moved on");
        Ok(())
    }

    /// The tips of the request's target and source. A branch that the clone lacks is `origin`'s.
    fn commits(&self, request: &MergeRequest) -> anyhow::Result<[ObjectId; 2]> {
        let tip = |branch: &str| {
            let mut found = ["heads", "remotes/origin", "remotes"]
                .into_iter()
                .map(|place| {
                    let [commit] = self
                        .repository
                        .commits([&format!("refs/{place}/{branch}")])?;
                    Ok::<_, umpire_git::Error>(commit)
                });
            let tip = found.find_map(Result::ok);
            tip.with_context(|| format!("the repository has no branch {branch:?}"))
        };
        Ok([tip(&request.target_branch)?, tip(&request.source_branch)?])
    }

    fn conflicts(&self, target: &ObjectId, source: &ObjectId) -> anyhow::Result<bool> {
        let scratch = Scratch::new(&self.repository, &Workplace::default())?;
        let merge = scratch.merge(target, source)?;
        Ok(!merge.texts.is_empty() || !merge.others.is_empty())
    }
}
