//! The model's answers, kept for all workers.

use async_trait::async_trait;
use umpire_model::Cache;

use crate::{Bus, Key, Result, Store};

/// Lets a redelivered or retried event be judged again at no cost.
pub struct SharedCache(Store<String>);

impl Bus {
    pub async fn answers(&self) -> Result<SharedCache> {
        Ok(SharedCache(self.store(self.bucket("answers")).await?))
    }
}

#[async_trait]
impl Cache for SharedCache {
    async fn get(&self, key: &str) -> Option<String> {
        let found = self.0.get(&Key::new([key])).await;
        let found = found.inspect_err(|error| tracing::warn!(%error, "cannot read the cache"));
        Some(found.ok()??.value)
    }

    async fn put(&self, key: &str, value: &str) {
        if let Err(error) = self.0.put(&Key::new([key]), &value.to_owned()).await {
            tracing::warn!(%error, "an answer was not cached");
        }
    }
}
