//! The `[mend]` section of the configuration, and what it comes to.

use std::time::Duration;

use serde::Deserialize;
use umpire_shell::{Shell, Withheld};

const TRIES: usize = 3;
const MOST_TRIES: usize = 10;
const TIMEOUT: Duration = Duration::from_secs(300);

/// What is not set is taken from a more general section, and else has its default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MendConfig {
    pub enabled: Option<bool>,
    /// For `sh -c`. Where it is empty, the model mends.
    pub resolver: Option<String>,
    /// Variables that the commands get although their names tell of a key.
    pub pass_env: Option<Vec<String>>,
    /// For `sh -c`: what a mended tree has to pass.
    pub test: Option<String>,
    pub tries: Option<usize>,
    /// Whether a mender's reasons hold where no model is there to accept them.
    pub trust_reasons: Option<bool>,
    /// For one run of either command.
    #[serde(with = "humantime_serde")]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Mending {
    pub(crate) resolver: Option<Shell>,
    pub(crate) test: Option<Shell>,
    pub(crate) tries: usize,
    pub(crate) trusts_reasons: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BadMending {
    #[error("`tries` must be from 1 to {MOST_TRIES}")]
    Tries,
    #[error("a command holds {0}; put it in a variable under `pass_env`")]
    Secret(&'static str),
}

impl MendConfig {
    pub fn or(self, general: &MendConfig) -> MendConfig {
        let general = general.clone();
        MendConfig {
            enabled: self.enabled.or(general.enabled),
            resolver: self.resolver.or(general.resolver),
            pass_env: self.pass_env.or(general.pass_env),
            test: self.test.or(general.test),
            tries: self.tries.or(general.tries),
            trust_reasons: self.trust_reasons.or(general.trust_reasons),
            timeout: self.timeout.or(general.timeout),
        }
    }
}

impl Mending {
    /// Nothing if it is off. `key_variables` are those that the configuration names as holding keys.
    pub fn new(
        config: &MendConfig,
        key_variables: &[String],
    ) -> Result<Option<Mending>, BadMending> {
        let shell = |line: &Option<String>| {
            let line = line.clone().filter(|it| !it.trim().is_empty());
            let shell = line.map(|line| match umpire_gate::sensitive(line.as_bytes()) {
                Some(what) => Err(BadMending::Secret(what)),
                None => Ok(Shell {
                    line,
                    timeout: config.timeout.unwrap_or(TIMEOUT),
                    withheld: Withheld {
                        named: key_variables.to_vec(),
                        all_keys_but: Some(config.pass_env.clone().unwrap_or_default()),
                    },
                    is_heard: false,
                }),
            });
            shell.transpose()
        };
        let mending = Mending {
            resolver: shell(&config.resolver)?,
            test: shell(&config.test)?,
            tries: config.tries.unwrap_or(TRIES),
            trusts_reasons: config.trust_reasons.unwrap_or(false),
        };
        match (1..=MOST_TRIES).contains(&mending.tries) {
            true => Ok((config.enabled == Some(true)).then_some(mending)),
            false => Err(BadMending::Tries),
        }
    }

    /// How long its commands may take, over all tries.
    pub(crate) fn longest(&self) -> Duration {
        let commands = self.resolver.iter().chain(&self.test);
        let one_try = commands.fold(Duration::ZERO, |sum, it| sum.saturating_add(it.timeout));
        one_try.saturating_mul(self.tries as u32)
    }

    pub fn needs_model(&self) -> bool {
        self.resolver.is_none()
    }

    /// Whether it runs a command, for which there has to be a whole tree.
    pub(crate) fn needs_checkout(&self) -> bool {
        self.resolver.is_some() || self.test.is_some()
    }

    /// The same, where the mender's reasons hold with no second look.
    pub fn trusting(self) -> Mending {
        Mending {
            trusts_reasons: true,
            ..self
        }
    }

    /// By the model, with no command.
    pub fn by_model() -> Mending {
        Mending {
            resolver: None,
            test: None,
            tries: TRIES,
            trusts_reasons: false,
        }
    }
}
