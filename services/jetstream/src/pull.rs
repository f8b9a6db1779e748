//! One request for messages.

use std::time::Duration;

use async_nats::jetstream;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use futures::StreamExt;
use tokio::time::{Instant, timeout_at};

use crate::{Error, Result};

/// A pull is short, so that a stop or a lost request costs little.
pub(crate) const PULL: Duration = Duration::from_secs(1);

pub(crate) struct Pull {
    batch: pull::Batch,
    deadline: Instant,
}

impl Pull {
    pub(crate) async fn start(consumer: &PullConsumer, most: usize) -> Result<Pull> {
        let request = consumer.batch().max_messages(most).expires(PULL);
        Ok(Pull {
            batch: request.messages().await.map_err(Error::unavailable)?,
            deadline: Instant::now() + PULL * 3,
        })
    }

    pub(crate) async fn next(&mut self) -> Result<Option<jetstream::Message>> {
        match timeout_at(self.deadline, self.batch.next()).await {
            Ok(next) => next.transpose().map_err(Error::unavailable),
            Err(_) => Err(Error::unavailable("the server did not end a pull")),
        }
    }
}
