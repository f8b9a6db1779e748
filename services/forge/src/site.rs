//! One repository on a forge, and the record of a sweep of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use sha2::{Digest, Sha256};
use umpire_contracts::Outcome;
use umpire_git::{ObjectId, Remote, Workplace};

use crate::address::Address;
use crate::api::{self, Forge, Request};
use crate::clone::OwnClone;
use crate::config::{ForgeConfig, Kind, Push};
use crate::judge::Judge;
use crate::note::{Note, Pair};

pub struct Setup {
    pub address: Address,
    /// The name by which events and the configuration know the repository.
    pub name: String,
    pub config: ForgeConfig,
    pub token: SecretString,
    pub judge: Arc<dyn Judge>,
    /// All else that a verdict depends on. When it changes, conflicts are judged again.
    pub judged_under: String,
    pub workplace: Workplace,
    /// Judge, but write nothing to the forge.
    pub is_dry: bool,
}

pub(crate) struct Site {
    pub setup: Setup,
    pub forge: Box<dyn Forge>,
    pub clone: OwnClone,
    /// Only a comment of this user's is believed.
    pub user: String,
    /// A digest of the settings.
    pub settings: String,
}

/// The repository as one sweep found it.
pub(crate) struct Survey {
    pub requests: Vec<Request>,
    pub branches: BTreeMap<String, ObjectId>,
}

/// What one sweep did.
#[derive(Debug, Default, Serialize)]
pub struct Swept {
    pub v: u32,
    pub repo: String,
    pub open: usize,
    /// Drafts and forks that the settings leave out.
    pub left_out: usize,
    /// Requests whose two commits are as they were last time.
    pub unchanged: usize,
    /// Commits that had to be fetched, each with its history.
    pub fetched: usize,
    /// Verdicts and reviews.
    pub judged: usize,
    /// Requests whose verdict is yet to come from the workers.
    pub waiting: usize,
    pub pushed: usize,
    pub changes: Vec<Change>,
    /// What went wrong with single requests, or ended the sweep.
    pub problems: Vec<String>,
}

/// A comment that was added or changed.
#[derive(Debug, Serialize)]
pub struct Change {
    pub number: u64,
    pub url: String,
    pub headline: String,
    pub comment: String,
    /// What was judged for it, if anything was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

impl Site {
    /// Fails unless the token can see the repository.
    pub(crate) async fn open(setup: Setup, folder: &Path) -> anyhow::Result<Site> {
        let Setup {
            address,
            config,
            token,
            ..
        } = &setup;
        ensure!(
            config.push != Push::Request || !config.shape.is_squash(),
            "a squashed commit cannot go on a contributor's branch; with push = request, use the shape merge or rebase"
        );
        let forge = api::connect(address, token, config)?;
        let user = forge.user().await;
        let user = user.with_context(|| {
            format!(
                "cannot sign in to {} as {:?}'s API",
                address.api, address.kind
            )
        })?;
        let seen = forge.default_branch().await;
        seen.with_context(|| format!("cannot see {} as {user}", address.page))?;
        let name = match address.kind {
            Kind::GitHub => "x-access-token",
            Kind::GitLab | Kind::Gitea => "oauth2",
        };
        let sign_in = BASE64_STANDARD.encode(format!("{name}:{}", token.expose_secret()));
        let remote = Remote::new(
            &folder.join("repo.git"),
            &address.git(),
            format!("Basic {sign_in}"),
        )?;
        let version = env!("CARGO_PKG_VERSION");
        Ok(Site {
            settings: digest(&(version, config.push, config.shape, &setup.judged_under)),
            clone: OwnClone::new(remote, setup.workplace.clone()),
            forge,
            user,
            setup,
        })
    }

    /// Whether the note calls for more work, though the request's commits are still `pair`.
    pub(crate) fn is_due(&self, number: u64, pair: &Pair, note: &Note) -> bool {
        let Setup {
            judge,
            name,
            config,
            ..
        } = &self.setup;
        let commits = [pair.target.as_str(), pair.source.as_str()];
        let finished = judge.finished(name, &number.to_string(), commits);
        note.is_due(config) || finished.is_some_and(|id| note.offer().is_none_or(|it| it.id != id))
    }
}

impl Survey {
    /// Whether the request's branch is one of this repository's. Gitea also has requests with none.
    pub(crate) fn has_branch_of(&self, request: &Request) -> bool {
        !request.is_fork && self.branches.contains_key(&request.source_branch)
    }

    pub(crate) fn is_target(&self, branch: &str) -> bool {
        self.requests.iter().any(|it| it.target_branch == branch)
    }
}

pub(crate) fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("it is plain data");
    hex::encode(&Sha256::digest(json)[..8])
}
