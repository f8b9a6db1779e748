//! Prometheus metrics. Every label comes from a fixed list, so no event's text can reach one.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use serde::Serialize;
use umpire_contracts::service::RejectionCause;
use umpire_contracts::{Cause, Outcome, Verdict};
use umpire_jetstream::{Backlog, Topic};
use umpire_worker::Observer;

type Labels = Vec<(&'static str, String)>;

const LATENCIES: [f64; 12] = [
    0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0, 1800.0,
];

/// Counters are this worker's own. The backlog is that of all workers.
pub struct Metrics {
    registry: Registry,
    outcomes: Family<Labels, Counter>,
    hunks: Family<Labels, Counter>,
    tokens: Family<Labels, Counter>,
    latency: Histogram,
    rejected: Family<Labels, Counter>,
    redelivered: Counter,
    failed: Counter,
    nats_up: Gauge,
    backlog: Family<Labels, Gauge<u64, AtomicU64>>,
    backlog_age: Family<Labels, Gauge<f64, AtomicU64>>,
}

impl Metrics {
    pub(crate) fn render(&self, backlog: Option<Backlog>) -> String {
        self.nats_up.set(backlog.is_some().into());
        if let Some(Backlog {
            conflicted,
            model,
            tested,
        }) = backlog
        {
            for (lane, waiting) in [
                ("conflicted", conflicted),
                ("model", model),
                ("tested", tested),
            ] {
                let labels = vec![("lane", lane.to_owned())];
                self.backlog.get_or_create(&labels).set(waiting.messages);
                self.backlog_age
                    .get_or_create(&labels)
                    .set(waiting.age.as_secs_f64());
            }
        } else {
            self.backlog.clear();
            self.backlog_age.clear();
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }

    fn count_outcome(&self, topic: Topic, cause: Option<Cause>, by: u64) {
        let cause = cause.map_or_else(|| "none".to_owned(), name);
        let labels = vec![("outcome", topic.as_str().to_owned()), ("cause", cause)];
        self.outcomes.get_or_create(&labels).inc_by(by);
    }

    fn count_rejection(&self, cause: RejectionCause, by: u64) {
        self.rejected
            .get_or_create(&vec![("cause", name(cause))])
            .inc_by(by);
    }
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("umpire");
        let r = &mut registry;
        let latency = Histogram::new(LATENCIES);
        let help = "Time from an event's arrival to its verdict";
        r.register("latency_seconds", help, latency.clone());
        let metrics = Metrics {
            outcomes: add(r, "outcomes", "Outcomes, by kind and cause"),
            hunks: add(r, "hunks", "Hunks, by label and by what decided"),
            tokens: add(r, "tokens", "Model tokens that outcomes cost"),
            rejected: add(r, "rejected", "Messages that could get no verdict"),
            redelivered: add(
                r,
                "redeliveries",
                "Events that arrived a second time or later",
            ),
            failed: add(
                r,
                "queue_errors",
                "Messages handed back because NATS failed",
            ),
            nats_up: add(r, "nats_up", "Whether JetStream answered this scrape"),
            backlog: add(r, "backlog", "Messages that are not finished"),
            backlog_age: add(r, "backlog_age_seconds", "Age of the oldest of them"),
            latency,
            registry,
        };
        // Prometheus sees no increase in a series that starts at 1, so those with alerts start at 0.
        for cause in [
            Cause::ModelUnavailable,
            Cause::BudgetExhausted,
            Cause::RepositoryUnavailable,
            Cause::TestsFailed,
            Cause::WorkerFailed,
        ] {
            metrics.count_outcome(Topic::Escalation, Some(cause), 0);
        }
        metrics.count_outcome(Topic::Candidate, None, 0);
        for cause in [
            RejectionCause::Unreadable,
            RejectionCause::TooLarge,
            RejectionCause::IdReused,
            RejectionCause::UnknownCandidate,
        ] {
            metrics.count_rejection(cause, 0);
        }
        metrics
    }
}

impl Observer for Metrics {
    fn decided(&self, outcome: &Outcome, latency: Option<Duration>) {
        let cause = match &outcome.verdict {
            Verdict::Escalation { escalation } => Some(escalation.cause),
            _ => None,
        };
        self.count_outcome(Topic::of(&outcome.verdict), cause, 1);
        // Failed tests repeat the hunks of a verdict that was counted already.
        let Some(latency) = latency else { return };
        self.latency.observe(latency.as_secs_f64());
        for (kind, tokens) in [
            ("input", outcome.tokens.input),
            ("output", outcome.tokens.output),
        ] {
            self.tokens
                .get_or_create(&vec![("kind", kind.to_owned())])
                .inc_by(tokens);
        }
        for hunk in &outcome.hunks {
            let labels = vec![
                ("label", name(hunk.label)),
                ("decided_by", name(hunk.decided_by)),
            ];
            self.hunks.get_or_create(&labels).inc();
        }
    }

    fn rejected(&self, cause: RejectionCause) {
        self.count_rejection(cause, 1);
    }

    fn redelivered(&self) {
        self.redelivered.inc();
    }

    fn failed(&self) {
        self.failed.inc();
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

/// A variant as messages spell it.
fn name(variant: impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
