//! A process's folder for scratch repositories.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::TempDir;

const PREFIX: &str = "umpire-worker-";
const LOCK: &str = "lock";

/// Locked for as long as its worker lives, so that the next can clear up after a `kill -9`.
pub struct ScratchFolder {
    folder: TempDir,
    _lock: File,
}

impl ScratchFolder {
    pub fn new(parent: &Path) -> io::Result<ScratchFolder> {
        remove_abandoned(parent);
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        // The file gets its name only once it is locked, or another worker might find it free.
        let unnamed = tempfile::NamedTempFile::new_in(&folder)?;
        unnamed.as_file().lock()?;
        let _lock = unnamed.persist(folder.path().join(LOCK))?;
        Ok(ScratchFolder { folder, _lock })
    }

    /// Fails if the disk is full or cannot be written.
    pub(crate) fn try_out(&self) -> io::Result<()> {
        tempfile::tempfile_in(self.path())?.write_all(&[1; 1 << 20])
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry
                .metadata()
                .is_ok_and(|found| found.is_dir() && found.uid() == user)
            && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            // Two workers that start together may both try.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
