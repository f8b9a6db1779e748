//! `umpire review`: judges a resolution that someone else wrote.

mod hook;
pub(super) mod judging;

use std::path::Path;
use std::process::ExitCode;

use super::local::{self, MergeFlags, ReasonFlags, Typed};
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
    /// As a commit hook: review the merge that is about to be committed, if there is one, and fail
    /// only on a refusal
    #[arg(long, conflicts_with_all = ["resolved", "target", "source"])]
    hook: bool,
    #[command(flatten)]
    reason: ReasonFlags,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Args {
    pub(crate) async fn run(mut self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        if self.hook {
            self.reason.why = self.reason.why.take().or(std::env::var("UMPIRE_WHY").ok());
            let hook = hook::Hook {
                flags: &self.merge,
                reason: &self.reason,
                format: self.format,
                config,
            };
            return hook.run().await;
        }
        let (mut merge, adjudicator) = self.merge.open(&Config::load(config)?)?;
        merge.request.stops_at_gate = merge.stopped.is_none();
        let mut unstaged = Vec::new();
        let tree = match (&self.resolved, &merge.stopped) {
            (Some(revision), _) => merge.repository.tree(revision)?,
            (None, Some(stopped)) if self.staged => {
                let is_resolved = stopped.unmerged().next().is_none();
                anyhow::ensure!(
                    is_resolved,
                    "a conflicted file is not staged; leave out --staged"
                );
                stopped.worktree.staged_tree()?
            }
            (None, Some(stopped)) => {
                unstaged = merge.unstaged(stopped, &adjudicator.settings)?;
                stopped.tree_with(&unstaged)?
            }
            (None, None) => anyhow::bail!("name the result with --resolved"),
        };
        let mut outcome = judging::judge(&merge, &adjudicator, &self.reason, &tree).await?;
        let commit = local::candidate(&outcome);
        let again = Typed::again(&["--why"], None, &[]);
        judging::advise(&mut outcome, &again, "review again");
        report::print_as(self.format, &outcome)?;
        let Some(commit) = commit else {
            return Ok(ExitCode::FAILURE);
        };
        let typed = Typed::at(&self.merge.repo);
        let next = match merge.stopped.as_ref().filter(|_| self.resolved.is_none()) {
            None => local::taking(&merge, &typed, &commit),
            Some(stopped) if stopped.is_unattended() => format!(
                "Git has put this step back on its list, and will not commit it from here. To take it again, without these edits: {}",
                hook::restart(&typed)
            ),
            Some(stopped) => {
                let stage =
                    (!unstaged.is_empty()).then(|| Typed::staging(stopped, &unstaged) + " && ");
                format!(
                    "To go on: {}{}",
                    stage.unwrap_or_default(),
                    typed.going_on(stopped)
                )
            }
        };
        if self.format == Format::Text {
            output::print(&format!("  It is untested.\n  {next}"))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
