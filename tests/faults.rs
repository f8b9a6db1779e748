//! `resolve` on a machine or a file that is out of the ordinary. A worker's faults are in `service`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use umpire_testkit::repo::{EASY, Repo, Versions};

use crate::terminal::{run, umpire_in};

fn resolve(folder: &Path) -> Command {
    let mut resolve = umpire_in(folder);
    resolve.args(["resolve", "--target=target", "--source=source"]);
    resolve
}

#[test]
fn a_missing_temporary_folder_is_a_fault_and_no_verdict() {
    let repo = Repo::conflicted(&[EASY]);
    run(resolve(repo.path()).env("TMPDIR", repo.path().join("gone"))).ends(2, "gone");
}

#[test]
fn a_bare_repository_opens_where_git_wants_that_made_explicit() {
    let origin = Repo::conflicted(&[EASY]);
    let bare = Repo::made_by(&["clone", "--bare", &origin.path().to_string_lossy(), "."]);
    let path = std::env::var("PATH").unwrap();
    let wrapper =
        format!("#!/bin/sh\nPATH='{path}' exec git -c safe.bareRepository=explicit \"$@\"\n");
    origin.write("git", wrapper);
    fs::set_permissions(origin.path().join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    run(resolve(bare.path()).env("PATH", origin.path())).ends(0, "Candidate");
}

#[test]
fn a_key_added_twice_to_yaml_longer_than_its_parser_counts_gives_no_candidate() {
    let base = format!("first: 1\n{}last: 2\n", "\n".repeat(33_000));
    let (target, source) = (format!("timeout: 1\n{base}"), format!("{base}timeout: 2\n"));
    let repo = Repo::conflicted(&[EASY, Versions::new("values.yaml", &base, &target, &source)]);
    run(&mut resolve(repo.path())).ends(1, "too_large");
}
