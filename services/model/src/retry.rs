//! When to try again. This is the only file that uses `backoff`, which is unmaintained.

use std::time::Duration;

use backoff::backoff::Backoff;
use backoff::{ExponentialBackoff, ExponentialBackoffBuilder};

use crate::ModelConfig;

/// A server that asks for a longer wait counts as down for that long.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The waits between the attempts of one call.
pub(crate) struct Retries {
    // Counted here, because `backoff` would follow a server's Retry-After for ever.
    left: u32,
    waits: ExponentialBackoff,
}

impl Retries {
    pub(crate) fn new(config: &ModelConfig) -> Retries {
        Retries {
            left: config.retries,
            waits: ExponentialBackoffBuilder::new()
                .with_initial_interval(config.retry_wait.min(LONGEST_WAIT))
                .with_multiplier(2.0)
                .with_max_interval(LONGEST_WAIT)
                .with_max_elapsed_time(None)
                .build(),
        }
    }

    /// How long to wait, given the wait that the server asked for. `None` means give up.
    pub(crate) fn next_wait(&mut self, asked: Option<Duration>) -> Option<Duration> {
        self.left = self.left.checked_sub(1)?;
        let asked = asked.unwrap_or_default();
        let jittered = self.waits.next_backoff()?;
        (asked <= LONGEST_WAIT).then(|| jittered.max(asked))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_wait_is_kept_but_earns_no_further_attempt() {
        let mut retries = Retries::new(&ModelConfig::default());
        let asked = Some(Duration::from_secs(7));
        let waits = [(); 3].map(|()| retries.next_wait(asked));
        assert_eq!(waits, [asked, asked, None]);
    }

    #[test]
    fn a_long_wait_is_giving_up() {
        let mut retries = Retries::new(&ModelConfig::default());
        assert_eq!(retries.next_wait(Some(Duration::from_secs(3600))), None);
    }
}
