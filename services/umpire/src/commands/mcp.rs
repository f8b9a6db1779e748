//! `umpire mcp`: the commands as tools for agents.

use std::path::Path;
use std::process::ExitCode;

use umpire_mcp::Program;

use crate::config::Config;

pub(crate) async fn run(config: Option<&Path>) -> anyhow::Result<ExitCode> {
    Config::load(config)?;
    let arguments = config
        .iter()
        .flat_map(|file| ["--config".into(), file.as_os_str().to_owned()]);
    let program = Program {
        path: std::env::current_exe()?,
        arguments: arguments.collect(),
    };
    umpire_mcp::serve(program).await?;
    Ok(ExitCode::SUCCESS)
}
