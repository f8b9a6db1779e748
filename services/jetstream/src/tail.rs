//! Reading a stream in order without taking anything from it.

use std::collections::VecDeque;
use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use futures::StreamExt;
use futures::stream::BoxStream;

use crate::pull::Pull;
use crate::stored::Stored;
use crate::{Bus, Error, Result};

const BATCH: usize = 128;

/// Where following a stream begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    /// With the oldest message that is still kept.
    Start,
    /// With the message after this sequence number.
    After(u64),
}

pub(crate) enum Tailed {
    Message(Stored),
    CaughtUp,
}

/// A throwaway consumer, made anew from the last message seen whenever anything goes wrong.
struct Tail {
    bus: Bus,
    stream: String,
    filter: String,
    seen: u64,
    consumer: Option<PullConsumer>,
    /// Messages that the present consumer has delivered, by which a gap shows.
    received: u64,
    pending: u64,
    caught_up: bool,
    ready: VecDeque<Tailed>,
}

impl Bus {
    pub(crate) fn tail(
        &self,
        stream: String,
        filter: String,
        since: Since,
    ) -> BoxStream<'static, Result<Tailed>> {
        let tail = Tail {
            bus: self.clone(),
            stream,
            filter,
            seen: match since {
                Since::Start => 0,
                Since::After(sequence) => sequence,
            },
            consumer: None,
            received: 0,
            pending: 0,
            caught_up: false,
            ready: VecDeque::new(),
        };
        futures::stream::unfold(tail, |mut tail| async { Some((tail.next().await, tail)) }).boxed()
    }
}

impl Tail {
    async fn next(&mut self) -> Result<Tailed> {
        loop {
            if let Some(next) = self.ready.pop_front() {
                return Ok(next);
            }
            match self.consumer.take() {
                None => self.open().await?,
                Some(consumer) => match self.read(&consumer).await {
                    Ok(()) => self.consumer = Some(consumer),
                    Err(error) => {
                        tracing::debug!(%error, self.stream, "reading on from a new consumer")
                    }
                },
            }
            if !self.caught_up && self.pending == 0 && self.consumer.is_some() {
                self.caught_up = true;
                self.ready.push_back(Tailed::CaughtUp);
            }
        }
    }

    async fn open(&mut self) -> Result<()> {
        let config = || pull::Config {
            name: Some(format!("tail-{:x}", rand::random::<u64>())),
            filter_subject: self.filter.clone(),
            deliver_policy: DeliverPolicy::ByStartSequence {
                start_sequence: self.seen + 1,
            },
            ack_policy: AckPolicy::None,
            inactive_threshold: Duration::from_secs(10),
            memory_storage: true,
            num_replicas: 1,
            ..pull::Config::default()
        };
        let create = || async {
            let created = self
                .bus
                .jetstream()
                .create_consumer_on_stream(config(), &self.stream);
            created.await.map_err(Error::unavailable)
        };
        let consumer = self
            .bus
            .retry(&format!("read {}", self.stream), create)
            .await?;
        self.pending = consumer.cached_info().num_pending;
        self.received = 0;
        self.consumer = Some(consumer);
        Ok(())
    }

    /// Asks for no more than is known to wait, so that a batch never sits half full.
    async fn read(&mut self, consumer: &PullConsumer) -> Result<()> {
        let size = usize::try_from(self.pending).map_or(BATCH, |n| n.clamp(1, BATCH));
        let before = self.received;
        let mut pull = Pull::start(consumer, size).await?;
        while let Some(message) = pull.next().await? {
            let info = message.info().map_err(Error::unavailable)?;
            self.received += 1;
            if info.consumer_sequence != self.received {
                return Err(Error::unavailable("a message went missing on its way"));
            }
            (self.seen, self.pending) = (info.stream_sequence, info.pending);
            self.ready
                .push_back(Tailed::Message(Stored::delivered(&message)?));
        }
        if self.received == before {
            let info = consumer.get_info().await.map_err(Error::unavailable)?;
            if info.delivered.consumer_sequence != self.received {
                return Err(Error::unavailable("a message went missing on its way"));
            }
            self.pending = info.num_pending;
        }
        Ok(())
    }
}
