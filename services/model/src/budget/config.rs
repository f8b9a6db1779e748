//! The `[budget]` section of the configuration.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use umpire_contracts::ConflictEvent;

use super::meter::{Account, Meter};

/// Limits are in tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetConfig {
    pub per_convoy: u64,
    /// For each agent within a convoy, or within the default budget.
    pub per_agent: u64,
    /// Shared by all events that name no convoy.
    pub default: u64,
    /// How often the default budget starts again, as it has no end of its own. Zero means never.
    #[serde(with = "humantime_serde")]
    pub default_period: Duration,
    /// How often the budgets of a convoy and its agents start again. Zero means never.
    #[serde(with = "humantime_serde")]
    pub convoy_period: Duration,
    /// Whether a convoy is known as `repo/convoy`, so that each repository has its own.
    pub convoys_per_repo: bool,
    pub warn_percent: u8,
    pub when_exhausted: WhenExhausted,
    /// Limits for named convoys.
    pub convoys: BTreeMap<String, u64>,
    /// Limits for named agents.
    pub agents: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WhenExhausted {
    /// Every merge request of the account escalates.
    #[default]
    Escalate,
    /// Rules go on deciding; only hunks that need the model escalate.
    RulesOnly,
}

impl Default for BudgetConfig {
    fn default() -> Self {
        BudgetConfig {
            per_convoy: 500_000,
            per_agent: 100_000,
            default: 500_000,
            default_period: Duration::from_secs(24 * 3600),
            convoy_period: Duration::ZERO,
            convoys_per_repo: false,
            warn_percent: 80,
            when_exhausted: WhenExhausted::default(),
            convoys: BTreeMap::new(),
            agents: BTreeMap::new(),
        }
    }
}

impl BudgetConfig {
    /// No limit at all, for runs that measure cost.
    pub fn unlimited() -> Self {
        BudgetConfig {
            per_convoy: u64::MAX,
            per_agent: u64::MAX,
            default: u64::MAX,
            ..BudgetConfig::default()
        }
    }

    /// Who pays for an event.
    pub fn account(&self, event: &ConflictEvent) -> Account {
        let (convoy, agent) = (event.convoy.clone(), event.source.agent.clone());
        let mut account = Account { convoy, agent }.named();
        if let Some(convoy) = account.convoy.as_mut().filter(|_| self.convoys_per_repo) {
            *convoy = format!("{}/{convoy}", event.repo);
        }
        account
    }

    /// The meters that `account` is charged to now: its convoy's or the default, then its agent's.
    pub fn meters(&self, account: &Account) -> Vec<Meter> {
        let account = account.clone().named();
        let whole = Account {
            convoy: account.convoy.clone(),
            agent: None,
        };
        let agent = account.agent.is_some().then_some(account);
        let owners = [Some(whole), agent].into_iter().flatten();
        owners.map(|owner| self.meter(owner)).collect()
    }

    /// How often this owner's count starts again. Zero means never.
    pub fn period(&self, owner: &Account) -> Duration {
        match owner.convoy {
            Some(_) => self.convoy_period,
            None => self.default_period,
        }
    }

    /// The current meter of exactly this owner.
    pub fn meter(&self, owner: Account) -> Meter {
        let owner = owner.named();
        let limit = match (&owner.convoy, &owner.agent) {
            (_, Some(agent)) => self.agents.get(agent).unwrap_or(&self.per_agent),
            (Some(convoy), None) => self.convoys.get(convoy).unwrap_or(&self.per_convoy),
            (None, None) => &self.default,
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let into_period = now.as_secs().checked_rem(self.period(&owner).as_secs());
        Meter {
            since: into_period.map(|elapsed| now.as_secs() - elapsed),
            limit: *limit,
            owner,
        }
    }
}
