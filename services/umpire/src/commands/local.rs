//! A merge in a repository on this machine, as `resolve` and `review` both take it.

mod typed;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use bstr::BString;
use itertools::Itertools;
use umpire_adjudicator::{Adjudicator, Delivery, Opened, Request, Settings};
use umpire_contracts::{Cause, ConflictEvent, Excuse, Outcome, Parent, Resolution, Verdict};
use umpire_git::{ObjectId, Repository, Stopped, Temporary, Workplace};
use umpire_handback::Names;
use umpire_model::MemoryBudget;

use super::ledger::log;
use crate::config::Config;
use crate::service::signals;
use crate::test_command::TestCommand;
use crate::{mend_setup, output, wiring};
pub(super) use typed::Typed;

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

#[derive(Clone, clap::Args)]
pub(super) struct ReasonFlags {
    /// Why a side's change is dropped: the reason for every `lost` finding that this run lists
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) why: Option<String>,
    /// Let the finding with this id stand, for this reason; may be repeated
    #[arg(long, value_name = "ID=REASON", value_parser = excuse)]
    pub(super) excuse: Vec<Excuse>,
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
    pub(super) request: Request,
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
            settings: Arc::new(Settings {
                progress: mend_setup::progress,
                ..settings?
            }),
            repositories: Arc::new(merge.repository.clone()),
            budget: Arc::new(MemoryBudget::new(config.budget.clone())),
            asker: None,
        };
        merge.fetch_what_is_lacking(&adjudicator.settings);
        Ok((merge, adjudicator))
    }

    /// The merge at which git has stopped next.
    pub(super) fn next(&self, config: &Config, settings: &Settings) -> anyhow::Result<Merge> {
        let merge = self.merge(config)?;
        merge.fetch_what_is_lacking(settings);
        Ok(merge)
    }

    fn merge(&self, config: &Config) -> anyhow::Result<Merge> {
        let repository = wiring::repository(&self.repo)?;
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
        let branches = stopped
            .as_ref()
            .map(|_| repository.branches())
            .transpose()?;
        let mut request = Request {
            delivery: Delivery::Objects,
            ..Request::default()
        };
        let names = match stopped.as_ref().zip(branches.as_ref()) {
            Some((stopped, branches)) => {
                request.picked = stopped.operation.is_pick();
                request.takes_main_line = stopped.takes_main_line(branches)?;
                stopped.names(branches)
            }
            None => [self.target.clone(), self.source.clone()],
        };
        let id = format!("{}-{}", target.short(), source.short());
        let event = ConflictEvent {
            mr: (self.source.as_deref().unwrap_or(source.short())).to_owned(),
            target: parent(&target, &names[0]),
            source: parent(&source, &names[1]),
            ..ConflictEvent::bare(&wiring::repo_name(config, &self.repo), &id)
        };
        Ok(Merge {
            repository,
            event,
            request,
            stopped,
        })
    }
}

impl Merge {
    pub(super) fn names(&self) -> Names {
        Names::of(&self.event.target, &self.event.source)
    }

    /// The files that are unresolved or not as they are staged, without the protected ones. If the
    /// gate cannot be read there are none, and a review escalates before it looks at any tree.
    pub(super) fn unstaged(
        &self,
        stopped: &Stopped,
        settings: &Settings,
    ) -> anyhow::Result<Vec<BString>> {
        let Ok(Opened { gate, .. }) = self.opened(stopped, settings) else {
            return Ok(Vec::new());
        };
        let unmerged = stopped.unmerged().filter(|path| !gate.protects(path));
        let edited = stopped.worktree.unstaged(Some(&gate))?;
        Ok(unmerged.cloned().chain(edited).unique().collect())
    }

    pub(super) fn opened(&self, stopped: &Stopped, settings: &Settings) -> anyhow::Result<Opened> {
        let (repo, tips) = (&self.event.repo, [&stopped.target, &stopped.source]);
        Ok(Opened::for_merge(
            &self.repository,
            repo,
            settings,
            tips,
            self.request,
        )?)
    }

    /// In a clone without blobs, git has fetched only what its own merge had to read.
    fn fetch_what_is_lacking(&self, settings: &Settings) {
        let fetch = |stopped: &Stopped| {
            let Opened { scratch, gate, .. } = self.opened(stopped, settings)?;
            let tips = [&stopped.target, &stopped.source];
            let bases = self.request.bases(&scratch, tips)?;
            anyhow::Ok(
                (bases.iter()).try_for_each(|base| scratch.fetch_changed(base, tips, &gate))?,
            )
        };
        let stopped = (self.stopped.as_ref()).filter(|_| self.repository.is_partial_clone());
        if let Some(Err(error)) = stopped.map(fetch) {
            let error = output::one_line(&format!("{error:#}"));
            eprintln!("umpire: cannot fetch the files that this partial clone lacks: {error}");
        }
    }

    /// Turns a candidate that fails the tests into an escalation.
    pub(super) async fn test(
        &self,
        tests: Option<&TestCommand>,
        outcome: &mut Outcome,
    ) -> anyhow::Result<()> {
        let (Some(tests), Some(commit)) = (tests, candidate(outcome)) else {
            return Ok(());
        };
        let stop = signals::stop_on_signal()?;
        let checkout = Temporary::borrowing(&self.repository, &Workplace::default())?;
        (checkout.check_out(&commit)).context("cannot check out the candidate")?;
        let ended = stop.run_until_cancelled(tests.failure_in(checkout.path()));
        if let Some(failure) = ended.await.context("interrupted while the tests ran")?? {
            let escalation = Adjudicator::escalation(Cause::TestsFailed, failure);
            outcome.verdict = Verdict::Escalation { escalation };
        }
        Ok(())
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
            excuses: self.excuse.clone(),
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

/// How to get at a candidate that is in no work tree. A bare repository has none to check it out in.
pub(super) fn taking(merge: &Merge, typed: &Typed, commit: &ObjectId) -> String {
    match merge.repository.worktree() {
        Some(_) => format!(
            "To check it out: {}",
            typed.git(&format!("switch --detach {commit}"))
        ),
        _ => format!(
            "To keep it: {}",
            typed.git(&format!("branch umpire-{} {commit}", commit.short()))
        ),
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

fn excuse(text: &str) -> Result<Excuse, &'static str> {
    let parts = text
        .split_once('=')
        .map(|(id, why)| (id.trim(), why.trim()));
    let parts = parts.filter(|(id, why)| !id.is_empty() && !why.is_empty());
    let (id, why) = parts.ok_or("write it as ID=REASON, with the id that the finding shows")?;
    Ok(Excuse {
        id: id.to_owned(),
        why: why.to_owned(),
    })
}

fn parent(commit: &ObjectId, revision: &Option<String>) -> Parent {
    Parent {
        commit: Some(commit.to_string()),
        branch: (revision.clone()).filter(|revision| !commit.as_str().starts_with(revision)),
        ..Parent::default()
    }
}
