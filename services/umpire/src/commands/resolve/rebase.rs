//! `umpire rebase`: git's own rebase, with each stop resolved as far as it can be.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use umpire_git::{Operation, Repository};

use crate::commands::local::{self, MergeFlags, ReasonFlags};
use crate::commands::review;
use crate::config::Config;
use crate::model_setup::ModelFlags;
use crate::output::{self, Format};
use crate::report;
use crate::test_command::TestFlags;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to rebase the current branch on [default: its upstream]
    #[arg(value_name = "UPSTREAM")]
    upstream: Option<String>,
    /// Put the commits on REV, as `git rebase --onto` does
    #[arg(long, value_name = "REV")]
    onto: Option<String>,
    /// Review the stop that you have resolved, stage it, and go on
    #[arg(long = "continue", conflicts_with_all = ["upstream", "onto"])]
    carry_on: bool,
    /// Step through the open hunks of each stop: pick, edit or skip
    #[arg(long, short, conflicts_with = "format")]
    interactive: bool,
    /// The work tree
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    #[command(flatten)]
    reason: ReasonFlags,
    /// A shell command that each stop that Umpire resolves has to pass
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    #[command(flatten)]
    test_flags: TestFlags,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(crate) async fn run(self, file: Option<&Path>) -> anyhow::Result<ExitCode> {
        // A fault in it should show before git has moved anything.
        let config = Config::load(file)?;
        let repository = Repository::open(&self.repo)
            .with_context(|| format!("cannot open the repository at {}", self.repo.display()))?;
        let went = match self.carry_on {
            true => match self.review_and_go_on(&config, &repository).await? {
                Some(went) => went,
                None => return Ok(ExitCode::FAILURE),
            },
            false => self.start(&repository)?,
        };
        let format = self.format;
        let say = |line| {
            (format == Format::Text)
                .then(|| output::print(line))
                .transpose()
        };
        if !repository
            .stopped()?
            .is_some_and(|it| super::has_conflict(&it))
        {
            went?;
            let is_paused = repository.is_under_way()?;
            say(match is_paused {
                true => "The rebase has paused with no conflict; see `git status`.",
                false => "The rebase is finished.",
            })?;
            return Ok(ExitCode::from(u8::from(is_paused)));
        }
        let ended = self.resolving().run(file).await?;
        if repository.stopped()?.is_some() {
            say(
                "  When it is resolved, `umpire rebase --continue` reviews it, stages it and goes on.",
            )?;
        }
        Ok(ended)
    }

    /// The inner error is git's, which also fails when it stops at a conflict.
    fn start(&self, repository: &Repository) -> anyhow::Result<umpire_git::Result<()>> {
        ensure!(
            !repository.is_under_way()? && repository.stopped()?.is_none(),
            "git has stopped here already; go on with `umpire rebase --continue`, or see `git status`"
        );
        let onto = self.onto.as_deref().map(|it| repository.commits([it]));
        let onto = onto.transpose()?.map(|[commit]| commit);
        Ok(repository.rebase(self.upstream.as_deref(), onto.as_ref()))
    }

    /// Nothing if the review did not pass.
    async fn review_and_go_on(
        &self,
        config: &Config,
        repository: &Repository,
    ) -> anyhow::Result<Option<umpire_git::Result<()>>> {
        let stopped = repository.stopped()?;
        let stopped = (stopped.filter(|it| it.operation == Operation::Rebase))
            .context("no rebase has stopped at a commit here; see `git status`")?;
        let (merge, adjudicator) = MergeFlags::stopped_in(self.repo.clone()).open(config)?;
        let outcome = review::as_they_stand(&merge, &adjudicator, &self.reason).await?;
        match self.format {
            Format::Text => report::print(&outcome)?,
            Format::Json => output::print(&serde_json::to_string(&outcome)?)?,
        }
        if local::candidate(&outcome).is_none() {
            if self.format == Format::Text {
                output::print(
                    "  To go on without a review: git add --update && git rebase --continue",
                )?;
            }
            return Ok(None);
        }
        stopped.stage_tracked()?;
        Ok(Some(stopped.carry_on()))
    }

    /// `umpire resolve --apply --partial --continue`
    fn resolving(mut self) -> super::Args {
        // It was for the stop that has been reviewed.
        self.reason.why.take_if(|_| self.carry_on);
        super::Args {
            merge: MergeFlags::stopped_in(self.repo),
            target_intent: None,
            source_intent: None,
            shape: None,
            take: false,
            apply: true,
            partial: true,
            interactive: self.interactive,
            carry_on: true,
            choose: Vec::new(),
            reason: self.reason,
            test: self.test,
            test_flags: self.test_flags,
            record: None,
            format: self.format,
            model: self.model,
        }
    }
}
