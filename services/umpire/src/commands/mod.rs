//! One module for each command. Each has an `Args` with a `run`.

use std::path::Path;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) async fn run(self, _config: Option<&Path>) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
