//! Three workers that keep being killed, a model that changes its mind, and a budget that runs out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use async_nats::{Message, Subscriber};
use futures::StreamExt;
use futures::future::join_all;
use itertools::Itertools;
use serde_json::Value;
use umpire_contracts::{Cause, Outcome};
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel};
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::EASY;

use crate::Table;
use crate::load::submit_all;
use crate::rig::{Rig, cause, for_model, inline};

const EVENTS: usize = 2000;
/// Events sent between one kill and the next.
const BATCH: usize = 40;
/// Too little for all the calls, with what dead workers leave reserved.
const BUDGET: u64 = 600_000;

pub(crate) async fn run(table: &mut Table) {
    let mut nats = Nats::start();
    let moods = [Reply::Agree, Reply::Agree, Reply::Clash];
    let replies = moods.into_iter().cycle().take(EVENTS * 2);
    let model = ScriptedModel::playing(
        replies.map(|reply| reply.after(Duration::from_millis(200))),
        Reply::Agree,
    );
    let config = format!(
        "[worker]\nack_wait = '2s'\n[budget]\nper_convoy = {BUDGET}\nwhen_exhausted = 'rules-only'"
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

    let events: Vec<_> = (0..EVENTS)
        .map(|n| match n % 2 {
            0 => for_model(&format!("e{n}")),
            _ => inline(&format!("e{n}"), &[EASY]),
        })
        .collect();
    let (started, kills) = (Instant::now(), EVENTS / BATCH);
    for (round, batch) in events.chunks(BATCH).enumerate() {
        submit_all(&rig, batch).await;
        submit_all(&rig, &batch[..4]).await;
        // A different wait each time, so that the kill falls on different steps.
        tokio::time::sleep(Duration::from_millis(round as u64 * 37 % 300)).await;
        drop(workers.remove(0));
        if round == kills / 3 {
            nats.restart();
        }
        workers.push(rig.worker(&flags).await);
        tokio::time::sleep(Duration::from_millis(400)).await;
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
        .map(used)
        .max()
        .expect("a reservation");
    let billed = model.calls() as u64 * (INPUT_TOKENS + OUTPUT_TOKENS);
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
        "{kills} kills and a restart of NATS in {seconds} s: {}",
        { causes }.join(", ")
    );
    table.note("Chaos: 2,000 events, 3 workers", run);
    table.check("Events lost", lost.to_string(), "0", lost == 0);
    table.check(
        "Events with two different verdicts",
        contradictory.to_string(),
        "0",
        contradictory == 0,
    );
    let measured = format!("{past}; at most {reserved} of {BUDGET} reserved, {billed} billed");
    table.check("Tokens past the budget", measured, "0", past == 0);
}

async fn all(mut subscriber: Subscriber) -> Vec<Message> {
    subscriber.drain().await.expect("drain");
    subscriber.collect().await
}

fn used(write: &Message) -> u64 {
    let stored: Value = serde_json::from_slice(&write.payload).expect("a stored count");
    stored["value"]["used"].as_u64().expect("a number")
}
