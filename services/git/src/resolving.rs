//! Writing, staging and reading back the files where git has stopped. All goes through the user's
//! own filters and line-end settings.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::Sides;

use crate::process::nul_ended;
use crate::{Entry, Error, ObjectId, Result, Stopped, Workplace, index};

/// The length of git's markers, unless an attribute makes them longer.
const USUAL_MARKER: usize = 7;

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
        self.shown("blob", &[b":0:", path.as_bytes()].concat())
    }

    /// Makes staged files unresolved again, and leaves the work tree alone.
    pub fn unstage(&self, paths: &[BString]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let git = self.worktree.git("update-index").arg("--unresolve");
        git.args(paths.iter().map(|it| OsStr::from_bytes(it)))
            .run()
            .map(drop)
    }

    /// The file as git wrote it when it stopped, if git noted that.
    pub fn as_left(&self, path: &BStr) -> Result<Option<Vec<u8>>> {
        self.shown("--filters", &[b"AUTO_MERGE:", path.as_bytes()].concat())
    }

    fn shown(&self, how: &str, name: &[u8]) -> Result<Option<Vec<u8>>> {
        let git = self.worktree.git("cat-file").arg(how);
        let finished = git.arg(OsStr::from_bytes(name)).finish()?;
        Ok((finished.code == Some(0)).then_some(finished.stdout))
    }

    /// Each content as a checkout would write it at its path.
    pub fn checked_out(&self, files: &[(&BStr, &[u8])]) -> Result<Vec<Vec<u8>>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let contents = files.iter().map(|&(_, content)| content);
        let blobs = self.worktree.repository.keep(contents)?;
        let questions = (blobs.iter().zip(files))
            .map(|(blob, (path, _))| [format!("{blob} ").as_bytes(), path].concat().into());
        let questions = nul_ended(&Vec::from_iter(questions));
        // Git gives each size as it was before the filters. No file can hold a digest of them all.
        let mut digest = gix_hash::hasher(blobs[0].raw().kind());
        digest.update(&questions);
        let divider = digest.try_finalize().map_err(Error::damaged)?;
        let git = (self.worktree.git("cat-file")).args(["-z", "--filters"]);
        let answer = (git.arg(format!("--batch={divider}")).input(questions)).run()?;
        let divider = format!("{divider}\n");
        let texts = answer.split_str(&divider).skip(1);
        let texts = Vec::from_iter(texts.filter_map(|it| Some(it.strip_suffix(b"\n")?.to_vec())));
        match texts.len() == files.len() {
            true => Ok(texts),
            false => Err(Error::Unexpected("cat-file")),
        }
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
        let git = |name: &str| self.worktree.git(name);
        index::stage(git, paths, &self.conflicted.unmerged)
    }

    /// The tree that a commit would have after [`Stopped::stage`]. Any other unresolved file is as
    /// the target has it. The index is left alone.
    pub fn tree_with(&self, paths: &[BString]) -> Result<ObjectId> {
        self.worktree.tree_with(paths, &self.conflicted.unmerged)
    }

    /// The length that the repository's attributes give to a file's conflict markers.
    pub fn marker_size(&self, path: &BStr) -> Result<usize> {
        let git = (self.worktree.git("check-attr")).args(["-z", "conflict-marker-size", "--"]);
        let answer = git.arg(OsStr::from_bytes(path)).run()?;
        let value = answer.split_str("\0").nth(2).unwrap_or_default();
        let size = value.to_str_lossy().parse().ok();
        Ok(size.filter(|&size| size > 0).unwrap_or(USUAL_MARKER))
    }

    /// The unresolved files that are not as git left them.
    pub fn edited(&self) -> Result<Vec<&BString>> {
        // Git's default strategy notes what it wrote under `AUTO_MERGE`.
        let options = ["--name-only", "-z", "--no-renames", "AUTO_MERGE", "--"];
        let git = self.worktree.git("diff").args(options);
        let paths = self.unmerged().map(|path| OsStr::from_bytes(path));
        let differing = git.args(paths).finish()?;
        let is_as_noted = |path: &BString| {
            differing.code == Some(0) && !differing.stdout.split_str("\0").any(|it| it == path)
        };
        let mut edited = Vec::new();
        for (path, stages) in &self.conflicted.unmerged {
            if !is_as_noted(path) && !self.is_as_merged_again(path, stages)? {
                edited.push(path);
            }
        }
        Ok(edited)
    }

    /// The other strategies and `git checkout --merge` note nothing, so the markers are made again.
    fn is_as_merged_again(&self, path: &BString, stages: &Sides<Option<Entry>>) -> Result<bool> {
        let Ok(present) = fs::read(self.place(path)) else {
            return Ok(false);
        };
        let folder = Workplace::default().temporary_folder()?;
        let mut git = self.worktree.git("merge-file").arg("--stdout");
        for (name, entry) in [
            ("target", &stages.target),
            ("base", &stages.base),
            ("source", &stages.source),
        ] {
            let blob = |entry: &Entry| self.shown("blob", entry.id.as_str().as_bytes());
            let content = entry.as_ref().map(blob).transpose()?.flatten();
            fs::write(folder.path().join(name), content.unwrap_or_default())?;
            git = git.arg(folder.path().join(name));
        }
        let again = git.finish()?;
        let has_conflicts = matches!(again.code, Some(1..=127));
        let again = again.stdout.lines().map(unlabelled);
        Ok(has_conflicts && present.lines().map(unlabelled).eq(again))
    }

    fn place(&self, path: &[u8]) -> PathBuf {
        self.top().join(OsStr::from_bytes(path))
    }
}

/// A marker without the name of its side, or any other line as it is.
fn unlabelled(line: &[u8]) -> &[u8] {
    let is_marker = |run: &&[u8]| b"<|>".iter().any(|&sign| **run == [sign; USUAL_MARKER]);
    line.get(..USUAL_MARKER).filter(is_marker).unwrap_or(line)
}
