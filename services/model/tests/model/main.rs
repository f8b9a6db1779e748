//! The clients against a scripted server, the budget's rules, and the batch files.

#![expect(clippy::unwrap_used, reason = "a helper's failure is a test's failure")]

mod batches;
mod budgets;
mod outages;
mod providers;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use umpire_model::*;
use umpire_testkit::model::{Reply, ScriptedModel, dead_url};

const KEY: &str = "a-key-for-tests";

fn prompt(user: &str) -> Prompt {
    Prompt {
        purpose: umpire_model::Purpose::Hunk,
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

fn raw(status: u16, body: Value) -> Reply {
    Reply::Raw(status, Vec::new(), body.to_string())
}

async fn ask_patiently(model: &dyn Model) -> Response {
    let deadline = std::time::Instant::now() + Duration::from_secs(3600);
    (model.complete_by(&prompt("Well?"), &Account::default(), deadline)).await
}
