//! Who pays, and the counters that they are charged to.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Who pays for a call: the event's convoy and the source's agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Account {
    pub convoy: Option<String>,
    pub agent: Option<String>,
}

/// One counter and its limit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meter {
    /// A whole convoy, one agent in a convoy, or, with no convoy, the default budget or one
    /// agent's share of it.
    pub owner: Account,
    /// When this count began, in Unix seconds. Nothing if it never starts again.
    pub since: Option<u64>,
    pub limit: u64,
}

impl Account {
    /// An empty name is no name.
    pub fn named(self) -> Account {
        let named = |name: Option<String>| name.filter(|it| !it.trim().is_empty());
        Account {
            convoy: named(self.convoy),
            agent: named(self.agent),
        }
    }
}

impl Meter {
    /// 64 hex digits that name the counter. A new limit keeps the count.
    pub fn key(&self) -> String {
        let identity = serde_json::json!([self.owner.convoy, self.owner.agent, self.since]);
        hex::encode(Sha256::digest(identity.to_string()))
    }

    /// A sentence's end that names the command which makes room for a call of so many tokens.
    pub(super) fn remedy(&self, tokens: u64) -> String {
        let flags = [("convoy", &self.owner.convoy), ("agent", &self.owner.agent)];
        let flags = flags.into_iter().filter_map(|(flag, name)| {
            Some(format!(
                " --{flag}={}",
                shlex::try_quote(name.as_ref()?).ok()?
            ))
        });
        // A count that starts again is no help to a call that is past the whole limit.
        let command = match tokens > self.limit {
            true => format!("set {}", tokens.saturating_mul(10)),
            false => "reset".to_owned(),
        };
        format!(
            "the operator can lift this with: umpire budget {command}{}",
            flags.collect::<String>()
        )
    }

    pub(super) fn has_reached(&self, used: u64, percent: u8) -> bool {
        u128::from(used) * 100 >= u128::from(self.limit) * u128::from(percent)
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.owner.convoy, &self.owner.agent) {
            (Some(convoy), Some(agent)) => write!(f, "agent {agent:?} in convoy {convoy:?}"),
            (Some(convoy), None) => write!(f, "convoy {convoy:?}"),
            (None, Some(agent)) => write!(f, "agent {agent:?}"),
            (None, None) => f.write_str("the default account"),
        }
    }
}
