//! `umpire resolve`: the worker's pipeline at a terminal, with no queue.

mod stopped;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use umpire_adjudicator::{Adjudicator, Delivery, Request};
use umpire_contracts::{Cause, ConflictEvent, Outcome, Parent, Verdict};
use umpire_git::{ObjectId, Operation, Repository, Stopped, Temporary, Workplace};
use umpire_model::MemoryBudget;

use crate::config::Config;
use crate::model_setup::{self, ModelFlags};
use crate::output::{self, Format};
use crate::service::signals;
use crate::test_command::{TestCommand, TestFlags};
use crate::{report, wiring};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repository, which may be bare
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The branch merged into [default: HEAD, where git has stopped at a conflict]
    #[arg(long, value_name = "REV", requires = "source")]
    target: Option<String>,
    /// The merge request [default: the commit that git was merging or picking]
    #[arg(long, value_name = "REV", requires = "target")]
    source: Option<String>,
    /// What the target's change is for, for the model [default: its commits' subjects]
    #[arg(long, value_name = "TEXT")]
    target_intent: Option<String>,
    /// What the source's change is for, for the model [default: its commits' subjects]
    #[arg(long, value_name = "TEXT")]
    source_intent: Option<String>,
    /// Write and stage the result where git has stopped, if every hunk passed
    #[arg(long, conflicts_with_all = ["target", "source"])]
    apply: bool,
    /// A shell command that the candidate has to pass first, in a temporary checkout
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    #[command(flatten)]
    test_flags: TestFlags,
    /// Save the merge in DIR as a case for `umpire replay`, unless it is protected
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    model: ModelFlags,
}

/// The two commits, and where they came from.
struct Merge {
    target: ObjectId,
    source: ObjectId,
    stopped: Option<Stopped>,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let tests = self
            .test
            .as_ref()
            .map(|line| TestCommand::new(line, &self.test_flags, &config));
        let tests = tests.transpose()?;
        let repository = Repository::open(&self.repo)
            .with_context(|| format!("cannot open the repository at {}", self.repo.display()))?;
        let merge = self.merge(&repository)?;
        let to_apply = merge.stopped.as_ref().filter(|_| self.apply);
        // Checked again before writing. This is so that no model or test runs in vain.
        to_apply.map(stopped::check_unedited).transpose()?;

        let mut outcome = self.judge(&config, &repository, &merge).await?;
        if let Verdict::Escalation { escalation } = &outcome.verdict
            && escalation.cause == Cause::WorkerFailed
        {
            anyhow::bail!("{}", output::one_line(&escalation.detail));
        }
        if let (Some(tests), Some(commit)) = (&tests, candidate(&outcome))
            && let Some(failure) = test(tests, &repository, &commit).await?
        {
            let escalation = Adjudicator::escalation(Cause::TestsFailed, failure);
            outcome.verdict = Verdict::Escalation { escalation };
        }
        if let (Some(stopped), Verdict::Escalation { escalation }) =
            (&merge.stopped, &mut outcome.verdict)
            && let Some(next) = stopped::next_step(stopped, escalation.cause)
        {
            escalation.next = next;
        }
        let commit = candidate(&outcome);
        if let (Some(stopped), Some(commit)) = (to_apply, &commit) {
            stopped::apply(&repository, stopped, &outcome.hunks, commit)?;
        }
        match self.format {
            Format::Json => output::print(&serde_json::to_string(&outcome)?)?,
            Format::Text => {
                report::print(&outcome)?;
                if let Some(commit) = &commit {
                    output::print(&self.how_to_use(&merge, commit))?;
                }
            }
        }
        Ok(commit.map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS))
    }

    fn merge(&self, repository: &Repository) -> anyhow::Result<Merge> {
        let (stopped, [target, source]) = match (&self.target, &self.source) {
            (Some(target), Some(source)) => (None, repository.commits([target, source])?),
            _ => {
                let stopped = stopped::find(repository)?;
                let commits = [stopped.target.clone(), stopped.source.clone()];
                (Some(stopped), commits)
            }
        };
        Ok(Merge {
            target,
            source,
            stopped,
        })
    }

    async fn judge(
        &self,
        config: &Config,
        repository: &Repository,
        merge: &Merge,
    ) -> anyhow::Result<Outcome> {
        let id = format!("{}-{}", merge.target.short(), merge.source.short());
        let event = ConflictEvent {
            mr: (self.source.as_deref().unwrap_or(merge.source.short())).to_owned(),
            target: parent(&merge.target, &self.target, &self.target_intent),
            source: parent(&merge.source, &self.source, &self.source_intent),
            ..ConflictEvent::bare(&wiring::repo_name(config, &self.repo), &id)
        };
        let budget = Arc::new(MemoryBudget::new(config.budget.clone()));
        let adjudicator = Adjudicator {
            settings: Arc::new(wiring::settings(config)?),
            repositories: Arc::new(repository.clone()),
            asker: model_setup::asker(config, &self.model, budget.clone(), None)?,
            budget,
        };
        let request = Request {
            delivery: Delivery::Objects,
            picked: (merge.stopped.iter()).any(|stopped| stopped.operation != Operation::Merge),
            ..Request::default()
        };
        let Adjudicator {
            settings,
            repositories,
            ..
        } = &adjudicator;
        let recorder = (self.record.as_ref())
            .map(|folder| wiring::recorder(folder, config, settings, repositories.clone()));
        let recorder = recorder.transpose()?;
        let outcome = adjudicator.judge(&event, request).await;
        if let Some(recorder) = recorder {
            let said = match recorder.record(&event, request.picked, &outcome).await {
                Ok(folder) => format!("recorded {}", folder.display()),
                Err(why) => format!("warning: not recorded: {why:#}"),
            };
            eprintln!("{}", output::one_line(&said));
        }
        Ok(outcome)
    }

    fn how_to_use(&self, merge: &Merge, commit: &ObjectId) -> String {
        let tested = if self.test.is_some() {
            "It passed the tests."
        } else {
            "It is untested."
        };
        let next = match &merge.stopped {
            None => format!("To check it out: git switch --detach {commit}"),
            Some(stopped) if self.apply => {
                format!(
                    "It is written and staged. To go on: git {} --continue",
                    stopped.operation.name()
                )
            }
            Some(_) => format!("To write and stage it: {} --apply", stopped::this_command()),
        };
        format!("  {tested}\n  {next}")
    }
}

fn parent(commit: &ObjectId, revision: &Option<String>, intent: &Option<String>) -> Parent {
    Parent {
        commit: Some(commit.to_string()),
        branch: revision
            .clone()
            .filter(|revision| !commit.as_str().starts_with(revision)),
        intent: intent.clone(),
        ..Parent::default()
    }
}

fn candidate(outcome: &Outcome) -> Option<ObjectId> {
    match &outcome.verdict {
        Verdict::Candidate { candidate } => candidate.commit.as_ref()?.parse().ok(),
        _ => None,
    }
}

/// Why the candidate failed its tests, if it did.
async fn test(
    tests: &TestCommand,
    repository: &Repository,
    commit: &ObjectId,
) -> anyhow::Result<Option<String>> {
    let stop = signals::stop_on_signal()?;
    let checkout = Temporary::borrowing(repository, &Workplace::default())?;
    checkout
        .check_out(commit)
        .context("cannot check out the candidate")?;
    let ended = stop
        .run_until_cancelled(tests.failure_in(checkout.path()))
        .await;
    ended.context("interrupted while the tests ran")?
}
