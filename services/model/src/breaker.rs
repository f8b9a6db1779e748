//! What one process knows of a provider's outage, so that it is not hammered or paid for it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::providers::Fault;

/// One prompt can upset a healthy server, so a single failed call proves nothing.
const FAILED_CALLS_TO_OPEN: u32 = 3;
/// Attempts that got no reply and are charged all the same, until the provider next answers.
const CHARGED_LOSSES: u32 = 3;
/// A server that asks for more is asked again after this long.
const LONGEST_REST: Duration = Duration::from_secs(300);

pub(crate) struct Breaker {
    cooldown: Duration,
    outage: Mutex<Outage>,
    probe: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Outage {
    /// The last attempt to end failed.
    has_begun: bool,
    failed_calls: u32,
    losses: u32,
    open: Option<Rest>,
}

/// No attempt is made for now.
#[derive(Clone)]
pub(crate) struct Rest {
    pub(crate) until: Instant,
    pub(crate) why: String,
    /// Nothing but time has to pass.
    pub(crate) may_pass: bool,
}

impl Breaker {
    pub(crate) fn new(cooldown: Duration) -> Breaker {
        Breaker {
            cooldown,
            outage: Mutex::default(),
            probe: tokio::sync::Mutex::default(),
        }
    }

    /// Lets an attempt through, or says why not. While attempts fail, they go one at a time, each
    /// for as long as it holds what this returns.
    pub(crate) async fn admit(&self) -> Result<Option<tokio::sync::MutexGuard<'_, ()>>, Rest> {
        if !self.outage().has_begun {
            return Ok(None);
        }
        let probe = self.probe.lock().await;
        let outage = self.outage();
        match &outage.open {
            Some(rest) if Instant::now() < rest.until => Err(rest.clone()),
            _ => Ok(outage.has_begun.then_some(probe)),
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.outage().open.is_some()
    }

    /// The provider answered.
    pub(crate) fn close(&self) {
        *self.outage() = Outage::default();
    }

    pub(crate) fn count_attempt(&self) {
        self.outage().has_begun = true;
    }

    /// An attempt got no reply. Says whether it is one of the few that are charged.
    pub(crate) fn count_loss(&self) -> bool {
        let mut outage = self.outage();
        outage.losses = outage.losses.saturating_add(1);
        outage.losses <= CHARGED_LOSSES
    }

    /// A call used up its attempts, or was told that no call will work.
    pub(crate) fn count_call(&self, fault: &Fault) {
        let mut outage = self.outage();
        outage.has_begun = true;
        outage.failed_calls = outage.failed_calls.saturating_add(1);
        if outage.failed_calls >= FAILED_CALLS_TO_OPEN || !fault.may_pass() {
            let asked = fault.wait.unwrap_or_default().min(LONGEST_REST);
            outage.open = Some(Rest {
                until: Instant::now() + self.cooldown.max(asked),
                why: fault.message.clone(),
                may_pass: fault.may_pass(),
            });
        }
    }

    fn outage(&self) -> MutexGuard<'_, Outage> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
