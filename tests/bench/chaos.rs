//! Three workers that keep being killed, NATS that keeps restarting, a git host that keeps going
//! down, a model that limits its rate and changes its mind, and a budget that runs out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use async_nats::{Message, Subscriber};
use futures::StreamExt;
use futures::future::join_all;
use itertools::Itertools;
use serde_json::Value;
use umpire_contracts::{Cause, ConflictEvent, DecidedBy, Outcome};
use umpire_testkit::host::{GitHost, Mood};
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel};
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{EASY, Repo};

use crate::Table;
use crate::load::submit_all;
use crate::rig::{Rig, cause, for_model, inline, of_repo};

const EVENTS: usize = 10_000;
/// Events sent between one kill and the next.
const BATCH: usize = 200;
/// One event in twenty is charged to this convoy, whose budget is too small for them all.
const TIGHT: &str = "tight";
const BUDGET: u64 = 150_000;

pub(crate) async fn run(table: &mut Table) {
    let (mut nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let host = GitHost::serving(repo.path());
    let moods =
        [Reply::Agree, Reply::Agree, Reply::Clash].map(|it| it.after(Duration::from_millis(50)));
    // Of every 300 calls, 20 in a row are refused.
    let is_refused = |call: &usize| call % 300 >= 280;
    let replies = (0..EVENTS * 2).map(|call| match is_refused(&call) {
        true => Reply::error(429, "rate_limit_exceeded"),
        false => moods[call % 3].clone(),
    });
    let model = ScriptedModel::playing(replies, Reply::Agree);
    let config = format!(
        "[worker]\nack_wait = '5s'\n[model]\ncooldown = '1s'\n[repos.shop]\nurl = '{}'\n\
         [budget]\nper_convoy = 1_000_000_000\nconvoys.{TIGHT} = {BUDGET}",
        host.url()
    );
    let rig = Rig::new(nats.url(), &config).await;
    let listen = async |subject| {
        rig.bus
            .client()
            .subscribe(subject)
            .await
            .expect("subscribe")
    };
    let (candidates, escalations) = (
        listen("umpire.candidate.>").await,
        listen("umpire.escalation.>").await,
    );
    let tallies = listen("$KV.umpire_budget.>").await;
    let flags = model.flags();
    let mut workers = join_all([0; 3].map(|_| rig.worker(&flags))).await;

    let (started, kills, mut restarts) = (Instant::now(), EVENTS / BATCH, 0);
    let mut events = Vec::new();
    for round in 0..kills {
        repo.commit("later");
        let batch = batch(round, &of_repo("", &repo));
        host.switch_to(if round % 7 == 3 {
            Mood::Down
        } else {
            Mood::Well
        });
        submit_all(&rig, &batch).await;
        submit_all(&rig, &batch[..BATCH / 10]).await;
        events.extend(batch);
        // A different wait each time, so that the kill falls on different steps.
        tokio::time::sleep(Duration::from_millis(round as u64 * 37 % 300)).await;
        drop(workers.remove(0));
        if round % 10 == 5 {
            nats.restart();
            restarts += 1;
        }
        workers.push(rig.worker(&flags).await);
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    host.switch_to(Mood::Well);
    while !rig.is_idle().await && started.elapsed() < Duration::from_secs(1200) {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let outcomes = rig.outcomes().await;
    let seconds = started.elapsed().as_secs();

    // The stream drops repeats, so what subscribers heard is compared as well.
    let heard = [all(candidates).await, all(escalations).await].concat();
    let heard = heard
        .iter()
        .map(|message| serde_json::from_slice::<Outcome>(&message.payload).expect("an outcome"));
    let mut versions: HashMap<String, HashSet<String>> = HashMap::new();
    for outcome in heard.chain(outcomes.iter().cloned()) {
        let text = serde_json::to_string(&outcome).expect("JSON");
        versions.entry(outcome.id).or_default().insert(text);
    }
    let stored: HashSet<_> = outcomes.iter().map(|outcome| &outcome.id).collect();
    let lost = events
        .iter()
        .filter(|event| !stored.contains(&event.id))
        .count();
    let contradictory = versions.values().filter(|texts| texts.len() > 1).count();
    let reserved = all(tallies)
        .await
        .iter()
        .filter_map(used_by_tight)
        .max()
        .expect("a reservation");
    let requests = model.requests().into_iter().enumerate();
    let paid = requests.filter(|(call, it)| !is_refused(call) && it.question().contains(TIGHT));
    let billed = paid.count() as u64 * (INPUT_TOKENS + OUTPUT_TOKENS);
    let past = reserved.max(billed).saturating_sub(BUDGET);

    let mut causes = BTreeMap::new();
    outcomes
        .iter()
        .for_each(|outcome| *causes.entry(cause(outcome)).or_insert(0) += 1);
    assert!(
        causes.contains_key(&Some(Cause::BudgetExhausted)),
        "the budget was never tested"
    );
    let causes = causes.iter().map(|(cause, count)| match cause {
        Some(cause) => format!(
            "{count} {}",
            serde_json::json!(cause).as_str().unwrap_or_default()
        ),
        None => format!("{count} candidates"),
    });
    let run = format!(
        "{kills} kills and {restarts} restarts of NATS in {seconds} s: {}",
        { causes }.join(", ")
    );
    table.note("Chaos: 10,000 events, 3 workers", run);
    table.check("Events lost", lost.to_string(), "0", lost == 0);
    table.check(
        "Events with two different verdicts",
        contradictory.to_string(),
        "0",
        contradictory == 0,
    );
    let measured = format!("{past}; at most {reserved} of {BUDGET} reserved, {billed} billed");
    table.check("Tokens past the budget", measured, "0", past == 0);
    let is_deserved = |outcome: &&Outcome| match cause(outcome) {
        None => true,
        Some(Cause::Clash) => outcome.hunks[0].decided_by == DecidedBy::Model,
        Some(Cause::BudgetExhausted) => outcome.convoy.as_deref() == Some(TIGHT),
        Some(_) => false,
    };
    let undeserved = outcomes.iter().filter(|it| !is_deserved(it)).count();
    table.check(
        "Escalations that the chaos caused",
        undeserved.to_string(),
        "0",
        undeserved == 0,
    );
}

/// A quarter need the model, a fifth name the commits of `by_url`, and the rest are inline.
fn batch(round: usize, by_url: &ConflictEvent) -> Vec<ConflictEvent> {
    let event = |n: usize| {
        let id = format!("e{n}");
        match n % 20 {
            0 => ConflictEvent {
                convoy: Some(TIGHT.to_owned()),
                ..for_model(&format!("{TIGHT}{n}"))
            },
            1..5 => for_model(&id),
            5..9 => ConflictEvent {
                mr: id.clone(),
                id,
                ..by_url.clone()
            },
            _ => inline(&id, &[EASY]),
        }
    };
    (round * BATCH..(round + 1) * BATCH).map(event).collect()
}

async fn all(mut subscriber: Subscriber) -> Vec<Message> {
    subscriber.drain().await.expect("drain");
    subscriber.collect().await
}

fn used_by_tight(write: &Message) -> Option<u64> {
    let stored: Value = serde_json::from_slice(&write.payload).expect("a stored count");
    let tally = &stored["value"];
    (tally["used"].as_u64()).filter(|_| tally["meter"]["owner"]["convoy"] == TIGHT)
}
