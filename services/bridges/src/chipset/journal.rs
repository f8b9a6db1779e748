//! How far each conflict has come, kept in the state folder so that a restart repeats nothing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use umpire_contracts::{ConflictEvent, VERSION};

use super::files;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// Held by one bridge at a time.
pub(super) struct Journal {
    folder: PathBuf,
    _lock: File,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    v: u32,
    /// The name of the merge request's file.
    pub request_file: String,
    pub bead: String,
    pub event: ConflictEvent,
    pub stage: Stage,
}

/// Each step is safe to repeat, and is recorded once it is done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub(super) enum Stage {
    /// Written before the event is sent, so that a second try sends the very same one.
    Found,
    Submitted,
    /// The refinery has the candidate.
    Offered {
        branch: String,
        commit: String,
    },
    /// The refinery refused it, and the worker was told.
    Failed {
        branch: String,
    },
    Closed {
        why: String,
    },
}

impl Journal {
    pub(super) fn open(state: &Path) -> anyhow::Result<Journal> {
        let folder = state.join("umpire");
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| format!("cannot write in {}", folder.display()))?;
        let is_ours = lock.try_lock().is_ok();
        ensure!(is_ours, "another bridge is using {}", state.display());
        Ok(Journal {
            folder,
            _lock: lock,
        })
    }

    pub(super) fn knows(&self, repo: &str, id: &str) -> bool {
        self.file("open", repo, id).exists() || self.file("closed", repo, id).exists()
    }

    pub(super) fn unfinished(&self) -> anyhow::Result<Vec<PathBuf>> {
        files::list(&self.folder.join("open"))
    }

    pub(super) fn save(&self, entry: &Entry) -> anyhow::Result<()> {
        let ConflictEvent { repo, id, .. } = &entry.event;
        let open = self.file("open", repo, id);
        files::write(&open, entry)?;
        if matches!(entry.stage, Stage::Closed { .. }) {
            fs::create_dir_all(self.folder.join("closed"))?;
            fs::rename(open, self.file("closed", repo, id))?;
        }
        Ok(())
    }

    /// A verdict holds for one repository's name, so mending a wrong name starts afresh.
    fn file(&self, shelf: &str, repo: &str, id: &str) -> PathBuf {
        let [repo, id] = [repo, id].map(|part| utf8_percent_encode(part, ESCAPED));
        self.folder.join(shelf).join(format!("{repo}.{id}.json"))
    }
}

impl Entry {
    pub(super) fn new(request_file: String, bead: String, event: ConflictEvent) -> Entry {
        Entry {
            v: VERSION,
            request_file,
            bead,
            event,
            stage: Stage::Found,
        }
    }

    pub(super) fn read(file: &Path) -> anyhow::Result<Entry> {
        let entry: Entry = files::read(file)?;
        let is_known = entry.v == VERSION;
        ensure!(is_known, "{} is from a newer Umpire", file.display());
        Ok(entry)
    }

    /// The branch that the agent submitted.
    pub(super) fn own_branch(&self) -> &str {
        self.event.source.branch.as_deref().unwrap_or_default()
    }
}

impl Stage {
    pub(super) fn closed(why: &str) -> Stage {
        Stage::Closed {
            why: why.to_owned(),
        }
    }
}
