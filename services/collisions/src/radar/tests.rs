use std::collections::BTreeSet;

use itertools::iproduct;
use proptest::prelude::*;
use umpire_contracts::radar::{
    Change, Collision, Dependency, Fingerprint, MoveOrigin, Moved, Relation, Report, Severity,
    Status,
};
use umpire_gate::{Gate, GateConfig};

use super::*;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn moved(symbol: &str, change: Change) -> Moved {
    Moved {
        symbol: symbol.to_owned(),
        path: "claims.cs".to_owned(),
        change,
        before: None,
        after: None,
        compatible: false,
        to: None,
        fit: None,
        fingerprint: None,
    }
}

fn needs(symbol: &str, relation: Relation) -> Dependency {
    Dependency {
        symbol: symbol.to_owned(),
        path: "claims.cs".to_owned(),
        relation,
        uncertain: false,
        uses: Vec::new(),
        fingerprint: None,
    }
}

fn claims(session: &str, moved: Vec<Moved>, depends_on: Vec<Dependency>) -> Report {
    Report {
        session: session.to_owned(),
        moved: Some(moved),
        depends_on: Some(depends_on),
        ..Report::default()
    }
}

fn shows(session: &str, moved: Vec<Moved>, depends_on: Vec<Dependency>) -> Report {
    let derived = Derived {
        moved,
        depends_on,
        blast_radius: 7,
        ..Derived::default()
    };
    Report {
        session: session.to_owned(),
        derived: Some(derived),
        ..Report::default()
    }
}

/// Does what a worker does with a report, and returns the records that changed.
fn report(fleet: &mut Fleet, mut report: Report) -> Vec<Collision> {
    let gate = Gate::new(&GateConfig {
        protect: vec![".env".to_owned()],
        ..GateConfig::default()
    });
    let session = report.session.clone();
    fleet.set_presence(&session, Presence::heard(None, &session, None, NOW));
    for (part, content) in screen::parts(&mut report, &gate.expect("a gate")).0 {
        fleet.set_lists(
            &session,
            part,
            Lists {
                since: NOW,
                content,
                overlaps: Vec::new(),
            },
        );
    }
    store(fleet, &session)
}

fn store(fleet: &mut Fleet, session: &str) -> Vec<Collision> {
    let changed = fleet.plan(session, NOW).changed;
    for collision in &changed {
        fleet.set_collision(collision.clone());
    }
    assert_eq!(fleet.plan(session, NOW).changed, [], "a plan settles");
    changed
}

fn end(fleet: &mut Fleet, session: &str) -> Vec<Collision> {
    let presence = Presence {
        ending: Some(Ending::Ended),
        ..Presence::heard(None, session, None, NOW)
    };
    fleet.set_presence(session, presence);
    store(fleet, session)
}

fn collide(moved: Moved, dependency: Dependency) -> (Fleet, Option<Collision>) {
    let mut fleet = Fleet::new("shop");
    report(&mut fleet, claims("a7", vec![], vec![dependency]));
    let found = report(&mut fleet, claims("a3", vec![moved], vec![])).pop();
    (fleet, found)
}

#[test]
fn severity_says_how_surely_the_work_is_invalid() {
    use {Change::*, Relation::*, Severity::*};
    for (change, compatible, relation, uncertain, severity, health, urgency) in [
        (Removed, false, Uses, false, High, 55, 95),
        (Signature, false, Tests, false, High, 55, 95),
        (Signature, false, Uses, true, Medium, 85, 65),
        (Signature, true, Implements, false, High, 55, 95),
        (Signature, true, Uses, false, Low, 85, 65),
        (Modified, false, Tests, false, Medium, 85, 65),
        (Modified, false, Uses, false, Low, 85, 65),
    ] {
        let (mut moved, mut dependency) = (moved("get", change), needs("get", relation));
        (moved.compatible, dependency.uncertain) = (compatible, uncertain);
        let (fleet, found) = collide(moved, dependency);
        let (found, affected) = (found.unwrap(), fleet.session("a7").unwrap());
        assert_eq!(found.severity, severity, "{found:?}");
        assert_eq!(affected.dependencies_current, health);
        assert_eq!(affected.rebrief_recommended, severity == High);
        assert_eq!(fleet.attention(&found).unwrap().urgency, urgency);
        assert_eq!(fleet.session("a3").unwrap().dependencies_current, 100);
    }
}

#[test]
fn symbols_that_only_share_a_name_do_not_collide() {
    let removal = || moved("Claims.get", Change::Removed);
    let mut elsewhere = needs("Claims.get", Relation::Uses);
    elsewhere.path = "other.cs".to_owned();
    let namesakes = ["get", "Orders.get", "Claims"].map(|it| needs(it, Relation::Uses));
    for dependency in namesakes.into_iter().chain([elsewhere]) {
        assert_eq!(collide(removal(), dependency).1, None);
    }
    assert!(
        collide(removal(), needs("Claims::get", Relation::Uses))
            .1
            .is_some()
    );
    assert!(
        collide(removal(), needs("Claims", Relation::Implements))
            .1
            .is_some()
    );
}

#[test]
fn the_diff_outranks_a_claim_in_the_same_record() {
    let (mut fleet, first) = collide(moved("get", Change::Modified), needs("get", Relation::Uses));
    let second = report(
        &mut fleet,
        shows("a3", vec![moved("get", Change::Removed)], vec![]),
    );
    let ([second], first) = (&second[..], first.unwrap()) else {
        panic!("{second:?}");
    };
    assert_eq!((&second.id, second.revision), (&first.id, 2));
    assert_eq!(
        (second.change, second.change_origin),
        (Change::Removed, MoveOrigin::Derived)
    );
    assert_eq!((first.blast_radius, second.blast_radius), (1, 7));
    assert!(first.what_changed.contains("not recorded in detail"));
}

#[test]
fn a_decision_stands_until_the_symbol_moves_again() {
    let shape = |after: &str| Moved {
        after: Some(after.to_owned()),
        ..moved("get", Change::Signature)
    };
    let (mut fleet, found) = collide(shape("get(a)"), needs("get", Relation::Uses));
    fleet.set_collision(decided(&found.unwrap(), Status::Accepted, NOW).unwrap());
    assert_eq!(
        report(&mut fleet, claims("a3", vec![shape("get(a)")], vec![])),
        []
    );
    assert_eq!(fleet.session("a7").unwrap().dependencies_current, 100);
    let again = report(&mut fleet, claims("a3", vec![shape("get(a, b)")], vec![]));
    assert_eq!((again[0].status, again[0].revision), (Status::Open, 3));
}

#[test]
fn a_session_that_has_the_change_no_longer_collides() {
    let mut fleet = Fleet::new("shop");
    let mut change = moved("get", Change::Signature);
    change.fingerprint = Some(Fingerprint { shape: 2, body: 2 });
    report(&mut fleet, shows("a3", vec![change], vec![]));
    let states = [(1, 1), (2, 1), (2, 2)].map(|(shape, body)| {
        let mut dependency = needs("get", Relation::Uses);
        dependency.fingerprint = Some(Fingerprint { shape, body });
        let found = report(&mut fleet, shows("a7", vec![], vec![dependency])).remove(0);
        (found.severity, found.status)
    });
    use {Severity::*, Status::*};
    assert_eq!(states, [(High, Open), (Low, Open), (Low, Resolved)]);
}

#[test]
fn an_ended_session_leaves_stale_records_that_are_later_forgotten() {
    let (mut fleet, _) = collide(moved("get", Change::Removed), needs("get", Relation::Uses));
    let stale = end(&mut fleet, "a7").remove(0);
    assert_eq!(stale.status, Status::Stale);
    assert_eq!(
        stale.closed_because.as_deref(),
        Some("a7 ended before this was resolved.")
    );
    assert_eq!(fleet.attention(&stale), None);
    assert_eq!(decided(&stale, Status::Rebriefed, NOW), None);
    end(&mut fleet, "a3");
    for (session, part) in iproduct!(["a3", "a7"], Part::ALL) {
        fleet.set_lists(session, part, Lists::default());
    }
    assert!(fleet.forget(NOW) && !fleet.forget(Timestamp::MAX));
}

#[test]
fn slight_collisions_never_crowd_out_a_grave_one() {
    let names = || (0..MOST_PER_PAIR + 2).map(|n| format!("f{n}"));
    let mut fleet = Fleet::new("shop");
    let dependencies = names().map(|it| needs(&it, Relation::Uses));
    report(&mut fleet, claims("a7", vec![], dependencies.collect()));
    let mut moves: Vec<_> = names().map(|it| moved(&it, Change::Modified)).collect();
    moves[99].change = Change::Removed;
    let raised = report(&mut fleet, claims("a3", moves, vec![]));
    assert_eq!(raised.len(), MOST_PER_PAIR + 1);
    assert!(raised.iter().any(|it| it.severity == Severity::High));
    assert_eq!(fleet.plan("a3", NOW).held_back, 1);
}

#[test]
fn gated_paths_and_secrets_are_left_out() {
    let (mut gated, mut dependency) = (moved("KEY", Change::Removed), needs("KEY", Relation::Uses));
    (gated.path, dependency.path) = ("./.ENV".to_owned(), "./.ENV".to_owned());
    assert_eq!(collide(gated, dependency).1, None);
    let mut leaky = moved("open", Change::Removed);
    leaky.before = Some("open(url='postgres://app:marmalade@db')".to_owned());
    let found = collide(leaky, needs("open", Relation::Uses)).1.unwrap();
    assert!(!format!("{found:?}").contains("marmalade"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..ProptestConfig::default()
    })]

    /// A step is a session, whether it ends, and the symbols that it moves and needs, as bits.
    #[test]
    fn the_index_agrees_with_comparing_every_pair(
        steps in prop::collection::vec((0..4usize, prop::bool::weighted(0.15), 0..32u8, 0..32u8), 1..16)
    ) {
        let mut fleet = Fleet::new("shop");
        let mut latest = [(0, 0); 4];
        let names = |bits: u8| (0..5).filter(move |n| bits >> n & 1 == 1).map(|n| format!("T.f{n}"));
        for (at, ends, moves, uses) in steps {
            latest[at] = if ends { (0, 0) } else { (moves, uses) };
            let moves = names(moves).map(|it| moved(&it, Change::Removed)).collect();
            let uses = names(uses).map(|it| needs(&it, Relation::Uses)).collect();
            match ends {
                true => end(&mut fleet, &at.to_string()),
                false => report(&mut fleet, claims(&at.to_string(), moves, uses)),
            };
            let pairs = iproduct!(0..4, 0..4).filter(|(a, b)| a != b);
            let expected = pairs.flat_map(|(a, b): (usize, usize)| {
                names(latest[a].0 & latest[b].1).map(move |it| format!("{a} {b} {it}"))
            });
            let open = fleet.collisions().filter(|it| it.status == Status::Open);
            let open = open.map(|it| format!("{} {} {}", it.source_session, it.affected_session, it.symbol));
            prop_assert_eq!(open.collect::<BTreeSet<_>>(), expected.collect::<BTreeSet<_>>());
        }
    }
}
