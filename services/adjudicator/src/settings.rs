//! What the operator sets for the adjudicator.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use umpire_gate::Gate;
use umpire_git::Workplace;

use crate::generators::Generators;
use crate::mending::Mending;

#[derive(Clone, Debug)]
pub struct Settings {
    pub gate: Gate,
    /// The repositories that have a gate of their own, by name.
    pub gates: HashMap<String, Gate>,
    pub generators: Generators,
    /// Those of the repositories that have their own, by name.
    pub repo_generators: HashMap<String, Generators>,
    /// Nothing unless the operator has turned it on.
    pub mending: Option<Mending>,
    /// That of the repositories that have their own, by name.
    pub repo_mending: HashMap<String, Option<Mending>>,
    /// Is told of each step that may take long.
    pub progress: fn(&str),
    pub judge: JudgeConfig,
    pub limits: Limits,
    /// Where scratch repositories are made.
    pub scratch: PathBuf,
}

/// The `[judge]` section of the configuration.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeConfig {
    pub confirm: Confirm,
    /// A merge request gets no more candidates once this many have failed their tests.
    pub max_candidates: usize,
    /// Whether a repository's promoted precedents may decide hunks.
    pub precedents: bool,
    /// Whether a model reads the whole result, where a model decided or a mender wrote any of it.
    pub second_look: bool,
}

/// Whether the model has to agree with what a rule decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confirm {
    #[default]
    Never,
    Always,
}

/// The `[limits]` section of the configuration. A merge past one escalates as `too_large`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Conflicted files in one merge request, or files in an inline event.
    pub files: usize,
    pub file_bytes: u64,
    /// All three versions of every conflicted file that is read, together.
    pub merge_bytes: u64,
    /// Hunks in one merge request.
    pub hunks: usize,
    /// The depth of a file's syntax.
    pub nesting: usize,
    /// For one version of one file.
    #[serde(with = "humantime_serde")]
    pub parse_time: Duration,
    /// For one run of git.
    #[serde(with = "humantime_serde")]
    pub git_time: Duration,
}

impl Settings {
    /// The default limits and rules behind `gate`.
    pub fn new(gate: Gate) -> Settings {
        Settings {
            gate,
            gates: HashMap::new(),
            generators: Generators::default(),
            repo_generators: HashMap::new(),
            mending: None,
            repo_mending: HashMap::new(),
            progress: |step| tracing::info!(step, "judging"),
            judge: JudgeConfig::default(),
            limits: Limits::default(),
            scratch: Workplace::default().folder,
        }
    }

    pub fn generators_for(&self, repo: &str) -> &Generators {
        self.repo_generators.get(repo).unwrap_or(&self.generators)
    }

    pub fn mending_for(&self, repo: &str) -> Option<&Mending> {
        let mending = self.repo_mending.get(repo).unwrap_or(&self.mending);
        mending.as_ref()
    }

    /// The most time that a mender's commands may take for one merge, in any repository.
    pub fn longest_mend(&self) -> Duration {
        let all = self.repo_mending.values().chain([&self.mending]).flatten();
        all.map(Mending::longest).max().unwrap_or_default()
    }

    /// The same, with no command to run and no mending.
    pub fn without_commands(&self) -> Settings {
        Settings {
            mending: None,
            repo_mending: HashMap::new(),
            generators: Generators::default(),
            repo_generators: HashMap::new(),
            ..self.clone()
        }
    }

    pub fn workplace(&self) -> Workplace {
        Workplace {
            folder: self.scratch.clone(),
            timeout: self.limits.git_time,
        }
    }
}

impl Limits {
    pub fn syntax(&self) -> umpire_syntax::Limits {
        umpire_syntax::Limits {
            parse_time: self.parse_time,
            nesting: self.nesting,
        }
    }
}

impl Default for JudgeConfig {
    fn default() -> Self {
        JudgeConfig {
            confirm: Confirm::default(),
            max_candidates: 5,
            precedents: false,
            second_look: true,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        let syntax = umpire_syntax::Limits::default();
        Limits {
            files: 200,
            file_bytes: 4 << 20,
            merge_bytes: 24 << 20,
            hunks: 1000,
            nesting: syntax.nesting,
            parse_time: syntax.parse_time,
            git_time: Workplace::default().timeout,
        }
    }
}
