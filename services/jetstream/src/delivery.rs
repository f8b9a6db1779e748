//! Taking messages from a durable consumer, and keeping them ours until they are done.

use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::{self, AckKind};
use tokio_util::task::AbortOnDropHandle;

use crate::pull::{PULL, Pull};
use crate::store::digest;
use crate::stored::Stored;
use crate::{Bus, Error, Result};

/// A durable reader. Processes that use the same name share its messages.
pub struct Subscription {
    bus: Bus,
    stream: String,
    config: pull::Config,
    consumer: Option<PullConsumer>,
    quiet_pulls: u32,
}

/// A message that is ours for as long as this value lives. Dropped unacknowledged, it is
/// delivered again after the ack wait.
pub struct Delivery {
    pub message: Stored,
    /// 1 on the first delivery.
    pub count: u64,
    /// Messages that waited behind this one.
    pub pending: u64,
    bus: Bus,
    hold: Hold,
}

/// What a consumer believes. The first two are sequence numbers.
#[derive(PartialEq)]
pub(crate) struct Progress {
    pub(crate) finished_up_to: u64,
    pub(crate) delivered_up_to: u64,
    pub(crate) unfinished: u64,
}

enum Hold {
    /// The consumer waits for our answer, and is told meanwhile that we are alive.
    Lent {
        reply: async_nats::Subject,
        _heartbeat: AbortOnDropHandle<()>,
    },
    /// The message is in this stream, but no consumer will deliver it.
    Stranded { stream: String },
}

impl Subscription {
    /// A consumer that nobody has pulled from for `forget_after` is removed; zero keeps it.
    pub(crate) fn new(
        bus: &Bus,
        stream: String,
        owner: &str,
        filter: String,
        ack_wait: Duration,
        forget_after: Duration,
    ) -> Subscription {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let name = format!("{owner} {filter}");
        let readable: String = name.chars().map(plain).take(48).collect();
        Subscription {
            bus: bus.clone(),
            stream,
            config: pull::Config {
                durable_name: Some(format!("{readable}-{}", &digest(&name)[..16])),
                filter_subject: filter,
                ack_policy: AckPolicy::Explicit,
                ack_wait,
                // The server drops what passes `max_deliver` without a word, so we count ourselves.
                max_deliver: -1,
                max_ack_pending: 10_000,
                inactive_threshold: forget_after,
                ..pull::Config::default()
            },
            consumer: None,
            quiet_pulls: 0,
        }
    }

    /// Waits for the next message. After an error it can be called again.
    pub async fn next(&mut self) -> Result<Delivery> {
        loop {
            let mut delivered = None;
            self.pull(1, |delivery| delivered = Some(delivery)).await?;
            if let Some(delivery) = delivered {
                return Ok(delivery);
            }
        }
    }

    /// Hands up to `most` messages to `take` as they arrive, for about a second at the longest.
    pub async fn pull(&mut self, most: usize, mut take: impl FnMut(Delivery)) -> Result<()> {
        let consumer = match self.consumer.take() {
            Some(consumer) => consumer,
            None => self.open().await?,
        };
        self.quiet_pulls += 1;
        let pulled: Result<()> = async {
            let mut pull = Pull::start(&consumer, most).await?;
            while let Some(message) = pull.next().await? {
                self.quiet_pulls = 0;
                take(Delivery::new(&self.bus, &message, self.config.ack_wait)?);
            }
            Ok(())
        }
        .await;
        match pulled {
            // A consumer that is gone can look just like one with nothing to deliver.
            Ok(()) if self.quiet_pulls >= 30 => self.quiet_pulls = 0,
            Ok(()) => self.consumer = Some(consumer),
            Err(error) => {
                tracing::debug!(%error, self.config.filter_subject, "a pull failed");
                tokio::time::sleep(PULL / 4).await;
            }
        }
        Ok(())
    }

    pub(crate) async fn progress(&self) -> Option<Progress> {
        let info = self.consumer.as_ref()?.get_info().await.ok()?;
        Some(Progress {
            finished_up_to: info.ack_floor.stream_sequence,
            delivered_up_to: info.delivered.stream_sequence,
            unfinished: info.num_ack_pending as u64 + info.num_pending,
        })
    }

    async fn open(&self) -> Result<PullConsumer> {
        let jetstream = self.bus.jetstream();
        let name = self.config.durable_name.as_deref().unwrap_or_default();
        let open = || async {
            let found: Result<PullConsumer, _> =
                jetstream.get_consumer_from_stream(name, &self.stream).await;
            match found {
                Ok(found) if found.cached_info().config.ack_wait == self.config.ack_wait => {
                    Ok(found)
                }
                _ => {
                    let created =
                        jetstream.create_consumer_on_stream(self.config.clone(), &self.stream);
                    created.await.map_err(Error::unavailable)
                }
            }
        };
        let action = format!("consume {}", self.config.filter_subject);
        self.bus.retry(&action, open).await
    }
}

impl Delivery {
    pub fn body(&self) -> &[u8] {
        &self.message.body
    }

    /// The sender's W3C `traceparent` header, if it is well formed.
    pub fn traceparent(&self) -> Option<&str> {
        let (_, values) = (self.message.headers.iter())
            .find(|(name, _)| name.to_string().eq_ignore_ascii_case("traceparent"))?;
        Some(values.first()?.as_str()).filter(|value| is_traceparent(value))
    }

    /// Finishes with the message, and waits for the server to confirm that.
    pub async fn ack(self) -> Result<()> {
        let reply = match &self.hold {
            Hold::Lent { reply, .. } => reply,
            Hold::Stranded { stream } => return self.bus.delete(stream, &self.message).await,
        };
        let ack = || async {
            let confirmed = self
                .bus
                .client()
                .request(reply.clone(), AckKind::Ack.into());
            confirmed.await.map_err(Error::unavailable)
        };
        self.bus.retry("acknowledge a message", ack).await?;
        Ok(())
    }

    /// Hands the message back, to be delivered again after `delay`.
    pub async fn release(self, delay: Duration) {
        let Hold::Lent { reply, _heartbeat } = self.hold else {
            return;
        };
        drop(_heartbeat);
        let nak = AckKind::Nak(Some(delay).filter(|delay| !delay.is_zero()));
        // If this is lost, the ack wait has the same effect.
        let _ = self.bus.client().publish(reply, nak.into()).await;
    }

    /// A message taken straight from its stream. It counts as a first redelivery, since several
    /// workers may find it at once.
    pub(crate) fn stranded(bus: &Bus, stream: String, message: Stored) -> Delivery {
        Delivery {
            message,
            count: 2,
            pending: 0,
            bus: bus.clone(),
            hold: Hold::Stranded { stream },
        }
    }

    fn new(bus: &Bus, message: &jetstream::Message, ack_wait: Duration) -> Result<Delivery> {
        let info = message.info().map_err(Error::unavailable)?;
        let reply = message
            .reply
            .clone()
            .ok_or_else(|| Error::unavailable("no reply subject"))?;
        let (client, subject) = (bus.client().clone(), reply.clone());
        let heartbeat = tokio::spawn(async move {
            loop {
                tokio::time::sleep(ack_wait / 4).await;
                let _ = client
                    .publish(subject.clone(), AckKind::Progress.into())
                    .await;
            }
        });
        Ok(Delivery {
            message: Stored::delivered(message)?,
            count: info.delivered.unsigned_abs(),
            pending: info.pending,
            bus: bus.clone(),
            hold: Hold::Lent {
                reply,
                _heartbeat: AbortOnDropHandle::new(heartbeat),
            },
        })
    }
}

fn is_traceparent(value: &str) -> bool {
    let is_hex = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-');
    value.bytes().all(is_hex) && value.split('-').map(str::len).eq([2, 32, 16, 2])
}
