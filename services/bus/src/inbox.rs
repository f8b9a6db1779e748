//! The stream of conflict events and test results, from the sender's side.

use async_nats::HeaderMap;
use serde::Serialize;
use umpire_contracts::{ConflictEvent, Tested};

use crate::{Bus, Result, Topic};

impl Bus {
    /// Returns once the event is stored. No worker needs to be running.
    pub async fn submit(&self, event: &ConflictEvent) -> Result<()> {
        self.send(Topic::Conflicted, &event.repo, event).await
    }

    /// Reports how a candidate's tests went.
    pub async fn report_tests(&self, repo: &str, tested: &Tested) -> Result<()> {
        self.send(Topic::Tested, repo, tested).await
    }

    pub(crate) async fn inbox(&self) -> Result<String> {
        let name = self.subjects().stream("events");
        let subjects = [Topic::Conflicted, Topic::Tested].map(|topic| self.subjects().all(topic));
        let ensure = || self.ensure_work_queue(name.clone(), subjects.into());
        self.made().inbox.get_or_try_init(ensure).await?;
        Ok(name)
    }

    async fn send(&self, topic: Topic, repo: &str, message: &impl Serialize) -> Result<()> {
        let subject = self.subjects().of(topic, repo)?;
        self.inbox().await?;
        // A fresh id: it covers our own retries, while sending again on purpose asks again.
        let id = format!("{:x}", rand::random::<u128>());
        let body = serde_json::to_vec(message)?.into();
        self.append(&subject, &id, HeaderMap::new(), body).await
    }
}
