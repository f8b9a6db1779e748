//! One conflict event, from its delivery to its published verdict.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use jiff::Timestamp;
use umpire_adjudicator::{Beyond, Rung};
use umpire_contracts::service::RejectionCause;
use umpire_contracts::{Cause, ConflictEvent, Outcome, ResolvedFile, Verdict};
use umpire_jetstream::work::{Kind, Lane, event_digest, since};
use umpire_jetstream::{Delivery, Error, Key, Origin, Past, Recorded, Result, is_settlement};

use crate::judge::{Hearing, Setback};
use crate::pool::{Seat, Turn};
use crate::reject::Rejection;
use crate::remedy::with_remedy;
use crate::worker::{Next, Worker, trace};

/// A first redelivery is nothing unusual: the worker may have died of anything.
const FREE_DELIVERIES: u64 = 2;
/// Of the tries that an event has alone. Where workers and NATS restart often, a sound event may
/// well lose two.
const MAX_DEATHS: usize = 3;
const ASK_HOST_AGAIN: Duration = Duration::from_secs(3);
/// Keeps a deadline within what a clock can hold.
const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);
const MAX_NAME: usize = 1024;
/// Carries the event's time of arrival into a slower lane.
const RECEIVED: &str = "Umpire-Received";
/// Likewise, the tokens that it has cost, since what they bought then comes from the cache.
const SPENT: &str = "Umpire-Spent";

type Judged = Result<Result<Outcome, Beyond>, Setback>;

struct Job<'a> {
    worker: &'a Worker,
    lane: &'a Lane,
    seat: &'a Seat,
    delivery: &'a Delivery,
    event: ConflictEvent,
    key: Key,
    digest: String,
}

impl Worker {
    pub(crate) async fn conflict(
        &self,
        lane: &Lane,
        seat: &Seat,
        delivery: &Delivery,
    ) -> Result<Next> {
        if delivery.count > 1 {
            self.observer.redelivered();
        }
        let event = match self.admit(lane, delivery.body()) {
            Ok(event) => event,
            Err(rejection) => return self.reject(&delivery.message, rejection).await,
        };
        tracing::Span::current().record("id", &event.id);
        let job = Job {
            worker: self,
            lane,
            seat,
            delivery,
            key: Key::new([event.id.as_str(), &event.repo]),
            digest: event_digest(&event)?,
            event,
        };
        job.run().await
    }

    fn admit(&self, lane: &Lane, body: &[u8]) -> Result<ConflictEvent, Rejection> {
        let event: ConflictEvent = self.read(body)?;
        let unreadable = |reason| Rejection::new(RejectionCause::Unreadable, reason);
        let names = [
            ("id", Some(&event.id)),
            ("mr", Some(&event.mr)),
            ("status", Some(&event.status)),
            ("convoy", event.convoy.as_ref()),
            ("target.branch", event.target.branch.as_ref()),
            ("target.agent", event.target.agent.as_ref()),
            ("source.branch", event.source.branch.as_ref()),
            ("source.agent", event.source.agent.as_ref()),
        ];
        for (field, name) in names {
            if name.is_some_and(|name| name.len() > MAX_NAME) {
                let reason = format!("{field}: is longer than {MAX_NAME} bytes");
                return Err(unreadable(reason).of(&event.id));
            }
        }
        if event.repo != lane.repo {
            let reason = "repo: is not the repository that the subject names".to_owned();
            return Err(unreadable(reason).of(&event.id));
        }
        self.judge
            .check(&event)
            .map_err(|reason| unreadable(reason).of(&event.id))?;
        Ok(event)
    }
}

impl Job<'_> {
    async fn run(&self) -> Result<Next> {
        let Job { worker, event, .. } = self;
        let (stored, holder, past) = tokio::try_join!(
            worker.verdicts.verdict(&event.repo, &event.id),
            worker.claims.holder(&self.key),
            worker.history.past(event),
        )?;
        if let Some(stored) = stored {
            tracing::info!("the event already has a verdict");
            // A candidate sent again after its escalation would read as a new proposal.
            if stored.digest == self.digest
                && worker
                    .verdicts
                    .failure(&event.repo, &event.id)
                    .await?
                    .is_some()
            {
                return Ok(Next::Ack);
            }
            return self.conclude(stored).await;
        }
        if holder.is_some_and(|holder| holder != self.digest) {
            return self.reject_reuse().await;
        }
        // It may have come back because its verdict found no room, and would then again.
        if self.delivery.count > 1
            && let Some(stream) = worker.queues.full_stream().await?
        {
            let why = format!("{stream} is full, so events wait; raise nats.max_bytes");
            return Err(Error::Refused(why));
        }
        let mut outcome = match self.judge_with_care(past).await? {
            Ok(Ok(outcome)) => with_remedy(self.unless_failed(outcome).await?),
            Ok(Err(beyond)) => return self.defer(beyond).await,
            Err(Setback::Draining) => return Ok(Next::Later(Duration::ZERO)),
            Err(Setback::Machine(why)) => return Ok(Next::Unable(why)),
            Err(Setback::Repository(why)) if self.waited() < worker.config.repository_wait => {
                tracing::warn!(why, "the repository is out of reach, so the event waits");
                return Ok(Next::Later(ASK_HOST_AGAIN));
            }
            Err(Setback::Repository(why)) => {
                let limit = worker.config.repository_wait;
                let detail = format!("After {limit:?} (worker.repository_wait): {why}");
                self.escalate(Cause::RepositoryUnavailable, detail)
            }
        };
        let spent = self
            .carried(SPENT)
            .and_then(|it| serde_json::from_str(it).ok());
        outcome.tokens += spent.unwrap_or_default();
        self.conclude(self.record(outcome).await?).await
    }

    /// A resolution gets a candidate even after failed tests, but not the very one that failed.
    async fn unless_failed(&self, mut outcome: Outcome) -> Result<Outcome> {
        let Job { worker, event, .. } = self;
        let Some(new) = content(&outcome).filter(|_| event.resolution.is_some()) else {
            return Ok(outcome);
        };
        for id in worker.history.failures(&event.repo, &event.mr).await? {
            if let Some(failed) = worker.verdicts.verdict(&event.repo, &id).await?
                && content(&worker.bus.whole(failed.outcome).await?) == Some(new)
            {
                let detail = format!("The result is that of {id:?}, which failed its tests.");
                outcome.verdict = self.escalate(Cause::TestsFailed, detail).verdict;
                break;
            }
        }
        Ok(outcome)
    }

    /// A dying worker takes every event in its hands along. So those that keep coming back are
    /// judged one at a time, and only those tries count against them.
    async fn judge_with_care(&self, past: Past) -> Result<Judged> {
        let (worker, count) = (self.worker, self.delivery.count);
        let is_suspect = count > FREE_DELIVERIES;
        let turn = worker.pool(self.lane.kind).turn(self.seat, is_suspect);
        let Some(mut turn) = worker.draining.run_until_cancelled(turn).await else {
            return Ok(Err(Setback::Draining));
        };
        if !is_suspect {
            return Ok(self.judge(past, &mut turn).await);
        }
        if worker.claims.begin(&self.key, &self.digest, count).await? >= MAX_DEATHS {
            let detail = "Workers kept dying with this event in hand.".to_owned();
            return Ok(Ok(Ok(self.escalate(Cause::WorkerFailed, detail))));
        }
        let judged = self.judge(past, &mut turn).await;
        worker.claims.survived(&self.key, &self.digest).await?;
        Ok(judged)
    }

    async fn judge(&self, past: Past, turn: &mut Turn<'_>) -> Judged {
        let Job {
            worker,
            event,
            delivery,
            ..
        } = self;
        let (config, with_model) = (&worker.config, self.rung() > Rung::Rules);
        let escalate = |cause, detail| Ok(Ok(self.escalate(cause, detail)));
        if with_model {
            let Some(left) = config.model_wait.checked_sub(self.waited()) else {
                let limit = config.model_wait;
                let detail = format!(
                    "The event waited more than {limit:?} for the model or a mender (worker.model_wait)."
                );
                return escalate(Cause::ModelUnavailable, detail);
            };
            turn.model_deadline = Some(Instant::now() + left.min(FOR_EVER));
        }
        let hearing = Hearing {
            event,
            past,
            top: self.rung(),
            delivery,
        };
        let judging = AssertUnwindSafe(worker.judge.attempt(hearing, turn)).catch_unwind();
        let judging = tokio::time::timeout(config.judge_timeout, judging);
        match worker.out_of_time.run_until_cancelled(judging).await {
            None => Err(Setback::Draining),
            Some(Ok(Ok(judged))) => judged,
            Some(Ok(Err(_))) => {
                let detail = "Judging crashed; the worker's log says where.".to_owned();
                escalate(Cause::WorkerFailed, detail)
            }
            Some(Err(_)) => {
                let cause = if with_model {
                    Cause::ModelUnavailable
                } else {
                    Cause::WorkerFailed
                };
                let limit = config.judge_timeout;
                escalate(
                    cause,
                    format!("Judging took more than {limit:?} (worker.judge_timeout)."),
                )
            }
        }
    }

    /// Time during which no worker ran, or NATS was down, was no wait for anything else.
    fn waited(&self) -> Duration {
        self.worker
            .condition
            .while_able(self.delivery.message.age())
    }

    /// How far judging may go in this lane.
    fn rung(&self) -> Rung {
        match self.lane.kind {
            Kind::Model => Rung::Model,
            Kind::Mend => Rung::Mending,
            _ => Rung::Rules,
        }
    }

    /// A header that [`Job::defer`] wrote. In any other lane, it would be the sender's.
    fn carried(&self, name: &str) -> Option<&str> {
        let value = self.delivery.message.headers.get(name)?;
        (self.rung() > Rung::Rules).then_some(value.as_str())
    }

    /// Moves the event to a slower lane. Its id is claimed first, since the wait may be long.
    async fn defer(&self, Beyond { needs, spent }: Beyond) -> Result<Next> {
        let Job {
            worker, delivery, ..
        } = self;
        if worker.claims.claim(&self.key, &self.digest).await? != self.digest {
            return self.reject_reuse().await;
        }
        let mut headers = trace(delivery);
        headers.insert(RECEIVED, self.received().to_string());
        headers.insert(SPENT, serde_json::to_string(&spent)?);
        // The two lanes share a stream, which drops a second message with the same id.
        let (kind, id) = match needs {
            Rung::Mending => (Kind::Mend, format!("mend-{}", self.digest)),
            _ => (Kind::Model, self.digest.clone()),
        };
        let (lane, body) = (self.lane.of(kind), delivery.message.body.clone());
        worker.queues.add(&lane, &id, headers, body).await?;
        if delivery.pending == 0 {
            worker.look.notify_one();
        }
        tracing::info!(next = kind.name(), "the event needs the model or a mender");
        Ok(Next::Ack)
    }

    /// Returns the verdict that stands, which is another worker's if that one was first.
    async fn record(&self, outcome: Outcome) -> Result<Recorded> {
        let worker = self.worker;
        let mut event = None;
        if self.is_worth_keeping(&outcome) {
            let bare = ConflictEvent {
                resolution: None,
                ..self.event.clone()
            };
            event = Some(
                worker
                    .queues
                    .keep_event(&serde_json::to_vec(&bare)?)
                    .await?,
            );
        }
        let outcome = match worker.queues.shrink(outcome).await {
            Err(Error::Invalid(why)) => self.escalate(Cause::TooLarge, why),
            shrunk => shrunk?,
        };
        let (at, received) = (Timestamp::now(), self.received());
        let resolution = self.event.resolution.as_ref();
        let ours = Recorded {
            outcome,
            at,
            shadow: worker.config.shadow,
            digest: self.digest.clone(),
            event,
            origin: Some(Origin {
                received,
                status: self.event.status.clone(),
                resolved_by: resolution.map(|it| it.by.trim().to_owned()),
                steer: resolution
                    .and_then(|it| it.steer.as_deref())
                    .map(umpire_gate::masked),
            }),
        };
        let stored = worker.verdicts.record(ours).await?;
        if stored.at == at {
            worker.decided(&stored.outcome, Some(since(received)));
        }
        Ok(stored)
    }

    /// When the event first reached the queue, whatever lane it is in now.
    fn received(&self) -> Timestamp {
        let carried = self.carried(RECEIVED).and_then(|it| it.parse().ok());
        carried.unwrap_or(self.delivery.message.at)
    }

    /// Whether a person could finish the event, now or after failed tests, and would need its
    /// files. A secret is never kept.
    fn is_worth_keeping(&self, outcome: &Outcome) -> bool {
        let ConflictEvent {
            files,
            target,
            source,
            ..
        } = &self.event;
        let versions = files
            .iter()
            .flatten()
            .flat_map(|it| [&it.base, &it.target, &it.source]);
        let mut texts = versions.chain([&target.intent, &source.intent]).flatten();
        files.is_some()
            && !(outcome.open.is_empty() && outcome.hunks.is_empty())
            && outcome.open.iter().all(|hunk| !hunk.options.is_empty())
            && texts.all(|text| umpire_gate::sensitive(text.as_bytes()).is_none())
    }

    /// Puts a resolution's reasons in the ledger. A settlement's are there already.
    async fn note_reasons(&self, stored: &Recorded) -> Result<()> {
        let resolution = self.event.resolution.as_ref();
        let Some(resolution) = resolution.filter(|_| !is_settlement(&self.event.id)) else {
            return Ok(());
        };
        let bus = &self.worker.bus;
        let outcome = bus.whole(stored.outcome.clone()).await?;
        let (ledger, date) = (bus.ledger().await?, stored.at.strftime("%F").to_string());
        for row in umpire_ledger::decisions(&outcome, resolution, &date) {
            match ledger.add(row).await {
                Err(Error::Invalid(why)) => tracing::warn!(why, "a reason is not in the ledger"),
                added => _ = added?,
            }
        }
        Ok(())
    }

    async fn conclude(&self, stored: Recorded) -> Result<Next> {
        let Job {
            worker, delivery, ..
        } = self;
        if stored.digest != self.digest {
            return self.reject_reuse().await;
        }
        if stored.is_published_candidate() {
            self.note_reasons(&stored).await?;
            worker.history.proposed(&self.event).await?;
            worker.await_tests(self.lane, &stored, delivery).await?;
        }
        worker
            .queues
            .publish(&stored.published(), trace(delivery))
            .await?;
        Ok(Next::Ack)
    }

    async fn reject_reuse(&self) -> Result<Next> {
        let reason = "id: an event with other content has this id; give each try its own";
        let rejection = Rejection::new(RejectionCause::IdReused, reason.to_owned());
        self.worker
            .reject(&self.delivery.message, rejection.of(&self.event.id))
            .await
    }

    fn escalate(&self, cause: Cause, detail: String) -> Outcome {
        let escalation = self.worker.judge.escalation(cause, detail);
        Outcome::of(&self.event, Verdict::Escalation { escalation })
    }
}

/// All that a candidate's tests depend on: its tree, or else its files and the target.
fn content(outcome: &Outcome) -> Option<(Option<&str>, Option<&[ResolvedFile]>)> {
    let Verdict::Candidate { candidate } = &outcome.verdict else {
        return None;
    };
    let tree = candidate.tree.as_ref().or(outcome.target.commit.as_ref());
    Some((tree.map(String::as_str), candidate.files.as_deref()))
}
