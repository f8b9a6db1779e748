//! A convoy's budget file, which the agents and Umpire draw on together.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umpire_contracts::Tokens;

use crate::files;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BudgetFile {
    #[serde(default = "usual::<500_000>")]
    max_tokens_per_convoy: u64,
    #[serde(default = "usual::<100_000>")]
    max_tokens_per_agent: u64,
    #[serde(default)]
    current_usage: Usage,
    /// Umpire's part of the usage, by event. It is written with the totals, so none counts twice.
    #[serde(default)]
    umpire_charges: BTreeMap<String, Charge>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    convoy_total: Tokens,
    per_agent: BTreeMap<String, Tokens>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Charge {
    agent: Option<String>,
    tokens: u64,
}

impl BudgetFile {
    /// What Umpire may spend in all, for the convoy or one agent: the limit, less what others used.
    pub(super) fn share(&self, agent: Option<&str>) -> u64 {
        let usage = &self.current_usage;
        let (limit, used) = match agent {
            Some(agent) => (self.max_tokens_per_agent, usage.per_agent.get(agent)),
            None => (self.max_tokens_per_convoy, Some(&usage.convoy_total)),
        };
        let charges = self.umpire_charges.values();
        let own = charges.filter(|charge| agent.is_none() || charge.agent.as_deref() == agent);
        let own = own.fold(0, |sum, charge| charge.tokens.saturating_add(sum));
        limit.saturating_sub(used.map_or(0, |used| used.total()).saturating_sub(own))
    }

    /// Adds an event's tokens to the file, once.
    pub(super) fn charge(
        file: &Path,
        event: &str,
        agent: Option<&str>,
        tokens: Tokens,
    ) -> anyhow::Result<()> {
        let mut budget: BudgetFile = files::read(file)?;
        let charge = Charge {
            agent: agent.map(str::to_owned),
            tokens: tokens.total(),
        };
        let earlier = budget.umpire_charges.insert(event.to_owned(), charge);
        if earlier.is_some() {
            return Ok(());
        }
        let usage = &mut budget.current_usage;
        usage.convoy_total += tokens;
        if let Some(agent) = agent {
            *usage.per_agent.entry(agent.to_owned()).or_default() += tokens;
        }
        let now = format!("{:.3}", Timestamp::now());
        budget.rest.insert("updatedAt".to_owned(), now.into());
        files::write(file, &budget)
    }
}

fn usual<const TOKENS: u64>() -> u64 {
    TOKENS
}
