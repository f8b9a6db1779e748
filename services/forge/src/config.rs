//! The `[forge]` section of the configuration.

use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use umpire_contracts::Shape;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForgeConfig {
    /// The repositories' pages. They are all on one forge.
    pub repos: Vec<String>,
    /// Known without it for github.com, gitlab.com and codeberg.org.
    pub kind: Option<Kind>,
    pub api_url: Option<String>,
    pub push: Push,
    pub shape: Shape,
    pub drafts: bool,
    /// Whether requests from forks are judged. Nothing of theirs is ever pushed.
    pub forks: bool,
    /// The checks that a candidate has to pass. With none named, all that report.
    pub checks: Vec<String>,
    /// How long CI's word on a candidate is followed.
    #[serde(with = "humantime_serde")]
    pub ci_wait: Duration,
    /// The first wait before a request is judged again after an outage or a spent budget.
    #[serde(with = "humantime_serde")]
    pub retry_wait: Duration,
    /// A sweep ends, rather than wait longer than this for a rate limit.
    #[serde(with = "humantime_serde")]
    pub rate_wait: Duration,
    /// The time between two writes. GitHub asks for a second.
    #[serde(with = "humantime_serde")]
    pub write_gap: Option<Duration>,
    pub listen: SocketAddr,
    /// The longest time between two sweeps of `forge serve`, since a webhook can be lost.
    #[serde(with = "humantime_serde")]
    pub interval: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    GitHub,
    GitLab,
    #[serde(alias = "forgejo")]
    Gitea,
}

/// Where a candidate may be pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Push {
    None,
    /// To a new branch of Umpire's own.
    Branch,
    /// To the request's branch, with a lease.
    Request,
}

impl Default for ForgeConfig {
    fn default() -> ForgeConfig {
        ForgeConfig {
            repos: Vec::new(),
            kind: None,
            api_url: None,
            push: Push::None,
            shape: Shape::Merge,
            drafts: false,
            forks: true,
            checks: Vec::new(),
            ci_wait: Duration::from_hours(6),
            retry_wait: Duration::from_mins(15),
            rate_wait: Duration::from_mins(2),
            write_gap: None,
            listen: (Ipv4Addr::LOCALHOST, 7478).into(),
            interval: Duration::from_mins(5),
        }
    }
}

impl FromStr for Kind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Kind, Self::Err> {
        let kind = serde_json::from_value(name.to_ascii_lowercase().into());
        kind.map_err(|_| "the forges are github, gitlab, gitea and forgejo")
    }
}

impl FromStr for Push {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Push, Self::Err> {
        let push = serde_json::from_value(name.to_ascii_lowercase().into());
        push.map_err(|_| "the choices are none, branch and request")
    }
}
