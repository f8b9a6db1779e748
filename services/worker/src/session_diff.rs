//! What a work session has changed since it left its base, read from git.

use bstr::BString;
use itertools::Itertools;
use umpire_adjudicator::Settings;
use umpire_adjudicator::policy::Policy;
use umpire_collisions::radar::derive::{self, Diff, Text, When};
use umpire_contracts::radar::Derived;
use umpire_gate::Pass;
use umpire_git::{Error, ObjectId, Renames, Repository, Scratch, Worktree};

/// A session's place in a repository.
pub struct Work<'a> {
    pub repo: &'a str,
    pub repository: &'a Repository,
    /// The branches that it may have left. The one that it left last counts.
    pub bases: &'a [ObjectId],
    pub head: &'a ObjectId,
    /// Read in place of `head`, so that uncommitted work counts.
    pub worktree: Option<&'a Worktree>,
}

struct Files<'a> {
    work: &'a Work<'a>,
    scratch: Scratch,
    fork: ObjectId,
    paths: Vec<String>,
    changed: Vec<String>,
    limit: u64,
}

impl Work<'_> {
    /// Its lists, and warnings about what was left out. It blocks.
    pub fn derive(&self, settings: &Settings) -> anyhow::Result<(Derived, Vec<String>)> {
        let scratch = Scratch::new(self.repository, &settings.workplace())?;
        let mut gate = settings.gate_for(self.repo).clone();
        let mut fork = None;
        for base in self.bases {
            gate = Policy::at(&scratch, base)?.tighten(&gate)?;
            let left = scratch.merge_bases(base, self.head)?.into_iter().next();
            fork = match (fork, left) {
                (Some(known), Some(left))
                    if scratch.merge_bases(&known, &left)?.contains(&left) =>
                {
                    Some(known)
                }
                (known, left) => left.or(known),
            };
        }
        let fork = fork.ok_or(Error::Unrelated)?;
        let changed = match self.worktree {
            Some(worktree) => worktree.changed(&fork, &gate)?,
            None => (scratch.diff(&fork, self.head, Renames::Ignore)?.into_iter())
                .map(|change| change.path)
                .collect(),
        };
        let readable = |paths: Vec<BString>| -> Vec<String> {
            let paths = paths.into_iter().filter_map(|it| String::try_from(it).ok());
            paths.sorted().dedup().collect()
        };
        let files = Files {
            paths: readable([scratch.paths(&fork)?, changed.clone()].concat()),
            changed: readable(changed),
            limit: settings.limits.file_bytes,
            work: self,
            scratch,
            fork,
        };
        Ok(derive::derive(&files, &gate, settings.limits.syntax())?)
    }
}

impl Diff for Files<'_> {
    type Error = Error;

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn changed(&self) -> &[String] {
        &self.changed
    }

    fn read(&self, when: When, pass: Pass<'_>) -> Result<Text, Error> {
        let read = match (when, self.work.worktree) {
            (When::Before, _) => self.scratch.read(&self.fork, pass, self.limit),
            (When::After, None) => self.scratch.read(self.work.head, pass, self.limit),
            (When::After, Some(worktree)) => worktree.read(pass, self.limit),
        };
        match read {
            Err(error @ (Error::TooLarge { .. } | Error::NoObject(_))) => {
                Ok(Err(error.to_string()))
            }
            read => read.map(Ok),
        }
    }
}
