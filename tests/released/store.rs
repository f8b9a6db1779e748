//! The JetStream store, and the bridge's journal that goes with it.

use std::collections::BTreeMap;
use std::fs;

use async_nats::HeaderMap;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;
use umpire_contracts::Cause;
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::{CLASH, EASY, Repo};
use walkdir::WalkDir;

use super::fixture;
use crate::service::rig::{Rig, assert_has, cause, for_model, inline, repo_flag};

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Saved {
        saved_at: Timestamp,
    },
    Stream {
        stream: Value,
    },
    Message {
        subject: String,
        headers: BTreeMap<String, String>,
        body: String,
    },
}

async fn restored(nats: &Nats) -> Rig {
    let rig = Rig::new(nats.url(), "[budget]\ndefault_period = '0s'").await;
    let (client, mut age) = (rig.bus.client(), SignedDuration::ZERO);
    let saved = fs::read_to_string(fixture("jetstream.jsonl")).expect("the fixture");
    for line in saved.lines() {
        let mut sent = HeaderMap::new();
        let (subject, body) = match serde_json::from_str(line).expect("a known line") {
            Line::Saved { saved_at } => {
                age = Timestamp::now().duration_since(saved_at);
                continue;
            }
            Line::Stream { stream } => {
                let name = stream["name"].as_str().expect("a name");
                (format!("$JS.API.STREAM.CREATE.{name}"), stream.to_string())
            }
            Line::Message {
                subject,
                headers,
                body,
            } => {
                headers
                    .iter()
                    .for_each(|(name, value)| sent.insert(&**name, &**value));
                (subject, moved_on(&body, age))
            }
        };
        let reply = client
            .request_with_headers(subject, sent, body.into())
            .await;
        let reply: Value = serde_json::from_slice(&reply.expect("a reply").payload).expect("JSON");
        assert_eq!(reply["error"], Value::Null, "{line}");
    }
    rig
}

/// The JSON, with `age` added to each string that is a time.
fn moved_on(json: &str, age: SignedDuration) -> String {
    let moved = json.split('"').map(|part| match part.parse::<Timestamp>() {
        Ok(time) => (time + age).to_string(),
        Err(_) => part.to_owned(),
    });
    itertools::join(moved, "\"")
}

#[tokio::test]
async fn a_released_store_opens_whole_and_work_goes_on() {
    let nats = Nats::start();
    let rig = restored(&nats).await;
    let model = umpire_testkit::model::ScriptedModel::always(umpire_testkit::model::Reply::Agree);
    let worker = rig.worker(&model.flags()).await;
    for (command, part) in [
        ("explain passed", "PAGE_SIZE = 50"),
        ("explain passed", "Its tests passed"),
        ("explain failed", "test_total"),
        ("explain settled", "Escalation (clash)"),
        ("budget", "550         9000  convoy \"checkout\""),
        ("budget", "550       100000  agent \"a7\" in convoy"),
        ("budget", "550       500000  the default account"),
        ("ledger export", "the gateway retries by itself"),
        ("radar list", "Add coupons"),
        ("radar list", "total"),
    ] {
        let args: Vec<&str> = command.split(' ').collect();
        assert_has(&rig.umpire.says(0, &args).await, part);
    }
    assert_has(&worker.get("/api/outcomes").1, "no-convoy");

    let published = rig.published().await;
    let last: umpire_contracts::Outcome = published.last().unwrap().parse().unwrap();
    assert_eq!((cause(&last), last.id.as_str()), (None, "waiting"));

    let mut barred = inline("failed", &[EASY]);
    barred.id = "failed-again".to_owned();
    assert_eq!(cause(&rig.judge(&barred).await), Some(Cause::TestsFailed));
    let mut repeated = inline("settled", &[CLASH]);
    repeated.convoy = None;
    assert_eq!(cause(&rig.judge(&repeated).await), Some(Cause::Clash));
    assert_eq!(cause(&rig.judge(&for_model("new")).await), None);
    let counts = rig.umpire.says(0, &["budget", "--convoy=checkout"]).await;
    assert_has(&counts, "1100         9000");
}

#[tokio::test]
async fn a_released_bridge_journal_is_taken_up_where_it_stopped() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = restored(&nats).await;
    let (saved, state) = (fixture("chipset"), repo.path().join(".chipset/state"));
    let files = WalkDir::new(&saved).into_iter().flatten();
    for file in files.filter(|it| it.file_type().is_file()) {
        let name = file.path().strip_prefix(&saved).unwrap();
        repo.write(state.join(name), fs::read(file.path()).unwrap());
    }
    let request = |mr| fs::read_to_string(state.join(format!("merge-queue/{mr}.json"))).unwrap();
    let merged = request("mr-2").replace("pending", "merged");
    repo.write(state.join("merge-queue/mr-2.json"), merged);

    let _worker = rig.worker(&[]).await;
    rig.umpire
        .says(0, &["bridge", &repo_flag(&repo), "--once"])
        .await;
    assert_has(&request("mr-3"), "\"sourceBranch\": \"umpire/");
    let count = |shelf| state.join("umpire").join(shelf).read_dir().unwrap().count();
    assert_eq!((count("open"), count("closed")), (1, 2));
    let id = format!("mr-2-{:.10}-{:.10}", repo.id("target"), repo.id("source"));
    eventually("the pass to be recorded", async || {
        let explained = rig.umpire.says(0, &["explain", &id]).await;
        explained.contains("Its tests passed").then_some(())
    })
    .await;
}
