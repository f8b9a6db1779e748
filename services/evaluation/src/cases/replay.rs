//! Holding cases to what they expect.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use umpire_contracts::Verdict;
use walkdir::WalkDir;

use super::expected::Expected;
use super::format::{EVENT, EXPECTED, REPOSITORY};
use super::play::{Case, Played, Player};

pub enum Replayed {
    Same { verdict: String },
    Differs { how: Vec<String> },
}

impl Player {
    /// With `update`, a case that differs comes to expect what was found.
    pub async fn replay(&self, folder: &Path, update: bool) -> anyhow::Result<Replayed> {
        let case = Case::read(folder)?;
        let is_new = update && !folder.join(EXPECTED).exists();
        let expected = (!is_new).then(|| Expected::read(folder)).transpose()?;
        let played = self.play(&case).await?;
        if expected
            .as_ref()
            .is_some_and(|expected| expected.is_leaked(&played.outcome, &played.questions))
        {
            let how = "its `unseen` text reached the model or the outcome";
            ensure!(!update, how);
            return Ok(Replayed::Differs {
                how: vec![how.to_owned()],
            });
        }
        let Played { outcome, found, .. } = played;
        let mut how = match &expected {
            Some(expected) => expected.differences(&found),
            None => vec![found.verdict()],
        };
        if how.is_empty() {
            return Ok(Replayed::Same {
                verdict: found.verdict(),
            });
        }
        if let Verdict::Escalation { escalation } = outcome.verdict {
            how.push(escalation.detail);
        }
        if update {
            found.replace(expected.as_ref(), folder)?;
        }
        Ok(Replayed::Differs { how })
    }
}

/// Any of its files marks a case, so that one which has lost another is not passed over in silence.
pub fn find_cases(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    ensure!(path.is_dir(), "{} is not a folder", path.display());
    let mut cases = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        if [EVENT, REPOSITORY, EXPECTED]
            .iter()
            .any(|name| entry.file_name() == *name)
        {
            cases.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    cases.dedup();
    ensure!(
        !cases.is_empty(),
        "{} holds no case, which is a folder with {EXPECTED}",
        path.display()
    );
    Ok(cases)
}
