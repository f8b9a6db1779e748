//! What may be spent, whichever store keeps the counts.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::config::BudgetConfig;
use super::meter::{Account, Meter};

/// Counters of tokens. A store supplies the first four methods; the rules are the same for all.
///
/// A store that also supplies the next four can tell tokens that are spent from those that calls in
/// flight have set aside, so that a call can wait for those to settle.
#[async_trait]
pub trait Budget: Send + Sync {
    fn config(&self) -> &BudgetConfig;

    /// What the meter shows: tokens used or reserved.
    async fn used(&self, meter: &Meter) -> Result<u64, BudgetError>;

    /// Adds `tokens` in one step if the sum stays within the meter's limit, and says if it did.
    async fn take(&self, meter: &Meter, tokens: u64) -> Result<bool, BudgetError>;

    /// Adds `change` whatever the limit, stopping at zero, and returns the sum.
    async fn adjust(&self, meter: &Meter, change: i64) -> Result<u64, BudgetError>;

    /// What the meter shows, less what running leases hold.
    async fn spent(&self, meter: &Meter) -> Result<u64, BudgetError> {
        self.used(meter).await
    }

    /// Like [`Budget::take`], and notes the lease in the same step.
    async fn take_on_lease(&self, meter: &Meter, lease: Lease) -> Result<bool, BudgetError> {
        self.take(meter, lease.tokens).await
    }

    async fn extend_lease(&self, _meter: &Meter, _lease: Lease) -> Result<(), BudgetError> {
        Ok(())
    }

    /// Like [`Budget::adjust`], and forgets the lease in the same step.
    async fn end_lease(
        &self,
        meter: &Meter,
        _lease: Lease,
        change: i64,
    ) -> Result<u64, BudgetError> {
        self.adjust(meter, change).await
    }

    /// The meters that `account` is charged to. A store may hold limits of its own.
    async fn meters(&self, account: &Account) -> Result<Vec<Meter>, BudgetError> {
        Ok(self.config().meters(account))
    }

    /// Fails if one of the account's meters has nothing left.
    async fn check(&self, account: &Account) -> Result<(), BudgetError> {
        for meter in self.meters(account).await? {
            let spent = self.spent(&meter).await?;
            if spent >= meter.limit {
                return Err(BudgetError::Exhausted(format!(
                    "{meter} has spent its budget: {spent} of {} tokens; {}",
                    meter.limit,
                    meter.remedy(0)
                )));
            }
        }
        Ok(())
    }

    /// Sets `tokens` aside on all of the account's meters, or on none. They count as spent.
    async fn reserve(&self, account: &Account, tokens: u64) -> Result<Reservation, BudgetError> {
        let reserved = set_aside(self, account, Lease::new(tokens, Duration::ZERO)).await?;
        reserved.map_err(|meter| too_little(&meter, tokens))
    }

    /// Like [`Budget::reserve`], but they count as spent only once [`Lease::TERM`] has passed with no
    /// [`Budget::renew`]. Nothing if the tokens may fit once other leases have been settled.
    async fn lease(
        &self,
        account: &Account,
        tokens: u64,
    ) -> Result<Option<Reservation>, BudgetError> {
        match set_aside(self, account, Lease::new(tokens, Lease::TERM)).await? {
            Ok(reservation) => Ok(Some(reservation)),
            Err(meter) if self.spent(&meter).await?.saturating_add(tokens) <= meter.limit => {
                Ok(None)
            }
            Err(meter) => Err(too_little(&meter, tokens)),
        }
    }

    /// Says that the call is still in flight.
    async fn renew(&self, reservation: &Reservation) {
        let until = Timestamp::now() + Lease::TERM;
        for meter in &reservation.meters {
            let lease = Lease {
                until,
                ..reservation.lease
            };
            if let Err(error) = self.extend_lease(meter, lease).await {
                tracing::warn!(%error, "a reservation was not renewed");
            }
        }
    }

    /// Replaces a reservation with what was used. Returns a warning for each meter that is nearly
    /// spent. A meter that cannot be reached keeps the whole reservation.
    async fn settle(&self, reservation: Reservation, used: u64) -> Vec<String> {
        let signed = |tokens: u64| i64::try_from(tokens).unwrap_or(i64::MAX);
        let change = signed(used) - signed(reservation.tokens());
        let percent = self.config().warn_percent;
        let mut warnings = Vec::new();
        for meter in &reservation.meters {
            match self.end_lease(meter, reservation.lease, change).await {
                Ok(total) if meter.has_reached(total, percent) => {
                    let spent = self.spent(meter).await.unwrap_or(total);
                    warnings.extend(meter.has_reached(spent, percent).then(|| {
                        format!(
                            "{meter} has used {percent}% or more of its {} tokens",
                            meter.limit
                        )
                    }));
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "a reservation was not settled"),
            }
        }
        warnings
    }
}

/// Tokens set aside for one attempt. If it is never settled, they stay spent.
#[derive(Debug)]
#[must_use]
pub struct Reservation {
    meters: Vec<Meter>,
    lease: Lease,
}

/// A reservation as a meter notes it. One that has run out belongs to a worker that died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub id: u64,
    pub tokens: u64,
    pub until: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum BudgetError {
    #[error("{0}")]
    Exhausted(String),
    /// The counters could not be read or written, so nothing may be spent.
    #[error("the token budget cannot be reached: {0}")]
    Unavailable(String),
}

impl Reservation {
    pub fn tokens(&self) -> u64 {
        self.lease.tokens
    }
}

impl Lease {
    pub const TERM: Duration = Duration::from_secs(15);

    fn new(tokens: u64, term: Duration) -> Lease {
        let (id, until) = (rand::random(), Timestamp::now() + term);
        Lease { id, tokens, until }
    }

    pub fn is_running(&self) -> bool {
        Timestamp::now() < self.until
    }

    /// The tokens of those that are running.
    pub fn held(leases: &[Lease]) -> u64 {
        let running = leases.iter().filter(|lease| lease.is_running());
        running.fold(0, |sum, lease| lease.tokens.saturating_add(sum))
    }

    /// Takes the place of its earlier self, if that is there.
    pub fn replace_in(self, leases: &mut [Lease]) {
        (leases.iter_mut().filter(|it| it.id == self.id)).for_each(|it| *it = self);
    }
}

/// The inner error is the meter that has no room.
async fn set_aside(
    budget: &(impl Budget + ?Sized),
    account: &Account,
    lease: Lease,
) -> Result<Result<Reservation, Meter>, BudgetError> {
    let mut held = Reservation {
        meters: Vec::new(),
        lease,
    };
    for meter in budget.meters(account).await? {
        match budget.take_on_lease(&meter, lease).await {
            Ok(true) => held.meters.push(meter),
            refused => {
                budget.settle(held, 0).await;
                return refused.map(|_| Err(meter));
            }
        }
    }
    Ok(Ok(held))
}

fn too_little(meter: &Meter, tokens: u64) -> BudgetError {
    BudgetError::Exhausted(format!(
        "{meter} has too little of its {} tokens left for a call that may use {tokens}; {}",
        meter.limit,
        meter.remedy(tokens)
    ))
}
