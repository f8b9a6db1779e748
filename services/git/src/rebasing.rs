//! Moving the branch that a user has checked out, with their own git and at their request.

use crate::process::Git;
use crate::resolving::CONTINUE_TIMEOUT;
use crate::{ObjectId, Repository, Result, Stopped};

impl Repository {
    /// Runs `git rebase`, which fails if it stops at a conflict.
    pub fn rebase(&self, upstream: Option<&str>, onto: Option<&ObjectId>) -> Result<()> {
        let git = Git::as_user(&self.path, "rebase").args(["--quiet", "--merge"]);
        let git = git.args(onto.map(|commit| format!("--onto={commit}")));
        let git = git.args(upstream.into_iter().flat_map(|name| ["--", name]));
        git.timeout(CONTINUE_TIMEOUT).run().map(drop)
    }

    /// Git refuses if that would overwrite an edit.
    pub fn move_head(&self, commit: &ObjectId) -> Result<()> {
        let git = Git::as_user(&self.path, "reset").args(["--quiet", "--keep"]);
        git.arg(commit).run().map(drop)
    }
}

impl Stopped {
    /// Stages every tracked file as it stands.
    pub fn stage_tracked(&self) -> Result<()> {
        self.git("add").arg("--update").run().map(drop)
    }
}
