//! A merge in a repository on this machine, as `resolve` and `review` both take it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use umpire_adjudicator::{Adjudicator, Delivery, Request};
use umpire_contracts::{Cause, ConflictEvent, Outcome, Parent, Resolution, Verdict};
use umpire_git::{ObjectId, Operation, Repository, Stopped};
use umpire_model::MemoryBudget;

use super::ledger::log;
use crate::config::Config;
use crate::{output, wiring};

#[derive(clap::Args)]
pub(super) struct MergeFlags {
    /// The repository, which may be bare
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(super) repo: PathBuf,
    /// The branch merged into [default: HEAD, where git has stopped at a conflict]
    #[arg(long, value_name = "REV", requires = "source")]
    target: Option<String>,
    /// The merge request [default: the commit that git was merging or picking]
    #[arg(long, value_name = "REV", requires = "target")]
    source: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct ReasonFlags {
    /// Why a side's change is dropped, for the ledger
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) why: Option<String>,
    /// Who wrote or chose the resolution [default: git's user.name]
    #[arg(long, value_name = "WHO")]
    by: Option<String>,
    /// The ledger that reasons go to [default: umpire-ledger.jsonl in the git folder]
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
}

/// The two commits, and where they came from.
pub(super) struct Merge {
    pub(super) repository: Repository,
    pub(super) event: ConflictEvent,
    pub(super) target: ObjectId,
    pub(super) stopped: Option<Stopped>,
}

impl MergeFlags {
    /// Wherever git has stopped in `repo`.
    pub(super) fn stopped_in(repo: PathBuf) -> MergeFlags {
        MergeFlags {
            repo,
            target: None,
            source: None,
        }
    }

    /// The merge, and an adjudicator for it that has no model yet.
    pub(super) fn open(&self, config: &Config) -> anyhow::Result<(Merge, Adjudicator)> {
        // Compiling the gate takes about as long as asking git.
        let (merge, settings) = std::thread::scope(|scope| {
            let merge = scope.spawn(|| self.merge(config));
            let settings = wiring::settings(config);
            (merge.join(), settings)
        });
        let merge = merge.unwrap_or_else(|fault| std::panic::resume_unwind(fault))?;
        let adjudicator = Adjudicator {
            settings: Arc::new(settings?),
            repositories: Arc::new(merge.repository.clone()),
            budget: Arc::new(MemoryBudget::new(config.budget.clone())),
            asker: None,
        };
        Ok((merge, adjudicator))
    }

    pub(super) fn merge(&self, config: &Config) -> anyhow::Result<Merge> {
        let repository = Repository::open(&self.repo)
            .with_context(|| format!("cannot open the repository at {}", self.repo.display()))?;
        let (stopped, [target, source]) = match (&self.target, &self.source) {
            (Some(target), Some(source)) => (None, repository.commits([target, source])?),
            _ => {
                let stopped = repository.stopped()?.context(
                    "no merge, rebase or cherry-pick has stopped here; name two commits with --target and --source",
                )?;
                let commits = [stopped.target.clone(), stopped.source.clone()];
                (Some(stopped), commits)
            }
        };
        let id = format!("{}-{}", target.short(), source.short());
        let event = ConflictEvent {
            mr: (self.source.as_deref().unwrap_or(source.short())).to_owned(),
            target: parent(&target, &self.target),
            source: parent(&source, &self.source),
            ..ConflictEvent::bare(&wiring::repo_name(config, &self.repo), &id)
        };
        Ok(Merge {
            repository,
            event,
            target,
            stopped,
        })
    }
}

impl Merge {
    pub(super) fn request(&self) -> Request {
        Request {
            delivery: Delivery::Objects,
            picked: (self.stopped.iter()).any(|stopped| stopped.operation != Operation::Merge),
            ..Request::default()
        }
    }

    /// The event with a resolution in it.
    pub(super) fn resolved(&self, resolution: Resolution) -> anyhow::Result<ConflictEvent> {
        let event = ConflictEvent {
            resolution: Some(resolution),
            ..self.event.clone()
        };
        Adjudicator::check(&event).map_err(|why| anyhow!(why))?;
        Ok(event)
    }
}

impl ReasonFlags {
    /// One that says who and why, and nothing else yet.
    pub(super) fn resolution(&self, repository: &Repository) -> anyhow::Result<Resolution> {
        let by = match &self.by {
            Some(by) => Some(by.clone()),
            None => umpire_git::user_setting(repository.path(), "user.name")?
                .filter(|it| !it.is_empty()),
        };
        Ok(Resolution {
            by: by.unwrap_or_else(|| umpire_ledger::NOT_RECORDED.to_owned()),
            why: self.why.clone(),
            ..Resolution::default()
        })
    }

    /// Adds the reasons that the event gave to the ledger.
    pub(super) fn record(
        &self,
        repository: &Repository,
        event: &ConflictEvent,
        outcome: &Outcome,
    ) -> anyhow::Result<()> {
        let usual = repository.common_folder().join("umpire-ledger.jsonl");
        record_reasons(self.ledger.as_ref().unwrap_or(&usual), event, outcome)
    }
}

/// The file is made only if the event gave a reason.
pub(super) fn record_reasons(
    file: &Path,
    event: &ConflictEvent,
    outcome: &Outcome,
) -> anyhow::Result<()> {
    let today = jiff::Timestamp::now().strftime("%F").to_string();
    let rows =
        (event.resolution.iter()).flat_map(|it| umpire_ledger::decisions(outcome, it, &today));
    let rows = Vec::from_iter(rows);
    if rows.is_empty() {
        return Ok(());
    }
    file.parent().map(fs::create_dir_all).transpose()?;
    log::append(file, &rows).with_context(|| format!("cannot add to {}", file.display()))?;
    Ok(())
}

/// A fault of this machine is no verdict on the merge.
pub(super) fn no_fault(outcome: &Outcome) -> anyhow::Result<()> {
    match &outcome.verdict {
        Verdict::Escalation { escalation } if escalation.cause == Cause::WorkerFailed => {
            Err(anyhow!(output::one_line(&escalation.detail)))
        }
        _ => Ok(()),
    }
}

pub(super) fn candidate(outcome: &Outcome) -> Option<ObjectId> {
    match &outcome.verdict {
        Verdict::Candidate { candidate } => candidate.commit.as_ref()?.parse().ok(),
        _ => None,
    }
}

fn parent(commit: &ObjectId, revision: &Option<String>) -> Parent {
    Parent {
        commit: Some(commit.to_string()),
        branch: (revision.clone()).filter(|revision| !commit.as_str().starts_with(revision)),
        ..Parent::default()
    }
}
