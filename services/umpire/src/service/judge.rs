//! How a worker starts its judges, and how those set themselves up.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};
use umpire_adjudicator::ask::Prompts;

use crate::config::{Config, Passed};
use crate::logging::{self, LogFormat};
use crate::{model_setup, wiring};

#[derive(Serialize, Deserialize)]
struct Setup {
    config: Passed,
    prompts: [String; 2],
    log: Option<LogFormat>,
}

pub(super) fn command() -> anyhow::Result<impl Fn() -> Command + Send + Sync> {
    // On Linux this stays the running program after an upgrade has replaced its file.
    let running = PathBuf::from("/proc/self/exe");
    let program = if running.exists() {
        running
    } else {
        std::env::current_exe()?
    };
    Ok(move || {
        let mut command = Command::new(&program);
        command.arg0("umpire").arg("judge");
        command
    })
}

pub(super) fn setup(config: &Config) -> anyhow::Result<serde_json::Value> {
    // A fault in them is reported here, where it is known whose they are.
    model_setup::prompts(config)?;
    Ok(serde_json::to_value(Setup {
        config: config.passed()?,
        prompts: model_setup::prompt_texts(config)?,
        log: logging::service_format(),
    })?)
}

pub(crate) async fn run() -> anyhow::Result<()> {
    let configure = |Setup {
                         config,
                         prompts,
                         log,
                     }| {
        log.map_or_else(logging::warnings, |format| logging::service(Some(format)));
        let settings = wiring::settings(&Config::received(config)?)?;
        Ok((settings, Prompts::new(&prompts[0], &prompts[1])?))
    };
    umpire_worker::do_tasks(configure).await
}
