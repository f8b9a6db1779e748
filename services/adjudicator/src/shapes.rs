//! Gives a candidate the history that its event asks for.
//!
//! The steps always make one commit on top of a target. A merge is that commit's tree under two
//! parents, and a rebase is one such commit for each of the source's. Both are put together in a
//! scratch repository, so nothing is left behind unless all of it passes.

use std::sync::Arc;

use umpire_contracts::{Candidate, Cause, ConflictEvent, Outcome, Parent, Shape, Verdict};
use umpire_git::{Listed, NewCommit, ObjectId, Scratch};

use crate::driver::{Adjudicator, repository_of};
use crate::off_thread::off_thread;
use crate::reports::outcome;
use crate::request::{Delivery, Request};
use crate::rung::{Beyond, Rung};
use crate::steps::admit;
use crate::stop::Stop;
use crate::view::{Protected, RepositoryView};

/// The longest series that is rebased.
const MOST_COMMITS: usize = 250;

/// Why no candidate comes of it.
enum Halt {
    Stop(Stop),
    /// A step's own verdict.
    Verdict(Box<Verdict>),
    Beyond(Beyond),
}

struct Shaping<'a> {
    event: &'a ConflictEvent,
    request: Request,
    top: Rung,
    /// Leaves its commits in `scratch`.
    steps: Adjudicator,
    scratch: Arc<Scratch>,
    target: ObjectId,
    source: ObjectId,
}

impl Adjudicator {
    /// The verdict on an event, and on the resolution in it if there is one. Whatever goes wrong is
    /// an escalation that names the cause.
    pub async fn judge(&self, event: &ConflictEvent, request: Request) -> Outcome {
        let judged = self.up_to(Rung::Mending, event, request).await;
        judged.expect("mending is the top rung")
    }

    /// As [`Adjudicator::judge`], with no rung above `top`.
    pub async fn up_to(
        &self,
        top: Rung,
        event: &ConflictEvent,
        request: Request,
    ) -> Result<Outcome, Beyond> {
        if is_plain(event) {
            return Ok(self.squashed(event, request, None, top).await?.0);
        }
        let candidate = Candidate::default();
        let mut whole = outcome(event, Verdict::Candidate { candidate });
        let made = async {
            let shaping = Shaping::open(self, event, request, top).await?;
            match event.shape {
                Shape::Rebase => shaping.rebase(&mut whole).await,
                _ => shaping.merge(&mut whole).await,
            }
        };
        whole.verdict = match made.await {
            Ok(candidate) => Verdict::Candidate { candidate },
            Err(Halt::Verdict(verdict)) => *verdict,
            Err(Halt::Beyond(mut beyond)) => {
                beyond.spent += whole.tokens;
                return Err(beyond);
            }
            Err(Halt::Stop(stop)) => Verdict::Escalation {
                escalation: stop.into(),
            },
        };
        Ok(whole)
    }
}

impl<'a> Shaping<'a> {
    async fn open(
        adjudicator: &Adjudicator,
        event: &'a ConflictEvent,
        request: Request,
        top: Rung,
    ) -> Result<Shaping<'a>, Stop> {
        let (own, judged) = (adjudicator.clone(), event.clone());
        let opened = off_thread(move || {
            let (repository, commits) = repository_of(&judged, &*own.repositories)?;
            Ok((
                Scratch::new(&repository, &own.settings.workplace())?,
                commits,
            ))
        });
        let (scratch, [target, source]) = opened.await?;
        Ok(Shaping {
            event,
            request,
            top,
            steps: Adjudicator {
                repositories: Arc::new(scratch.as_repository()?),
                ..adjudicator.clone()
            },
            scratch: Arc::new(scratch),
            target,
            source,
        })
    }

    async fn merge(&self, whole: &mut Outcome) -> Result<Candidate, Halt> {
        let (target, source) = (self.target.clone(), self.source.clone());
        let step = self
            .step([&target, &source], self.request, self.top)
            .await?;
        let squash = gather(whole, step)?;
        let name = |side: &Parent, commit: &ObjectId| {
            let branch = side.branch.clone().filter(|name| name != "HEAD");
            branch.unwrap_or_else(|| commit.short().to_owned())
        };
        let subject = format!(
            "Merge {} into {}",
            name(&self.event.target, &target),
            name(&self.event.source, &source)
        );
        let (tree, by) = (id(&squash.tree)?, squash.resolved_by.clone());
        let made = self.git(move |scratch| {
            scratch.commit_merge(&tree, [&source, &target], &source, &subject, by.as_deref())
        });
        Ok(self.deliver(vec![made.await?], squash).await?)
    }

    async fn rebase(&self, whole: &mut Outcome) -> Result<Candidate, Halt> {
        let (merges, picks): (Vec<_>, Vec<_>) =
            (self.series().await?.into_iter()).partition(|listed| listed.parents.len() > 1);
        for merge in &merges {
            self.check_droppable(merge).await?;
        }
        let (mut made, mut tip, mut rest) = (Vec::new(), self.target.clone(), Candidate::default());
        for (index, Listed { commit, parents }) in picks.iter().enumerate() {
            let mut earlier = whole.findings.iter().flatten();
            let request = Request {
                picked: true,
                is_answer_spent: !rest.mended.is_empty() && earlier.any(|it| it.excused.is_some()),
                ..self.request
            };
            let mut step = self.step([&tip, commit], request, self.top).await?;
            if let Verdict::Escalation { escalation } = &mut step.verdict {
                let place = format!("commit {} of {}", index + 1, picks.len());
                escalation.detail =
                    format!("At {}, {place}: {}", commit.short(), escalation.detail);
            }
            let picked = gather(whole, step)?;
            rest.mended.extend(picked.mended);
            rest.why = picked.why.or(rest.why);
            rest.resolved_by = picked.resolved_by.or(rest.resolved_by);
            let tree = id(&picked.tree)?;
            let trees = |commit: &ObjectId| self.scratch.tree_of(commit);
            let was_empty = trees(commit)? == trees(&self.scratch.first_parent(commit)?)?;
            // As git does, it drops a commit whose change the target has already.
            if tree == trees(&tip)? && !was_empty {
                continue;
            }
            let is_in_place = parents.first() == Some(&tip);
            tip = match is_in_place {
                true => commit.clone(),
                false => id(&picked.commit)?,
            };
            made.push(NewCommit {
                commit: tip.clone(),
                tree,
                parent: self.target.clone(),
            });
        }
        Ok(self.deliver(made, rest).await?)
    }

    /// The source's own commits. The request as a whole passes the gate first, under the target's
    /// policy, since each later pick stands on commits of the source's.
    async fn series(&self) -> Result<Vec<Listed>, Stop> {
        let (scratch, settings) = (self.scratch.clone(), self.steps.settings.clone());
        let (repo, request) = (self.event.repo.clone(), self.request);
        let (target, source) = (self.target.clone(), self.source.clone());
        let series = off_thread(move || {
            let repository = scratch.as_repository()?;
            let commits = [target.clone(), source.clone()];
            RepositoryView::open(
                &repository,
                commits,
                &repo,
                &settings,
                request,
                Protected::Stops,
            )?;
            Ok(scratch.range(&source, &[&target], MOST_COMMITS + 1)?)
        });
        let series = series.await?;
        if series.len() > MOST_COMMITS {
            let detail = format!("the source has more than {MOST_COMMITS} commits to rebase");
            return Err(Stop::new(Cause::TooLarge, detail));
        }
        Ok(series)
    }

    /// A rebase leaves merges out, which loses whatever was written in one.
    async fn check_droppable(&self, merge: &Listed) -> Result<(), Halt> {
        if let [own, other] = &merge.parents[..]
            && let Ok(step) = self.step([other, own], self.request, Rung::Rules).await
        {
            match step.verdict {
                Verdict::Candidate { candidate }
                    if id(&candidate.tree)? == self.scratch.tree_of(&merge.commit)? =>
                {
                    return Ok(());
                }
                Verdict::Escalation { ref escalation } if is_of_the_machine(escalation.cause) => {
                    return Err(Halt::Verdict(Box::new(step.verdict)));
                }
                _ => {}
            }
        }
        let detail = format!(
            "the source's merge {} may hold work of its own, which a rebase would lose; use the shape `merge`",
            merge.commit.short()
        );
        Err(Stop::new(Cause::UnsupportedConflict, detail).into())
    }

    /// One run of the steps, on the event with these commits in place of its own.
    async fn step(
        &self,
        commits: [&ObjectId; 2],
        request: Request,
        top: Rung,
    ) -> Result<Outcome, Halt> {
        let mut event = self.event.clone();
        [event.target.commit, event.source.commit] = commits.map(|it| Some(it.to_string()));
        let request = Request {
            delivery: Delivery::Objects,
            ..request
        };
        let step = self.steps.squashed(&event, request, None, top).await;
        Ok(step.map_err(Halt::Beyond)?.0)
    }

    /// `made` ends with the candidate's tip. `rest` says who resolved it, and how.
    async fn deliver(&self, mut made: Vec<NewCommit>, rest: Candidate) -> Result<Candidate, Stop> {
        let Some(tip) = made.pop() else {
            let detail = "the target has every change of the source's, so a rebase leaves nothing";
            return Err(Stop::new(Cause::UnsupportedConflict, detail));
        };
        let known = (self.event.shape == Shape::Merge).then(|| self.source.clone());
        let delivery = self.request.delivery;
        let handed = self.git(move |scratch| delivery.of(scratch, &made, &tip, known.as_ref()));
        Ok(Candidate {
            resolved_by: rest.resolved_by,
            why: rest.why,
            mended: rest.mended,
            ..handed.await?
        })
    }

    async fn git<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scratch) -> umpire_git::Result<T> + Send + 'static,
    ) -> Result<T, Stop> {
        let scratch = self.scratch.clone();
        off_thread(move || Ok(work(&scratch)?)).await
    }
}

/// Whether the steps' own result is all that is wanted.
fn is_plain(event: &ConflictEvent) -> bool {
    event.shape.is_squash() || event.files.is_some() || admit::skip(event).is_some()
}

/// Whether it says nothing of the commits that were judged.
fn is_of_the_machine(cause: Cause) -> bool {
    use Cause::*;
    matches!(
        cause,
        BudgetExhausted | RepositoryUnavailable | TestsFailed | TooManyCandidates | WorkerFailed
    )
}

/// Adds a step's reports to the whole, and gives its candidate.
fn gather(whole: &mut Outcome, step: Outcome) -> Result<Candidate, Halt> {
    let mut earlier = std::mem::replace(whole, step);
    earlier.hunks.append(&mut whole.hunks);
    earlier.warnings.append(&mut whole.warnings);
    earlier.warnings.sort();
    earlier.warnings.dedup();
    (earlier.regenerated).retain(|it| !whole.regenerated.contains(it));
    whole.regenerated.extend(earlier.regenerated);
    (earlier.formatted).retain(|it| !whole.formatted.contains(it));
    whole.formatted.extend(earlier.formatted);
    whole.tokens += earlier.tokens;
    if let Some(mut findings) = earlier.findings {
        findings.extend(whole.findings.take().into_iter().flatten());
        whole.findings = Some(findings);
    }
    whole.second_look = whole.second_look.take().or(earlier.second_look);
    (whole.hunks, whole.warnings) = (earlier.hunks, earlier.warnings);
    (whole.target, whole.source) = (earlier.target, earlier.source);
    match &whole.verdict {
        Verdict::Candidate { candidate } => Ok(candidate.clone()),
        other => Err(Halt::Verdict(Box::new(other.clone()))),
    }
}

fn id(hex: &Option<String>) -> umpire_git::Result<ObjectId> {
    hex.as_deref().unwrap_or_default().parse()
}

impl<E: Into<Stop>> From<E> for Halt {
    fn from(error: E) -> Halt {
        Halt::Stop(error.into())
    }
}
