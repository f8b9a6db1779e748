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
    is_proven: bool,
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
            is_proven: true,
        }
    }

    /// One hunk, in which the target changes every row's price and the source its stock.
    fn table(rows: usize) -> Conflict {
        let version = |(price, stock): (usize, usize)| {
            let row = |n| format!("    (\"item{n}\", {}, {}),\n", n + price, 2 * n + stock);
            format!("ROWS = [\n{}]\n", (0..rows).map(row).collect::<String>())
        };
        Conflict {
            versions: [(0, 0), (1, 0), (0, 1)].map(version),
            hunks: 1,
            is_proven: false,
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
    let functions = |sizes: [(usize, usize); 2]| {
        sizes.map(|(functions, hunks)| Conflict::new(functions, hunks))
    };
    let cases = [
        (
            "A file of 2,000 and of 20,000 lines",
            functions([(400, 1), (4000, 1)]),
            12.0,
        ),
        (
            "20 and 200 hunks in 5,000 lines",
            functions([(1000, 20), (1000, 200)]),
            12.0,
        ),
        (
            "Both: 20 hunks in 500 lines, 200 in 5,000",
            functions([(100, 20), (1000, 200)]),
            12.0,
        ),
        (
            "250 and 2,500 rows that both sides edited",
            [250, 2500].map(Conflict::table),
            15.0,
        ),
    ];
    for (case, (what, conflicts, most)) in cases.into_iter().enumerate() {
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
        table.check(
            what,
            measured,
            &format!("{most} times at most"),
            large <= small * most,
        );
    }
}

async fn milliseconds(rig: &Rig, conflict: &Conflict, id: &str) -> f64 {
    let event = conflict.event(id);
    let started = Instant::now();
    let outcome = rig.judge(&event).await;
    let elapsed = started.elapsed();
    assert_eq!(
        (cause(&outcome).is_none(), outcome.hunks.len()),
        (conflict.is_proven, conflict.hunks)
    );
    elapsed.as_secs_f64() * 1000.0
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
