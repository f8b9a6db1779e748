//! The candidates that each merge request has had, so that nothing loops.

use serde::{Deserialize, Serialize};
use umpire_contracts::{ConflictEvent, Outcome};
use umpire_jetstream::work::digest;
use umpire_jetstream::{Bus, Edit, Key, Result, Store};

/// Far above any sensible limit on candidates; it only bounds the stored value.
const KEPT: usize = 200;

pub(crate) struct History(Store<Vec<Proposed>>);

/// What became of a merge request's earlier events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Past {
    pub candidates: usize,
    /// One of them was for this very source, and failed its tests.
    pub failed: bool,
}

#[derive(Serialize, Deserialize)]
struct Proposed {
    id: String,
    source: String,
    failed: bool,
}

impl History {
    pub(crate) async fn open(bus: &Bus) -> Result<History> {
        Ok(History(bus.store(bus.bucket("history")).await?))
    }

    pub(crate) async fn past(&self, event: &ConflictEvent) -> Result<Past> {
        let Some(entry) = self.0.get(&key(&event.repo, &event.mr)).await? else {
            return Ok(Past::default());
        };
        let source = source(event)?;
        let mut earlier = entry
            .value
            .iter()
            .filter(|proposed| proposed.id != event.id);
        Ok(Past {
            candidates: earlier.clone().count(),
            failed: earlier.any(|proposed| proposed.failed && proposed.source == source),
        })
    }

    pub(crate) async fn proposed(&self, event: &ConflictEvent) -> Result<()> {
        let (key, source) = (key(&event.repo, &event.mr), source(event)?);
        let new = || Proposed {
            id: event.id.clone(),
            source: source.clone(),
            failed: false,
        };
        // Most requests get one candidate, and then nothing need be read.
        let stored = self.0.first(&key, vec![new()]).await?;
        if stored.iter().any(|proposed| proposed.id == event.id) {
            return Ok(());
        }
        let add = |all: Option<Vec<Proposed>>| {
            let mut all = all.unwrap_or_default();
            if all.iter().any(|proposed| proposed.id == event.id) {
                return (Edit::Keep, ());
            }
            all.drain(..all.len().saturating_sub(KEPT - 1));
            all.push(new());
            (Edit::Put(all), ())
        };
        self.0.update(&key, add).await
    }

    pub(crate) async fn failed(&self, candidate: &Outcome) -> Result<()> {
        let mark = |all: Option<Vec<Proposed>>| {
            let mut all = all.unwrap_or_default();
            match all.iter_mut().find(|proposed| proposed.id == candidate.id) {
                Some(proposed) => proposed.failed = true,
                None => return (Edit::Keep, ()),
            }
            (Edit::Put(all), ())
        };
        self.0
            .update(&key(&candidate.repo, &candidate.mr), mark)
            .await
    }
}

fn key(repo: &str, mr: &str) -> Key {
    Key::new([repo, mr])
}

/// The source commit, or for an inline event without one, a digest of the source's files.
fn source(event: &ConflictEvent) -> Result<String> {
    if let Some(commit) = &event.source.commit {
        return Ok(commit.to_ascii_lowercase());
    }
    let files = event.files.iter().flatten();
    let mut files: Vec<_> = files.map(|file| (&file.path, &file.source)).collect();
    files.sort();
    Ok(digest(serde_json::to_vec(&(files, &event.changed_paths))?))
}
