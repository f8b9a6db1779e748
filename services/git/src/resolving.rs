//! Writing, staging and reading back the files where git has stopped. All goes through the user's
//! own filters and line-end settings.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use bstr::{BStr, BString, ByteSlice};
use umpire_gate::Gate;

use crate::diff::excluding;
use crate::process::Git;
use crate::{ObjectId, Result, Stopped, Workplace};

/// Going on runs the user's hooks and the rest of a rebase.
pub(crate) const CONTINUE_TIMEOUT: Duration = Duration::from_secs(3600);

impl Stopped {
    /// The file in the work tree. Nothing unless it is a regular one.
    pub fn present(&self, path: &BStr) -> Result<Option<Vec<u8>>> {
        let place = self.place(path);
        match fs::symlink_metadata(&place) {
            Ok(facts) if facts.is_file() => Ok(Some(fs::read(place)?)),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(None),
        }
    }

    /// The content that is staged for a resolved path, if any is.
    pub fn staged(&self, path: &BStr) -> Result<Option<Vec<u8>>> {
        let name = [b":0:", path.as_bytes()].concat();
        let git = self
            .git("cat-file")
            .arg("blob")
            .arg(OsStr::from_bytes(&name));
        let finished = git.finish()?;
        Ok((finished.code == Some(0)).then_some(finished.stdout))
    }

    /// The file as git wrote it when it stopped, if git noted that.
    pub fn as_left(&self, path: &BStr) -> Result<Option<Vec<u8>>> {
        let name = [b"AUTO_MERGE:", path.as_bytes()].concat();
        let git = self.git("cat-file").arg("--filters");
        let finished = git.arg(OsStr::from_bytes(&name)).finish()?;
        Ok((finished.code == Some(0)).then_some(finished.stdout))
    }

    /// `content` as a checkout would write it at `path`.
    pub fn checked_out(&self, path: &BStr, content: &[u8]) -> Result<Vec<u8>> {
        let git = self
            .git("hash-object")
            .args(["-w", "--no-filters", "--stdin"]);
        let blob = ObjectId::from_hex(git.input(content).run()?.trim_ascii())?;
        let option = [b"--path=", path.as_bytes()].concat();
        let git = self.git("cat-file").arg("--filters");
        git.arg(OsStr::from_bytes(&option)).arg(blob).run()
    }

    /// Replaces a file in the work tree, or with nothing removes it.
    pub fn write(&self, path: &BStr, content: Option<&[u8]>) -> Result<()> {
        let place = self.place(path);
        let Some(content) = content else {
            return match fs::remove_file(place) {
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
                _ => Ok(()),
            };
        };
        let folder = place.parent().unwrap_or(self.top());
        if !fs::exists(&place)? {
            fs::create_dir_all(folder)?;
            return Ok(fs::write(place, content)?);
        }
        // A full disk must not cost the edits that the file holds.
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        std::io::Write::write_all(&mut new, content)?;
        fs::set_permissions(&new, fs::metadata(&place)?.permissions())?;
        new.persist(place).map_err(|error| error.error)?;
        Ok(())
    }

    /// Marks the paths as resolved, as they stand.
    pub fn stage(&self, paths: &[BString]) -> Result<()> {
        let git = (self.git("update-index")).args(["--add", "--remove", "-z", "--stdin"]);
        git.input(nul_ended(paths)).run().map(drop)
    }

    /// The length that the repository's attributes give to a file's conflict markers.
    pub fn marker_size(&self, path: &BStr) -> Result<Option<usize>> {
        let git = (self.git("check-attr")).args(["-z", "conflict-marker-size", "--"]);
        let answer = git.arg(OsStr::from_bytes(path)).run()?;
        let value = answer.split_str("\0").nth(2).unwrap_or_default();
        Ok(value.to_str_lossy().parse().ok())
    }

    /// Whether git stopped at a conflict, as against being about to commit a clean merge or pick.
    pub fn had_conflicts(&self) -> bool {
        let message = fs::read(self.git_folder().join("MERGE_MSG")).unwrap_or_default();
        message.lines().any(|line| line.ends_with(b" Conflicts:"))
    }

    /// The tree that a commit would have now.
    pub fn staged_tree(&self) -> Result<ObjectId> {
        ObjectId::from_hex(self.git("write-tree").run()?.trim_ascii())
    }

    /// The tree of the tracked files as they stand, staged or not. The index is left alone. A gated
    /// file is not read: it is taken as it is staged, or left out if it is unresolved.
    pub fn present_tree(&self, gate: &Gate) -> Result<ObjectId> {
        let folder = Workplace::default().temporary_folder()?;
        let index = std::path::absolute(folder.path().join("index"))?;
        let real = self.git("rev-parse").args(["--git-path", "index"]).run()?;
        let real = self.place(real.strip_suffix(b"\n").unwrap_or(&real).as_bstr());
        fs::copy(&real, &index)?;
        // Git trusts a file's times only if they are older than the index.
        fs::File::open(&index)?.set_modified(fs::metadata(real)?.modified()?)?;
        let git = |name| Git::as_user(self.top(), name).env("GIT_INDEX_FILE", &index);
        let unresolved = gate.protected(self.unmerged());
        if !unresolved.is_empty() {
            let remove = git("update-index").args(["--force-remove", "-z", "--stdin"]);
            remove.input(nul_ended(&unresolved)).run()?;
        }
        let gated = gate.protected(git("ls-files").arg("-z").run()?.split_str("\0"));
        let add = git("add").args(["--update", "--"]).args(excluding(&gated));
        add.run()?;
        ObjectId::from_hex(git("write-tree").run()?.trim_ascii())
    }

    /// Runs `git <operation> --continue` with the messages as they are. Git may stop again.
    pub fn carry_on(&self) -> Result<()> {
        let git = Git::as_user(self.top(), self.operation.name()).env("GIT_EDITOR", "true");
        git.arg("--continue")
            .timeout(CONTINUE_TIMEOUT)
            .run()
            .map(drop)
    }
}

fn nul_ended(paths: &[BString]) -> Vec<u8> {
    paths
        .iter()
        .flat_map(|it| [it.as_bytes(), b"\0"])
        .flatten()
        .copied()
        .collect()
}
