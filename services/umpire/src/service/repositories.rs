//! The repositories that events may name. Only the operator can add one.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use umpire_git::{Mirror, Repository};
use umpire_worker::{Place, Places};

use crate::config::Config;

/// Repositories named on the command line.
#[derive(clap::Args)]
pub(crate) struct RepoFlags {
    /// A repository that events may name: a folder, or a URL to mirror. Can be repeated
    #[arg(long = "repo", value_name = "NAME=PATH")]
    repos: Vec<String>,
}

impl RepoFlags {
    /// A flag says where a repository is; its gate still comes from the configuration.
    pub(crate) fn places(&self, config: &Config, mirrors: Option<&Path>) -> anyhow::Result<Places> {
        let mirror = |url: &str| -> anyhow::Result<Place> {
            let mirrors =
                mirrors.context("a mirror needs a state folder; name one with --state")?;
            Ok(Place::Mirror(Mirror::new(mirrors, url)?))
        };
        let mut places = BTreeMap::new();
        for (name, repo) in &config.repos {
            let place = match (&repo.path, &repo.url) {
                (Some(path), None) => Place::Folder(config.locate(path)),
                (None, Some(url)) => mirror(url)?,
                (Some(_), Some(_)) => bail!("[repos.{name}] has both `path` and `url`; keep one"),
                // Only a gate, for inline events or for a flag to complete.
                (None, None) => continue,
            };
            places.insert(name.clone(), place);
        }
        for flag in &self.repos {
            let (name, place) = (flag.split_once('=').filter(|(_, place)| !place.is_empty()))
                .context("--repo takes NAME=PATH, such as shop=/srv/git/shop")?;
            let place = if is_url(place) {
                mirror(place)?
            } else {
                Place::Folder(place.into())
            };
            places.insert(name.to_owned(), place);
        }
        for name in places.keys() {
            umpire_jetstream::check_repo_name(name).map_err(|why| anyhow!("{name:?}: {why}"))?;
        }
        Ok(Places::new(places))
    }
}

/// A mistyped folder should stop the start, not escalate every merge request.
pub(crate) fn check_folders(places: &Places) -> anyhow::Result<()> {
    for (name, place) in places.iter() {
        if let Place::Folder(path) = place {
            let context = || format!("cannot open the repository {name} at {}", path.display());
            Repository::open(path).with_context(context)?;
        }
    }
    Ok(())
}

/// As git tells them apart: a colon before any slash, as in `https://…` and `git@host:shop`.
fn is_url(place: &str) -> bool {
    let first = place.split('/').next().unwrap_or_default();
    first.contains(':') && !Path::new(place).exists()
}
