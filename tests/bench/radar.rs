//! What a radar report costs, by the size of the fleet and by how much the report moves.

use std::time::Instant;

use serde_json::{Value, json};
use umpire_contracts::radar::ReportReply;
use umpire_testkit::nats::Nats;

use crate::Table;
use crate::rig::Rig;

const DEPENDENCIES: usize = 1000;
/// Of 1 kB each. One is of a file that the whole fleet edits.
const EDITS: usize = 20;
const ROUNDS: usize = 200;
/// The first sessions report. Half of each one's dependencies are common to the whole fleet.
const REPORTERS: usize = 20;
const FLEETS: [usize; 2] = [REPORTERS, 200];

/// The two fleets have a server and two workers each, and take turns so that both meet the same
/// load on the machine.
pub(crate) async fn run(table: &mut Table) {
    let mut fleets = Vec::new();
    for size in FLEETS {
        let nats = Nats::start();
        let rig = Rig::new(nats.url(), "").await;
        let workers = tokio::join!(rig.worker(&[]), rig.worker(&[]));
        for session in 0..size {
            send(&rig, &report(session, 0, 0)).await;
        }
        fleets.push((rig, workers, nats));
    }
    for moved in [0, 1, 10] {
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS + REPORTERS {
            let report = report(round % REPORTERS, round / REPORTERS, moved);
            for ((rig, ..), times) in fleets.iter().zip(&mut times) {
                let (reply, milliseconds) = send(rig, &report).await;
                // The first turn of each session closes what the last case left.
                times.extend((round >= REPORTERS).then_some(milliseconds));
                let all = reply.collisions.iter();
                let own = all.filter(|it| it.source_session == reply.session.session);
                assert_eq!(own.count(), moved);
            }
        }
        let [(small, _), (large, p95)] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            (times[ROUNDS / 2], times[ROUNDS * 95 / 100])
        });
        table.check(
            &format!("Radar report, {moved} moved, 200 sessions of 1,000 dependencies"),
            format!("median {large:.1} ms, p95 {p95:.1} ms"),
            "p95 under 50 ms",
            p95 < 50.0,
        );
        table.check(
            "Its median, over that with 20 sessions",
            format!("{:.2} times", large / small),
            "1.5 times at most",
            large <= small * 1.5,
        );
    }
}

/// Every turn changes one dependency, so that the list is stored anew, and moves other symbols of
/// the next session's, so that as many collisions are resolved as are raised.
fn report(session: usize, turn: usize, moved: usize) -> Value {
    let entry = |owner: usize, n: usize, key: &str, value: &str| {
        let path = format!("src/area_{owner}/module_{}.py", n / 20);
        json!({"symbol": format!("Service{}.method_{n}", n / 20), "path": path, key: value})
    };
    let depends_on = (0..DEPENDENCIES).map(|n| match n {
        _ if n == DEPENDENCIES - 1 => entry(0, n + turn, "relation", "uses"),
        _ if n < DEPENDENCIES / 2 => entry(session + 1, n, "relation", "uses"),
        _ => entry(0, n, "relation", "uses"),
    });
    let next = (session + 1) % REPORTERS;
    let moved = (0..moved).map(|n| entry(next + 1, turn * moved + n, "change", "signature"));
    let edits = (0..EDITS).map(|n| {
        let text = format!("total_{turn} = price * count + shipping\n").repeat(25);
        let path = format!(
            "src/area_{}/file_{n}.py",
            if n == 0 { 0 } else { session + 1 }
        );
        let after = format!("{session}-{}", if n == 0 { 0 } else { turn });
        json!({"path": path, "before": "0", "after": after, "patch": [[3, 1, text]]})
    });
    let overlaps = (0..FLEETS[1]).filter(|_| turn == 0).map(|other| {
        json!({"path": "src/area_0/file_0.py", "theirs": format!("0:{other}-0"), "verdict": "merges"})
    });
    json!({
        "v": 1, "repo": "shop", "session": format!("agent-{session}"),
        "derived": {"edits": edits.collect::<Value>()}, "overlaps": overlaps.collect::<Value>(),
        "moved": moved.collect::<Value>(), "depends_on": depends_on.collect::<Value>(),
    })
}

/// The reply, and the milliseconds from sending the request to receiving it.
async fn send(rig: &Rig, report: &Value) -> (ReportReply, f64) {
    let (subject, body) = (rig.bus.subjects().named("radar.report"), report.to_string());
    let started = Instant::now();
    let reply = rig.bus.client().request(subject, body.into()).await;
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    let reply = serde_json::from_slice(&reply.expect("an answer").payload);
    (reply.expect("a reply"), milliseconds)
}
