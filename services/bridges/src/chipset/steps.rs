//! What the bridge does at each stage. A step returns the next stage, or nothing while it waits.

use std::path::PathBuf;

use anyhow::Context;
use jiff::Timestamp;
use umpire_contracts::{Candidate, Escalation, Tested, VERSION, Verdict};
use umpire_model::{Account, Budget};

use super::budget::BudgetFile;
use super::entry::{Entry, Stage};
use super::passes::{BRANCH_PREFIX, Chipset};
use super::state::{Mail, MergeRequest};
use crate::files;

impl Chipset {
    /// Gives the workers what is left of the convoy's budget, and then the event.
    pub(super) async fn submit(&self, entry: &Entry) -> anyhow::Result<Stage> {
        let event = &entry.event;
        if let Some(file) = self.budget_file(entry) {
            let budget: BudgetFile = files::read(&file)?;
            let Account { convoy, agent } = self.budget.config().account(event);
            for agent in std::iter::once(None).chain(agent.map(Some)) {
                let share = budget.share(agent.as_deref());
                let owner = Account {
                    convoy: convoy.clone(),
                    agent,
                };
                self.budget.set_limit(owner, Some(share)).await?;
            }
        }
        self.bus.submit(event).await?;
        Ok(Stage::Submitted)
    }

    pub(super) async fn deliver_verdict(&self, entry: &Entry) -> anyhow::Result<Option<Stage>> {
        let event = &entry.event;
        let Some(case) = self.verdicts.case(&event.repo, &event.id).await? else {
            return Ok(None);
        };
        let (at, tokens) = (case.verdict.at, case.verdict.outcome.tokens);
        if let Some(file) = self.budget_file(entry).filter(|_| tokens.total() > 0) {
            BudgetFile::charge(&file, &event.id, event.source.agent.as_deref(), tokens)?;
        }
        let stage = match self.bus.whole(case.verdict.published()).await?.verdict {
            Verdict::Skipped { skipped } => Stage::closed(&skipped.reason),
            Verdict::Escalation { escalation } => self.escalate(entry, &escalation, at)?,
            Verdict::Candidate { candidate } => return self.offer(entry, candidate, at).await,
        };
        Ok(Some(stage))
    }

    /// Follows a candidate through the refinery, and reports how its tests went.
    pub(super) async fn watch(
        &self,
        entry: &Entry,
        branch: &str,
        commit: &str,
    ) -> anyhow::Result<Option<Stage>> {
        let request = MergeRequest::read(&self.request_file(entry))?;
        let Some(request) = request.filter(|request| request.source_branch == branch) else {
            return Ok(Some(Stage::closed(
                "the request no longer has the candidate",
            )));
        };
        if request.is_conflicted() {
            let [target, candidate] = self.commits(&request)?;
            if self.conflicts(&target, &candidate)? {
                self.give_back(entry, branch)?;
                return Ok(Some(Stage::closed("the target moved, and conflicts again")));
            }
        } else if !request.is_merged() {
            return Ok(None);
        }
        let passed = request.is_merged();
        let detail = "the refinery refused the candidate: its tests or its push failed";
        let tested = Tested {
            v: VERSION,
            id: entry.event.id.clone(),
            passed,
            untested: false,
            commit: Some(commit.to_owned()),
            detail: (!passed).then(|| detail.to_owned()),
        };
        self.bus.report_tests(&entry.event.repo, &tested).await?;
        let branch = branch.to_owned();
        Ok(Some(match passed {
            true => Stage::closed("the candidate was merged"),
            false => Stage::Failed { branch },
        }))
    }

    pub(super) async fn deliver_failure(
        &self,
        entry: &Entry,
        branch: &str,
    ) -> anyhow::Result<Option<Stage>> {
        self.give_back(entry, branch)?;
        let case = self
            .verdicts
            .case(&entry.event.repo, &entry.event.id)
            .await?;
        let Some(failure) = case.and_then(|case| case.failure) else {
            // The workers do not escalate for a candidate that a newer one has replaced.
            let request = MergeRequest::read(&self.request_file(entry))?;
            let is_replaced = request.is_some_and(|it| {
                it.source_branch.starts_with(BRANCH_PREFIX) && it.source_branch != branch
            });
            return Ok(is_replaced.then(|| Stage::closed("a newer candidate has taken its place")));
        };
        let Verdict::Escalation { escalation } = &failure.outcome.verdict else {
            return Ok(None);
        };
        self.escalate(entry, escalation, failure.at).map(Some)
    }

    /// Puts the candidate on a new branch, and the request back in the queue with it.
    async fn offer(
        &self,
        entry: &Entry,
        made: Candidate,
        at: Timestamp,
    ) -> anyhow::Result<Option<Stage>> {
        let (commit, bundle) = made
            .commit
            .zip(made.bundle)
            .context("no candidate commit")?;
        let id: umpire_git::ObjectId = commit.parse()?;
        let branch = format!("{BRANCH_PREFIX}{}", id.short());
        let bundle = self.bus.bundle(&bundle).await?;

        // Nothing is awaited from here on, so that the request is rewritten as it was just read.
        let file = self.request_file(entry);
        match MergeRequest::read(&file)? {
            Some(request) if request.source_branch == branch => {}
            Some(request) if self.is_as_judged(&request, entry)? => {
                if !request.is_conflicted() {
                    // The refinery is trying it again, and will meet the same conflict.
                    return Ok(None);
                }
                self.repository.unbundle(&bundle)?;
                self.repository.create_branch(&branch, &id)?;
                files::write(&file, &request.requeued(branch.clone()))?;
            }
            _ => return Ok(Some(Stage::closed("the request changed meanwhile"))),
        }
        self.state.send(Mail {
            to: &self.mayor,
            subject: format!("CANDIDATE: {} - {}", entry.bead, entry.own_branch()),
            body: format!(
                "Request {} is pending again, from the untested branch {branch}. Let the refinery \
                 resume. For the reasons: umpire explain {}",
                entry.event.mr, entry.event.id
            ),
            is_urgent: false,
            at,
        })?;
        Ok(Some(Stage::Offered { branch, commit }))
    }

    fn is_as_judged(&self, request: &MergeRequest, entry: &Entry) -> anyhow::Result<bool> {
        if request.is_merged() || request.source_branch != entry.own_branch() {
            return Ok(false);
        }
        let now = self.commits(request)?.map(|id| Some(id.to_string()));
        let then = [&entry.event.target.commit, &entry.event.source.commit];
        Ok(now.each_ref() == then)
    }

    /// Points the request at its agent's own branch again, where any fix will be made.
    fn give_back(&self, entry: &Entry, branch: &str) -> anyhow::Result<()> {
        let file = self.request_file(entry);
        match MergeRequest::read(&file)? {
            Some(mut request) if request.is_conflicted() && request.source_branch == branch => {
                request.source_branch = entry.own_branch().to_owned();
                files::write(&file, &request)
            }
            _ => Ok(()),
        }
    }

    fn escalate(&self, entry: &Entry, why: &Escalation, at: Timestamp) -> anyhow::Result<Stage> {
        let cause = umpire_text::shown::name(why.cause);
        self.state.send(Mail {
            to: &self.mayor,
            subject: format!(
                "ESCALATION: {} - {}: {cause}",
                entry.bead,
                entry.own_branch()
            ),
            body: format!(
                "Request {}: {}\nNext: {}\nFor the hunks: umpire explain {}",
                entry.event.mr, why.detail, why.next, entry.event.id
            ),
            is_urgent: true,
            at,
        })?;
        Ok(Stage::closed(&format!("it escalated as {cause}")))
    }

    fn request_file(&self, entry: &Entry) -> PathBuf {
        self.state.queue().join(&entry.request_file)
    }

    fn budget_file(&self, entry: &Entry) -> Option<PathBuf> {
        self.state.budget_file(entry.event.convoy.as_ref()?)
    }
}
