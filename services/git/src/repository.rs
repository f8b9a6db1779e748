//! A user's repository.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::Result;
use crate::process::Git;
use crate::recent::Recent;
use crate::store::Store;

/// The variables by which git is told where a repository, its files and its index are.
const LOCATING: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// A repository on this machine: bare, a checkout, or a linked worktree.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The folder that it was opened at.
    pub(crate) path: PathBuf,
    /// The folder with the objects, which all worktrees share.
    pub(crate) common: PathBuf,
    /// The git folder that is this checkout's alone.
    pub(crate) own: PathBuf,
    /// The top of its work tree, if it has one.
    pub(crate) top: Option<PathBuf>,
    /// `sha1` or `sha256`.
    pub(crate) format: String,
    /// Those of [`LOCATING`] that it was found by, as full paths.
    located: Vec<(&'static str, PathBuf)>,
    pub(crate) recent: Recent,
}

impl Repository {
    /// At `.` it is the repository that git would use here, which a hook is told by variables.
    pub fn open(path: &Path) -> Result<Repository> {
        let given = LOCATING.into_iter().filter(|_| path == Path::new("."));
        let given = given.filter_map(|name| Some((name, std::env::var_os(name)?)));
        let given = Vec::from_iter(given);
        let finished = Git::sealed(path, "rev-parse")
            .envs(given.iter().cloned())
            .args(["--show-object-format", "--path-format=absolute"])
            .args(["--git-common-dir", "--git-dir", "--git-path", "index"])
            // Git fails at this one in a bare repository, having answered the others.
            .arg("--show-toplevel")
            .finish()?;
        let answer = finished.stdout.strip_suffix(b"\n").unwrap_or_default();
        let mut lines = answer.split_str("\n/");
        let format = lines.next().unwrap_or_default().to_str_lossy().into_owned();
        let mut places = lines.map(|line| Path::new("/").join(OsStr::from_bytes(line)));
        let [Some(common), Some(own), Some(index), top] = [(); 4].map(|()| places.next()) else {
            drop(places);
            return Err(finished.failure());
        };
        let is_given = |names: &[&str]| given.iter().any(|(name, _)| names.contains(name));
        let (is_moved, has_index) = (is_given(&LOCATING[..2]), is_given(&LOCATING[2..]));
        let located = LOCATING.into_iter().zip([
            Some(own.clone()).filter(|_| is_moved),
            top.clone().filter(|_| is_moved),
            Some(index).filter(|_| has_index),
        ]);
        Ok(Repository {
            path: path.to_owned(),
            located: (located.filter_map(|(name, place)| Some((name, place?)))).collect(),
            common,
            own,
            top,
            format,
            recent: Recent::default(),
        })
    }

    /// One that Umpire has made, with this git folder.
    pub(crate) fn made(path: &Path, git_folder: &Path, format: &str) -> Result<Repository> {
        let common = std::path::absolute(git_folder)?;
        Ok(Repository {
            path: std::path::absolute(path)?,
            own: common.clone(),
            common,
            top: None,
            format: format.to_owned(),
            located: Vec::new(),
            recent: Recent::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The git folder that all its worktrees share.
    pub fn common_folder(&self) -> &Path {
        &self.common
    }

    pub(crate) fn index(&self) -> PathBuf {
        let given = self.located.iter().find(|(name, _)| *name == LOCATING[2]);
        given.map_or_else(|| self.own.join("index"), |(_, index)| index.clone())
    }

    pub(crate) fn store(&self) -> Result<Store> {
        Store::open(
            &self.common.join("objects"),
            &self.format,
            self.recent.clone(),
        )
    }

    /// Lets the repository whose git folder is `borrower` read this one's objects.
    pub(crate) fn lend_to(&self, borrower: &Path) -> Result<()> {
        let objects = self.common.join("objects");
        let alternates = borrower.join("objects/info/alternates");
        fs::write(alternates, objects.as_os_str().as_bytes())?;
        match fs::copy(self.common.join("shallow"), borrower.join("shallow")) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// With none of the user's settings, at the top of the work tree if there is one.
    pub(crate) fn git(&self, name: &str) -> Git {
        Git::sealed(self.top.as_ref().unwrap_or(&self.path), name).envs(self.located.clone())
    }

    /// The same as the user would run it.
    pub(crate) fn as_user(&self, name: &str) -> Git {
        let git = Git::as_user(self.top.as_ref().unwrap_or(&self.path), name);
        git.without(&LOCATING).envs(self.located.clone())
    }
}
