//! The `umpire` command: arguments, configuration, output and wiring.

mod commands;
mod config;
mod help;
mod logging;
mod mend_setup;
mod model_setup;
mod output;
mod report;
mod service;
mod test_command;
mod wiring;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use output::FAULT;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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

fn main() -> ExitCode {
    let matches = help::grouped(Cli::command()).get_matches();
    let Cli { config, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    let mut runtime = match command {
        // A worker has many of these, and each does one thing at a time.
        commands::Command::Judge => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let run =
        || (runtime.enable_all().build()?).block_on(command.run(config.as_deref(), Cli::command));
    run().unwrap_or_else(|error| {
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
