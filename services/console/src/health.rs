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

use crate::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
struct Health {
    bus: Bus,
    metrics: Arc<Metrics>,
    stop: CancellationToken,
}

pub fn health(bus: Bus, metrics: Arc<Metrics>, stop: CancellationToken) -> Router {
    Router::new()
        // Restarting a worker does not bring NATS back, so liveness leaves NATS out.
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(scrape))
        .with_state(Health { bus, metrics, stop })
}

async fn ready(State(health): State<Health>) -> (StatusCode, &'static str) {
    if health.stop.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "draining\n")
    } else if health.backlog().await.is_none() {
        (
            StatusCode::SERVICE_UNAVAILABLE,
            "JetStream does not answer\n",
        )
    } else {
        (StatusCode::OK, "ready\n")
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
