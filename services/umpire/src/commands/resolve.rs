//! `umpire resolve`: the worker's pipeline at a terminal, with no queue.

mod advice;
mod flags;
mod going_on;
mod interactive;
mod pass;
pub(super) mod rebase;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use umpire_adjudicator::{Adjudicator, Extent};
use umpire_contracts::{HunkChoice, Shape};
use umpire_model::MemoryCache;

use super::local::{self, Merge, MergeFlags, Typed};
use super::review::judging::listed;
use crate::config::Config;
use crate::model_setup;
use crate::output::{self, Format};
use crate::report;
use crate::test_command::TestCommand;
use flags::JudgeFlags;
use pass::{Pass, Passed};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("writes").args(["apply", "interactive"]).multiple(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    merge: MergeFlags,
    /// What the target's change is for, for the model [default: its commits' subjects]
    #[arg(long, value_name = "TEXT")]
    target_intent: Option<String>,
    /// What the source's change is for, for the model [default: its commits' subjects]
    #[arg(long, value_name = "TEXT")]
    source_intent: Option<String>,
    /// The candidate's history: squash (one commit on the target), merge (the target merged into
    /// the source) or rebase (the source's commits, each judged) [default: squash]
    #[arg(long, value_name = "SHAPE", requires = "source")]
    shape: Option<Shape>,
    /// Move the branch that is checked out, which must be at the source, to the candidate
    #[arg(long, requires = "source")]
    take: bool,
    /// Write and stage the result where git has stopped, if every hunk passed
    #[arg(long, conflicts_with_all = ["target", "source"])]
    apply: bool,
    /// With --apply, write whatever is decided, and leave markers around the open hunks
    #[arg(long, requires = "writes")]
    partial: bool,
    /// Apply what is decided, then step through the open hunks: pick, edit or skip
    #[arg(long, short, conflicts_with_all = ["target", "source", "format"])]
    interactive: bool,
    /// With --apply, let git go on, and resolve each further stop, for as long as all is decided
    #[arg(long = "continue", requires = "writes")]
    carry_on: bool,
    /// Take an option for a hunk, or the side of a branch, named as in the output; may be repeated
    #[arg(long, value_name = "PATH:LINE=OPTION", value_parser = choice)]
    choose: Vec<HunkChoice>,
    /// Save the merge in DIR as a case for `umpire replay`, unless it is protected
    #[arg(long, value_name = "DIR", conflicts_with_all = ["choose", "partial", "interactive"])]
    record: Option<PathBuf>,
    /// Show only what is left to do, with each side's change as a diff
    #[arg(long, conflicts_with = "format")]
    open_only: bool,
    #[command(flatten)]
    how: JudgeFlags,
    /// The command that reviews a stop which has been resolved by hand.
    #[arg(skip)]
    then: Option<String>,
}

impl Args {
    pub(crate) async fn run(mut self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let mut config = Config::load(config)?;
        self.how.mend.apply(&mut config, self.how.test.as_ref())?;
        let tests = self.how.tests(&config)?;
        let (mut merge, mut adjudicator) = self.merge.open(&config)?;
        merge.event.shape = self.shape.unwrap_or_default();
        if self.take {
            ensure_at_source(&merge)?;
        }
        // Each pick judges the merge again, and must not pay for the other hunks again.
        let cache = self
            .interactive
            .then(|| Arc::new(MemoryCache::default()) as _);
        adjudicator.asker =
            model_setup::asker(&config, &self.how.model, adjudicator.budget.clone(), cache)?;
        self.how.mend.check(&adjudicator)?;
        ensure!(
            self.how.steer.is_none()
                || adjudicator
                    .settings
                    .mending_for(&merge.event.repo)
                    .is_some(),
            "--steer is for a mender; add --mend or --resolver"
        );
        let mut choices = self.choose.clone();
        for choice in &mut choices {
            choice.why.clone_from(&self.how.reason.why);
            choice.option = merge.names().option(&choice.option).to_owned();
        }
        let typed = Typed::at(&self.merge.repo);
        let review = self.then.clone().unwrap_or_else(|| typed.umpire("review"));
        loop {
            merge.event.target.intent.clone_from(&self.target_intent);
            merge.event.source.intent.clone_from(&self.source_intent);
            // A merge that git found clean may still need a mender.
            let may_mend = adjudicator
                .settings
                .mending_for(&merge.event.repo)
                .is_some();
            let is_resolved = (merge.stopped.iter())
                .any(|it| it.unmerged().next().is_none() && (it.had_conflicts() || !may_mend));
            ensure!(
                !is_resolved,
                "no conflict is left; check the result with `{review}`"
            );
            let pass = self.pass(&config, &adjudicator, &merge, tests.as_ref(), &review);
            let mut passed = pass.run(std::mem::take(&mut choices)).await?;
            if self.interactive {
                passed = interactive::step_through(&pass, passed).await?;
            }
            if let Some(commit) = local::candidate(&passed.outcome).filter(|_| self.take) {
                ensure_at_source(&merge)?;
                merge.repository.move_head(&commit)?;
            }
            self.print(&merge, &passed, &review)?;
            let stopped = merge.stopped.as_ref();
            let Some(stopped) = stopped.filter(|_| self.carry_on && passed.is_applied) else {
                let is_done = passed.is_done() && !self.carry_on && !pass.is_misled(&passed);
                return Ok(ExitCode::from(u8::from(!is_done)));
            };
            let (went, operation) = (stopped.carry_on()?, stopped.operation);
            let ended = going_on::ended(
                &merge.repository,
                operation,
                Some(stopped),
                went,
                self.how.format,
            );
            if let Some(code) = ended? {
                return Ok(code);
            }
            merge = self.merge.next(&config, &adjudicator.settings)?;
            self.how.move_on();
        }
    }

    fn pass<'a>(
        &'a self,
        config: &'a Config,
        adjudicator: &'a Adjudicator,
        merge: &'a Merge,
        tests: Option<&'a TestCommand>,
        review: &'a str,
    ) -> Pass<'a> {
        let writes = match self.partial || self.interactive {
            true => Some(Extent::Partial),
            false => self.apply.then_some(Extent::Whole),
        };
        Pass {
            config,
            adjudicator,
            merge,
            writes,
            tests,
            review,
            steering: (self.then.clone()).unwrap_or_else(|| Typed::again(&["--steer"], None, &[])),
            reason: &self.how.reason,
            steer: self.how.steer.as_ref(),
            questions: self.how.model.questions.as_deref(),
            record: self.record.as_deref(),
        }
    }

    fn print(&self, merge: &Merge, passed: &Passed, review: &str) -> anyhow::Result<()> {
        if self.how.format == Format::Json {
            return Ok(output::print(&serde_json::to_string(&passed.outcome)?)?);
        }
        if self.open_only {
            report::print_left(&passed.outcome)?;
        } else if !self.interactive || passed.outcome.open.is_empty() {
            report::print(&passed.outcome)?;
        }
        let tested = match self.how.test {
            Some(_) => "It passed the tests.",
            None => "It is untested.",
        };
        let (commit, typed) = (
            local::candidate(&passed.outcome),
            Typed::at(&self.merge.repo),
        );
        let lines = match (&merge.stopped, commit) {
            (None, Some(_)) if self.take => format!("  {tested}\n  Your branch is now at it."),
            (None, Some(commit)) => {
                format!("  {tested}\n  {}", local::taking(merge, &typed, &commit))
            }
            (Some(_), _) if passed.is_applied && self.carry_on => format!("  {tested}\n"),
            (Some(stopped), _) if passed.is_applied => format!(
                "  {tested}\n  It is written and staged. To go on: {}",
                typed.going_on(stopped)
            ),
            (Some(_), _) if !passed.strays.is_empty() => format!(
                "  It is written and staged, but these are staged otherwise: {}\n  Next: {review}",
                listed(&passed.strays)
            ),
            (Some(_), None) if !passed.files.is_empty() => advice::progress(&passed.files),
            (Some(_), Some(_)) if !passed.files.is_empty() => {
                format!("{}\n  Next: {review}", advice::progress(&passed.files))
            }
            (Some(_), Some(_)) => {
                let command = Typed::again(&[], None, &["--apply"]);
                format!("  {tested}\n  To write and stage it: {command}")
            }
            (_, None) => return Ok(()),
        };
        Ok(output::print(&lines)?)
    }
}

/// Moving any other branch would lose its commits.
fn ensure_at_source(merge: &Merge) -> anyhow::Result<()> {
    let [head] = merge.repository.commits(["HEAD"])?;
    ensure!(
        merge.event.source.commit.as_deref() == Some(head.as_str()),
        "--take moves the branch that is checked out, and that is not at the source"
    );
    Ok(())
}

fn choice(text: &str) -> Result<HunkChoice, &'static str> {
    let parsed = text.rsplit_once(':').and_then(|(path, rest)| {
        let (line, option) = rest.split_once('=')?;
        Some(HunkChoice {
            path: path.trim_start_matches("./").to_owned(),
            line: line.parse().ok()?,
            option: option.to_owned(),
            ..HunkChoice::default()
        })
    });
    parsed.ok_or("write it as PATH:LINE=OPTION, such as src/retry.py:12=source")
}
