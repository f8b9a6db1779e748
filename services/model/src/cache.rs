//! Answers kept by prompt and model, so that a retried merge request pays nothing twice.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;

/// A store of replies. A key is 64 hex digits. A store that fails logs why and acts as a miss.
#[async_trait]
pub trait Cache: Send + Sync {
    async fn get(&self, key: &str) -> Option<String>;
    async fn put(&self, key: &str, value: &str);
}

/// A cache for one short-lived process.
#[derive(Debug, Default)]
pub struct MemoryCache(Mutex<HashMap<String, String>>);

#[async_trait]
impl Cache for MemoryCache {
    async fn get(&self, key: &str) -> Option<String> {
        let entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.get(key).cloned()
    }

    async fn put(&self, key: &str, value: &str) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.insert(key.to_owned(), value.to_owned());
    }
}
