//! What is remembered of an event that has no verdict yet. Most events never need a claim.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use umpire_jetstream::{Bus, Edit, Key, Result, Store};

pub(crate) struct Claims(Store<Claim>);

#[derive(Serialize, Deserialize)]
struct Claim {
    /// The content that the id stands for.
    digest: String,
    /// Deliveries on which judging began and never ended.
    deaths: BTreeSet<u64>,
}

impl Claims {
    pub(crate) async fn open(bus: &Bus) -> Result<Claims> {
        Ok(Claims(bus.store(bus.bucket("claims")).await?))
    }

    /// The digest of the content that has claimed the id, if any has.
    pub(crate) async fn holder(&self, key: &Key) -> Result<Option<String>> {
        Ok(self.0.get(key).await?.map(|entry| entry.value.digest))
    }

    /// Claims the id unless it is claimed, and returns the holder's digest.
    pub(crate) async fn claim(&self, key: &Key, digest: &str) -> Result<String> {
        Ok(self.0.first(key, Claim::new(digest)).await?.digest)
    }

    /// Notes that judging begins, and returns how many earlier tries never ended.
    pub(crate) async fn begin(&self, key: &Key, digest: &str, delivery: u64) -> Result<usize> {
        let note = |claim: Option<Claim>| {
            let mut claim = claim.unwrap_or_else(|| Claim::new(digest));
            claim.deaths.insert(delivery);
            let earlier = claim.deaths.len() - 1;
            (Edit::Put(claim), earlier)
        };
        self.0.update(key, note).await
    }

    pub(crate) async fn survived(&self, key: &Key, digest: &str) -> Result<()> {
        self.0.put(key, &Claim::new(digest)).await
    }
}

impl Claim {
    fn new(digest: &str) -> Claim {
        Claim {
            digest: digest.to_owned(),
            deaths: BTreeSet::new(),
        }
    }
}
