//! One meter's count, as it is stored.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use umpire_model::{Lease, Meter};

pub(crate) const CHANGES_REMEMBERED: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    /// As the last writer saw it.
    pub(crate) meter: Meter,
    pub(crate) used: u64,
    pub(crate) changes: u64,
    /// The ids of the last changes, by which a writer whose acknowledgement was lost knows its own.
    pub(crate) recent: VecDeque<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) leases: Vec<Lease>,
    /// The tokens that the last call asked for, whether or not it got them.
    #[serde(default)]
    pub(crate) last_call: u64,
}

impl Tally {
    pub(crate) fn new(meter: &Meter) -> Tally {
        Tally {
            meter: meter.clone(),
            used: 0,
            changes: 0,
            recent: VecDeque::new(),
            leases: Vec::new(),
            last_call: 0,
        }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.used.saturating_sub(Lease::held(&self.leases))
    }

    pub(crate) fn is_blocked(&self, meter: &Meter) -> bool {
        self.spent().saturating_add(self.last_call.max(1)) > meter.limit
    }

    /// The count with `tokens` more, if that is within the limit.
    pub(crate) fn with(&self, tokens: u64, meter: &Meter) -> Option<u64> {
        self.used
            .checked_add(tokens)
            .filter(|&sum| sum <= meter.limit)
    }

    pub(crate) fn apply(&mut self, id: u64, meter: &Meter, used: u64) {
        self.meter = meter.clone();
        self.used = used;
        self.leases.retain(Lease::is_running);
        self.changes += 1;
        self.recent.push_front(id);
        self.recent.truncate(CHANGES_REMEMBERED);
    }
}
