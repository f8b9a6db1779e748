//! Models that fail, and budgets that run out.

use std::time::Duration;

use futures::future::join_all;
use umpire_contracts::Cause;
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel, dead_url};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::EASY;

use super::rig::{Rig, assert_has, cause, for_model, inline};

#[tokio::test]
async fn a_failing_model_escalates_with_its_cause_and_rules_go_on() {
    let nats = Nats::start();
    let unavailable = Cause::ModelUnavailable;
    let failures = [
        (None, unavailable),
        (Some(Reply::Hang), unavailable),
        (Some(Reply::error(429, "rate_limit_exceeded")), unavailable),
        (Some(Reply::error(429, "insufficient_quota")), unavailable),
        (Some(Reply::nonsense()), Cause::Uncertain),
    ];
    let nats = &nats;
    let runs = failures
        .into_iter()
        .enumerate()
        .map(|(n, (reply, expected))| async move {
            let timeout = if matches!(reply, Some(Reply::Hang)) {
                "300ms"
            } else {
                "60s"
            };
            let config = format!("[model]\ntimeout = '{timeout}'\nretry_wait = '10ms'");
            let model = reply.map(ScriptedModel::always);
            let url = model
                .as_ref()
                .map_or_else(dead_url, |model| model.url().to_owned());
            let rig = Rig::under(&format!("failure{n}"), nats.url(), &config).await;
            let _worker = rig.worker(&["--model=scripted", "--model-url", &url]).await;
            assert_eq!(
                cause(&rig.judge(&for_model("a")).await),
                Some(expected),
                "case {n}"
            );
            assert_eq!(
                cause(&rig.judge(&inline("b", &[EASY])).await),
                None,
                "case {n}"
            );
        });
    join_all(runs).await;
}

#[tokio::test]
async fn a_model_that_hangs_delays_no_request_that_needs_none() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Hang));
    let rig = Rig::new(nats.url(), "[model]\nconcurrency = 2\ntimeout = '1h'").await;
    let _worker = rig.worker(&model.flags()).await;
    for n in 0..40 {
        rig.submit(&for_model(&format!("stuck-{n}"))).await;
    }
    eventually("calls", async || (model.calls() == 2).then_some(())).await;
    assert_eq!(cause(&rig.judge(&inline("rules", &[EASY])).await), None);
    assert_eq!(model.calls(), 2);
}

#[tokio::test]
async fn workers_share_one_budget_and_never_spend_past_it() {
    const LIMIT: u64 = 12_000;
    let nats = Nats::start();
    let model = ScriptedModel::always(Reply::Agree.after(Duration::from_millis(50)));
    let rig = Rig::new(nats.url(), &format!("[budget]\nper_convoy = {LIMIT}")).await;
    let flags = model.flags();
    let _workers = join_all([0; 3].map(|_| rig.worker(&flags))).await;
    for n in 0..40 {
        rig.submit(&for_model(&format!("e{n}"))).await;
    }
    let causes: Vec<_> = rig.outcomes().await.iter().map(cause).collect();
    let paid = causes.iter().filter(|cause| cause.is_none()).count();
    let refused = causes
        .iter()
        .filter(|&&cause| cause == Some(Cause::BudgetExhausted));
    assert_eq!((paid, paid + refused.count()), (model.calls(), 40));
    let spent = paid as u64 * (INPUT_TOKENS + OUTPUT_TOKENS);
    assert!((1..=LIMIT).contains(&spent), "{spent}");
    assert_eq!(rig.tokens_used().await, spent);
}

#[tokio::test]
async fn a_killed_workers_reservation_is_not_handed_out_again() {
    let nats = Nats::start();
    let model = ScriptedModel::playing([Reply::Hang], Reply::Agree);
    let rig = Rig::new(nats.url(), "[worker]\nack_wait = '1s'").await;
    let worker = rig.worker(&model.flags()).await;
    rig.submit(&for_model("a")).await;
    eventually("a call", async || (model.calls() > 0).then_some(())).await;
    drop(worker);
    let one_and_a_half = (rig.tokens_used().await * 3 / 2).to_string();
    rig.umpire
        .says(0, &["budget", "set", &one_and_a_half, "--convoy=checkout"])
        .await;
    let _worker = rig.worker(&model.flags()).await;
    assert_eq!(
        cause(&rig.outcomes().await[0]),
        Some(Cause::BudgetExhausted)
    );
    assert_eq!(model.calls(), 1);
}

#[tokio::test]
async fn a_spent_budget_escalates_everything_until_it_is_raised() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Agree));
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&model.flags()).await;
    assert_eq!(cause(&rig.judge(&for_model("a")).await), None);
    let shown = rig
        .umpire
        .says(0, &["budget", "--convoy=checkout", "set", "550"])
        .await;
    assert_has(&shown, "550          550  convoy \"checkout\": spent");
    assert_eq!(
        cause(&rig.judge(&inline("b", &[EASY])).await),
        Some(Cause::BudgetExhausted)
    );
    rig.umpire
        .says(0, &["budget", "unset", "--convoy=checkout"])
        .await;

    // A later try of the same conflict is answered from the shared cache.
    let mut again = for_model("a");
    again.id = "a-again".to_owned();
    assert_eq!(cause(&rig.judge(&again).await), None);
    assert_eq!((model.calls(), rig.tokens_used().await), (1, 550));
}
