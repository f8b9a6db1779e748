//! The operator's list of protected paths.

use serde::{Deserialize, Serialize};

/// A repository's own settings, at its root.
pub const POLICY_FILE: &str = ".umpire.toml";

const DEFAULTS: &[&str] = &[
    POLICY_FILE,
    ".planning",
    "MEMORY.md",
    // Credentials, keys and keystores.
    ".env*",
    "*.env",
    "*credentials*",
    "secrets.{json,yaml,yml,toml}",
    ".netrc",
    ".htpasswd",
    ".ssh",
    "id_{rsa,dsa,ecdsa,ed25519}*",
    "*.{pem,key,ppk,p8,p12,pfx,jks,kdbx,creds,nk}",
    "{keystore,keystores}",
    "*.keystore",
    "keystore.*",
    // What agents run on.
    ".claude/settings*.json",
    ".claude/hooks",
    "config.json",
    ".chipset",
    "*chipset*.{yaml,yml}",
    "{chipset,chipsets,agent,agents,.agents}/**/*.{yaml,yml}",
    "{agent,agents}.{yaml,yml}",
    "*[._-]agent.{yaml,yml}",
    "agent[._-]*.{yaml,yml}",
    // Safety-critical code and records.
    "*security-hygiene*",
    "*{process,loader}context*",
    "*{process,loader}[_-]context*",
    "{grove,.grove}",
    "*.grove",
];

/// The `[gate]` section of the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GateConfig {
    /// Setting this replaces the built-in list.
    pub protect: Vec<String>,
    /// Added to `protect`.
    pub also_protect: Vec<String>,
    /// Exceptions to both lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
}

impl GateConfig {
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        (self.protect.iter().chain(&self.also_protect)).map(String::as_str)
    }
}

impl Default for GateConfig {
    fn default() -> Self {
        GateConfig {
            protect: DEFAULTS.iter().map(|&pattern| pattern.to_owned()).collect(),
            also_protect: Vec::new(),
            allow: Vec::new(),
        }
    }
}
