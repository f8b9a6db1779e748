//! A private repository that borrows another's objects and none of its settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use crate::graph::Graph;
use crate::markers::MARKER_SIZE;
use crate::process::{DEFAULT_TIMEOUT, Git};
use crate::store::Store;
use crate::{Repository, Result};

/// How the name of every scratch folder starts.
pub const SCRATCH_PREFIX: &str = "umpire-scratch-";

/// Where git may make a mess, and for how long each command may run.
#[derive(Clone, Debug)]
pub struct Workplace {
    pub folder: PathBuf,
    pub timeout: Duration,
}

/// No merge driver, filter, attribute, hook or replace ref of the borrowed repository applies here.
/// Dropping it removes its folder.
pub struct Scratch {
    pub(crate) store: Arc<Store>,
    pub(crate) graph: Graph,
    pub(crate) origin: Repository,
    folder: TempDir,
    timeout: Duration,
}

impl Scratch {
    /// Writes the few files that make a bare repository, which is quicker than `git init`.
    pub fn new(origin: &Repository, workplace: &Workplace) -> Result<Scratch> {
        let folder = workplace.temporary_folder()?;
        let at = |name: &str| folder.path().join(name);
        for name in ["objects/info", "refs", "info"] {
            fs::create_dir_all(at(name))?;
        }
        let config = format!(
            "[core]\nrepositoryFormatVersion = 1\nbare = true\nfsync = none\nlooseCompression = 0\n\
             [extensions]\nobjectFormat = {}\n\
             [merge]\nconflictStyle = diff3\n",
            origin.format
        );
        fs::write(at("config"), config)?;
        fs::write(at("HEAD"), "ref: refs/heads/none\n")?;
        // These outrank a committed `.gitattributes`, which some versions of git read when bare.
        let attributes = format!("* conflict-marker-size={MARKER_SIZE} !merge !filter\n");
        fs::write(at("info/attributes"), attributes)?;
        origin.lend_to(folder.path())?;
        let store = Arc::new(Store::open(
            &at("objects"),
            &origin.format,
            origin.recent.clone(),
        )?);
        Ok(Scratch {
            graph: Graph::new(
                store.clone(),
                &at("shallow"),
                origin.common.join("objects/info"),
                workplace.timeout,
            )?,
            store,
            origin: origin.clone(),
            folder,
            timeout: workplace.timeout,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn git(&self, name: &str) -> Git {
        (Git::sealed(self.folder.path(), name).env("GIT_DIR", ".")).timeout(self.timeout)
    }
}

impl Workplace {
    pub(crate) fn temporary_folder(&self) -> Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        Ok(builder.prefix(SCRATCH_PREFIX).tempdir_in(&self.folder)?)
    }
}

impl Default for Workplace {
    fn default() -> Self {
        Workplace {
            folder: std::env::temp_dir(),
            timeout: DEFAULT_TIMEOUT,
        }
    }
}
