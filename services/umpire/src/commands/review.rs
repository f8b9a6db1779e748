//! `umpire review`: judges a resolution that someone else wrote.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use umpire_adjudicator::policy::Policy;
use umpire_adjudicator::{Adjudicator, Settings};
use umpire_contracts::{Cause, Outcome, Resolution, Verdict};
use umpire_git::{ObjectId, Repository, Scratch, Stopped};

use super::local::{self, Merge, MergeFlags, ReasonFlags};
use crate::config::Config;
use crate::output::{self, Format};
use crate::report;

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.requires("resolved")))]
pub(crate) struct Args {
    #[command(flatten)]
    merge: MergeFlags,
    /// The commit or tree that holds the result [default: the files where git has stopped]
    #[arg(long, value_name = "TREE-ISH")]
    resolved: Option<String>,
    /// Review what is staged, as a commit would have it
    #[arg(long, conflicts_with = "resolved")]
    staged: bool,
    /// As a commit hook: --staged, but fail only on a refusal, and only where git stopped at a
    /// conflict. The reason comes from UMPIRE_WHY, and UMPIRE_REVIEW=off skips the review
    #[arg(long, conflicts_with_all = ["resolved", "target", "source"])]
    hook: bool,
    #[command(flatten)]
    reason: ReasonFlags,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

/// Reviews the files as they stand where git has stopped, and records the reasons if they pass.
pub(super) async fn as_they_stand(
    merge: &Merge,
    adjudicator: &Adjudicator,
    reason: &ReasonFlags,
) -> anyhow::Result<Outcome> {
    let stopped = merge.stopped.as_ref().context("git has not stopped")?;
    let tree = present_tree(merge, stopped, &adjudicator.settings)?;
    let mut outcome = judge(merge, adjudicator, reason, &tree).await?;
    advise(&mut outcome, false);
    Ok(outcome)
}

async fn judge(
    merge: &Merge,
    adjudicator: &Adjudicator,
    reason: &ReasonFlags,
    tree: &ObjectId,
) -> anyhow::Result<Outcome> {
    let event = merge.resolved(Resolution {
        commit: Some(tree.to_string()),
        ..reason.resolution(&merge.repository)?
    })?;
    let outcome = adjudicator.judge(&event, merge.request()).await;
    local::no_fault(&outcome)?;
    if local::candidate(&outcome).is_some() {
        reason.record(&merge.repository, &event, &outcome)?;
    }
    Ok(outcome)
}

impl Args {
    pub(crate) async fn run(mut self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        if self.hook {
            let stopped = || Repository::open(&self.merge.repo).ok()?.stopped().ok()?;
            let is_off = std::env::var_os("UMPIRE_REVIEW").is_some_and(|value| value == "off");
            if is_off || !stopped().is_some_and(|stopped| stopped.had_conflicts()) {
                return Ok(ExitCode::SUCCESS);
            }
            self.staged = true;
            self.reason.why = self.reason.why.take().or(std::env::var("UMPIRE_WHY").ok());
        }
        let (merge, adjudicator) = self.merge.open(&Config::load(config)?)?;
        let tree = match (&self.resolved, &merge.stopped) {
            (Some(revision), _) => merge.repository.tree(revision)?,
            (None, Some(stopped)) if self.staged => {
                let is_resolved = stopped.unmerged().next().is_none();
                anyhow::ensure!(
                    is_resolved,
                    "a conflicted file is not staged; leave out --staged"
                );
                stopped.staged_tree()?
            }
            (None, Some(stopped)) => present_tree(&merge, stopped, &adjudicator.settings)?,
            (None, None) => anyhow::bail!("name the result with --resolved"),
        };
        let mut outcome = judge(&merge, &adjudicator, &self.reason, &tree).await?;
        let commit = local::candidate(&outcome);
        advise(&mut outcome, self.hook);
        let is_refused = matches!(&outcome.verdict, Verdict::Escalation { escalation }
            if escalation.cause == Cause::ResolutionRefused);
        // Whoever commits a merge that Umpire may not read is the maintainer that it is meant for.
        if self.hook && !is_refused {
            return Ok(ExitCode::SUCCESS);
        }
        match self.format {
            Format::Json => output::print(&serde_json::to_string(&outcome)?)?,
            Format::Text => {
                report::print(&outcome)?;
                if let Some(commit) = &commit {
                    output::print(&format!(
                        "  It is untested.\n  {}",
                        self.next(&merge, commit)
                    ))?;
                }
            }
        }
        Ok(commit.map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS))
    }

    fn next(&self, merge: &Merge, commit: &ObjectId) -> String {
        match merge.stopped.as_ref().filter(|_| self.resolved.is_none()) {
            None => format!("To check it out: git switch --detach {commit}"),
            Some(stopped) => {
                let stage = if self.staged {
                    ""
                } else {
                    "git add --update && "
                };
                format!(
                    "To go on: {stage}git {} --continue",
                    stopped.operation.name()
                )
            }
        }
    }
}

/// If the repository's additions to the gate cannot be read, the review escalates before it looks
/// at any tree.
fn present_tree(merge: &Merge, stopped: &Stopped, settings: &Settings) -> anyhow::Result<ObjectId> {
    let scratch = Scratch::new(&merge.repository, &settings.workplace())?;
    let policy = Policy::at(&scratch, &merge.target);
    match policy.and_then(|policy| policy.tighten(settings.gate_for(&merge.event.repo))) {
        Ok(gate) => Ok(stopped.present_tree(&gate)?),
        Err(_) => Ok(merge.target.clone()),
    }
}

/// In place of a queue's advice, which is to send it again.
fn advise(outcome: &mut Outcome, is_hook: bool) {
    let is_broken = (outcome.findings.iter().flatten()).any(|it| it.kind.is_broken());
    if let Verdict::Escalation { escalation } = &mut outcome.verdict
        && escalation.cause == Cause::ResolutionRefused
    {
        escalation.next = match is_broken {
            true if is_hook => {
                "Mend what is named and go on again, or skip the review with UMPIRE_REVIEW=off."
            }
            false if is_hook => {
                "Put back what is lost and go on again, or say why it goes in UMPIRE_WHY."
            }
            true => "Mend what is named, and review again.",
            false => "Put back what is lost and review again, or say why it goes with --why TEXT.",
        }
        .to_owned();
    }
}
