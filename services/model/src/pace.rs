//! Keeps one process within a provider's rates. The shared limit on spending is the budget.

use std::num::NonZeroU32;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::ModelConfig;

pub(crate) struct Pacer {
    requests: Option<Rate>,
    tokens: Option<Rate>,
}

struct Rate {
    limiter: DefaultDirectRateLimiter,
    burst: NonZeroU32,
}

impl Pacer {
    pub(crate) fn new(config: &ModelConfig) -> Pacer {
        Pacer {
            requests: config.requests_per_minute.map(Rate::per_minute),
            tokens: config.tokens_per_minute.map(Rate::per_minute),
        }
    }

    /// Waits until one request of this many tokens may go.
    pub(crate) async fn admit(&self, tokens: u64) {
        if let Some(rate) = &self.tokens {
            rate.take(u32::try_from(tokens).unwrap_or(u32::MAX)).await;
        }
        if let Some(rate) = &self.requests {
            rate.take(1).await;
        }
    }
}

impl Rate {
    fn per_minute(count: NonZeroU32) -> Rate {
        // A limiter starts full, so a whole minute's burst would double the first minute's rate.
        let burst = NonZeroU32::new(count.get() / 10).unwrap_or(NonZeroU32::MIN);
        Rate {
            limiter: RateLimiter::direct(Quota::per_minute(count).allow_burst(burst)),
            burst,
        }
    }

    /// Takes `count` a burst at a time, since the limiter refuses more than that outright.
    async fn take(&self, mut count: u32) {
        while let Some(part) = NonZeroU32::new(count.min(self.burst.get())) {
            let taken = self.limiter.until_n_ready(part).await;
            taken.expect("a part is never larger than the burst");
            count -= part.get();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_request_uses_up_its_share_of_both_rates() {
        let pacer = Pacer::new(&ModelConfig {
            requests_per_minute: NonZeroU32::new(1),
            tokens_per_minute: NonZeroU32::new(1000),
            ..ModelConfig::default()
        });
        // One more than the burst of 100, which the limiter alone would refuse.
        pacer.admit(101).await;
        assert!(pacer.requests.unwrap().limiter.check().is_err());
        let tokens = pacer.tokens.unwrap();
        assert!(tokens.limiter.check_n(tokens.burst).unwrap().is_err());
    }
}
