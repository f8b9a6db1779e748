//! What git says about a request's commits.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::OnceCell;
use umpire_git::{Error, ObjectId, Remote, Repository, Result, Scratch, Workplace};

use crate::note::Pair;

/// Starts the line of a commit message that says why a resolution drops a change.
const WHY: &str = "umpire-why:";
/// The most commits of one push that are looked through.
const MOST_COMMITS: usize = 250;

/// The bridge's own copy of the repository. It is made when it is first needed.
pub(crate) struct OwnClone {
    remote: Arc<Remote>,
    workplace: Workplace,
    repository: OnceCell<Repository>,
}

/// A merge that a push has resolved.
pub(crate) struct Resolved {
    pub pair: Pair,
    pub by: String,
    pub why: Option<String>,
}

impl OwnClone {
    pub(crate) fn new(remote: Remote, workplace: Workplace) -> OwnClone {
        OwnClone {
            remote: Arc::new(remote),
            workplace,
            repository: OnceCell::new(),
        }
    }

    pub(crate) async fn remote<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Remote) -> Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let remote = self.remote.clone();
        Ok(tokio::task::spawn_blocking(move || work(&remote)).await??)
    }

    /// `like` is any commit of the repository's.
    pub(crate) async fn repository(&self, like: &ObjectId) -> anyhow::Result<&Repository> {
        let like = like.clone();
        let open = || self.remote(move |remote| remote.open(&like));
        self.repository.get_or_try_init(open).await
    }

    /// Says how many of them it lacked.
    pub(crate) async fn fetch(&self, commits: BTreeSet<ObjectId>) -> anyhow::Result<usize> {
        let Some(first) = commits.first() else {
            return Ok(0);
        };
        self.repository(first).await?;
        self.remote(move |remote| remote.fetch(&commits)).await
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        pair: &Pair,
        question: impl FnOnce(&Graph, &Pair) -> Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let repository = self.repository(&pair.target).await?.clone();
        let (workplace, pair) = (self.workplace.clone(), pair.clone());
        let ask = move || question(&Graph(Scratch::new(&repository, &workplace)?), &pair);
        Ok(tokio::task::spawn_blocking(ask).await??)
    }
}

/// The clone's commits. Every call blocks.
pub(crate) struct Graph(Scratch);

impl Graph {
    pub(crate) fn has(&self, commit: &ObjectId) -> bool {
        self.0.has(commit)
    }

    pub(crate) fn tree(&self, commit: &ObjectId) -> Result<ObjectId> {
        self.0.tree_of(commit)
    }

    pub(crate) fn conflicts(&self, target: &ObjectId, source: &ObjectId) -> Result<bool> {
        match self.0.merge(target, source) {
            Ok(merge) => Ok(!merge.texts.is_empty() || !merge.others.is_empty()),
            Err(error) => match self.0.merge_bases(target, source) {
                // There is no hunk to speak of, and the forge says so itself.
                Err(Error::Unrelated) => Ok(false),
                Err(plainer) => Err(plainer),
                Ok(_) => Err(error),
            },
        }
    }

    /// Whether `tip` is `commit` or descends from it.
    pub(crate) fn contains(&self, tip: &ObjectId, commit: &ObjectId) -> Result<bool> {
        Ok(self.has(commit) && self.0.range(commit, &[tip], 1)?.is_empty())
    }

    /// The conflict that the source has resolved since it was at `before`, by a merge or a rebase.
    pub(crate) fn resolved(&self, now: &Pair, before: &ObjectId) -> Result<Option<Resolved>> {
        let target = match self.0.merge_bases(&now.target, &now.source) {
            Err(Error::Unrelated) => return Ok(None),
            bases => bases?.into_iter().next().ok_or(Error::Unrelated)?,
        };
        let pushed = self
            .0
            .range(&now.source, &[before, &target], MOST_COMMITS)?;
        // Work that came before the merge is part of the source, and not of the resolution.
        let mut source = before;
        for listed in &pushed {
            if let [own, other] = &listed.parents[..]
                && self.contains(&target, other)?
                && !self.contains(own, other)?
            {
                let bases = |tip| self.0.merge_bases(tip, &target).ok();
                source = if bases(own) == bases(before) {
                    own
                } else {
                    before
                };
                break;
            }
        }
        if !self.conflicts(&target, source)? {
            return Ok(None);
        }
        let mut why = None;
        for listed in &pushed {
            why = reason(&self.0.committer_and_message(&listed.commit)?.1).or(why);
        }
        let source = source.clone();
        Ok(Some(Resolved {
            pair: Pair { target, source },
            by: self.0.committer_and_message(&now.source)?.0,
            why,
        }))
    }
}

fn reason(message: &str) -> Option<String> {
    let given = message.lines().rev().find_map(|line| {
        let (key, why) = line.split_at_checked(WHY.len())?;
        key.eq_ignore_ascii_case(WHY).then(|| why.trim())
    });
    given.filter(|why| !why.is_empty()).map(str::to_owned)
}
