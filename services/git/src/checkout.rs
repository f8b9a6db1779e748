//! A merged tree as files, for a tool to run in, and what the tool made of them.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BStr, BString, ByteSlice};
use umpire_gate::Pass;

use crate::{Error, ObjectId, Result, Scratch, Temporary, Workplace};

/// It reads its objects from the scratch repository, which has to outlive it.
pub struct Checkout {
    temporary: Temporary,
    commit: ObjectId,
}

impl Scratch {
    pub fn check_out(&self, commit: &ObjectId, workplace: &Workplace) -> Result<Checkout> {
        let temporary = Temporary::borrowing(&self.origin, workplace)?;
        let objects = std::path::absolute(self.path().join("objects"))?;
        let alternates = (temporary.repository().common).join("objects/info/alternates");
        fs::write(alternates, objects.as_os_str().as_bytes())?;
        temporary.check_out(commit)?;
        let commit = commit.clone();
        Ok(Checkout { temporary, commit })
    }
}

impl Checkout {
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    /// The paths that are not as they were checked out, with new files that git does not ignore.
    pub fn changed(&self) -> Result<Vec<BString>> {
        let git = |name| self.temporary.repository().git(name);
        let differing = git("diff").args(["--name-only", "-z", "--no-renames", "--no-ext-diff"]);
        let new = git("ls-files").args(["-z", "--others", "--exclude-standard"]);
        let listing = [differing.arg(&self.commit).arg("--").run()?, new.run()?].concat();
        let paths = listing.split_str("\0").filter(|path| !path.is_empty());
        Ok(paths.map(BString::from).collect())
    }

    /// A file as git would commit it, with the line ends that the attributes ask for. Nothing
    /// unless it is a regular file.
    pub fn read(&self, pass: Pass<'_>, limit: u64) -> Result<Option<Vec<u8>>> {
        let path: &BStr = pass.path();
        match fs::symlink_metadata(self.path().join(OsStr::from_bytes(path))) {
            Ok(facts) if facts.is_file() && facts.len() > limit => {
                let size = facts.len();
                return Err(Error::TooLarge { size, limit });
            }
            Ok(facts) if facts.is_file() => {}
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => return Ok(None),
        }
        let git = |name| self.temporary.repository().git(name);
        let stage = git("update-index").args(["--add", "--"]);
        stage.arg(OsStr::from_bytes(path)).run()?;
        let name = [b":0:", path.as_bytes()].concat();
        let staged = git("cat-file").arg("blob").arg(OsStr::from_bytes(&name));
        staged.run().map(Some)
    }
}
