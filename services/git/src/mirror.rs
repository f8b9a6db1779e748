//! Umpire's own copy of a repository that it knows by URL.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::process::Git;
use crate::{Error, ObjectId, Repository, Result};

const FETCH_TIMEOUT: Duration = Duration::from_secs(600);
const FORGET_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);
/// A lock file of git's that is this old was left by a git that was killed.
const STALE_LOCK: Duration = Duration::from_secs(60);
/// How git says that the address, the key or the commit is wrong, as against the network or the host.
const LASTING: [&str; 14] = [
    "not found",
    "does not exist",
    "does not appear to be a git repository",
    "not exported",
    "authentication failed",
    "could not read username",
    "returned error: 401",
    "returned error: 403",
    "not allowed",
    "strange ",
    "remote helper",
    "not our ref",
    "unadvertised object",
    "remote ref",
];
/// Starts the name of a clone that is under way.
const PARTIAL: &str = "partial";
const CLONE: &str = "repo.git";
/// Held while fetching. Its time of change says when the mirror was last fetched.
const LOCK: &str = "lock";

/// A bare clone that is fetched when it lacks a commit. Workers may share one.
pub struct Mirror {
    home: PathBuf,
    url: String,
}

/// A mirror's lock file, unlocked when dropped. Closing it is not enough: a child that another
/// thread is starting shares the open file, and so the lock, until it runs its program.
struct Turn(File);

impl Drop for Turn {
    fn drop(&mut self) {
        // Should this fail, the lock still ends with the last copy of the file.
        let _ = self.0.unlock();
    }
}

impl Mirror {
    /// The mirror of `url` in the folder `mirrors`. Nothing is fetched yet.
    pub fn new(mirrors: &Path, url: &str) -> Result<Mirror> {
        let name = hex::encode(&Sha256::digest(url)[..12]);
        Ok(Mirror {
            home: std::path::absolute(mirrors)?.join(name),
            url: url.to_owned(),
        })
    }

    /// The clone, with those of `commits` that the remote has.
    pub fn with(&self, commits: &[ObjectId]) -> Result<Repository> {
        if let Some(clone) = self.holding(commits) {
            return Ok(clone);
        }
        let _turn = self.lock()?;
        // Whoever held the lock may have fetched them.
        if let Some(clone) = self.holding(commits) {
            return Ok(clone);
        }
        let updated = if self.home.join(CLONE).join("HEAD").exists() {
            self.fetch("+refs/heads/*:refs/heads/*")
        } else {
            self.create()
        };
        // Objects arrive before refs move, so a fetch that failed may still have done enough.
        if let Some(clone) = self.holding(commits) {
            return Ok(clone);
        }
        updated?;
        let clone = Repository::open(&self.home.join(CLONE))?;
        // A merge request from a fork is on no branch. The caller reports one that stays missing.
        for commit in commits.iter().filter(|commit| !has(&clone, commit)) {
            match self.fetch(&commit.to_string()) {
                Err(error) if Mirror::may_pass(&error) => return Err(error),
                Err(error) => tracing::debug!(%error, "cannot fetch a commit by its id"),
                Ok(()) => {}
            }
        }
        Ok(clone)
    }

    /// Whether a fetch that failed in this way is worth trying again later.
    pub fn may_pass(error: &Error) -> bool {
        let Error::Failed { message, .. } = error else {
            return true;
        };
        let message = message.to_lowercase();
        !LASTING.iter().any(|words| message.contains(words))
    }

    /// Whether the remote answers, without fetching from it.
    pub fn probe(&self) -> Result<()> {
        let list = Git::remote(Path::new("."), "ls-remote").args(["--", &self.url, "HEAD"]);
        self.run(list, Duration::from_secs(20))
    }

    /// Removes the mirrors that nothing has been fetched into for thirty days.
    pub fn sweep(mirrors: &Path) {
        for home in fs::read_dir(mirrors).into_iter().flatten().flatten() {
            let is_stale = |lock: &File| {
                let changed = lock.metadata().and_then(|lock| lock.modified());
                changed.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > FORGET_AFTER))
            };
            if let Ok(lock) = File::open(home.path().join(LOCK))
                && lock.try_lock().is_ok()
                && let turn = Turn(lock)
                && is_stale(&turn.0)
                && let Err(error) = fs::remove_dir_all(home.path())
            {
                tracing::warn!(%error, "cannot remove an unused mirror");
            }
        }
    }

    /// The clone, if it has all of `commits` already. It does not wait for a fetch.
    pub fn holding(&self, commits: &[ObjectId]) -> Option<Repository> {
        let path = self.home.join(CLONE);
        let clone = path.exists().then(|| Repository::open(&path).ok())??;
        commits
            .iter()
            .all(|commit| has(&clone, commit))
            .then_some(clone)
    }

    fn lock(&self) -> Result<Turn> {
        // The clone holds gated files too.
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.home)?;
        let lock = File::create(self.home.join(LOCK))?;
        lock.lock()?;
        let turn = Turn(lock);
        turn.0.set_modified(SystemTime::now())?;
        Ok(turn)
    }

    /// Clones under another name first, so that a crash leaves no half of a mirror in use.
    fn create(&self) -> Result<()> {
        for entry in fs::read_dir(&self.home)?.flatten() {
            let name = entry.file_name();
            if name == CLONE || name.to_string_lossy().starts_with(PARTIAL) {
                // A git that outlived its worker may still be writing here.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new()
            .prefix(PARTIAL)
            .tempdir_in(&self.home)?;
        let partial = folder.path().join(CLONE);
        let clone = Git::remote(&self.home, "clone")
            .args([
                "--quiet",
                "--bare",
                "--no-local",
                "--no-tags",
                "--template=",
            ])
            .args(["--", &self.url])
            .arg(&partial);
        self.run(clone, FETCH_TIMEOUT)?;
        Ok(fs::rename(partial, self.home.join(CLONE))?)
    }

    /// Git's own upkeep runs after a fetch, and drops what deleted branches left behind.
    fn fetch(&self, refspec: &str) -> Result<()> {
        remove_stale_locks(&self.home.join(CLONE));
        let fetch = Git::remote(&self.home, "fetch")
            .env("GIT_DIR", self.home.join(CLONE))
            .args(["--quiet", "--prune", "--no-tags", "--no-recurse-submodules"])
            // A pack arrives whole or not at all. Loose objects come commits first.
            .arg("--keep")
            .args(["--", &self.url, refspec]);
        self.run(fetch, FETCH_TIMEOUT)
    }

    /// Git's words end up in outcomes, and it may repeat a password that the URL holds.
    fn run(&self, git: Git, timeout: Duration) -> Result<()> {
        match (git.timeout(timeout).run(), self.credentials()) {
            (Err(Error::Failed { command, message }), Some(secret)) => {
                let message = message.replace(secret, "***");
                Err(Error::Failed { command, message })
            }
            (result, _) => result.map(drop),
        }
    }

    fn credentials(&self) -> Option<&str> {
        let authority = self.url.split_once("://")?.1.split('/').next()?;
        let user = authority.rsplit_once('@')?.0;
        let secret = user.split_once(':').map_or(user, |(_, password)| password);
        // `git` in `ssh://git@host` is no secret.
        (secret.len() > 3).then_some(secret)
    }
}

/// Whether the commit is there with all that it needs. A ref vouches for what it reaches.
fn has(clone: &Repository, commit: &ObjectId) -> bool {
    let walk = clone.git("rev-list").args(["--quiet", "--objects"]);
    let walk = walk.args([&format!("{commit}^{{commit}}"), "--not", "--all"]);
    walk.run().is_ok()
}

pub(crate) fn remove_stale_locks(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_stale =
            || Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()? > STALE_LOCK);
        let path = entry.path();
        if path.extension().is_some_and(|it| it == "lock") && is_stale() == Some(true) {
            // If it stays, git's error names it.
            let _ = fs::remove_file(path);
        } else if entry.file_name() != "objects" {
            remove_stale_locks(&path);
        }
    }
}

#[cfg(test)]
mod tests {
    use umpire_testkit::repo::{EASY, Repo};

    use super::*;

    fn id(hex: &str) -> ObjectId {
        ObjectId::from_hex(hex.as_bytes()).unwrap()
    }

    #[test]
    fn it_fetches_what_it_lacks_even_from_no_branch_and_then_needs_no_remote() {
        let (remote, mirrors) = (Repo::conflicted(&[EASY]), tempfile::tempdir().unwrap());
        let url = format!("file://{}", remote.path().display());
        let mirror = Mirror::new(mirrors.path(), &url).unwrap();
        mirror.with(&[id(&remote.id("source"))]).unwrap();
        let later = id(&remote.commit("later"));
        remote.git(&["checkout", "--detach"]);
        remote.git(&["update-ref", "refs/pull/1/head", &remote.commit("fork")]);
        let commits = [later, id(&remote.id("HEAD"))];
        remote.git(&["checkout", "target"]);
        mirror.with(&commits).unwrap();
        drop(remote);
        let clone = mirror.with(&commits).unwrap();
        assert!(commits.iter().all(|commit| has(&clone, commit)));
        assert!(mirror.with(&[id(&"1".repeat(40))]).is_err());
    }

    #[test]
    fn a_commit_without_its_files_and_a_lock_that_a_kill_left_are_mended() {
        let (remote, mirrors) = (Repo::conflicted(&[EASY]), tempfile::tempdir().unwrap());
        let url = format!("file://{}", remote.path().display());
        let mirror = Mirror::new(mirrors.path(), &url).unwrap();
        let clone = mirror.with(&[]).unwrap();
        remote.write("NEWS", "Later.\n");
        let later = remote.commit("later");
        let text = remote.git(&["cat-file", "commit", &later]);
        let store = clone
            .git("hash-object")
            .args(["-t", "commit", "-w", "--stdin"]);
        store.input(text).run().unwrap();
        let lock = File::create(clone.path().join("refs/heads/target.lock")).unwrap();
        lock.set_modified(SystemTime::now() - STALE_LOCK * 2)
            .unwrap();

        assert!(mirror.holding(&[id(&later)]).is_none());
        mirror.with(&[id(&later)]).unwrap();
        let news = clone.git("show").arg("target:NEWS").run();
        assert_eq!(news.unwrap(), b"Later.\n");
    }

    #[test]
    fn a_failure_does_not_repeat_the_password() {
        let mirrors = tempfile::tempdir().unwrap();
        let url = format!("file://me:hunter2@{}/hunter2", mirrors.path().display());
        let error = Mirror::new(mirrors.path(), &url)
            .unwrap()
            .with(&[])
            .unwrap_err();
        assert!(error.to_string().contains("/***"), "{error}");
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }

    #[test]
    fn only_a_mirror_that_is_long_unused_is_swept() {
        let (remote, mirrors) = (Repo::conflicted(&[EASY]), tempfile::tempdir().unwrap());
        let mirror = Mirror::new(mirrors.path(), &remote.path().to_string_lossy()).unwrap();
        mirror.with(&[]).unwrap();
        Mirror::sweep(mirrors.path());
        assert!(mirror.home.exists());
        let lock = File::create(mirror.home.join(LOCK)).unwrap();
        lock.set_modified(SystemTime::now() - FORGET_AFTER * 2)
            .unwrap();
        Mirror::sweep(mirrors.path());
        assert!(!mirror.home.exists());
    }

    #[test]
    fn a_mirror_is_kept_during_a_turn_and_no_longer_though_a_child_shares_the_file() {
        let mirrors = tempfile::tempdir().unwrap();
        let mirror = Mirror::new(mirrors.path(), "never-fetched").unwrap();
        let turn = mirror.lock().unwrap();
        let inherited = turn.0.try_clone().unwrap();
        let long_ago = SystemTime::now() - FORGET_AFTER * 2;
        inherited.set_modified(long_ago).unwrap();
        Mirror::sweep(mirrors.path());
        assert!(mirror.home.exists());
        drop(turn);
        Mirror::sweep(mirrors.path());
        assert!(!mirror.home.exists());
    }
}
