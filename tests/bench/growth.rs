//! How the time for one event grows with its file and its hunks.

use std::time::Instant;

use umpire_contracts::ConflictEvent;
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::Versions;

use crate::Table;
use crate::rig::{Rig, cause, inline};

const ROUNDS: usize = 7;

/// A Python file of five-line functions, to which both sides add their own at the same places.
pub(crate) struct Conflict {
    versions: [String; 3],
    hunks: usize,
}

impl Conflict {
    pub(crate) fn new(functions: usize, hunks: usize) -> Conflict {
        let function = |name: &str, n| {
            format!(
                "def {name}_{n}(order):\n    {name}s = order.{name}s[{n}]\n    return sum({name}s)\n\n\n"
            )
        };
        let every = functions / hunks;
        let version = |addition: Option<&str>| {
            let mut text = String::new();
            for n in 0..functions {
                if n % every == every / 2 {
                    text.extend(addition.map(|name| function(name, n)));
                }
                text += &function("price", n);
            }
            text
        };
        Conflict {
            versions: [None, Some("coupon"), Some("weight")].map(version),
            hunks,
        }
    }

    pub(crate) fn event(&self, id: &str) -> ConflictEvent {
        let [base, target, source] = &self.versions;
        inline(id, &[Versions::new("orders.py", base, target, source)])
    }
}

pub(crate) async fn run(table: &mut Table) {
    let nats = Nats::with_config("max_payload: 8MB");
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[]).await;
    let cases = [
        ("A file of 2,000 and of 20,000 lines", [(400, 1), (4000, 1)]),
        ("20 and 200 hunks in 5,000 lines", [(1000, 20), (1000, 200)]),
        (
            "Both: 20 hunks in 500 lines, 200 in 5,000",
            [(100, 20), (1000, 200)],
        ),
    ];
    for (case, (what, sizes)) in cases.into_iter().enumerate() {
        let conflicts = sizes.map(|(functions, hunks)| Conflict::new(functions, hunks));
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS {
            for (size, conflict) in conflicts.iter().enumerate() {
                times[size]
                    .push(milliseconds(&rig, conflict, &format!("{case}-{round}-{size}")).await);
            }
        }
        let [small, large] = times.map(median);
        let measured = format!(
            "{small:.0} ms and {large:.0} ms, {:.1} times",
            large / small
        );
        table.check(what, measured, "12 times at most", large <= small * 12.0);
    }
}

async fn milliseconds(rig: &Rig, conflict: &Conflict, id: &str) -> f64 {
    let event = conflict.event(id);
    let started = Instant::now();
    let outcome = rig.judge(&event).await;
    let elapsed = started.elapsed();
    assert_eq!(
        (cause(&outcome), outcome.hunks.len()),
        (None, conflict.hunks)
    );
    elapsed.as_secs_f64() * 1000.0
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
