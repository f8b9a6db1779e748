//! The pipeline on real repositories, under each version of git on the PATH.

mod candidates;
mod claims;
mod conflicts;
mod format;
mod gate;
mod inline;
mod limits;
mod masking;
mod moves;
mod package_managers;
mod precedents;
mod regenerate;
mod repositories;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;
use serde_json::Value;
use umpire_testkit::repo::Repo;

use crate::terminal::{run, umpire_in};

const RESOLVE: [&str; 4] = [
    "resolve",
    "--format=json",
    "--target=target",
    "--source=source",
];

/// The outcome of merging `source` into `target`.
fn judge(repo: &Repo) -> Value {
    judge_at(repo.path(), &[])
}

/// `umpire` in the repository, under the operator's `config`.
fn configured(repo: &Repo, config: &str) -> Command {
    let file = repo.path().join(".git/umpire.toml");
    fs::write(&file, config).expect("a configuration");
    let mut command = umpire_in(repo.path());
    command.env("UMPIRE_CONFIG", file);
    command
}

fn judge_under(repo: &Repo, config: &str) -> Value {
    run(configured(repo, config).args(RESOLVE)).json()
}

/// Merges `source` in the work tree, where git has to stop.
fn stop(repo: &Repo) {
    assert!(!repo.try_git(&["merge", "source"]).status.success());
}

/// The outcome, which every installed git has to agree on.
fn judge_at(folder: &Path, variables: &[(&str, &str)]) -> Value {
    let outcomes = folders_with_git().into_iter().map(|git| {
        let shown = run(umpire_in(folder)
            .env("PATH", git)
            .envs(variables.iter().copied())
            .args(RESOLVE));
        let outcome = shown.json();
        assert_eq!(shown.code, i32::from(outcome["outcome"] != "candidate"));
        outcome
    });
    let mut outcomes = outcomes.collect_vec();
    let verdicts = outcomes.iter().map(|outcome| {
        let cause = &outcome["escalation"]["cause"];
        (cause, &outcome["candidate"], &outcome["hunks"])
    });
    assert!(verdicts.into_iter().all_equal(), "{outcomes:#?}");
    outcomes.swap_remove(0)
}

fn folders_with_git() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut seen = BTreeSet::new();
    let is_new =
        |folder: &PathBuf| (folder.join("git").canonicalize()).is_ok_and(|git| seen.insert(git));
    env::split_paths(&path).filter(is_new).collect()
}

#[track_caller]
pub(crate) fn assert_escalates(outcome: &Value, cause: &str, words: &str) {
    let escalation = &outcome["escalation"];
    let detail = escalation["detail"].as_str().unwrap_or_default();
    assert!(
        escalation["cause"] == cause && detail.contains(words),
        "expected {cause} with {words:?}: {outcome:#}"
    );
}

#[track_caller]
fn candidate(outcome: &Value) -> &str {
    let commit = outcome["candidate"]["commit"].as_str();
    commit.unwrap_or_else(|| panic!("no candidate: {outcome:#}"))
}

#[track_caller]
fn merged_file(repo: &Repo, outcome: &Value, path: &str) -> String {
    repo.git(&["show", &format!("{}:{path}", candidate(outcome))])
}

/// Branches `base`, `target` and `source`, each with what its step does to the files.
fn shaped(base: impl Fn(&Repo), target: impl Fn(&Repo), source: impl Fn(&Repo)) -> Repo {
    shaped_in(Repo::empty(), base, target, source)
}

fn shaped_in(
    repo: Repo,
    base: impl Fn(&Repo),
    target: impl Fn(&Repo),
    source: impl Fn(&Repo),
) -> Repo {
    repo.git(&["checkout", "-b", "base"]);
    base(&repo);
    repo.commit("base");
    repo.git(&["checkout", "-b", "source"]);
    source(&repo);
    repo.commit("source");
    repo.git(&["checkout", "-b", "target", "base"]);
    target(&repo);
    repo.commit("target");
    repo
}

/// Adds a commit to a branch, and goes back to `target`.
fn commit_on(repo: &Repo, branch: &str, change: impl Fn(&Repo)) {
    repo.git(&["checkout", branch]);
    change(repo);
    repo.commit("more");
    repo.git(&["checkout", "target"]);
}

fn writes(path: &str, content: impl AsRef<[u8]>) -> impl Fn(&Repo) {
    move |repo| repo.write(path, &content)
}

fn runs(args: &[&str]) -> impl Fn(&Repo) {
    move |repo| drop(repo.git(args))
}

/// Long enough for git to follow it through a rename.
fn module(imports: &str) -> String {
    let body = (0..12).map(|n| format!("\n\ndef step_{n}():\n    return {n}\n"));
    format!("import os\n{imports}{}", body.collect::<String>())
}

/// Every file under `folder` but git's objects.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter();
    files
        .filter_entry(|entry| entry.file_name() != "objects")
        .map(|entry| entry.expect("a listed file").into_path())
        .filter_map(|path| Some((path.clone(), fs::read(path).ok()?)))
        .collect()
}

/// Takes a blob out of the repository, so that whoever reads it fails.
fn lose_blob(repo: &Repo, revision: &str) {
    let id = repo.id(revision);
    let (folder, name) = id.split_at(2);
    let object = repo.path().join(".git/objects").join(folder).join(name);
    fs::remove_file(object).expect("a loose object");
}
