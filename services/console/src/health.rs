//! `/healthz`, `/readyz` and `/metrics`. They show counts only, so they need no token.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use tokio_util::sync::CancellationToken;
use umpire_jetstream::{Backlog, Bus};
use umpire_worker::Condition;

use crate::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
struct Health {
    bus: Bus,
    metrics: Arc<Metrics>,
    stop: CancellationToken,
    condition: Option<Condition>,
}

pub fn health(bus: Bus, metrics: Arc<Metrics>, stop: CancellationToken) -> Router {
    routes(Health {
        bus,
        metrics,
        stop,
        condition: None,
    })
}

/// Like [`health`], but `/readyz` also says when the worker cannot work.
pub fn worker_health(
    bus: Bus,
    metrics: Arc<Metrics>,
    stop: CancellationToken,
    condition: Condition,
) -> Router {
    let condition = Some(condition);
    routes(Health {
        bus,
        metrics,
        stop,
        condition,
    })
}

fn routes(health: Health) -> Router {
    Router::new()
        // Restarting a worker does not bring NATS back, so liveness leaves NATS out.
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(scrape))
        .with_state(health)
}

async fn ready(State(health): State<Health>) -> (StatusCode, String) {
    let fault = if health.stop.is_cancelled() {
        Some("draining")
    } else if health.backlog().await.is_none() {
        Some("JetStream does not answer")
    } else {
        health.condition.and_then(|condition| condition.fault())
    };
    match fault {
        Some(fault) => (StatusCode::SERVICE_UNAVAILABLE, format!("{fault}\n")),
        None => (StatusCode::OK, "ready\n".to_owned()),
    }
}

async fn scrape(State(health): State<Health>) -> impl IntoResponse {
    let text = health.metrics.render(health.backlog().await);
    ([(CONTENT_TYPE, OPEN_METRICS)], text)
}

impl Health {
    async fn backlog(&self) -> Option<Backlog> {
        let answer = tokio::time::timeout(Duration::from_secs(3), self.bus.backlog());
        answer.await.ok()?.ok()
    }
}
