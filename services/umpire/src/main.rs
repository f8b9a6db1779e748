//! The `umpire` command: arguments, configuration, output and wiring.

mod commands;
mod config;
mod logging;
mod model_setup;
mod output;
mod report;
mod service;
mod test_command;
mod wiring;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use output::FAULT;

/// Decides whether a merge conflict is real, and proposes a candidate when it is not.
#[derive(Parser)]
#[command(name = "umpire", version)]
struct Cli {
    /// The configuration file
    #[arg(long, global = true, value_name = "FILE", env = "UMPIRE_CONFIG")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: commands::Command,
}

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.command
        .run(cli.config.as_deref(), Cli::command)
        .await
        .unwrap_or_else(|error| {
            if !is_closed_output(&error) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(FAULT)
        })
}

/// Whether a reader such as `head` has had enough. Any other broken pipe comes with a context.
fn is_closed_output(error: &anyhow::Error) -> bool {
    let outermost = error
        .chain()
        .next()
        .and_then(|it| it.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
