//! The stream of everything that Umpire publishes.

use std::time::Duration;

use async_nats::HeaderMap;
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::store::digest;
use crate::stored::Stored;
use crate::tail::{Since, Tailed};
use crate::{Bus, Error, Result, Subscription, Topic, WhenFull};

/// An outcome, a rejection or a collision, as the stream holds it.
#[derive(Clone, Debug)]
pub struct Published {
    pub topic: Topic,
    /// Empty for a rejection.
    pub repo: String,
    /// Following can go on from here with [`Since::After`].
    pub sequence: u64,
    pub at: Timestamp,
    pub body: Bytes,
}

impl Bus {
    /// Publishes and waits until it is stored. The stream drops a repeat of `id` on this subject
    /// for ten minutes.
    pub async fn publish(
        &self,
        topic: Topic,
        repo: &str,
        id: &str,
        message: &impl Serialize,
    ) -> Result<()> {
        let subject = self.subjects().of(topic, repo)?;
        self.announce(&subject, id, HeaderMap::new(), message).await
    }

    /// The place in the stream after which everything is new.
    pub async fn now(&self) -> Result<Since> {
        let call = format!("STREAM.INFO.{}", self.outbox().await?);
        let ask = || async { Ok(self.api::<Value>(&call, &Value::Null).await??) };
        let info = self.retry("find the latest outcome", ask).await?;
        Ok(Since::After(
            info["state"]["last_seq"].as_u64().unwrap_or(0),
        ))
    }

    /// Everything published, in order. It never ends: after an error, poll on.
    pub async fn follow(&self, since: Since) -> Result<BoxStream<'static, Result<Published>>> {
        let tail = self.tail(self.outbox().await?, String::new(), since);
        let bus = self.clone();
        let published = tail.try_filter_map(move |tailed| {
            std::future::ready(Ok(match tailed {
                Tailed::Message(stored) => bus.published(stored),
                Tailed::CaughtUp => None,
            }))
        });
        Ok(published.boxed())
    }

    /// A durable reader of one topic, for one repository or all. It starts with the oldest message
    /// kept, and after a restart goes on with the first that `name` has not acknowledged.
    pub async fn subscribe(
        &self,
        name: &str,
        topic: Topic,
        repo: Option<&str>,
    ) -> Result<Subscription> {
        let filter = match repo {
            Some(repo) => self.subjects().of(topic, repo)?,
            None => self.subjects().all(topic),
        };
        let (stream, ack_wait) = (self.outbox().await?, Duration::from_secs(30));
        let forget_after = self.config().retention;
        Ok(Subscription::new(
            self,
            stream,
            name,
            filter,
            ack_wait,
            forget_after,
        ))
    }

    pub(crate) async fn announce(
        &self,
        subject: &str,
        id: &str,
        headers: HeaderMap,
        message: &impl Serialize,
    ) -> Result<()> {
        self.outbox().await?;
        // The server compares ids across the whole stream.
        let id = digest(format!("{subject} {id}"));
        let body = serde_json::to_vec(message)?.into();
        self.append(subject, &id, headers, body).await
    }

    pub(crate) async fn outbox(&self) -> Result<String> {
        let name = self.subjects().stream("outcomes");
        let ensure = || async {
            self.ensure_stream(&self.stream_config(
                name.clone(),
                Topic::OUT.map(|topic| self.subjects().all(topic)).into(),
                self.config().retention,
                self.config().max_bytes,
                WhenFull::ForgetOldest,
            ))
            .await
        };
        self.made().outbox.get_or_try_init(ensure).await?;
        Ok(name)
    }

    fn published(&self, stored: Stored) -> Option<Published> {
        let (topic, repo) = Topic::OUT.into_iter().find_map(|topic| match topic {
            Topic::Rejected => {
                (stored.subject == self.subjects().all(topic)).then_some((topic, ""))
            }
            _ => Some((
                topic,
                self.subjects().after(topic.as_str(), &stored.subject)?,
            )),
        })?;
        Some(Published {
            topic,
            repo: repo.to_owned(),
            sequence: stored.sequence,
            at: stored.at,
            body: stored.body,
        })
    }
}

impl Published {
    /// An `Outcome` on the three outcome topics, and a `Rejected` on its own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        crate::decode(&self.body).map_err(Error::Unreadable)
    }
}
