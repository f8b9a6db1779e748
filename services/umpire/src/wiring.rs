//! Builds the adjudicator's settings from the configuration.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;
use umpire_adjudicator::Settings;
use umpire_contracts::{ConflictEvent, Parent, VERSION};
use umpire_gate::{Gate, GateConfig};

use crate::config::Config;

/// A `[repos.NAME]` section.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RepoConfig {
    /// A repository on this machine.
    pub(crate) path: Option<PathBuf>,
    /// A repository to mirror.
    pub(crate) url: Option<String>,
    pub(crate) gate: RepoGate,
}

/// How one repository's gate differs from `[gate]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RepoGate {
    /// Replaces `gate.protect`.
    protect: Option<Vec<String>>,
    /// Added to `gate.also_protect`.
    also_protect: Vec<String>,
}

pub(crate) fn settings(config: &Config) -> anyhow::Result<Settings> {
    let mut settings = Settings {
        judge: config.judge.clone(),
        limits: config.limits,
        ..Settings::new(Gate::new(&config.gate).context("[gate]")?)
    };
    for (name, RepoConfig { gate: own, .. }) in &config.repos {
        let gate = Gate::new(&GateConfig {
            protect: own.protect.as_ref().unwrap_or(&config.gate.protect).clone(),
            also_protect: [&config.gate.also_protect[..], &own.also_protect].concat(),
        });
        let gate = gate.with_context(|| format!("[repos.{name}.gate]"))?;
        settings.gates.insert(name.clone(), gate);
    }
    Ok(settings)
}

/// What to call the repository that holds `folder`: its configured name, so that its own gate
/// applies, or else `local`.
pub(crate) fn repo_name(config: &Config, folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_default();
    let holding = config.repos.iter().filter_map(|(name, repo)| {
        let path = config.locate(repo.path.as_ref()?).canonicalize().ok()?;
        folder.starts_with(&path).then_some((path, name))
    });
    holding.max().map_or("local", |(_, name)| name).to_owned()
}

/// An event that no queue sent, with neither sides nor files yet.
pub(crate) fn event(repo: &str, id: &str) -> ConflictEvent {
    ConflictEvent {
        v: VERSION,
        id: id.to_owned(),
        repo: repo.to_owned(),
        mr: id.to_owned(),
        status: "conflicted".to_owned(),
        convoy: None,
        target: Parent::default(),
        source: Parent::default(),
        files: None,
        changed_paths: None,
    }
}
