//! A message as a stream holds it.

use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::jetstream::message::StreamMessage;
use bytes::Bytes;
use jiff::Timestamp;

use crate::{Error, Result};

pub struct Stored {
    pub subject: String,
    pub sequence: u64,
    pub at: Timestamp,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Stored {
    /// The same on every delivery of this message, and for no other.
    pub fn identity(&self) -> String {
        format!("{}@{}", self.sequence, self.at)
    }

    pub fn age(&self) -> Duration {
        since(self.at)
    }

    pub(crate) fn delivered(message: &async_nats::jetstream::Message) -> Result<Stored> {
        let info = message.info().map_err(Error::unavailable)?;
        Ok(Stored {
            subject: message.subject.to_string(),
            sequence: info.stream_sequence,
            at: Timestamp::from_nanosecond(info.published.unix_timestamp_nanos())
                .unwrap_or_default(),
            headers: message.headers.clone().unwrap_or_default(),
            body: message.payload.clone(),
        })
    }
}

impl From<StreamMessage> for Stored {
    fn from(message: StreamMessage) -> Stored {
        Stored {
            subject: message.subject.to_string(),
            sequence: message.sequence,
            at: Timestamp::from_nanosecond(message.time.unix_timestamp_nanos()).unwrap_or_default(),
            headers: message.headers,
            body: message.payload,
        }
    }
}

/// Zero if another machine's clock puts `then` in the future.
pub fn since(then: Timestamp) -> Duration {
    Duration::try_from(Timestamp::now().duration_since(then)).unwrap_or_default()
}
