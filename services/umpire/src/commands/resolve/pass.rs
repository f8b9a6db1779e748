//! Judging one merge once, and writing the result if that is wanted.

use std::path::Path;

use anyhow::{Context, ensure};
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_adjudicator::{Adjudicator, Draft, Extent};
use umpire_contracts::{Cause, ConflictEvent, HunkChoice, Outcome, Resolution, Verdict};
use umpire_git::{ObjectId, Renames, Scratch, Stopped};
use umpire_handback::{Applied, Notes, Progress};

use super::advice;
use crate::commands::local::{self, Merge, ReasonFlags};
use crate::commands::review::judging;
use crate::config::Config;
use crate::test_command::TestCommand;
use crate::{output, wiring};

pub(super) struct Pass<'a> {
    pub(super) config: &'a Config,
    pub(super) adjudicator: &'a Adjudicator,
    pub(super) merge: &'a Merge,
    /// How much is written where git has stopped, if anything is.
    pub(super) writes: Option<Extent>,
    pub(super) tests: Option<&'a TestCommand>,
    /// The command that reviews what is resolved by hand.
    pub(super) review: &'a str,
    /// The command that takes an owner's answer.
    pub(super) steering: String,
    pub(super) reason: &'a ReasonFlags,
    pub(super) steer: Option<&'a String>,
    pub(super) questions: Option<&'a Path>,
    pub(super) record: Option<&'a Path>,
}

pub(super) struct Passed {
    pub(super) outcome: Outcome,
    /// What became of each file that was unresolved; none if nothing was written.
    pub(super) files: Vec<Applied>,
    /// Whether what is staged is now the candidate's very tree.
    pub(super) is_applied: bool,
    /// Where it is not, though every conflicted file is staged.
    pub(super) strays: Vec<BString>,
}

impl Passed {
    /// Whether nothing is left open.
    pub(super) fn is_done(&self) -> bool {
        match &self.files[..] {
            [] => local::candidate(&self.outcome).is_some(),
            files => files.iter().all(|file| file.progress == Progress::Staged),
        }
    }
}

impl Pass<'_> {
    pub(super) async fn run(&self, choices: Vec<HunkChoice>) -> anyhow::Result<Passed> {
        self.run_at(self.merge.stopped.as_ref(), choices).await
    }

    /// Another pass over the same stop, where the last may have staged files.
    pub(super) async fn run_again(&self, choices: Vec<HunkChoice>) -> anyhow::Result<Passed> {
        let now = self.merge.repository.stopped()?;
        let commits = |it: &Stopped| [it.target.clone(), it.source.clone()];
        let is_same = now.as_ref().map(commits) == self.merge.stopped.as_ref().map(commits);
        ensure!(is_same, "git has moved on meanwhile");
        self.run_at(now.as_ref(), choices).await
    }

    /// Whether the caller would take a tree to be checked, or tested, that is not.
    pub(super) fn is_misled(&self, passed: &Passed) -> bool {
        let is_unchecked = !passed.strays.is_empty() || local::candidate(&passed.outcome).is_none();
        is_unchecked && (self.tests.is_some() || self.writes == Some(Extent::Whole))
    }

    async fn run_at(
        &self,
        stopped: Option<&Stopped>,
        mut choices: Vec<HunkChoice>,
    ) -> anyhow::Result<Passed> {
        let Merge { repository, .. } = self.merge;
        let mut notes = stopped.map(Notes::of).unwrap_or_default();
        let stopped = stopped.filter(|_| self.writes.is_some());
        if let Some(stopped) = stopped {
            notes.choose(stopped, choices)?;
            choices = notes.choices.clone();
        }
        let excuses = [&notes.excuses[..], &self.reason.excuse].concat();
        let event = match choices.is_empty() && excuses.is_empty() && self.steer.is_none() {
            true => self.merge.event.clone(),
            false => self.merge.resolved(Resolution {
                choices,
                excuses,
                // Each choice has the reason that came with it.
                why: None,
                steer: self.steer.cloned(),
                ..self.reason.resolution(repository)?
            })?,
        };
        let (mut outcome, drafts) = self.judge(&event).await?;
        self.merge.test(self.tests, &mut outcome).await?;
        let mut passed = Passed {
            outcome,
            files: Vec::new(),
            is_applied: false,
            strays: Vec::new(),
        };
        if let Some(stopped) = stopped {
            let now = match umpire_handback::recall(stopped, &drafts, &mut notes)? {
                true => repository.stopped()?,
                false => None,
            };
            let stopped = now.as_ref().unwrap_or(stopped);
            self.write(stopped, &drafts, &mut passed, &mut notes)?;
            self.regenerate(&mut passed, &mut notes).await?;
            if !passed.files.is_empty() {
                (event.resolution.iter()).for_each(|it| notes.hear(it, &passed.outcome));
                notes.keep(&passed.outcome);
                if let Verdict::Candidate { candidate } = &passed.outcome.verdict
                    && let Some(by) = candidate.resolved_by.as_ref()
                    && !candidate.mended.is_empty()
                {
                    stopped.credit(by)?;
                }
                notes.save(stopped)?;
            }
        }
        if passed.is_done() || !passed.files.is_empty() {
            self.reason.record(repository, &event, &passed.outcome)?;
        }
        if let Some(stopped) = stopped
            && passed.is_done()
            && local::candidate(&passed.outcome).is_none()
        {
            let is_recalled = drafts.iter().any(|it| it.is_recalled);
            passed = self.review_staged(stopped, passed, is_recalled).await?;
            if judging::is_refused(&passed.outcome) {
                return Ok(passed);
            }
        }
        if let Verdict::Escalation { escalation } = &mut passed.outcome.verdict
            && escalation.question.is_some()
        {
            let again = &self.steering;
            escalation.next =
                format!("Have the code's owner answer in a sentence: {again} --steer 'ANSWER'");
        }
        if self.merge.stopped.is_some() {
            let is_partial = self.writes == Some(Extent::Partial);
            advice::advise(&mut passed.outcome, self.review, is_partial);
        }
        if let Some(file) = self.questions {
            advice::await_answers(&mut passed.outcome, file);
        }
        Ok(passed)
    }

    /// What was open has been resolved by hand, so the review has the last word.
    async fn review_staged(
        &self,
        stopped: &Stopped,
        mut passed: Passed,
        is_recalled: bool,
    ) -> anyhow::Result<Passed> {
        // It was given for a choice, and answers nothing in the other files.
        let mut reason = self.reason.clone();
        reason.why = None;
        let tree = stopped.worktree.staged_tree()?;
        let mut outcome = judging::judge(self.merge, self.adjudicator, &reason, &tree).await?;
        self.merge.test(self.tests, &mut outcome).await?;
        judging::advise(&mut outcome, self.review, &format!("run `{}`", self.review));
        if let Verdict::Escalation { escalation } = &outcome.verdict
            && escalation.cause == Cause::TestsFailed
        {
            stopped.unstage(&passed.files.iter().map(|it| it.path.clone()).collect_vec())?;
            (passed.files.iter_mut()).for_each(|it| it.progress = Progress::Unstaged);
        }
        // The file is someone's own by now, but they should know what was said of the model's.
        if let Verdict::Escalation { escalation } = &passed.outcome.verdict
            && is_recalled
        {
            outcome.warnings.push(escalation.detail.clone());
        }
        let mut hunks = passed.outcome.hunks;
        hunks.retain(|it| it.choice != "none");
        Ok(Passed {
            is_applied: local::candidate(&outcome).is_some(),
            outcome: Outcome {
                hunks,
                tokens: passed.outcome.tokens,
                regenerated: passed.outcome.regenerated,
                ..outcome
            },
            ..passed
        })
    }

    async fn judge(&self, event: &ConflictEvent) -> anyhow::Result<(Outcome, Vec<Draft>)> {
        let (adjudicator, request) = (self.adjudicator, self.merge.request);
        let (settings, repositories) = (&adjudicator.settings, &adjudicator.repositories);
        let recorder = (self.record)
            .map(|it| wiring::recorder(it, self.config, settings, repositories.clone()));
        let recorder = recorder.transpose()?;
        let (outcome, drafts) = match self.writes {
            Some(extent) => adjudicator.draft(event, request, extent).await,
            None => (adjudicator.judge(event, request).await, Vec::new()),
        };
        local::no_fault(&outcome)?;
        if let Some(recorder) = recorder {
            let said = match recorder.record(event, request, &outcome).await {
                Ok(folder) => format!("recorded {}", folder.display()),
                Err(why) => format!("warning: not recorded: {why:#}"),
            };
            eprintln!("{}", output::one_line(&said));
        }
        Ok((outcome, drafts))
    }

    fn write(
        &self,
        stopped: &Stopped,
        drafts: &[Draft],
        passed: &mut Passed,
        notes: &mut Notes,
    ) -> anyhow::Result<()> {
        let Passed { outcome, .. } = passed;
        let (candidate, names) = (local::candidate(outcome), self.merge.names());
        let is_candidate = candidate.is_some();
        let is_open = !outcome.open.is_empty();
        let is_refused = judging::is_refused(outcome);
        passed.files = match self.writes {
            Some(Extent::Whole) if is_candidate => {
                umpire_handback::apply_whole(stopped, drafts, notes)?
            }
            Some(Extent::Partial) if !is_refused && (is_open || !drafts.is_empty()) => {
                // With every file staged, nothing would keep a merge that failed from being committed.
                umpire_handback::apply_partly(
                    stopped,
                    drafts,
                    &names,
                    is_candidate || is_open,
                    notes,
                )?
            }
            _ => return Ok(()),
        };
        let is_left = |path: &str| {
            let mut files = passed
                .files
                .iter()
                .filter(|it| it.path.to_str_lossy() == path);
            files.any(|it| matches!(it.progress, Progress::Marked(_) | Progress::Untouched))
        };
        outcome.open.retain(|hunk| is_left(&hunk.path));
        if let Some(candidate) = candidate.filter(|_| passed.is_done()) {
            passed.strays = self.strays(stopped, &candidate)?;
            passed.is_applied = passed.strays.is_empty();
        }
        Ok(())
    }

    fn strays(&self, stopped: &Stopped, candidate: &ObjectId) -> anyhow::Result<Vec<BString>> {
        let staged = stopped.worktree.staged_tree()?;
        let scratch = Scratch::new(
            &self.merge.repository,
            &self.adjudicator.settings.workplace(),
        )?;
        let changes = scratch.diff(candidate, &staged, Renames::Ignore)?;
        Ok(changes.into_iter().map(|change| change.path).collect())
    }

    /// Once all else has been resolved by hand, the files that wait for their tools are made from that.
    async fn regenerate(&self, passed: &mut Passed, notes: &mut Notes) -> anyhow::Result<()> {
        let Merge {
            repository, event, ..
        } = self.merge;
        let settings = &self.adjudicator.settings;
        let is_done = |it: &&Applied| matches!(it.progress, Progress::Staged | Progress::Edited);
        let left = passed.files.iter().filter(|it| !is_done(it)).collect_vec();
        let waits = |it: &&Applied| {
            it.progress == Progress::Untouched
                && settings.generators_for(&event.repo).cover(&it.path)
        };
        // Otherwise the tools have had their turn on this very tree.
        let is_by_hand = matches!(&passed.outcome.verdict, Verdict::Escalation { escalation }
            if escalation.cause != Cause::GeneratedFile)
            || passed
                .files
                .iter()
                .any(|it| it.progress == Progress::Edited);
        if left.is_empty() || !left.iter().all(waits) || !is_by_hand {
            return Ok(());
        }
        let stopped = repository
            .stopped()?
            .context("git has moved on meanwhile")?;
        let tree = stopped.tree_with(&self.merge.unstaged(&stopped, settings)?)?;
        let paths = left.iter().map(|it| it.path.clone()).collect();
        match (self.adjudicator)
            .regenerate(event, self.merge.request, tree, paths)
            .await
        {
            Ok((regenerated, drafts)) => {
                let written = umpire_handback::apply_partly(
                    &stopped,
                    &drafts,
                    &self.merge.names(),
                    true,
                    notes,
                )?;
                for file in written
                    .into_iter()
                    .filter(|it| it.progress != Progress::Untouched)
                {
                    passed.outcome.open.retain(|it| it.path != file.path);
                    passed.files.retain(|it| it.path != file.path);
                    passed.files.push(file);
                }
                passed.outcome.regenerated = regenerated;
            }
            Err(escalation) => passed.outcome.verdict = Verdict::Escalation { escalation },
        }
        Ok(())
    }
}
