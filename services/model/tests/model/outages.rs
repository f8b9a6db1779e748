//! Retries, waits and a provider that is down.

use super::*;

#[tokio::test]
async fn a_passing_failure_is_retried_at_no_charge() {
    let script = [Reply::error(429, "slow_down"), Reply::error(529, "busy")];
    let server = ScriptedModel::playing(script, Reply::Agree);
    let response = ask(&client(settings(server.url()))).await;
    assert!(response.text.is_ok());
    assert_eq!((server.calls(), response.tokens.total()), (3, 550));
}

#[tokio::test]
async fn retries_end_however_often_the_server_asks_for_one() {
    let again = Reply::Raw(429, vec![("retry-after-ms", "1".to_owned())], String::new());
    let server = ScriptedModel::always(again);
    assert!(
        failure(&client(settings(server.url())))
            .await
            .contains("429")
    );
    assert_eq!(server.calls(), 3);
}

#[tokio::test]
async fn a_provider_that_is_down_or_out_of_credit_is_left_alone() {
    for (reply, calls) in [
        (Reply::error(503, "down"), 9),
        (Reply::error(429, "insufficient_quota"), 1),
    ] {
        let server = ScriptedModel::always(reply);
        let model = client(settings(server.url()));
        for _ in 0..5 {
            failure(&model).await;
        }
        assert!(failure(&model).await.starts_with("not asked"));
        assert_eq!(server.calls(), calls);
    }
}

#[tokio::test]
async fn calls_resume_after_the_cooldown() {
    let server = ScriptedModel::playing([Reply::error(402, "billing_error")], Reply::Agree);
    let model = client(ModelConfig {
        cooldown: Duration::ZERO,
        ..settings(server.url())
    });
    failure(&model).await;
    assert!(ask(&model).await.text.is_ok());
}

#[tokio::test]
async fn no_more_calls_are_in_flight_than_allowed() {
    let server = ScriptedModel::always(Reply::Agree.after(Duration::from_millis(20)));
    let model = client(ModelConfig {
        concurrency: NonZeroU32::new(2).unwrap(),
        ..settings(server.url())
    });
    tokio::join!(ask(&model), ask(&model), ask(&model), ask(&model));
    assert_eq!(server.calls(), 4);
    assert!(server.most_at_once() <= 2);
}

#[tokio::test]
async fn a_flagged_prompt_is_no_outage_and_an_error_inside_a_200_may_be_billed() {
    let flagged = raw(
        403,
        json!({"error": {
            "code": 403, "message": "This model requires moderation on OpenRouter.",
            "metadata": {"reasons": ["violence"], "flagged_input": "…", "provider_name": "OpenAI"},
        }}),
    );
    let cut = raw(
        200,
        json!({"error": {"code": 502, "message": "Provider returned error"}}),
    );
    let server = ScriptedModel::playing([flagged, cut], Reply::Agree);
    let model = client(settings(server.url()));
    assert!(failure(&model).await.contains("moderation"));
    let response = ask(&model).await;
    assert!(response.text.is_ok() && response.tokens.total() > 2550);
}

#[tokio::test]
async fn a_patient_call_keeps_to_a_long_wait_and_gives_up_only_on_what_waiting_cannot_cure() {
    let wait = |seconds: &str| {
        Reply::Raw(
            429,
            vec![("retry-after", seconds.to_owned())],
            String::new(),
        )
    };
    let script = [
        wait("31"),
        wait("7200"),
        Reply::error(429, "insufficient_quota"),
    ];
    let server = ScriptedModel::playing(script, Reply::Agree);
    let model = client(settings(server.url()));
    let is_told_to_wait = async {
        umpire_testkit::nats::eventually("a call", async || (server.calls() == 1).then_some(()))
            .await;
        tokio::time::sleep(Duration::from_millis(300)).await;
    };
    tokio::select! {
        response = ask_patiently(&model) => panic!("it did not wait: {response:?}"),
        () = is_told_to_wait => assert_eq!(server.calls(), 1),
    }
    while server.calls() < 3 {
        assert!(ask_patiently(&model).await.text.is_err());
    }
}

#[tokio::test]
async fn an_outage_is_probed_one_call_at_a_time_and_costs_three_reservations_at_most() {
    let slow = Reply::Raw(200, Vec::new(), "{\"choi".to_owned()).after(Duration::from_millis(5));
    let server = ScriptedModel::always(slow);
    let model = client(ModelConfig {
        cooldown: Duration::ZERO,
        ..settings(server.url())
    });
    let mut costs = vec![ask(&model).await.tokens.total()];
    for _ in 0..3 {
        let (a, b, c) = tokio::join!(ask(&model), ask(&model), ask(&model));
        costs.extend([a, b, c].map(|response| response.tokens.total()));
    }
    assert_eq!(costs.iter().sum::<u64>(), 3 * costs[0]);
    assert_eq!((server.most_at_once(), costs[0] > 2000), (1, true));
}
