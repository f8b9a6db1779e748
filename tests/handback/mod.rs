//! The hand-back: partial results, choices, reviews and the merge driver.

mod driver;
mod install;
mod partial;
mod review;

use std::fs;

use serde_json::Value;
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, GATED, Repo, Versions};

use crate::terminal::{Shown, run, umpire_in};

const MERGED: &str = "import os\nimport csv\nimport json\n";

/// A rule decides its first hunk, and its second is a clash at line 6.
const MIXED: Versions = Versions::new(
    "job.py",
    "import os\n\n\nNAME = 'job'\nATTEMPTS = 3\n",
    "import os\nimport csv\n\n\nNAME = 'job'\nATTEMPTS = 5\n",
    "import os\nimport json\n\n\nNAME = 'job'\nATTEMPTS = 1\n",
);

/// [`MIXED`] with its imports merged, and `rest` in place of the clash.
fn mixed(rest: &str) -> String {
    format!("{MERGED}\n\nNAME = 'job'\n{rest}")
}

/// With a name to commit under, since Umpire's git has none of this machine's settings.
fn conflicted(files: &[Versions]) -> Repo {
    let repo = Repo::conflicted(files);
    repo.git(&["config", "user.name", "Ada"]);
    repo.git(&["config", "user.email", "ada@example.com"]);
    repo
}

fn stop(repo: &Repo, command: &[&str]) {
    assert!(!repo.try_git(command).status.success(), "git did not stop");
}

fn stopped_merge(files: &[Versions]) -> Repo {
    let repo = conflicted(files);
    stop(&repo, &["merge", "source"]);
    repo
}

fn umpire(repo: &Repo, args: &[&str]) -> Shown {
    run(umpire_in(repo.path()).args(args))
}

fn read(repo: &Repo, path: &str) -> String {
    fs::read_to_string(repo.path().join(path)).expect("a file")
}

fn unmerged(repo: &Repo) -> String {
    repo.git(&["diff", "--name-only", "--diff-filter=U"])
}

fn ledger(repo: &Repo) -> Vec<Value> {
    let rows = fs::read_to_string(repo.path().join(".git/umpire-ledger.jsonl"));
    let rows = rows.unwrap_or_default();
    Vec::from_iter(rows.lines().flat_map(serde_json::from_str))
}
