//! `umpire install`: sets up the merge driver, the review hook and the MCP entry.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use umpire_git::Repository;
use umpire_handback::install::{self, Places};

use crate::config::Config;
use crate::output::{self, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Set up all of this user's repositories
    #[arg(long, conflicts_with = "repo")]
    user: bool,
    /// Take back all that was set up
    #[arg(long)]
    undo: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(crate) fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let places = if self.user {
            Places::of_user(&dirs::home_dir().context("there is no home folder")?)?
        } else {
            let repository = Repository::open(&self.repo).with_context(|| {
                format!("cannot open the repository at {}", self.repo.display())
            })?;
            Places::of_repository(&repository)?
        };
        let mut command = vec![std::env::current_exe()?];
        if let Some(file) = config.filter(|_| !self.undo) {
            Config::load(config)?;
            command.extend(["--config".into(), std::path::absolute(file)?]);
        }
        let command = Vec::from_iter(command.iter().map(|it| it.to_string_lossy().into_owned()));
        let changes = install::plan(&places, (!self.undo).then_some(&command))?;
        for change in &changes {
            output::print(&one_line(&change.to_string()))?;
            if !self.dry_run {
                change
                    .make(&places)
                    .with_context(|| format!("cannot do this: {change}"))?;
            }
        }
        if changes.iter().all(install::Change::is_note) {
            output::print("There is nothing to change.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
