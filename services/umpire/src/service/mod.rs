//! What the commands that use the queue have in common.

pub(crate) mod judge;
pub(crate) mod lines;
pub(crate) mod own_nats;
pub(crate) mod repositories;
pub(crate) mod signals;
pub(crate) mod start;

use std::path::{Path, PathBuf};

use anyhow::Context;
use umpire_jetstream::{Bus, NatsConfig, Role};

use crate::config::Config;
use own_nats::OwnNats;

/// Where the queue is.
#[derive(clap::Args)]
pub(crate) struct QueueFlags {
    /// The NATS server's address, or several with commas between [default: nats.url, or else the
    /// server that `umpire serve` runs in the state folder]
    #[arg(long, value_name = "URL", global = true)]
    nats: Option<String>,
    /// The folder for mirrors, and for the data of Umpire's own NATS server [default: state_dir,
    /// or else `umpire` in your state folder]
    #[arg(long, value_name = "DIR", global = true)]
    state: Option<PathBuf>,
}

impl QueueFlags {
    /// The `[nats]` section, with the flag's address if there is one.
    pub(crate) fn nats(&self, config: &Config) -> NatsConfig {
        let mut nats = config.nats.clone();
        nats.url = self.nats.clone().or(nats.url);
        let files = [
            &mut nats.credentials_file,
            &mut nats.nkey_file,
            &mut nats.ca_file,
            &mut nats.cert_file,
            &mut nats.key_file,
        ];
        for file in files.into_iter().flatten() {
            *file = config.locate(file);
        }
        nats
    }

    pub(crate) fn state(&self, config: &Config) -> anyhow::Result<PathBuf> {
        state_folder(self.state.as_deref(), config)
    }

    /// Nothing if there is no state folder, which is no fault until a mirror is needed.
    pub(crate) fn mirrors(&self, config: &Config) -> Option<PathBuf> {
        Some(self.state(config).ok()?.join("mirrors"))
    }

    /// Connects as a client of the workers.
    pub(crate) async fn connect(&self, config: &Config) -> anyhow::Result<Bus> {
        let mut nats = self.nats(config);
        if nats.url.is_none() {
            let state = self.state(config)?;
            nats.url = Some(OwnNats::running(&state).with_context(|| {
                format!(
                    "no `umpire serve` runs a queue in {}; start one, or give a server's address \
                     with --nats",
                    state.display()
                )
            })?);
        }
        Ok(Bus::connect(&nats, Role::Client).await?)
    }
}

/// The folder that a flag names, or else the configured one, or else the usual one.
pub(crate) fn state_folder(flag: Option<&Path>, config: &Config) -> anyhow::Result<PathBuf> {
    let usual = || {
        Some(
            dirs::state_dir()
                .or_else(dirs::data_local_dir)?
                .join("umpire"),
        )
    };
    let configured = config.state_dir.as_ref().map(|dir| config.locate(dir));
    let chosen = flag.map(Path::to_owned).or(configured);
    (chosen.or_else(usual)).context("there is no home folder; name a state folder with --state")
}
