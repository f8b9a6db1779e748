//! `umpire replay`: recorded cases, with no network.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use futures::{StreamExt, stream};
use umpire_evaluation::{Player, Replayed, find_cases};

use crate::config::Config;
use crate::output::{self, one_line};
use crate::{model_setup, wiring};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A case's folder, or a folder with cases at any depth
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make today's outcome the expected one wherever they differ
    #[arg(long)]
    update: bool,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let settings = Arc::new(wiring::settings(&config)?);
        let player = Player::new(settings, model_setup::prompts(&config)?);
        let mut cases = Vec::new();
        for path in &self.paths {
            cases.extend(find_cases(path)?);
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let replays = cases
            .iter()
            .map(async |case| (case, player.replay(case, self.update).await));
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
            (1.., _) => ExitCode::from(crate::output::FAULT),
            (0, 1..) if !self.update => ExitCode::FAILURE,
            _ => ExitCode::SUCCESS,
        })
    }
}
