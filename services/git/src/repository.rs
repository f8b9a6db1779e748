//! A user's repository.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gix_object::Kind;

use crate::process::Git;
use crate::store::Store;
use crate::{Error, ObjectId, Result};

/// A repository on this machine: bare, a checkout, or a linked worktree.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The folder that it was opened at.
    pub(crate) path: PathBuf,
    /// The folder with the objects, which all worktrees share.
    pub(crate) common: PathBuf,
    /// `sha1` or `sha256`.
    pub(crate) format: String,
}

impl Repository {
    pub fn open(path: &Path) -> Result<Repository> {
        let answer = Git::sealed(path, "rev-parse")
            .args([
                "--show-object-format",
                "--path-format=absolute",
                "--git-common-dir",
            ])
            .run()?;
        let (format, common) = (answer.strip_suffix(b"\n"))
            .and_then(|answer| answer.split_once_str("\n"))
            .ok_or(Error::Unexpected("rev-parse"))?;
        Ok(Repository {
            path: path.to_owned(),
            common: OsStr::from_bytes(common).into(),
            format: format.to_str_lossy().into_owned(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The commits that a person named, such as `main` or `HEAD~2`.
    pub fn commits<const N: usize>(&self, revisions: [&str; N]) -> Result<[ObjectId; N]> {
        let no_commit = |revision: &str| Error::NoCommit(revision.to_owned());
        if let Some(revision) = revisions.iter().find(|name| name.contains(['\n', '\0'])) {
            return Err(no_commit(revision));
        }
        if let Some(commits) = self.by_id(revisions) {
            return Ok(commits);
        }
        let questions = revisions.map(|revision| format!("{revision}^{{commit}}\n"));
        let answers = (self.git("cat-file").arg("--batch-check=%(objectname)"))
            .input(questions.concat())
            .run()?;
        let ids = (revisions.iter().zip(answers.lines()))
            .map(|(revision, line)| ObjectId::from_hex(line).map_err(|_| no_commit(revision)))
            .collect::<Result<Vec<_>>>()?;
        ids.try_into().map_err(|_| Error::Unexpected("cat-file"))
    }

    /// The tree that a person named, or that of the commit that they named.
    pub fn tree(&self, revision: &str) -> Result<ObjectId> {
        let by_id =
            || Store::open(&self.common.join("objects"), &self.format)?.tree_of(&revision.parse()?);
        by_id().or_else(|_| {
            let git = self
                .git("rev-parse")
                .args(["--verify", "--quiet", "--end-of-options"]);
            let found = git.arg(format!("{revision}^{{tree}}")).finish()?;
            ObjectId::from_hex(found.stdout.trim_ascii())
                .map_err(|_| Error::NoTree(revision.to_owned()))
        })
    }

    /// Spares a run of git where every revision is the full id of a commit.
    fn by_id<const N: usize>(&self, revisions: [&str; N]) -> Option<[ObjectId; N]> {
        let ids = revisions.iter().map(|revision| revision.parse().ok());
        let ids: Vec<ObjectId> = ids.collect::<Option<_>>()?;
        let store = Store::open(&self.common.join("objects"), &self.format).ok()?;
        let is_commit = |id| matches!(store.header(id), Ok((Kind::Commit, _)));
        ids.iter().all(is_commit).then(|| ids.try_into().ok())?
    }

    /// Lets the repository whose git folder is `borrower` read this one's objects.
    pub(crate) fn lend_to(&self, borrower: &Path) -> Result<()> {
        let objects = self.common.join("objects");
        fs::write(
            borrower.join("objects/info/alternates"),
            objects.as_os_str().as_bytes(),
        )?;
        match fs::copy(self.common.join("shallow"), borrower.join("shallow")) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn git(&self, name: &str) -> Git {
        Git::sealed(&self.path, name)
    }
}
