//! A budget that lasts as long as the process.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;

use super::config::BudgetConfig;
use super::meter::Meter;
use super::rules::{Budget, BudgetError, Lease};

#[derive(Debug, Default)]
pub struct MemoryBudget {
    config: BudgetConfig,
    counts: Mutex<HashMap<Meter, Count>>,
}

#[derive(Debug, Default)]
struct Count {
    used: u64,
    leases: Vec<Lease>,
}

impl MemoryBudget {
    pub fn new(config: BudgetConfig) -> Self {
        MemoryBudget {
            config,
            counts: Mutex::default(),
        }
    }

    fn with<T>(&self, meter: &Meter, edit: impl FnOnce(&mut Count) -> T) -> Result<T, BudgetError> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(edit(counts.entry(meter.clone()).or_default()))
    }
}

impl Count {
    fn take(&mut self, tokens: u64, limit: u64) -> bool {
        let sum = self.used.saturating_add(tokens);
        if sum <= limit {
            self.used = sum;
        }
        sum <= limit
    }

    fn adjust(&mut self, change: i64) -> u64 {
        self.used = self.used.saturating_add_signed(change);
        self.used
    }
}

#[async_trait]
impl Budget for MemoryBudget {
    fn config(&self) -> &BudgetConfig {
        &self.config
    }

    async fn used(&self, meter: &Meter) -> Result<u64, BudgetError> {
        self.with(meter, |count| count.used)
    }

    async fn take(&self, meter: &Meter, tokens: u64) -> Result<bool, BudgetError> {
        self.with(meter, |count| count.take(tokens, meter.limit))
    }

    async fn adjust(&self, meter: &Meter, change: i64) -> Result<u64, BudgetError> {
        self.with(meter, |count| count.adjust(change))
    }

    async fn spent(&self, meter: &Meter) -> Result<u64, BudgetError> {
        self.with(meter, |count| {
            count.used.saturating_sub(Lease::held(&count.leases))
        })
    }

    async fn take_on_lease(&self, meter: &Meter, lease: Lease) -> Result<bool, BudgetError> {
        self.with(meter, |count| {
            let fits = count.take(lease.tokens, meter.limit);
            count.leases.extend(fits.then_some(lease));
            fits
        })
    }

    async fn extend_lease(&self, meter: &Meter, lease: Lease) -> Result<(), BudgetError> {
        self.with(meter, |count| lease.replace_in(&mut count.leases))
    }

    async fn end_lease(
        &self,
        meter: &Meter,
        lease: Lease,
        change: i64,
    ) -> Result<u64, BudgetError> {
        self.with(meter, |count| {
            count.leases.retain(|it| it.id != lease.id);
            count.adjust(change)
        })
    }
}
