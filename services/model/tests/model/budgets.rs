//! What a call is charged, and when it is refused.

use super::*;

#[tokio::test]
async fn a_timeout_keeps_its_reservation_and_a_refused_connection_does_not() {
    let server = ScriptedModel::always(Reply::Hang);
    for (url, is_charged) in [(server.url(), true), (&dead_url(), false)] {
        let config = ModelConfig {
            timeout: Duration::from_millis(if is_charged { 100 } else { 60_000 }),
            retries: 0,
            ..settings(url)
        };
        let budget = budget(0, 0);
        let response = ask(&Client::new(config, budget.clone(), |_| None).unwrap()).await;
        assert!(matches!(response.text, Err(ModelError::Unavailable(_))));
        let used = budget
            .used(&budget.config().meter(Account::default()))
            .await;
        assert_eq!(used, Ok(response.tokens.total()));
        assert_eq!(response.tokens.total() > 2000, is_charged);
    }
}

#[tokio::test]
async fn nothing_is_sent_that_is_too_long_or_cannot_be_paid_for() {
    let server = ScriptedModel::always(Reply::Agree);
    let model = client(settings(server.url()));
    let long = model
        .complete(&prompt(&"x".repeat(20_000)), &Account::default())
        .await;
    assert!(matches!(long.text, Err(ModelError::TooLarge(_))));
    let unpaid = model.complete(&prompt("Well?"), &account("poor", "")).await;
    assert!(matches!(unpaid.text, Err(ModelError::Budget(_))));
    assert_eq!(server.calls(), 0);
}

#[tokio::test]
async fn a_budget_reserves_on_both_meters_or_neither_and_warns_at_80_percent() {
    let budget = budget(1000, 600);
    let (first, second) = (account("c", "a1"), account("c", "a2"));
    let held = budget.reserve(&first, 600).await.unwrap();
    assert!(budget.reserve(&first, 1).await.is_err());
    assert!(budget.reserve(&second, 401).await.is_err());
    assert_eq!(budget.settle(held, 400).await, [""; 0]);

    let held = budget.reserve(&second, 600).await.unwrap();
    let warnings = budget.settle(held, 400).await;
    assert_eq!(
        warnings,
        ["convoy \"c\" has used 80% or more of its 1000 tokens"]
    );
    assert_eq!(budget.check(&first).await, Ok(()));

    let held = budget.reserve(&second, 10).await.unwrap();
    budget.settle(held, 250).await;
    assert!(budget.check(&first).await.is_err());
    assert_eq!(budget.check(&account("other", "a2")).await, Ok(()));
}

#[tokio::test]
async fn reasoning_that_only_the_total_counts_is_charged() {
    let server = ScriptedModel::always(raw(
        200,
        json!({
            "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "{}"}}],
            "usage": {"prompt_tokens": 500, "completion_tokens": 50, "total_tokens": 1950},
        }),
    ));
    let tokens = ask(&client(settings(server.url()))).await.tokens;
    assert_eq!((tokens.input, tokens.output), (500, 1450));
}

#[tokio::test]
async fn a_convoy_with_a_period_starts_again_and_a_lease_is_not_yet_spent() {
    let config = BudgetConfig {
        convoy_period: Duration::from_secs(3600),
        ..BudgetConfig::default()
    };
    let starts = |config: &BudgetConfig| config.meter(account("c", "a1")).since;
    assert_eq!(starts(&config).map(|since| since % 3600), Some(0));
    assert_eq!(starts(&BudgetConfig::default()), None);

    let (budget, payer) = (budget(1000, 1000), account("c", "a1"));
    let held = budget.lease(&payer, 1000).await.unwrap().unwrap();
    assert_eq!(budget.check(&payer).await, Ok(()));
    assert!(budget.lease(&payer, 600).await.unwrap().is_none());
    budget.settle(held, 500).await;
    assert!(budget.lease(&payer, 600).await.is_err());
}
