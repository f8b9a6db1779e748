//! A clone's `origin`, reached as its user would: with their credentials and their hooks.

use std::time::Duration;

use crate::process::Git;
use crate::{ObjectId, Repository, Result};

const TRANSFER_TIMEOUT: Duration = Duration::from_secs(1800);

impl Repository {
    /// Fetches every branch with all its history, even into a shallow clone of one branch.
    pub fn fetch_origin(&self) -> Result<()> {
        let is_shallow = self.common_folder().join("shallow").exists();
        self.transfer("fetch")
            .args(["--prune", "--no-tags", "--no-recurse-submodules"])
            .args(is_shallow.then_some("--unshallow"))
            .args(["origin", "+refs/heads/*:refs/remotes/origin/*"])
            .run()
            .map(drop)
    }

    /// The tip of one of origin's branches, as last fetched.
    pub fn at_origin(&self, branch: &str) -> Option<ObjectId> {
        let [tip] = self
            .commits([&format!("refs/remotes/origin/{branch}")])
            .ok()?;
        Some(tip)
    }

    /// Moves origin's `branch` from one commit to another, and only if it is at the first. Nothing
    /// stands for a branch that does not exist.
    pub fn push_origin(
        &self,
        branch: &str,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
    ) -> Result<()> {
        let [from, to] = [from, to].map(|id| id.map_or("", ObjectId::as_str));
        self.transfer("push")
            .args(["--no-follow-tags", "--recurse-submodules=no"])
            .arg(format!("--force-with-lease=refs/heads/{branch}:{from}"))
            .args(["origin", &format!("{to}:refs/heads/{branch}")])
            .run()
            .map(drop)
    }

    fn transfer(&self, name: &str) -> Git {
        let git = Git::remote(self.path(), name);
        git.arg("--quiet").timeout(TRANSFER_TIMEOUT)
    }
}
