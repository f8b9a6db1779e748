//! `umpire replay`: recorded cases, with no network.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use futures::{StreamExt, stream};
use umpire_contracts::Verdict;
use walkdir::WalkDir;

use crate::cases::{Case, EVENT, EXPECTED, Expected, Played, Player, REPOSITORY};
use crate::config::Config;
use crate::output::{self, one_line};
use crate::wiring;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A case's folder, or a folder with cases at any depth
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make today's outcome the expected one wherever they differ
    #[arg(long)]
    update: bool,
}

enum Replayed {
    Same { verdict: String },
    Differs { how: Vec<String> },
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let player = Player::new(&config, Arc::new(wiring::settings(&config)?))?;
        let mut cases = Vec::new();
        for path in &self.paths {
            cases.extend(find(path)?);
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let replays = cases
            .iter()
            .map(async |case| (case, self.replay(&player, case).await));
        let mut replays = stream::iter(replays).buffered(cores);
        let differing = if self.update { "updated" } else { "differs" };
        let (mut same, mut different, mut broken) = (0, 0, 0);
        while let Some((case, replayed)) = replays.next().await {
            let (count, word, details) = match replayed {
                Ok(Replayed::Same { verdict }) => (&mut same, "same", vec![verdict]),
                Ok(Replayed::Differs { how }) => (&mut different, differing, how),
                Err(error) => (&mut broken, "broken", vec![format!("{error:#}")]),
            };
            *count += 1;
            let details: Vec<String> = details.iter().map(|line| one_line(line)).collect();
            let case = one_line(&case.to_string_lossy());
            output::print(&format!(
                "{word:7}  {case}: {}",
                details.join("\n         ")
            ))?;
        }
        let differing = if self.update { "updated" } else { "different" };
        output::print(&format!(
            "{same} same, {different} {differing}, {broken} broken"
        ))?;
        Ok(match (broken, different) {
            (1.., _) => ExitCode::from(crate::FAULT),
            (0, 1..) if !self.update => ExitCode::FAILURE,
            _ => ExitCode::SUCCESS,
        })
    }

    async fn replay(&self, player: &Player, folder: &Path) -> anyhow::Result<Replayed> {
        let case = Case::read(folder)?;
        let is_new = self.update && !folder.join(EXPECTED).exists();
        let expected = (!is_new).then(|| Expected::read(folder)).transpose()?;
        let played = player.play(&case).await?;
        if expected
            .as_ref()
            .is_some_and(|expected| expected.is_leaked(&played))
        {
            let how = "its `unseen` text reached the model or the outcome";
            ensure!(!self.update, how);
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
        if self.update {
            found.replace(expected.as_ref(), folder)?;
        }
        Ok(Replayed::Differs { how })
    }
}

/// Any of its files marks a case, so that one which has lost another is not passed over in silence.
fn find(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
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
