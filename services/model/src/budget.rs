//! Token budgets: reserve before a call, settle from what it used.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Counters of tokens. A store supplies the first four methods; the rules are the same for all.
#[async_trait]
pub trait Budget: Send + Sync {
    fn config(&self) -> &BudgetConfig;

    /// What the meter shows: tokens used or reserved.
    async fn used(&self, meter: &Meter) -> Result<u64, BudgetError>;

    /// Adds `tokens` in one step if the sum stays within the meter's limit, and says if it did.
    async fn take(&self, meter: &Meter, tokens: u64) -> Result<bool, BudgetError>;

    /// Adds `change` whatever the limit, stopping at zero, and returns the sum.
    async fn adjust(&self, meter: &Meter, change: i64) -> Result<u64, BudgetError>;

    /// The meters that `account` is charged to. A store may hold limits of its own.
    async fn meters(&self, account: &Account) -> Result<Vec<Meter>, BudgetError> {
        Ok(self.config().meters(account))
    }

    /// Fails if one of the account's meters has nothing left.
    async fn check(&self, account: &Account) -> Result<(), BudgetError> {
        for meter in self.meters(account).await? {
            let used = self.used(&meter).await?;
            if used >= meter.limit {
                return Err(BudgetError::Exhausted(format!(
                    "{meter} has spent its budget: {used} of {} tokens",
                    meter.limit
                )));
            }
        }
        Ok(())
    }

    /// Sets `tokens` aside on all of the account's meters, or on none.
    async fn reserve(&self, account: &Account, tokens: u64) -> Result<Reservation, BudgetError> {
        let mut held = Reservation {
            meters: Vec::new(),
            tokens,
        };
        for meter in self.meters(account).await? {
            let refusal = match self.take(&meter, tokens).await {
                Ok(true) => {
                    held.meters.push(meter);
                    continue;
                }
                Ok(false) => BudgetError::Exhausted(format!(
                    "{meter} has too little of its {} tokens left for a call that may use {tokens}",
                    meter.limit
                )),
                Err(error) => error,
            };
            self.settle(held, 0).await;
            return Err(refusal);
        }
        Ok(held)
    }

    /// Replaces a reservation with what was used. Returns a warning for each meter that is nearly
    /// spent. A meter that cannot be reached keeps the whole reservation.
    async fn settle(&self, reservation: Reservation, used: u64) -> Vec<String> {
        let signed = |tokens: u64| i64::try_from(tokens).unwrap_or(i64::MAX);
        let change = signed(used) - signed(reservation.tokens);
        let percent = self.config().warn_percent;
        let mut warnings = Vec::new();
        for meter in &reservation.meters {
            match self.adjust(meter, change).await {
                Ok(total) if meter.has_reached(total, percent) => warnings.push(format!(
                    "{meter} has used {percent}% or more of its {} tokens",
                    meter.limit
                )),
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "a reservation was not settled"),
            }
        }
        warnings
    }
}

/// Who pays for a call: the event's convoy and the source's agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Account {
    pub convoy: Option<String>,
    pub agent: Option<String>,
}

/// One counter and its limit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meter {
    /// A whole convoy, one agent in a convoy, or, with no convoy, the default budget or one
    /// agent's share of it.
    pub owner: Account,
    /// When this count began, in Unix seconds. A convoy's count never starts again.
    pub since: Option<u64>,
    pub limit: u64,
}

/// Tokens set aside for one attempt. If it is never settled, they stay spent.
#[derive(Debug)]
#[must_use]
pub struct Reservation {
    meters: Vec<Meter>,
    tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BudgetError {
    #[error("{0}")]
    Exhausted(String),
    /// The counters could not be read or written, so nothing may be spent.
    #[error("the token budget cannot be reached: {0}")]
    Unavailable(String),
}

/// The `[budget]` section of the configuration, in tokens.
#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    pub warn_percent: u8,
    pub when_exhausted: WhenExhausted,
    /// Limits for named convoys.
    pub convoys: BTreeMap<String, u64>,
    /// Limits for named agents.
    pub agents: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WhenExhausted {
    /// Every merge request of the account escalates.
    #[default]
    Escalate,
    /// Rules go on deciding; only hunks that need the model escalate.
    RulesOnly,
}

/// A budget that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryBudget {
    config: BudgetConfig,
    counts: Mutex<HashMap<Meter, u64>>,
}

impl Default for BudgetConfig {
    fn default() -> Self {
        BudgetConfig {
            per_convoy: 500_000,
            per_agent: 100_000,
            default: 500_000,
            default_period: Duration::from_secs(24 * 3600),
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

    /// The meters that `account` is charged to now: its convoy's or the default, then its agent's.
    pub fn meters(&self, account: &Account) -> Vec<Meter> {
        let whole = Account {
            convoy: account.convoy.clone(),
            agent: None,
        };
        let agent = account.agent.is_some().then(|| account.clone());
        let owners = [Some(whole), agent].into_iter().flatten();
        owners.map(|owner| self.meter(owner)).collect()
    }

    /// The current meter of exactly this owner.
    pub fn meter(&self, owner: Account) -> Meter {
        let limit = match (&owner.convoy, &owner.agent) {
            (_, Some(agent)) => self.agents.get(agent).unwrap_or(&self.per_agent),
            (Some(convoy), None) => self.convoys.get(convoy).unwrap_or(&self.per_convoy),
            (None, None) => &self.default,
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let into_period = now.as_secs().checked_rem(self.default_period.as_secs());
        Meter {
            since: into_period
                .filter(|_| owner.convoy.is_none())
                .map(|elapsed| now.as_secs() - elapsed),
            limit: *limit,
            owner,
        }
    }
}

impl Meter {
    /// 64 hex digits that name the counter. A new limit keeps the count.
    pub fn key(&self) -> String {
        let identity = serde_json::json!([self.owner.convoy, self.owner.agent, self.since]);
        hex::encode(Sha256::digest(identity.to_string()))
    }

    fn has_reached(&self, used: u64, percent: u8) -> bool {
        u128::from(used) * 100 >= u128::from(self.limit) * u128::from(percent)
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.owner.convoy, &self.owner.agent) {
            (Some(convoy), Some(agent)) => write!(f, "agent {agent:?} in convoy {convoy:?}"),
            (Some(convoy), None) => write!(f, "convoy {convoy:?}"),
            (None, Some(agent)) => write!(f, "agent {agent:?}"),
            (None, None) => f.write_str("the default account"),
        }
    }
}

impl Reservation {
    pub fn tokens(&self) -> u64 {
        self.tokens
    }
}

impl MemoryBudget {
    pub fn new(config: BudgetConfig) -> Self {
        MemoryBudget {
            config,
            counts: Mutex::default(),
        }
    }

    fn counts(&self) -> MutexGuard<'_, HashMap<Meter, u64>> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Budget for MemoryBudget {
    fn config(&self) -> &BudgetConfig {
        &self.config
    }

    async fn used(&self, meter: &Meter) -> Result<u64, BudgetError> {
        Ok(self.counts().get(meter).copied().unwrap_or(0))
    }

    async fn take(&self, meter: &Meter, tokens: u64) -> Result<bool, BudgetError> {
        let mut counts = self.counts();
        let count = counts.entry(meter.clone()).or_default();
        let sum = count.saturating_add(tokens);
        let fits = sum <= meter.limit;
        if fits {
            *count = sum;
        }
        Ok(fits)
    }

    async fn adjust(&self, meter: &Meter, change: i64) -> Result<u64, BudgetError> {
        let mut counts = self.counts();
        let count = counts.entry(meter.clone()).or_default();
        *count = count.saturating_add_signed(change);
        Ok(*count)
    }
}
