//! A checkout's files as they are now, committed or not. Nothing here writes to the index.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use umpire_gate::{Gate, Pass};

use crate::diff::excluding;
use crate::process::Git;
use crate::{Error, ObjectId, Repository, Result};

#[derive(Clone, Debug)]
pub struct Worktree {
    pub top: PathBuf,
    /// The git folder that is this checkout's alone.
    pub git_folder: PathBuf,
}

impl Repository {
    /// Nothing for a bare repository.
    pub fn worktree(&self) -> Result<Option<Worktree>> {
        let places = (self.place("--show-toplevel")?).zip(self.place("--absolute-git-dir")?);
        Ok(places.map(|(top, git_folder)| Worktree { top, git_folder }))
    }

    /// The git folder that all its worktrees share.
    pub fn common_folder(&self) -> &Path {
        &self.common
    }
}

impl Worktree {
    /// Nothing if no branch is checked out or being rebased.
    pub fn branch(&self) -> Option<String> {
        let files = ["rebase-merge/head-name", "rebase-apply/head-name"];
        let rebased = files
            .iter()
            .find_map(|name| fs::read(self.git_folder.join(name)).ok());
        let current = || {
            Git::sealed(&self.top, "symbolic-ref")
                .arg("HEAD")
                .run()
                .ok()
        };
        let name = rebased.or_else(current)?;
        Some(
            name.trim_ascii()
                .strip_prefix(b"refs/heads/")?
                .to_str_lossy()
                .into_owned(),
        )
    }

    /// The paths that may differ from `commit`, with new files that git does not ignore. Git is
    /// kept from the gated ones, since it reads a file whose times leave it in doubt.
    pub fn changed(&self, commit: &ObjectId, gate: &Gate) -> Result<Vec<BString>> {
        let tracked = paths(Git::sealed(&self.top, "ls-files").arg("-z"))?;
        let differing = Git::sealed(&self.top, "diff-index")
            .args(["--name-only", "-z", "--no-renames", "--ignore-submodules"])
            .arg(commit)
            .arg("--")
            .args(excluding(&gate.protected(tracked)));
        // The user's own list of files to ignore counts too.
        let untracked =
            Git::as_user(&self.top, "ls-files").args(["-z", "--others", "--exclude-standard"]);
        Ok([paths(differing)?, paths(untracked)?].concat())
    }

    /// Nothing unless it is a regular file, reached through no symlink.
    pub fn read(&self, pass: Pass<'_>, limit: u64) -> Result<Option<Vec<u8>>> {
        let path = self.top.join(OsStr::from_bytes(pass.path()));
        let read = || {
            let (facts, is_direct) = (fs::symlink_metadata(&path)?, path.canonicalize()? == path);
            match facts.len() {
                _ if !facts.is_file() || !is_direct => Ok(None),
                size if size > limit => Err(Error::TooLarge { size, limit }),
                _ => Ok(Some(fs::read(&path)?)),
            }
        };
        match read() {
            Err(Error::Io(error))
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            read => read,
        }
    }
}

fn paths(git: Git) -> Result<Vec<BString>> {
    let listing = git.run()?;
    let paths = listing.split_str("\0").filter(|path| !path.is_empty());
    Ok(paths.map(BString::from).collect())
}
