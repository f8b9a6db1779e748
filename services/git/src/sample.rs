//! Making a small repository from nothing, to show Umpire at work.

use std::fs;
use std::path::Path;

use bstr::ByteVec;

use crate::process::Git;
use crate::script::push_data;
use crate::{Repository, Result};

/// A branch of one commit.
pub struct SampleBranch<'a> {
    pub name: &'a str,
    pub author: &'a str,
    pub message: &'a str,
    /// The paths that it writes, and their content.
    pub files: &'a [(&'a str, &'a str)],
}

impl Repository {
    /// A new bare repository in which each of `branches` starts from `base`.
    pub fn sample(
        path: &Path,
        base: &SampleBranch<'_>,
        branches: &[&SampleBranch<'_>],
    ) -> Result<Repository> {
        fs::create_dir_all(path)?;
        let options = ["--bare", "--template=", "--initial-branch=main"];
        Git::sealed(path, "init").args(options).run()?;
        let mut script = base.script("");
        for branch in branches {
            script.extend(branch.script(&format!("from refs/heads/{}\n", base.name)));
        }
        Git::sealed(path, "fast-import")
            .arg("--quiet")
            .input(script)
            .run()?;
        Repository::open(path)
    }

    /// A new checkout of the branch `target` at `path`, in which git has begun to merge `source`.
    pub fn sample_merge(&self, path: &Path, target: &str, source: &str) -> Result<()> {
        let [source] = self.commits([source])?;
        let clone = self.git("clone").env("GIT_ALLOW_PROTOCOL", "file");
        let options = ["--quiet", "--template=", "--branch", target, "."];
        clone.args(options).arg(std::path::absolute(path)?).run()?;
        let mut merge = Git::sealed(path, "merge");
        for name in [
            "AUTHOR_NAME",
            "AUTHOR_EMAIL",
            "COMMITTER_NAME",
            "COMMITTER_EMAIL",
        ] {
            merge = merge.env(&format!("GIT_{name}"), "sample");
        }
        merge.arg("--no-commit").arg(source).finish().map(drop)
    }
}

impl SampleBranch<'_> {
    fn script(&self, from: &str) -> Vec<u8> {
        let SampleBranch { name, author, .. } = self;
        let committer = format!("{author} <{author}@example.com> 1700000000 +0000");
        let mut script = format!("commit refs/heads/{name}\ncommitter {committer}\n").into_bytes();
        push_data(&mut script, self.message.as_bytes());
        script.push_str(from);
        for (path, content) in self.files {
            script.push_str(format!("M 100644 inline {path}\n"));
            push_data(&mut script, content.as_bytes());
        }
        script
    }
}
