//! The one branch that a train moves, and the command that lands it.

use anyhow::{Context, bail, ensure};
use umpire_git::{ObjectId, Reference, Repository};

use crate::memory::{Memory, Shelf};

pub(crate) struct Into<'a> {
    repository: &'a Repository,
    memory: &'a Memory,
    name: &'a str,
    reference: String,
}

/// Whether a train left the ref where it is.
pub(crate) fn is_made(memory: &Memory, reference: &Reference) -> bool {
    let about = [&reference.name, reference.commit.as_str()];
    !reference.is_symbolic && memory.recall::<()>(Shelf::Made, &about).is_some()
}

impl<'a> Into<'a> {
    /// Refuses at once what [`Into::point_at`] would refuse in the morning. `target` is a full name.
    pub(crate) fn open(
        repository: &'a Repository,
        memory: &'a Memory,
        name: &'a str,
        target: Option<&str>,
    ) -> anyhow::Result<Into<'a>> {
        ensure!(
            repository.is_branch_name(name)?,
            "--into {name:?} is no valid name for a branch"
        );
        let reference = format!("refs/heads/{name}");
        ensure!(
            target != Some(&reference),
            "--into names the target, which Umpire never moves; name a new branch"
        );
        let into = Into {
            repository,
            memory,
            name,
            reference,
        };
        into.movable()?;
        Ok(into)
    }

    /// The note comes first, so that a kill in between leaves the branch a train's own.
    pub(crate) fn point_at(&self, commit: &ObjectId) -> anyhow::Result<()> {
        let point = || {
            let from = self.movable()?;
            (self.memory).keep(Shelf::Made, &[&self.reference, commit.as_str()], &())?;
            anyhow::Ok(
                self.repository
                    .move_ref(&self.reference, from.as_ref(), commit)?,
            )
        };
        point().with_context(|| format!("the result is {commit}, but {} was not moved", self.name))
    }

    /// Where the branch is, if there is one.
    fn movable(&self) -> anyhow::Result<Option<ObjectId>> {
        let Into {
            name, reference, ..
        } = self;
        let references = self.repository.references()?;
        let is_in = |one: &str, other: &str| {
            one.strip_prefix(other)
                .is_some_and(|it| it.starts_with('/'))
        };
        if let Some(other) = references
            .iter()
            .find(|it| is_in(&it.name, reference) || is_in(reference, &it.name))
        {
            bail!(
                "git cannot have a branch {name} beside {}; give --into another name",
                other.name
            );
        }
        let present = references.into_iter().find(|it| it.name == *reference);
        ensure!(
            present.as_ref().is_none_or(|it| is_made(self.memory, it)),
            "the branch {name} is not where a train left it, so it is not moved; give --into another name"
        );
        if let Some(folder) = self.repository.checked_out_in(reference)? {
            bail!(
                "the branch {name} is checked out in {}, so it is not moved; switch away from it there",
                folder.display()
            );
        }
        Ok(present.map(|it| it.commit))
    }

    /// It fails, and changes nothing, if the target has gained commits. `target` is a full name.
    pub(crate) fn landing(&self, target: Option<&str>) -> anyhow::Result<String> {
        let (into, target) = (self.name, target.unwrap_or_default());
        let remote = (target.strip_prefix("refs/remotes/")).and_then(|it| it.split_once('/'));
        let local = target.strip_prefix("refs/heads/");
        let checkout = self.repository.checked_out_in(target)?;
        let words = match (remote, local) {
            (Some((remote, branch)), _) => {
                ["push", remote, &format!("{into}:{branch}")].map(String::from)
            }
            (_, Some(branch)) if checkout.is_none() => {
                ["fetch", ".", &format!("{into}:{branch}")].map(String::from)
            }
            _ => ["merge", "--ff-only", into].map(String::from),
        };
        let folder = checkout.map_or_else(|| self.repository.path().canonicalize(), Ok)?;
        let is_here = std::env::current_dir().is_ok_and(|here| here == folder);
        let folder = folder.to_string_lossy();
        let place: &[&str] = if is_here {
            &["git"]
        } else {
            &["git", "-C", &folder]
        };
        let git = |words: &[&str]| shlex::try_join([place, words].concat());
        let landing = git(&words.each_ref().map(String::as_str))?;
        // By the morning another branch may be checked out, and `merge` would move that one.
        Ok(match local.filter(|_| words[0] == "merge") {
            Some(branch) => format!("{} && {landing}", git(&["switch", branch])?),
            None => landing,
        })
    }
}
