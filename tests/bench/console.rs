//! How long the console takes with 10,000 stored outcomes.

use std::time::Instant;

use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{CLASH, EASY};

use crate::Table;
use crate::rig::{Rig, inline};
use crate::visitor::{Visitor, store_history};

const OUTCOMES: usize = 10_000;
const ROUNDS: usize = 40;
const TARGET_MS: f64 = 100.0;

pub(crate) async fn run(table: &mut Table) {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let first = rig.worker(&[]).await;
    let samples = [
        rig.judge(&inline("clash", &[CLASH])).await,
        rig.judge(&inline("easy", &[EASY])).await,
    ];
    drop(first);
    store_history(&rig, &samples, OUTCOMES - samples.len()).await;

    let started = Instant::now();
    let worker = rig.worker(&[]).await;
    let visitor = Visitor::of(&worker);
    visitor.once("outcomes", "/outcomes/total", OUTCOMES).await;
    table.note(
        "Console: from a worker's start to its first list of 10,000 outcomes",
        format!("{:.1} s", started.elapsed().as_secs_f64()),
    );
    for path in [
        "/",
        "/outcomes",
        "/outcomes?q=retry.py",
        "/outcome?repo=shop&id=clash",
        "/activity",
    ] {
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let started = Instant::now();
            visitor.page(path).await;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        let (median, p95) = (times[ROUNDS / 2], times[ROUNDS * 95 / 100]);
        table.check(
            &format!("Console: `{path}`"),
            format!("median {median:.0} ms, p95 {p95:.0} ms"),
            &format!("p95 under {TARGET_MS} ms"),
            p95 < TARGET_MS,
        );
    }
}
