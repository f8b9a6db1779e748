//! What is waiting in the work queues.

use std::time::Duration;

use async_nats::jetstream::stream::RawMessageErrorKind;
use serde_json::{Value, json};

use crate::lane::{Kind, Lane};
use crate::stored::Stored;
use crate::{Bus, Error, Result};

/// Messages that are not finished, those in a worker's hands included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backlog {
    pub conflicted: Waiting,
    /// Events that wait on the model or a mender.
    pub model: Waiting,
    pub tested: Waiting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    pub messages: u64,
    /// The age of the oldest; zero when none waits.
    pub age: Duration,
}

impl Bus {
    /// Fails at once if NATS does not answer, so it also serves as a health check.
    pub async fn backlog(&self) -> Result<Backlog> {
        let lanes = self.count_lanes().await?;
        let waiting = async |kind| {
            let of_kind = lanes.iter().filter(|(lane, _)| lane.kind == kind);
            let messages = of_kind.map(|(_, count)| count).sum();
            let oldest = match messages {
                0 => None,
                _ => self.next_waiting(kind, ">", 1).await?,
            };
            let age = oldest.map_or(Duration::ZERO, |message| message.age());
            Ok::<_, Error>(Waiting { messages, age })
        };
        let [hunks, mends] = [waiting(Kind::Model).await?, waiting(Kind::Mend).await?];
        Ok(Backlog {
            conflicted: waiting(Kind::Conflicted).await?,
            model: Waiting {
                messages: hunks.messages + mends.messages,
                age: hunks.age.max(mends.age),
            },
            tested: waiting(Kind::Tested).await?,
        })
    }

    /// The first message of a repository, or of all with `>`, from `sequence` on.
    pub(crate) async fn next_waiting(
        &self,
        kind: Kind,
        repo: &str,
        sequence: u64,
    ) -> Result<Option<Stored>> {
        let stream = self.jetstream().get_stream_no_info(kind.stream(self)).await;
        let request = stream.map_err(Error::unavailable)?.raw_message_builder();
        let request = request
            .sequence(sequence)
            .next_by_subject(kind.subject(self, repo));
        match request.send().await {
            Ok(message) => Ok(Some(message.into())),
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
            Err(error) => Err(Error::unavailable(error)),
        }
    }

    /// The lanes that have messages, and how many.
    pub(crate) async fn count_lanes(&self) -> Result<Vec<(Lane, u64)>> {
        let mut lanes = Vec::new();
        for stream in [Kind::Conflicted.stream(self), Kind::Model.stream(self)] {
            let (call, request) = (
                format!("STREAM.INFO.{stream}"),
                json!({"subjects_filter": ">"}),
            );
            let info = self.api::<Value>(&call, &request).await??;
            for (subject, count) in info["state"]["subjects"].as_object().into_iter().flatten() {
                let lane = Kind::ALL.into_iter().find_map(|kind| {
                    let repo = self.subjects().after(kind.name(), subject)?.to_owned();
                    Some(Lane { kind, repo })
                });
                lanes.extend(lane.zip(count.as_u64()));
            }
        }
        Ok(lanes)
    }
}
