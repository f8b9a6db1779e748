//! One branch on top of one commit, judged at most once.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, bail};
use umpire_adjudicator::{Adjudicator, Delivery, Request, Rung};
use umpire_contracts::{Cause, ConflictEvent, Outcome, Parent, Tokens, Verdict};
use umpire_git::{ObjectId, Renames, Scratch};
use umpire_text::shown::one_line;

use crate::branches::Branch;
use crate::memory::{Memory, Shelf};

pub(crate) struct Merges<'a> {
    pub(crate) adjudicator: &'a Adjudicator,
    pub(crate) scratch: &'a Scratch,
    pub(crate) memory: &'a Memory,
    /// Without its commits or its source.
    pub(crate) event: ConflictEvent,
    pub(crate) setup: &'a str,
    /// Nothing where it would take a model.
    pub(crate) judged: HashMap<(ObjectId, String), Option<Merged>>,
    /// What this run has spent, on merges that it went on to drop too.
    pub(crate) tokens: Tokens,
}

#[derive(Clone)]
pub(crate) struct Merged {
    pub(crate) outcome: Arc<Outcome>,
    /// The candidate's tree under both parents, so that a branch on top of this one finds its base.
    pub(crate) commit: Option<ObjectId>,
    /// The files that the commit changes.
    pub(crate) paths: Arc<[String]>,
}

impl Merges<'_> {
    /// Nothing if it would take a model, unless `may_ask`.
    pub(crate) async fn merge(
        &mut self,
        tip: &ObjectId,
        branch: &Branch,
        may_ask: bool,
    ) -> anyhow::Result<Option<Merged>> {
        let key = (tip.clone(), branch.name.clone());
        if let Some(known) = self.judged.get(&key).filter(|it| it.is_some() || !may_ask) {
            return Ok(known.clone());
        }
        let outcome = self.outcome(tip, branch, may_ask).await?;
        let merged = outcome.map(|it| self.commit(tip, branch, it)).transpose()?;
        self.judged.insert(key, merged.clone());
        Ok(merged)
    }

    /// What rules say is quick to find again. What a model, a resolver or a tool made is kept,
    /// apart from each other, so that a second run comes to the same order.
    async fn outcome(
        &mut self,
        tip: &ObjectId,
        branch: &Branch,
        may_ask: bool,
    ) -> anyhow::Result<Option<Outcome>> {
        let by = if may_ask { "asked" } else { "rules" };
        let about = [
            self.setup,
            by,
            tip.as_str(),
            branch.commit.as_str(),
            &branch.name,
        ];
        let kept = self.memory.recall::<Outcome>(Shelf::Merges, &about);
        // Git may have pruned a candidate that no branch came to hold.
        if let Some(kept) = kept.filter(|it| tree(it).is_none_or(|it| self.scratch.has(&it))) {
            return Ok(Some(kept));
        }
        let mut event = ConflictEvent {
            id: format!("{}-{}", tip.short(), branch.commit.short()),
            mr: branch.name.clone(),
            source: Parent {
                commit: Some(branch.commit.to_string()),
                branch: Some(branch.name.clone()),
                ..Parent::default()
            },
            ..self.event.clone()
        };
        event.target.commit = Some(tip.to_string());
        let request = Request {
            delivery: Delivery::Objects,
            ..Request::default()
        };
        let top = if may_ask { Rung::Mending } else { Rung::Rules };
        let Ok(outcome) = self.adjudicator.up_to(top, &event, request).await else {
            return Ok(None);
        };
        self.tokens += outcome.tokens;
        let is_lasting = match &outcome.verdict {
            Verdict::Escalation { escalation } if escalation.cause == Cause::WorkerFailed => {
                bail!(
                    "{}: {}",
                    one_line(&branch.name),
                    one_line(&escalation.detail)
                )
            }
            Verdict::Escalation { escalation } => may_ask && is_of_the_merge(escalation.cause),
            _ => may_ask || !outcome.regenerated.is_empty() || !outcome.formatted.is_empty(),
        };
        if is_lasting {
            self.memory.keep(Shelf::Merges, &about, &outcome)?;
        }
        Ok(Some(outcome))
    }

    fn commit(&self, tip: &ObjectId, branch: &Branch, outcome: Outcome) -> anyhow::Result<Merged> {
        let (mut commit, mut changes) = (None, Vec::new());
        if let Verdict::Candidate { candidate } = &outcome.verdict {
            let subject = format!("Merge {}", one_line(&branch.name));
            let by = candidate.resolved_by.as_deref().map(one_line);
            let tree = tree(&outcome).context("the candidate has no tree")?;
            let source = &branch.commit;
            let made = (self.scratch).commit_merge(
                &tree,
                [tip, source],
                source,
                &subject,
                by.as_deref(),
            )?;
            self.scratch.hand_over(&made)?;
            changes = self.scratch.diff(tip, &tree, Renames::Ignore)?;
            commit = Some(made.commit);
        }
        Ok(Merged {
            outcome: Arc::new(outcome),
            commit,
            paths: changes.iter().map(|it| it.path.to_string()).collect(),
        })
    }
}

fn tree(outcome: &Outcome) -> Option<ObjectId> {
    match &outcome.verdict {
        Verdict::Candidate { candidate } => candidate.tree.as_ref()?.parse().ok(),
        _ => None,
    }
}

/// As against one that may be gone by the next run.
fn is_of_the_merge(cause: Cause) -> bool {
    use Cause::*;
    !matches!(
        cause,
        NoModel | ModelUnavailable | BudgetExhausted | RepositoryUnavailable | GeneratedFile
    )
}
