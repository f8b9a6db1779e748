//! A worker in this process, with a judge that does what an event's `source.intent` says.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::TryStreamExt;
use futures::stream::BoxStream;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use umpire_adjudicator::{Beyond, Rung};
use umpire_contracts::service::{Rejected, RejectionCause};
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome, Tested, Verdict};
use umpire_jetstream::{Bus, NatsConfig, Published, Role, Since, Topic};
use umpire_testkit::nats::{Nats, soon};

use crate::judge::{Bench, Hearing, Setback};
use crate::pool::Turn;
use crate::{Observer, Worker, WorkerConfig};
use umpire_jetstream::Past;

pub(crate) struct Queue {
    pub(crate) bus: Bus,
    pub(crate) judge: Arc<Scripted>,
    published: BoxStream<'static, umpire_jetstream::Result<Published>>,
    _nats: Nats,
}

pub(crate) struct Scripted {
    /// The id of each event that was judged, and what the worker knew of its past.
    pub(crate) seen: Mutex<Vec<(String, Past)>>,
    /// Events that are `slow`, or need the model, wait here until it is closed.
    pub(crate) gate: Semaphore,
}

impl Queue {
    pub(crate) async fn idle() -> Queue {
        let nats = Nats::start();
        let bus = Bus::connect(&NatsConfig::at(nats.url()), Role::Worker).await;
        let bus = bus.expect("connect");
        Queue {
            published: bus.follow(Since::Start).await.expect("follow"),
            judge: Arc::new(Scripted {
                seen: Mutex::default(),
                gate: Semaphore::new(0),
            }),
            bus,
            _nats: nats,
        }
    }

    pub(crate) async fn working(config: WorkerConfig) -> Queue {
        let queue = Queue::idle().await;
        let _running = queue.add_worker(config).await;
        queue
    }

    pub(crate) async fn add_worker(&self, config: WorkerConfig) -> impl AsyncFnOnce() + use<> {
        let worker = Worker::of(
            self.bus.clone(),
            config,
            self.judge.clone(),
            self.judge.clone(),
        );
        let stop = CancellationToken::new();
        let running = tokio::spawn(worker.await.expect("open").run(stop.clone()));
        async move || {
            stop.cancel();
            running.await.expect("no panic").expect("a clean stop");
        }
    }

    pub(crate) async fn submit(&self, repo: &str, id: &str, script: &str) {
        self.bus
            .submit(&event(repo, id, script))
            .await
            .expect("submit");
    }

    pub(crate) async fn tested(&self, id: &str, passed: bool) {
        let tested = Tested {
            v: 1,
            id: id.to_owned(),
            passed,
            untested: false,
            commit: None,
            detail: None,
        };
        self.bus
            .report_tests("shop", &tested)
            .await
            .expect("report");
    }

    pub(crate) async fn send(&self, subject: &str, body: &[u8]) {
        let sent = self
            .bus
            .client()
            .request(subject.to_owned(), body.to_vec().into());
        sent.await.expect("send");
    }

    pub(crate) async fn outcome(&mut self) -> Outcome {
        self.next().await.parse().expect("an outcome")
    }

    /// The next outcome's id, and its cause if it is an escalation.
    pub(crate) async fn verdict(&mut self) -> (String, Option<Cause>) {
        let outcome = self.outcome().await;
        match outcome.verdict {
            Verdict::Escalation { escalation } => (outcome.id, Some(escalation.cause)),
            _ => (outcome.id, None),
        }
    }

    pub(crate) async fn rejection(&mut self) -> Rejected {
        let next = self.next().await;
        assert_eq!(next.topic, Topic::Rejected);
        next.parse().expect("a rejection")
    }

    /// Waits until no event or test result is left, and returns how much has been published.
    pub(crate) async fn settled(&self) -> u64 {
        umpire_testkit::nats::eventually("an empty backlog", async || {
            let backlog = self.bus.backlog().await.ok()?;
            let lanes = [backlog.conflicted, backlog.model, backlog.tested];
            lanes.iter().all(|lane| lane.messages == 0).then_some(())
        })
        .await;
        match self.bus.now().await.expect("the stream's end") {
            Since::After(count) => count,
            Since::Start => 0,
        }
    }

    async fn next(&mut self) -> Published {
        let next = soon("a message", self.published.try_next()).await;
        next.expect("follow").expect("it never ends")
    }
}

impl Scripted {
    async fn without_model(&self, event: &ConflictEvent, past: &Past) -> Option<Outcome> {
        self.seen
            .lock()
            .expect("lock")
            .push((event.id.clone(), *past));
        let mut candidate = json!({"commit": "c"});
        match event.source.intent.as_deref()? {
            "model" => return None,
            "slow" => drop(self.gate.acquire().await),
            "crash" => panic!("as scripted"),
            "large bundle" => {
                candidate["bundle"] = json!({"ref": "r", "base64": "AAAA".repeat(1 << 19)})
            }
            "large files" => {
                candidate["files"] = json!([{"path": "a", "content": "x".repeat(1 << 21)}])
            }
            _ => {}
        }
        Some(outcome(event, &candidate))
    }
}

#[async_trait]
impl Bench for Scripted {
    fn check(&self, _: &ConflictEvent) -> Result<(), String> {
        Ok(())
    }

    async fn attempt(
        &self,
        Hearing { event, past, .. }: Hearing<'_>,
        turn: &mut Turn<'_>,
    ) -> Result<Result<Outcome, Beyond>, Setback> {
        if turn.model_deadline.is_none() {
            let (needs, spent) = (Rung::Model, Default::default());
            return Ok((self.without_model(event, &past).await).ok_or(Beyond { needs, spent }));
        }
        drop(self.gate.acquire().await);
        Ok(Ok(outcome(event, &json!({"commit": "c"}))))
    }

    fn escalation(&self, cause: Cause, detail: String) -> Escalation {
        Escalation {
            question: None,
            cause,
            detail,
            next: String::new(),
            paths: Vec::new(),
            contested: Vec::new(),
        }
    }

    fn at_once(&self) -> (usize, usize) {
        (1, 1)
    }
}

impl Observer for Scripted {
    fn decided(&self, _: &Outcome, _: Option<Duration>) {}
    fn rejected(&self, _: RejectionCause) {}
    fn redelivered(&self) {}
    fn failed(&self) {}
}

pub(crate) fn event(repo: &str, id: &str, script: &str) -> ConflictEvent {
    let event = json!({
        "v": 1, "id": id, "repo": repo, "mr": "417", "status": "conflicted",
        "source": {"commit": "5", "intent": script},
    });
    serde_json::from_value(event).expect("an event")
}

fn outcome(event: &ConflictEvent, candidate: &serde_json::Value) -> Outcome {
    let outcome = json!({
        "v": 1, "id": event.id, "repo": event.repo, "mr": event.mr, "hunks": [],
        "tokens": {"input": 0, "output": 0}, "outcome": "candidate", "candidate": candidate,
    });
    serde_json::from_value(outcome).expect("an outcome")
}
