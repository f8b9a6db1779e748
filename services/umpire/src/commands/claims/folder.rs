//! A folder on disk as a tree of claims.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use umpire_collisions::claims::{Links, Problem, Tree};
use umpire_text::text_file;
use walkdir::{DirEntry, WalkDir};

pub(super) struct Folder {
    root: PathBuf,
}

impl Folder {
    pub(super) fn open(root: &Path) -> anyhow::Result<Self> {
        let name = root.display();
        let root = (root.canonicalize()).with_context(|| format!("cannot open {name}"))?;
        ensure!(root.is_dir(), "{name} is not a folder");
        Ok(Folder { root })
    }

    fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        inside.to_string_lossy().into_owned()
    }

    fn listed(&self, entry: &DirEntry, links: Links) -> Option<String> {
        let path = entry.path();
        if !entry.file_type().is_dir() {
            return Some(self.relative(path));
        }
        // Only a staged folder claims its empty directories.
        let is_claim = links == Links::AsFiles && path.read_dir().ok()?.next().is_none();
        is_claim.then(|| self.relative(path) + "/")
    }

    /// A link that loops or leads nowhere hides no claims.
    fn problem(&self, error: &walkdir::Error) -> Option<Problem> {
        let (path, cause) = (error.path()?, error.io_error()?);
        let is_absent = matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let is_broken_link = path.is_symlink() && !path.exists();
        (!is_absent && !is_broken_link)
            .then(|| Problem::new(&self.relative(path), cause.to_string()))
    }
}

impl Tree for Folder {
    fn files(&self, folder: &str, links: Links) -> Vec<Result<String, Problem>> {
        let walk = WalkDir::new(self.root.join(folder))
            .min_depth(1)
            .follow_links(links == Links::Follow);
        (walk.into_iter())
            .filter_entry(|entry| entry.file_name() != ".git")
            .filter_map(|entry| match entry {
                Ok(entry) => self.listed(&entry, links).map(Ok),
                Err(error) => self.problem(&error).map(Err),
            })
            .collect()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let path = self.root.join(path);
        if !path.is_file() {
            return Err("it is not a regular file".to_owned());
        }
        text_file::read(path).map_err(|error| error.root_cause().to_string())
    }

    fn real_path(&self, path: &str) -> String {
        let real = self.root.join(path).canonicalize();
        real.map_or_else(|_| path.to_owned(), |real| self.relative(&real))
    }
}
