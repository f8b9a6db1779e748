//! Giving a candidate to a queue that takes only branches.

use crate::{ObjectId, Repository, Result};

impl Repository {
    /// Adds a bundle's objects, and touches no ref.
    pub fn unbundle(&self, bundle: &[u8]) -> Result<()> {
        // Before 2.41, git does not take `-` for standard input here.
        let git = self.git("bundle").args(["unbundle", "/dev/stdin"]);
        git.input(bundle).run().map(drop)
    }

    /// Makes a new branch. One that exists is never moved: it must be at `commit` already.
    pub fn create_branch(&self, name: &str, commit: &ObjectId) -> Result<()> {
        let reference = format!("refs/heads/{name}");
        if self.commits([&reference]).is_ok_and(|[at]| at == *commit) {
            return Ok(());
        }
        self.git("update-ref")
            // A change to a ref would otherwise run the repository's `reference-transaction` hook.
            .env("GIT_CONFIG_COUNT", "1")
            .env("GIT_CONFIG_KEY_0", "core.hooksPath")
            .env("GIT_CONFIG_VALUE_0", "/dev/null")
            .args([reference.as_str(), commit.as_str(), ""])
            .run()
            .map(drop)
    }
}
