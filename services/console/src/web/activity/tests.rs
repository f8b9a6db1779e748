use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::span::Span;
use super::view::figures;
use crate::web::board::Known;

const NOW: i64 = 1_800_000_123;
const DAY: i64 = 86_400;
const WAYS: [&str; 3] = ["rule", "model", "hand_back"];

/// A record of the request `mr` from `age` seconds ago. `what` is a way or a cause.
fn add(known: &mut Known, (mr, id): (usize, usize), what: &str, age: i64, tokens: u64) {
    let at = Timestamp::from_second(NOW - age).expect("a time");
    let hunk = json!({
        "path": "a.py", "line": 1, "label": "independent", "choice": "both", "reason": "r",
        "decided_by": if what == "model" { what } else { "rule" }, "options": [],
        "sides": {"base": "", "target": "t", "source": "s"},
    });
    let outcome = json!({
        "v": 1, "id": id.to_string(), "repo": "shop", "mr": mr.to_string(), "hunks": [hunk],
        "outcome": if WAYS.contains(&what) { "candidate" } else { "escalation" },
        "candidate": {"resolved_by": (what == "hand_back").then_some("a7")},
        "escalation": {"cause": what, "detail": "d", "next": "n"},
        "tokens": {"input": tokens, "output": 0},
    });
    let origin = json!({"received": at - SignedDuration::from_secs(2), "status": "conflicted"});
    let recorded = json!({"outcome": outcome, "at": at, "digest": "", "origin": origin});
    known.add_outcome(&serde_json::from_value(recorded).expect("a record"));
}

fn at_span(known: &Known, span: Span) -> Value {
    figures(
        known,
        Some(span),
        Timestamp::from_second(NOW).expect("a time"),
    )
}

#[test]
fn a_wait_runs_from_the_first_conflict_through_every_failed_try() {
    let mut known = Known::default();
    add(&mut known, (1, 1), "clash", 900, 0);
    add(&mut known, (1, 2), "model", 800, 0);
    add(&mut known, (1, 2), "tests_failed", 700, 0);
    add(&mut known, (1, 3), "hand_back", 600, 0);
    add(&mut known, (1, 4), "rule", 100, 0);
    let help = &at_span(&known, Span::Hour)["help"];
    assert_eq!(
        WAYS.map(|way| help[way]["median_wait"].clone()),
        [2.0, 102.0, 302.0]
    );
}

/// Many lie just either side of where a span starts.
fn age() -> impl Strategy<Value = i64> {
    let edge = (
        prop::sample::select(&[3_600, DAY, 7 * DAY, 30 * DAY]),
        -2..3_i64,
    );
    prop_oneof![
        0..40 * DAY,
        0..2 * DAY,
        edge.prop_map(|(edge, off)| edge + off)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_figures_are_those_of_the_events_at_every_span(tries in prop::collection::vec((
        0..8_usize,
        prop::sample::select(&["rule", "model", "hand_back", "clash", "resolution_refused"]),
        age(),
        0..900_u64,
        prop::option::of(age()),
    ), 0..30)) {
        let (mut known, mut events) = (Known::default(), Vec::new());
        for (id, (mr, what, age, tokens, failed)) in tries.into_iter().enumerate() {
            let failure = failed.filter(|&later| later <= age && WAYS.contains(&what));
            let failure = failure.map(|age| ("tests_failed", age, 0));
            for event @ (what, age, tokens) in [(what, age, tokens)].into_iter().chain(failure) {
                add(&mut known, (mr, id), what, age, tokens);
                events.push(event);
            }
        }
        for (span, seconds) in [(Span::Hour, 3_600), (Span::Day, DAY), (Span::Week, 7 * DAY), (Span::Month, 30 * DAY)] {
            let within = || events.iter().filter(|(_, age, _)| *age <= seconds);
            let count = |wanted: &str| within().filter(|(what, ..)| *what == wanted).count();
            let view = at_span(&known, span);
            for way in WAYS {
                prop_assert_eq!(&view["help"][way]["count"], count(way));
            }
            prop_assert_eq!(&view["help"]["refused"], count("resolution_refused"));
            prop_assert_eq!(&view["help"]["tests_failed"], count("tests_failed"));
            prop_assert_eq!(&view["totals"]["tokens"], within().map(|it| it.2).sum::<u64>());
            let bars = view["chart"]["bars"].as_array().into_iter().flatten();
            let charted: u64 = bars.filter_map(|bar| bar["counts"]["total"].as_u64()).sum();
            prop_assert_eq!(charted, within().count() as u64);
        }
    }
}
