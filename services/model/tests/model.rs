//! The clients against a scripted server, the budget's rules, and the batch files.

#![expect(clippy::unwrap_used, reason = "a helper's failure is a test's failure")]

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use umpire_model::*;
use umpire_testkit::model::{Reply, ScriptedModel, dead_url};

const KEY: &str = "a-key-for-tests";
const PROVIDERS: [Provider; 3] = [Provider::OpenAi, Provider::Anthropic, Provider::Ollama];

fn prompt(user: &str) -> Prompt {
    Prompt {
        system: "Judge.".to_owned(),
        user: user.to_owned(),
        schema: json!({"properties": {"choice": {"enum": ["both", "none"]}}}),
    }
}

fn account(convoy: &str, agent: &str) -> Account {
    let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
    Account {
        convoy: named(convoy),
        agent: named(agent),
    }
}

fn settings(url: &str) -> ModelConfig {
    ModelConfig {
        name: Some("scripted".to_owned()),
        url: Some(url.to_owned()),
        retry_wait: Duration::from_millis(1),
        cooldown: Duration::from_secs(3600),
        ..ModelConfig::default()
    }
}

fn budget(per_convoy: u64, per_agent: u64) -> Arc<MemoryBudget> {
    Arc::new(MemoryBudget::new(BudgetConfig {
        per_convoy,
        per_agent,
        ..BudgetConfig::default()
    }))
}

fn client(config: ModelConfig) -> Client {
    Client::new(config, budget(0, 0), |_| Some(KEY.to_owned())).unwrap()
}

async fn ask(model: &dyn Model) -> Response {
    model.complete(&prompt("Well?"), &Account::default()).await
}

async fn failure(model: &dyn Model) -> String {
    ask(model).await.text.unwrap_err().to_string()
}

#[tokio::test]
async fn each_provider_gets_the_schema_and_key_and_reports_usage() {
    let wires = [
        ("/v1/chat/completions", "authorization", "/max_tokens"),
        ("/v1/messages", "x-api-key", "/max_tokens"),
        ("/api/chat", "authorization", "/options/num_predict"),
    ];
    for (provider, (path, header, limit)) in PROVIDERS.into_iter().zip(wires) {
        let server = ScriptedModel::always(Reply::Text("{}".to_owned()));
        let model = client(ModelConfig {
            provider,
            ..settings(server.url())
        });
        let response = ask(&model).await;
        assert_eq!(response.text.as_deref(), Ok("{}"));
        assert_eq!((response.tokens.input, response.tokens.output), (500, 50));
        let request = &server.requests()[0];
        assert_eq!(request.path, path);
        assert!(request.headers[header].to_str().unwrap().ends_with(KEY));
        assert_eq!(request.choices(), ["both", "none"]);
        assert_eq!(request.body.pointer(limit), Some(&json!(2000)));
        assert_eq!(request.body.get("temperature"), None);

        server.switch_to(Reply::CutOff("{}".to_owned()));
        assert!(failure(&model).await.contains("cut off"));
    }
}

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
async fn the_key_follows_no_redirect_and_appears_in_no_error() {
    let elsewhere = ScriptedModel::always(Reply::Agree);
    let moved = vec![("location", elsewhere.url().to_owned())];
    let body = json!({"error": {"message": format!("bad key {KEY}\u{1b}[2J")}});
    let server = ScriptedModel::always(Reply::Raw(307, moved, body.to_string()));
    let error = failure(&client(settings(server.url()))).await;
    assert_eq!(error, "the server answered 307: bad key [key] [2J");
    assert_eq!(elsewhere.calls(), 0);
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

#[test]
fn a_hosted_provider_needs_its_key_at_start_up() {
    let config = ModelConfig {
        provider: Provider::Anthropic,
        url: None,
        ..settings("")
    };
    let error = Client::new(config, budget(0, 0), |_| None).err().unwrap();
    assert!(error.to_string().contains("ANTHROPIC_API_KEY"));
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

#[test]
fn writers_at_once_leave_each_question_in_the_file_whole_and_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("questions.jsonl");
    let write_all = || {
        let model = Recorded::new(settings(""), Answers::default(), budget(0, 0));
        let model = model.with_questions(Some(file.clone()));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        for number in 0..10 {
            let prompt = prompt(&number.to_string().repeat(9000));
            let response = runtime.block_on(model.complete(&prompt, &Account::default()));
            assert_eq!(response.text, Err(ModelError::Deferred));
        }
    };
    std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(write_all)).map(drop));
    let text = std::fs::read_to_string(&file).unwrap();
    assert_eq!(text.lines().count(), 10);
    for line in text.lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["url"], "/v1/chat/completions");
        let user = line["body"]["messages"][1]["content"].as_str().unwrap();
        assert_eq!(line["custom_id"], prompt(user).id());
    }
}

#[tokio::test]
async fn a_recorded_reply_with_no_usage_is_counted_by_the_tokenizer() {
    let body =
        json!({"choices": [{"finish_reason": "stop", "message": {"content": "hello world"}}]});
    let answered = json!({"custom_id": prompt("Well?").id(), "response": {"body": body}});
    let failed = json!({"custom_id": prompt("No?").id(), "response": null, "error": {}});
    let text = format!("{answered}\r\n{failed}\r\n\r\n");
    let model = Recorded::new(settings(""), Answers::parse(&text).unwrap(), budget(0, 0));
    let response = ask(&model).await;
    assert_eq!(response.text.as_deref(), Ok("hello world"));
    assert_eq!(response.tokens.output, 2);
    let other = model.complete(&prompt("No?"), &Account::default()).await;
    assert_eq!(other.text, Err(ModelError::NotRecorded));
}

#[test]
fn a_faulty_line_of_answers_is_named() {
    let error = Answers::parse("\n{\"custom_id\": \"a\", \"body\": {}}").unwrap_err();
    assert!(error.to_string().starts_with("line 2 "));
}
