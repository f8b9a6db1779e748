//! `umpire review --hook`: what git runs before each commit.

use std::path::Path;
use std::process::ExitCode;

use umpire_adjudicator::{Adjudicator, Extent, Opened, Settings};
use umpire_contracts::{Finding, FindingKind, Outcome, Verdict};
use umpire_git::{ObjectId, Repository, Scratch, Stages, Stopped};
use umpire_handback::hook;

use super::judging::{self, listed};
use crate::commands::local::{self, Merge, MergeFlags, ReasonFlags, Typed};
use crate::config::Config;
use crate::output::{Format, one_line};
use crate::{report, wiring};

pub(super) struct Hook<'a> {
    pub(super) flags: &'a MergeFlags,
    pub(super) reason: &'a ReasonFlags,
    pub(super) format: Format,
    pub(super) config: Option<&'a Path>,
}

impl Hook<'_> {
    pub(super) async fn run(&self) -> anyhow::Result<ExitCode> {
        let is_off = std::env::var_os("UMPIRE_REVIEW").is_some_and(|value| value == "off");
        let Some(repository) = Repository::open(&self.flags.repo).ok().filter(|_| !is_off) else {
            return Ok(ExitCode::SUCCESS);
        };
        let passes = match repository.stopped() {
            Ok(Some(it)) if it.had_conflicts() || it.worktree.driven(&it.target).is_some() => {
                self.of_conflict(&it).await?
            }
            Ok(Some(stopped)) if stopped.operation.is_pick() => true,
            // Nobody has resolved anything here, so a fault of Umpire's holds nothing up.
            Ok(Some(stopped)) => self.of_clean_merge(&stopped).await.unwrap_or_else(|fault| {
                say(&format!("this merge was not checked: {fault:#}"));
                true
            }),
            Ok(None) => self.of_unknown(&repository, "git keeps no note of what was merged")?,
            Err(error) => {
                if repository.worktree().is_some_and(|it| it.is_merging()) {
                    say(&format!("this merge was not checked: {error}"));
                }
                self.of_unknown(&repository, &error.to_string())?
            }
        };
        Ok(ExitCode::from(u8::from(!passes)))
    }

    async fn of_conflict(&self, stopped: &Stopped) -> anyhow::Result<bool> {
        let (merge, adjudicator) = self.flags.open(&Config::load(self.config)?)?;
        let tree = stopped.worktree.staged_tree()?;
        if !self
            .upholds_driver(&merge, &adjudicator, stopped, &tree)
            .await?
        {
            return Ok(false);
        }
        let outcome = judging::judge(&merge, &adjudicator, self.reason, &tree).await?;
        let mut findings = outcome.findings.iter().flatten();
        if judging::is_refused(&outcome) || findings.any(Finding::refuses) {
            return self.refuse(stopped, outcome);
        }
        let findings = outcome.findings.iter().flatten();
        (findings.filter(|it| it.kind == FindingKind::Extra)).for_each(remark);
        outcome.warnings.iter().for_each(|warning| say(warning));
        // Whoever commits a merge that Umpire may not read is the maintainer that it is meant for.
        let Verdict::Escalation { escalation } = &outcome.verdict else {
            return Ok(true);
        };
        let resolved = stopped.worktree.conflicted()?.resolved;
        let opened = merge.opened(stopped, &adjudicator.settings).ok();
        has_no_markers(
            opened,
            &adjudicator.settings,
            &resolved,
            &tree,
            &escalation.detail,
        )
    }

    /// Whether the whole merge bears out what the merge driver made of single files.
    async fn upholds_driver(
        &self,
        merge: &Merge,
        adjudicator: &Adjudicator,
        stopped: &Stopped,
        tree: &ObjectId,
    ) -> anyhow::Result<bool> {
        let scratch = Scratch::new(&merge.repository, &adjudicator.settings.workplace())?;
        let driven = stopped.worktree.driven(&stopped.target);
        let mut doubted = hook::still_driven(driven, &scratch, tree)?;
        if doubted.is_empty() {
            return Ok(true);
        }
        let (event, request) = (&merge.event, merge.request);
        let (outcome, drafts) = adjudicator.draft(event, request, Extent::Partial).await;
        local::no_fault(&outcome)?;
        doubted.retain(|(file, _)| !hook::bears_out(&drafts, file, &scratch));
        let taken = Vec::from_iter(doubted.iter().map(|(file, _)| file.path.clone()));
        // With a conflict of git's, someone has been at work, and the review speaks to that.
        let is_unseen = !stopped.had_conflicts() && local::candidate(&outcome).is_none();
        if taken.is_empty() && !is_unseen {
            return Ok(true);
        }
        if let Verdict::Escalation { escalation } = &outcome.verdict {
            say(&format!(
                "the merge as a whole does not pass: {}",
                escalation.detail
            ));
        }
        stopped.take_back(&doubted)?;
        let typed = self.typed();
        let next = if stopped.is_unattended() {
            restart(&typed)
        } else if taken.is_empty() {
            format!("mend that, and run `{}`", typed.umpire("review"))
        } else {
            say(&format!(
                "unresolved again, as git alone merges: {}",
                listed(&taken)
            ));
            match drafts.is_empty() {
                true => format!("resolve them, and run `{}`", typed.going_on(stopped)),
                false => typed.umpire("resolve --apply --partial"),
            }
        };
        say(&format!("nothing was committed. Next: {next}"));
        Ok(false)
    }

    /// Of the tree as git made it, only the checks across files count, since options such as `-X ours`
    /// drop changes on purpose.
    async fn of_clean_merge(&self, stopped: &Stopped) -> anyhow::Result<bool> {
        let config = Config::load(self.config)?;
        if !config.hook.clean_merges {
            return Ok(true);
        }
        let tree = stopped.worktree.staged_tree()?;
        if stopped.is_edited(&tree)? {
            return self.of_conflict(stopped).await;
        }
        let (merge, adjudicator) = self.flags.open(&config)?;
        let mut outcome = judging::judge(&merge, &adjudicator, self.reason, &tree).await?;
        let findings = outcome.findings.get_or_insert_default();
        findings.retain(|it| matches!(it.kind, FindingKind::Dangling | FindingKind::Duplicate));
        match findings.iter().any(Finding::refuses) {
            true => self.refuse(stopped, outcome),
            false => Ok(true),
        }
    }

    /// After a revert, `git stash pop`, `git am` and the like, only the files are known.
    fn of_unknown(&self, repository: &Repository, why: &str) -> anyhow::Result<bool> {
        let (Some(worktree), Ok([head])) = (repository.worktree(), repository.commits(["HEAD"]))
        else {
            return Ok(true);
        };
        let (mut resolved, driven) = (worktree.conflicted()?.resolved, worktree.driven(&head));
        if resolved.is_empty() && driven.is_none() {
            return Ok(true);
        }
        let tree = worktree.staged_tree()?;
        let scratch = Scratch::new(repository, &Default::default())?;
        // Git remembers a conflict past the commit that ends it.
        resolved.retain(|path, stages| {
            let [before, now] = [&head, &tree].map(|root| scratch.entry(root, path).ok().flatten());
            before != now && (before.is_none() || before == stages.target)
        });
        if resolved.is_empty() && hook::still_driven(driven, &scratch, &tree)?.is_empty() {
            return Ok(true);
        }
        let config = Config::load(self.config)?;
        let repo = wiring::repo_name(&config, &self.flags.repo);
        let settings = wiring::settings(&config)?;
        let opened = Opened::at(repository, &repo, &settings, [&head]).ok();
        has_no_markers(opened, &settings, &resolved, &tree, why)
    }

    fn refuse(&self, stopped: &Stopped, mut outcome: Outcome) -> anyhow::Result<bool> {
        let typed = self.typed();
        let then = format!("stage it, and run `{}`", typed.going_on(stopped));
        // `git commit --all` stages into an index of its own, which it drops on a refusal.
        let index = std::env::var_os("GIT_INDEX_FILE");
        let review = match index.is_some_and(|it| !Path::new(&it).ends_with("index")) {
            true => "review",
            false => "review --staged",
        };
        judging::advise(&mut outcome, &typed.umpire(review), &then);
        if let Verdict::Escalation { escalation } = &mut outcome.verdict
            && stopped.is_unattended()
        {
            escalation.next = restart(&typed);
        }
        report::print_as(self.format, &outcome)?;
        Ok(false)
    }

    fn typed(&self) -> Typed {
        Typed::at(&self.flags.repo).by_full_path_if_need_be()
    }
}

/// All that can be checked where there is no review, and `why` there is none.
fn has_no_markers(
    opened: Option<Opened>,
    settings: &Settings,
    resolved: &Stages,
    tree: &ObjectId,
    why: &str,
) -> anyhow::Result<bool> {
    let limit = settings.limits.merge_bytes;
    let marked = opened.map(|it| hook::still_marked(resolved, &it.scratch, tree, &it.gate, limit));
    let marked = marked.transpose()?.unwrap_or_default();
    say(&format!("this resolution was not reviewed in full: {why}"));
    if !marked.is_empty() {
        let marked = listed(&marked);
        say(&format!(
            "nothing was committed. Next: take the conflict markers out of {marked}"
        ));
    }
    Ok(marked.is_empty())
}

/// Git puts a step back on its list if a hook refuses the commit that git was making by itself.
pub(super) fn restart(typed: &Typed) -> String {
    let (undo, go_on) = (
        typed.git("reset --merge"),
        typed.umpire("rebase --continue"),
    );
    format!("{undo} && {go_on}")
}

fn remark(finding: &Finding) {
    let line = finding.line.map(|line| format!(":{line}"));
    let (path, line) = (&finding.path, line.unwrap_or_default());
    say(&format!("{path}{line}: {}", finding.detail));
}

fn say(what: &str) {
    eprintln!("umpire: {}", one_line(what));
}
