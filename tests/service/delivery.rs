//! Every event gets a verdict, and never two different ones.

use std::collections::HashSet;
use std::time::Duration;

use async_nats::Subscriber;
use futures::StreamExt;
use futures::future::join_all;
use serde_json::Value;
use umpire_contracts::{Cause, Outcome};
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel};
use umpire_testkit::nats::{Cluster, Nats, eventually};
use umpire_testkit::relay::Relay;
use umpire_testkit::repo::EASY;

use super::rig::{Rig, cause, for_model, inline};

const QUICK_REDELIVERY: &str = "[worker]\nack_wait = '1s'";

/// Hears every copy of an outcome, even those that the stream drops as repeats.
async fn overhear(rig: &Rig) -> Subscriber {
    let subject = rig.bus.subjects().named("*.shop");
    rig.bus
        .client()
        .subscribe(subject)
        .await
        .expect("subscribe")
}

async fn different_outcomes(mut heard: Subscriber) -> usize {
    heard.drain().await.expect("drain");
    let messages: Vec<_> = heard.collect().await;
    let bodies = messages.into_iter().map(|message| message.payload);
    let outcomes = bodies.filter(|body| serde_json::from_slice::<Outcome>(body).is_ok());
    outcomes.collect::<HashSet<_>>().len()
}

async fn called(model: &ScriptedModel, times: usize) {
    eventually("a model call", async || {
        (model.calls() >= times).then_some(())
    })
    .await;
}

/// The first worker has a model and the second has none, so they would not agree.
#[tokio::test]
async fn a_worker_killed_after_any_write_leaves_exactly_one_verdict() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Agree));
    let unjudged = Some(Cause::NoModel);
    let steps = [
        ("PUB $JS.API.STREAM.MSG.GET.KV_@_verdicts", unjudged),
        ("PUB $KV.@_claims.", unjudged),
        ("PUB @.work.model.", unjudged),
        ("+ACK", unjudged),
        ("PUB $KV.@_budget.", unjudged),
        ("PUB $KV.@_answers.", unjudged),
        ("PUB $KV.@_verdicts.", None),
        ("PUB $KV.@_history.", None),
        ("PUB @.candidate.", None),
    ];
    let (nats, model) = (&nats, &model);
    let runs = steps
        .into_iter()
        .enumerate()
        .map(|(n, (step, expected))| async move {
            let prefix = format!("step{n}");
            let rig = Rig::under(&prefix, nats.url(), QUICK_REDELIVERY).await;
            let heard = overhear(&rig).await;
            let relay = Relay::until(&nats.url(), step.replace('@', &prefix)).await;
            let doomed = rig
                .worker(&[&model.flags()[..], &["--nats", relay.url()]].concat())
                .await;
            rig.submit(&for_model("a")).await;
            let _silent = relay.cut().await;
            drop(doomed);
            let _next = rig.worker(&[]).await;
            let causes: Vec<_> = rig.outcomes().await.iter().map(cause).collect();
            assert_eq!(causes, [expected], "killed after {step}");
            assert_eq!(different_outcomes(heard).await, 1, "killed after {step}");
        });
    join_all(runs).await;
}

#[tokio::test]
async fn a_worker_that_wakes_after_its_event_went_to_another_does_not_contradict_it() {
    let nats = Nats::start();
    let model = ScriptedModel::always(Reply::Agree.after(Duration::from_secs(2)));
    let rig = Rig::new(nats.url(), QUICK_REDELIVERY).await;
    let heard = overhear(&rig).await;
    let mut sleeper = rig.worker(&model.flags()).await;
    rig.submit(&for_model("a")).await;
    called(&model, 1).await;
    sleeper.freeze();
    let _other = rig.worker(&[]).await;
    assert_eq!(rig.outcomes().await.len(), 1);
    sleeper.thaw();
    sleeper.terminate();
    assert!(sleeper.ended().await.success());
    assert_eq!(different_outcomes(heard).await, 1);
}

#[tokio::test]
async fn a_call_longer_than_the_ack_wait_is_made_once_however_often_the_event_is_sent() {
    let nats = Nats::start();
    let model = ScriptedModel::always(Reply::Agree.after(Duration::from_secs(7)));
    let rig = Rig::new(nats.url(), "[worker]\nack_wait = '3s'").await;
    let _workers = [
        rig.worker(&model.flags()).await,
        rig.worker(&model.flags()).await,
    ];
    for _ in 0..5 {
        rig.submit(&for_model("a")).await;
    }
    let causes: Vec<_> = rig.outcomes().await.iter().map(cause).collect();
    assert_eq!((causes, model.calls()), (vec![None], 1));
}

#[tokio::test]
async fn an_event_that_keeps_killing_workers_ends_as_an_escalation() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Hang));
    let rig = Rig::new(nats.url(), QUICK_REDELIVERY).await;
    rig.submit(&for_model("poison")).await;
    for deaths in 0.. {
        assert!(deaths < 6, "it is still being tried");
        let _worker = rig.worker(&model.flags()).await;
        let is_done = eventually("a call or a verdict", async || {
            let is_done = rig.is_idle().await;
            (is_done || model.calls() > deaths).then_some(is_done)
        });
        if is_done.await {
            break;
        }
    }
    let causes: Vec<_> = rig.outcomes().await.iter().map(cause).collect();
    assert_eq!(causes, [Some(Cause::WorkerFailed)]);
}

#[tokio::test]
async fn sigterm_finishes_the_event_in_hand_and_leaves_no_scratch_folder() {
    let nats = Nats::start();
    let model = ScriptedModel::always(Reply::Agree.after(Duration::from_secs(2)));
    let rig = Rig::new(nats.url(), "").await;
    drop(rig.worker(&[]).await);
    let mut worker = rig.worker(&model.flags()).await;
    rig.submit(&for_model("a")).await;
    called(&model, 1).await;
    worker.terminate();
    assert!(worker.ended().await.success());
    assert!(rig.is_idle().await);
    assert_eq!(cause(&rig.outcomes().await[0]), None);
    assert_eq!(rig.umpire.home().join("tmp").read_dir().unwrap().count(), 0);
}

/// Submits events on both sides of `upset`, which strikes while the model is being asked.
async fn ride_out(rig: &Rig, upset: impl AsyncFnOnce()) {
    let model = ScriptedModel::always(Reply::Agree.after(Duration::from_millis(300)));
    let _workers = [
        rig.worker(&model.flags()).await,
        rig.worker(&model.flags()).await,
    ];
    let submit = async |range: std::ops::Range<u32>| {
        for n in range {
            rig.submit(&for_model(&format!("model-{n}"))).await;
            rig.submit(&inline(&format!("rules-{n}"), &[EASY])).await;
        }
    };
    submit(0..15).await;
    called(&model, 1).await;
    upset().await;
    submit(10..20).await;
    let outcomes = rig.outcomes().await;
    let ids: HashSet<_> = outcomes.iter().map(|outcome| &outcome.id).collect();
    assert_eq!((ids.len(), outcomes.len()), (40, 40));
    assert_eq!(
        outcomes.iter().find(|outcome| cause(outcome).is_some()),
        None
    );
    let billed = model.calls() as u64 * (INPUT_TOKENS + OUTPUT_TOKENS);
    assert!(rig.tokens_used().await >= billed, "a charge was lost");
}

#[tokio::test]
async fn a_restart_of_nats_loses_nothing() {
    let mut nats = Nats::start();
    let rig = Rig::new(nats.url(), "[worker]\nack_wait = '3s'").await;
    ride_out(&rig, async || nats.restart()).await;
}

#[tokio::test]
async fn the_loss_of_a_clusters_leader_loses_nothing() {
    let mut cluster = Cluster::start();
    let rig = Rig::new(cluster.url(), "[worker]\nack_wait = '3s'").await;
    ride_out(&rig, async || {
        let leader = eventually("a leader", async || {
            let info = rig
                .bus
                .client()
                .request("$JS.API.STREAM.INFO.KV_umpire_verdicts", "".into());
            let info: Value = serde_json::from_slice(&info.await.ok()?.payload).ok()?;
            assert_eq!(info["config"]["num_replicas"].as_u64()?, 3);
            Some(info["cluster"]["leader"].as_str()?.to_owned())
        });
        cluster.node(&leader.await).kill();
    })
    .await;
}
