//! Bringing one request's comment up to date with its two commits.

use std::collections::BTreeSet;

use jiff::Timestamp;
use umpire_contracts::{
    Cause, ConflictEvent, Outcome, Parent, Resolution, Shape, VERSION, Verdict,
};
use umpire_gate::sensitive;
use umpire_git::ObjectId;

use crate::clone::Resolved;
use crate::config::Push;
use crate::judge::Past;
use crate::note::{Ci, History, Note, Pair, Place, State, may_pass};
use crate::site::{Survey, digest};
use crate::thread::Thread;

/// The most characters of a name, a title or a reason that an event carries.
const LONGEST_NAME: usize = 250;
const LONGEST_REASON: usize = 1000;

pub(crate) struct Visit<'a> {
    pub thread: Thread<'a>,
    pub survey: &'a Survey,
    /// The request's commits now. A push of Umpire's moves the source.
    pub pair: Pair,
    pub conflicts: bool,
    pub past: History,
}

/// How a step ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    /// The comment is up to date.
    Done,
    /// The workers have the question.
    Waiting,
    Onward,
}

impl Visit<'_> {
    /// `again` judges a conflict afresh, whatever became of it before.
    pub(crate) async fn run(&mut self, again: bool) -> anyhow::Result<Step> {
        self.past = (self.thread.note.clone())
            .map(|it| it.past)
            .unwrap_or_default();
        self.follow_the_offer().await?;
        if again {
            self.past.failed.clear();
            self.past.held = None;
        }
        match self.review(again).await? {
            Step::Onward => {}
            ended => return Ok(ended),
        }
        if !self.conflicts {
            self.say_that_it_merges().await?;
        } else if again || !self.verdict_stands().await? {
            return self.judge().await;
        }
        Ok(Step::Done)
    }

    /// Notices that the candidate has come onto the request's branch, or has been taken off it.
    async fn follow_the_offer(&mut self) -> anyhow::Result<()> {
        let Some(mut note) = self.thread.note.clone() else {
            return Ok(());
        };
        let State::Offered(offer) = &mut note.state else {
            return Ok(());
        };
        if self.pair.source == note.pair.source {
            if offer.is_on_request() {
                self.past.held = Some(self.pair.source.clone());
            }
            return Ok(());
        }
        let (made, onto) = (offer.clone(), note.pair.target.clone());
        let found = self
            .thread
            .site
            .clone
            .ask(&self.pair, move |graph, Pair { source, .. }| {
                if graph.contains(source, &made.commit)? {
                    return Ok(Some(made.commit));
                }
                // The command in a comment makes the same tree under another id.
                let is_remade =
                    graph.tree(source)? == made.tree && graph.contains(source, &onto)?;
                Ok(is_remade.then(|| source.clone()))
            });
        let Some(commit) = found.await? else {
            return Ok(());
        };
        self.past.unresolved = None;
        let is_known = offer.is_on_request() && commit == offer.commit;
        // Until other work follows it, a resolution that replaces the candidate is reviewed.
        if is_known && (self.pair.source == commit || note.past.unresolved.is_none()) {
            return Ok(());
        }
        if offer.place == Place::Pushing(Push::Request) && self.pair.source == commit {
            offer.place = Place::Pushed;
        } else {
            offer.place = Place::Taken;
        }
        if !is_known {
            if commit != offer.commit || offer.ci == Ci::Silent {
                offer.ci = Ci::Awaited;
            }
            (offer.commit, offer.since) = (commit, Some(Timestamp::now()));
        }
        let words = self.thread.wording(&note.pair).offered(offer, None, None);
        note.past = self.past.clone();
        self.thread.write(note, words, None).await
    }

    /// Reviews a push that resolves the conflict that the request had.
    async fn review(&mut self, again: bool) -> anyhow::Result<Step> {
        let (site, source) = (self.thread.site, self.pair.source.clone());
        let (Some(note), Some(before)) = (&self.thread.note, self.past.unresolved.clone()) else {
            return Ok(Step::Onward);
        };
        if before == source {
            return Ok(Step::Onward);
        }
        if note.pair.source == source && !again && !note.is_due(&site.setup.config) {
            return Ok(Step::Done);
        }
        self.thread.swept.fetched += site.clone.fetch(BTreeSet::from([before.clone()])).await?;
        let earlier = before.clone();
        let resolved = site.clone.ask(&self.pair, move |graph, now| {
            (graph.has(&earlier).then(|| graph.resolved(now, &earlier))).transpose()
        });
        let resolved = match resolved.await? {
            Some(Some(resolved)) => resolved,
            Some(None) => return Ok(Step::Onward),
            None if self.conflicts => return Ok(Step::Onward),
            None => {
                self.past.unresolved = None;
                let words = self.thread.wording(&self.pair).unreviewable(&before);
                self.thread.show(None);
                let note = self.note(State::Clean { obstacle: None });
                return self
                    .thread
                    .write(note, words, None)
                    .await
                    .map(|()| Step::Done);
            }
        };
        let Some(outcome) = self.ask(self.review_event(resolved)).await? else {
            return Ok(Step::Waiting);
        };
        self.conclude_the_review(&before, &outcome).await
    }

    async fn conclude_the_review(
        &mut self,
        before: &ObjectId,
        outcome: &Outcome,
    ) -> anyhow::Result<Step> {
        let wording = self.thread.wording(&self.pair);
        let (state, words) = match &outcome.verdict {
            Verdict::Skipped { .. } => return Ok(Step::Done),
            Verdict::Escalation { escalation } if escalation.cause == Cause::ResolutionRefused => {
                let is_broken = outcome
                    .findings
                    .iter()
                    .flatten()
                    .any(|it| it.kind.is_broken());
                (
                    State::Refused,
                    wording.reviewed(before, Some(is_broken), None),
                )
            }
            // Nothing is built on a resolution whose review is still to come.
            Verdict::Escalation { escalation } if self.conflicts && may_pass(escalation.cause) => {
                let (cause, shape) = (escalation.cause, self.thread.site.setup.config.shape);
                (
                    State::Escalated { cause },
                    wording.escalated(escalation, shape),
                )
            }
            _ if self.conflicts => return Ok(Step::Onward),
            Verdict::Escalation { escalation } => {
                let obstacle = Some(escalation.cause);
                self.past
                    .unresolved
                    .take_if(|_| !may_pass(escalation.cause));
                (State::Clean { obstacle }, wording.clean(Some(escalation)))
            }
            Verdict::Candidate { candidate } => {
                self.past.unresolved = None;
                (
                    State::Accepted,
                    wording.reviewed(before, None, candidate.why.as_deref()),
                )
            }
        };
        self.thread.show(Some(outcome));
        self.thread
            .write(self.note(state), words, Some(outcome))
            .await?;
        Ok(Step::Done)
    }

    async fn say_that_it_merges(&mut self) -> anyhow::Result<()> {
        let is_still_true = match self.thread.note.as_ref().map(|it| &it.state) {
            None | Some(State::Accepted) => true,
            Some(State::Clean { obstacle }) => !obstacle.is_some_and(may_pass),
            Some(State::Offered(offer)) => offer.is_on_request() && self.past.unresolved.is_none(),
            Some(State::Escalated { .. } | State::Refused | State::Closed) => false,
        };
        if is_still_true {
            return Ok(());
        }
        self.past.unresolved = None;
        let words = self.thread.wording(&self.pair).clean(None);
        self.thread.show(None);
        self.thread
            .write(self.note(State::Clean { obstacle: None }), words, None)
            .await
    }

    async fn verdict_stands(&mut self) -> anyhow::Result<bool> {
        let site = self.thread.site;
        let Some(note) = self.thread.note.as_ref().filter(|note| {
            (&note.pair.source, &note.settings) == (&self.pair.source, &site.settings)
                && !site.is_due(self.thread.request.number, &self.pair, note)
        }) else {
            return Ok(false);
        };
        let is_same = note.pair == self.pair;
        let offer = match &note.state {
            State::Escalated { .. } => return Ok(is_same),
            State::Offered(offer) if !offer.is_on_request() => offer,
            _ => return Ok(false),
        };
        let is_there =
            (self.survey.branches).contains_key(&offer.own_branch(self.thread.request.number));
        if is_same || !is_there || offer.ci == Ci::Failed {
            return Ok(is_same);
        }
        // A new candidate for every move of the target would keep CI from ever finishing one.
        let commit = offer.commit.clone();
        self.thread.swept.fetched += site.clone.fetch(BTreeSet::from([commit.clone()])).await?;
        let conflicts = site.clone.ask(&self.pair, move |graph, now| {
            graph.conflicts(&now.target, &commit)
        });
        Ok(!conflicts.await?)
    }

    async fn judge(&mut self) -> anyhow::Result<Step> {
        let shape = self.thread.site.setup.config.shape;
        let Some(outcome) = self.ask(self.event(&self.pair, shape, None)).await? else {
            return Ok(Step::Waiting);
        };
        self.past.unresolved = Some(self.pair.source.clone());
        self.thread.show(Some(&outcome));
        match &outcome.verdict {
            // The workers run in shadow mode.
            Verdict::Skipped { .. } => {}
            Verdict::Escalation { escalation } => {
                let words = self.thread.wording(&self.pair).escalated(escalation, shape);
                let note = self.note(State::Escalated {
                    cause: escalation.cause,
                });
                self.thread.write(note, words, Some(&outcome)).await?;
            }
            Verdict::Candidate { candidate } => self.offer(&outcome, candidate).await?,
        }
        Ok(Step::Done)
    }

    async fn ask(&mut self, event: ConflictEvent) -> anyhow::Result<Option<Outcome>> {
        let site = self.thread.site;
        let failed = self
            .past
            .failed
            .iter()
            .filter(|_| event.resolution.is_none());
        let failed = Vec::from_iter(failed.filter(|it| it.source == self.pair.source));
        let past = Past {
            failures: failed.len(),
            has_failed: failed.contains(&&self.pair),
        };
        let clone = site.clone.repository(&self.pair.target).await?;
        let Some(outcome) = site.setup.judge.judge(&event, past, clone).await? else {
            return Ok(None);
        };
        anyhow::ensure!(
            [&outcome.target.commit, &outcome.source.commit]
                == [&event.target.commit, &event.source.commit],
            "the workers' verdict on {} is about other commits",
            event.id
        );
        anyhow::ensure!(
            outcome.shape == event.shape,
            "the workers are too old to know of shapes"
        );
        self.thread.swept.judged += 1;
        match &outcome.verdict {
            Verdict::Escalation { escalation } if may_pass(escalation.cause) => {
                tracing::warn!(
                    id = event.id,
                    "it will be judged again: {}",
                    escalation.detail
                );
                self.past.setbacks += 1;
            }
            _ => self.past.overcome = self.past.setbacks,
        }
        Ok(Some(outcome))
    }

    fn review_event(&self, Resolved { pair, by, why }: Resolved) -> ConflictEvent {
        let fit = |text: String, most| {
            Some(cut(&text, most)).filter(|it| !it.is_empty() && sensitive(it.as_bytes()).is_none())
        };
        let resolution = Resolution {
            by: fit(by, LONGEST_NAME).unwrap_or_else(|| "unknown".to_owned()),
            why: why.and_then(|why| fit(why, LONGEST_REASON)),
            commit: Some(self.pair.source.to_string()),
            ..Resolution::default()
        };
        self.event(&pair, Shape::Squash, Some(resolution))
    }

    /// The same question always has the same id, so asking again costs the workers nothing.
    fn event(&self, pair: &Pair, shape: Shape, resolution: Option<Resolution>) -> ConflictEvent {
        let (site, request) = (self.thread.site, self.thread.request);
        let History {
            setbacks, failed, ..
        } = &self.past;
        let question = digest(&(pair, shape, &resolution, &site.settings, setbacks, failed));
        let id = format!("pr-{}-{question}", request.number);
        let parent = |commit: &ObjectId, branch| Parent {
            commit: Some(commit.to_string()),
            branch: Some(cut(branch, LONGEST_NAME)),
            ..Parent::default()
        };
        ConflictEvent {
            mr: request.number.to_string(),
            url: Some(request.url.clone()),
            shape,
            untrusted: !self.survey.has_branch_of(request),
            target: parent(&pair.target, &request.target_branch),
            source: Parent {
                agent: request.author.clone(),
                intent: Some(cut(&request.title, LONGEST_NAME)),
                ..parent(&pair.source, &request.source_branch)
            },
            resolution,
            ..ConflictEvent::bare(&site.setup.name, &id)
        }
    }

    pub(crate) fn note(&self, state: State) -> Note {
        Note {
            v: VERSION,
            pair: self.pair.clone(),
            settings: self.thread.site.settings.clone(),
            at: Timestamp::now(),
            state,
            past: self.past.clone(),
        }
    }
}

fn cut(text: &str, most: usize) -> String {
    text.trim().chars().take(most).collect()
}
