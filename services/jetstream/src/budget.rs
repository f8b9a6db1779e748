//! Token counts and limits that all workers share.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use umpire_model::{Account, Budget, BudgetConfig, BudgetError, Meter};

use crate::{Bucket, Bus, Edit, Error, Key, Result, Store, WhenFull};

/// A count outlives verdicts, since forgetting it hands its tokens out again.
const KEPT_AT_LEAST: Duration = Duration::from_secs(90 * 24 * 3600);
const CHANGES_REMEMBERED: usize = 32;

/// A reservation is added to the count at once, so a worker that dies leaves it spent.
pub struct SharedBudget {
    config: BudgetConfig,
    tallies: Store<Tally>,
    limits: Store<Limit>,
}

/// One meter as it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reading {
    #[serde(flatten)]
    pub meter: Meter,
    /// Used or reserved.
    pub used: u64,
    /// The limit was set with [`SharedBudget::set_limit`], and the configuration's is ignored.
    pub overridden: bool,
}

#[derive(Serialize, Deserialize)]
struct Tally {
    /// As the last writer saw it.
    meter: Meter,
    used: u64,
    changes: u64,
    /// The ids of the last changes, by which a writer whose acknowledgement was lost knows its own.
    recent: VecDeque<u64>,
}

#[derive(Serialize, Deserialize)]
struct Limit {
    owner: Account,
    tokens: u64,
}

impl Bus {
    pub async fn budget(&self, config: BudgetConfig) -> Result<SharedBudget> {
        let bucket = |name, max_age| Bucket {
            max_age,
            when_full: WhenFull::Refuse,
            ..self.bucket(name)
        };
        let kept = self.config().retention.max(KEPT_AT_LEAST);
        let (tallies, limits) = tokio::try_join!(
            self.store(bucket("budget", kept)),
            self.store(bucket("budget_limits", Duration::ZERO)),
        )?;
        Ok(SharedBudget {
            config,
            tallies,
            limits,
        })
    }
}

impl SharedBudget {
    /// Every current meter that has been charged or given a limit, in order of convoy and agent.
    pub async fn readings(&self) -> Result<Vec<Reading>> {
        let mut readings = HashMap::new();
        for entry in self.tallies.list(&Key::default()).await? {
            let Tally { meter, used, .. } = entry.value;
            if meter.since == self.config.meter(meter.owner.clone()).since {
                let overridden = false;
                readings.insert(
                    meter.owner.clone(),
                    Reading {
                        meter,
                        used,
                        overridden,
                    },
                );
            }
        }
        for entry in self.limits.list(&Key::default()).await? {
            let Limit { owner, tokens } = entry.value;
            let meter = Meter {
                limit: tokens,
                ..self.config.meter(owner.clone())
            };
            let used = readings.get(&owner).map_or(0, |reading| reading.used);
            readings.insert(
                owner,
                Reading {
                    meter,
                    used,
                    overridden: true,
                },
            );
        }
        let mut readings: Vec<Reading> = readings.into_values().collect();
        readings.sort_by_cached_key(|reading| {
            let Account { convoy, agent } = reading.meter.owner.clone();
            (convoy, agent)
        });
        Ok(readings)
    }

    /// Overrides the configured limit for all workers, or with `None` goes back to it.
    pub async fn set_limit(&self, owner: Account, tokens: Option<u64>) -> Result<()> {
        let key = limit_key(&owner);
        match tokens {
            Some(tokens) => self.limits.put(&key, &Limit { owner, tokens }).await,
            None => {
                self.limits.remove(&key).await?;
                // The count still shows the limit under which it last changed.
                self.change(&self.config.meter(owner), Some).await.map(drop)
            }
        }
    }

    /// Starts the owner's count again from zero.
    pub async fn reset(&self, owner: Account) -> Result<()> {
        let key = tally_key(&self.config.meter(owner));
        self.tallies.remove(&key).await
    }

    /// Applies `change` to the count once, unless it refuses. Returns the new count.
    async fn change(
        &self,
        meter: &Meter,
        change: impl Fn(u64) -> Option<u64>,
    ) -> Result<Option<u64>> {
        let id: u64 = rand::random();
        let mut tried_at = None;
        let edit = |tally: Option<Tally>| {
            let mut tally = tally.unwrap_or_else(|| Tally::new(meter));
            if tally.recent.contains(&id) {
                return (Edit::Keep, Some(tally.used));
            }
            let Some(used) = change(tally.used) else {
                return (Edit::Keep, None);
            };
            // Our last try may have been stored and forgotten since. Charging twice is safe, and
            // refunding twice is not.
            let unsure = tried_at.is_some_and(|at| tally.changes > at + CHANGES_REMEMBERED as u64);
            if unsure && used < tally.used {
                return (Edit::Keep, Some(tally.used));
            }
            tried_at = Some(tally.changes);
            tally.apply(id, meter, used);
            (Edit::Put(tally), Some(used))
        };
        self.tallies.update(&tally_key(meter), edit).await
    }
}

#[async_trait]
impl Budget for SharedBudget {
    fn config(&self) -> &BudgetConfig {
        &self.config
    }

    async fn meters(&self, account: &Account) -> Result<Vec<Meter>, BudgetError> {
        let meters = self
            .config
            .meters(account)
            .into_iter()
            .map(|meter| async move {
                let set = self.limits.get(&limit_key(&meter.owner)).await?;
                let limit = set.map_or(meter.limit, |entry| entry.value.tokens);
                Ok(Meter { limit, ..meter })
            });
        try_join_all(meters).await
    }

    async fn used(&self, meter: &Meter) -> Result<u64, BudgetError> {
        let tally = self.tallies.get(&tally_key(meter)).await?;
        Ok(tally.map_or(0, |entry| entry.value.used))
    }

    async fn take(&self, meter: &Meter, tokens: u64) -> Result<bool, BudgetError> {
        let add = |used: u64| used.checked_add(tokens).filter(|&sum| sum <= meter.limit);
        Ok(self.change(meter, add).await?.is_some())
    }

    async fn adjust(&self, meter: &Meter, change: i64) -> Result<u64, BudgetError> {
        let add = |used: u64| Some(used.saturating_add_signed(change));
        Ok(self.change(meter, add).await?.unwrap_or_default())
    }
}

impl Tally {
    fn new(meter: &Meter) -> Tally {
        Tally {
            meter: meter.clone(),
            used: 0,
            changes: 0,
            recent: VecDeque::new(),
        }
    }

    fn apply(&mut self, id: u64, meter: &Meter, used: u64) {
        self.meter = meter.clone();
        self.used = used;
        self.changes += 1;
        self.recent.push_front(id);
        self.recent.truncate(CHANGES_REMEMBERED);
    }
}

impl From<Error> for BudgetError {
    fn from(error: Error) -> BudgetError {
        BudgetError::Unavailable(error.to_string())
    }
}

fn tally_key(meter: &Meter) -> Key {
    Key::new([meter.key().as_str()])
}

/// A limit holds for every period of its owner's meter.
fn limit_key(owner: &Account) -> Key {
    tally_key(&Meter {
        owner: owner.clone(),
        since: None,
        limit: 0,
    })
}
