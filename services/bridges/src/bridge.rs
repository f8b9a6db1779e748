//! What every bridge is, and how one is run.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

/// Carries a queue's conflicts to the workers, and their verdicts back.
#[async_trait]
pub trait Bridge: Send + Sync {
    /// Moves every known conflict on as far as it can go, and then looks for new ones.
    ///
    /// Returns what went wrong with single requests, none of which may hold up another. A pass can
    /// be cut short anywhere, so each of its steps has to be safe to repeat.
    async fn pass(&self) -> anyhow::Result<Vec<anyhow::Error>>;
}

/// A bridge's passes, and the problems that the last one left.
pub struct Passes {
    bridge: Box<dyn Bridge>,
    problems: HashSet<String>,
}

impl Passes {
    pub fn of(bridge: impl Bridge + 'static) -> Passes {
        Passes {
            bridge: Box::new(bridge),
            problems: HashSet::new(),
        }
    }

    /// Makes one pass, and says whether it met no problem.
    pub async fn once(&mut self) -> anyhow::Result<bool> {
        let problems = self.bridge.pass().await?;
        let problems: HashSet<String> = problems.iter().map(|it| format!("{it:#}")).collect();
        // A fault in a file lasts until someone mends it, and needs saying once.
        for problem in problems.difference(&self.problems) {
            tracing::warn!(problem, "left for the next pass");
        }
        self.problems = problems;
        Ok(self.problems.is_empty())
    }

    /// Makes passes, with `rest` between them, until `stop` is cancelled.
    pub async fn until(&mut self, stop: &CancellationToken, rest: Duration) -> anyhow::Result<()> {
        loop {
            self.once().await?;
            if stop
                .run_until_cancelled(tokio::time::sleep(rest))
                .await
                .is_none()
            {
                return Ok(());
            }
        }
    }
}
