//! The model's answers in a folder, so that a hunk is paid for once however often its target moves.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use umpire_model::Cache;

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

pub(super) struct SavedAnswers(PathBuf);

impl SavedAnswers {
    /// Forgets the old ones.
    pub(super) fn open(folder: PathBuf) -> SavedAnswers {
        let folder = folder.join("v1");
        for file in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            if age().is_some_and(|age| age > KEPT_FOR) {
                // One that stays is only used for longer.
                let _ = fs::remove_file(file.path());
            }
        }
        SavedAnswers(folder)
    }

    fn save(&self, key: &str, value: &str) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.0)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
        draft.write_all(value.as_bytes())?;
        draft.persist(self.0.join(key))?;
        Ok(())
    }
}

#[async_trait::async_trait]
impl Cache for SavedAnswers {
    async fn get(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.0.join(key)).ok()
    }

    async fn put(&self, key: &str, value: &str) {
        if let Err(error) = self.save(key, value) {
            tracing::warn!("cannot keep an answer in {}: {error}", self.0.display());
        }
    }
}
