//! The repositories that events may name. Only the operator can add one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use umpire_adjudicator::Repositories;
use umpire_git::{Mirror, ObjectId, Repository};

use crate::config::Config;

/// Repositories named on the command line.
#[derive(clap::Args)]
pub(crate) struct RepoFlags {
    /// A repository that events may name: a folder, or a URL to mirror. Can be repeated
    #[arg(long = "repo", value_name = "NAME=PATH")]
    repos: Vec<String>,
}

pub(crate) struct Configured(BTreeMap<String, Place>);

pub(crate) enum Place {
    Folder(PathBuf),
    Mirror(Mirror),
}

impl Configured {
    /// A flag says where a repository is; its gate still comes from the configuration.
    pub(crate) fn new(
        config: &Config,
        flags: &RepoFlags,
        mirrors: Option<&Path>,
    ) -> anyhow::Result<Configured> {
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
        for flag in &flags.repos {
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
        Ok(Configured(places))
    }

    pub(crate) fn one(name: &str, folder: &Path) -> Configured {
        Configured([(name.to_owned(), Place::Folder(folder.to_owned()))].into())
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = (&String, &Place)> {
        self.0.iter()
    }

    /// A mistyped folder should stop the start, not escalate every merge request.
    pub(crate) fn check_folders(&self) -> anyhow::Result<()> {
        for (name, place) in self.places() {
            if let Place::Folder(path) = place {
                let context = || format!("cannot open the repository {name} at {}", path.display());
                Repository::open(path).with_context(context)?;
            }
        }
        Ok(())
    }
}

impl Repositories for Configured {
    fn open(&self, name: &str, commits: &[ObjectId; 2]) -> Result<Repository, String> {
        let opened = match self.0.get(name) {
            Some(Place::Folder(path)) => Repository::open(path),
            Some(Place::Mirror(mirror)) => mirror.with(commits),
            None => return Err(format!("the worker has no repository named {name:?}")),
        };
        opened.map_err(|error| error.to_string())
    }
}

/// As git tells them apart: a colon before any slash, as in `https://…` and `git@host:shop`.
fn is_url(place: &str) -> bool {
    let first = place.split('/').next().unwrap_or_default();
    first.contains(':') && !Path::new(place).exists()
}
