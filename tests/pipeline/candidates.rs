//! The commit that Umpire proposes.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use umpire_testkit::repo::{EASY, Versions};

use super::*;

#[test]
fn a_candidate_has_one_parent_and_the_sources_author() {
    let repo = Repo::conflicted(&[EASY]);
    let outcome = judge(&repo);
    let show = |commit, format| repo.git(&["show", "--no-patch", format, commit]);
    let made = candidate(&outcome);
    assert_eq!(show(made, "--format=%P").trim(), repo.id("target"));
    let authorship = "--format=%an %ae %ad %s";
    assert_eq!(show(made, authorship), show("source", authorship));
    assert_eq!(
        outcome["candidate"]["tree"],
        repo.id(&format!("{made}^{{tree}}"))
    );
    repo.git(&["fsck", "--strict", made]);
}

#[test]
fn a_retry_anywhere_gives_the_same_candidate() {
    let first = judge(&Repo::conflicted(&[EASY]));
    let elsewhere = [
        ("TZ", "Asia/Tokyo"),
        ("GIT_COMMITTER_NAME", "other"),
        ("GIT_COMMITTER_DATE", "1800000000 +0900"),
    ];
    let second = judge_at(Repo::conflicted(&[EASY]).path(), &elsewhere);
    assert_eq!(candidate(&first), candidate(&second));
}

#[test]
fn the_sources_trailers_stay_trailers() {
    for (body, kept) in [
        ("Note: it was\nmissing.", ""),
        (
            "Fixes: 12\nCo-authored-by: Ada",
            "Fixes: 12\nCo-authored-by: Ada\n",
        ),
        ("[mended]\nSigned-off-by: Bo", "Signed-off-by: Bo\n"),
    ] {
        let repo = Repo::conflicted(&[EASY]);
        repo.git(&["checkout", "source"]);
        repo.git(&["commit", "--amend", "-m", "fix: add json", "-m", body]);
        let outcome = judge(&repo);
        let trailers = repo.git(&[
            "show",
            "-s",
            "--format=%(trailers:only)",
            candidate(&outcome),
        ]);
        let own = format!("Umpire-Source: {}", repo.id("source"));
        assert_eq!(trailers.trim_end(), format!("{kept}{own}"));
    }
}

#[test]
fn no_ref_index_or_file_is_touched() {
    let repo = Repo::conflicted(&[EASY]);
    repo.write(EASY.path, "work in progress\n");
    let scratch = tempfile::tempdir().unwrap();
    let before = snapshot(repo.path());
    candidate(&judge_at(
        repo.path(),
        &[("TMPDIR", scratch.path().to_str().unwrap())],
    ));
    assert_eq!(snapshot(repo.path()), before);
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}

#[test]
fn the_rest_of_both_sides_is_in_the_candidate() {
    let absent = Versions {
        path: "",
        base: None,
        target: None,
        source: None,
    };
    let repo = Repo::conflicted(&[
        EASY,
        Versions {
            path: "by-target",
            target: Some("t\n"),
            ..absent
        },
        Versions {
            path: "by-source",
            source: Some("s\n"),
            ..absent
        },
        Versions {
            path: "deleted",
            base: Some("d\n"),
            target: Some("d\n"),
            source: None,
        },
    ]);
    let names = repo.git(&["ls-tree", "--name-only", candidate(&judge(&repo))]);
    assert_eq!(names, "by-source\nby-target\nreport.py\n");
}

#[test]
fn bytes_outside_the_hunk_and_the_mode_are_kept() {
    let path = OsStr::from_bytes(b"a \"b\"\n\xe9/-r\\.py");
    let text = |imports: &str| {
        [
            b"\xef\xbb\xbfimport os\r\n",
            imports.as_bytes(),
            b"\r\n# caf\xe9\r\nend = 1",
        ]
        .concat()
    };
    let repo = shaped(
        |repo| repo.write(path, text("")),
        |repo| repo.write(path, text("import csv\r\n")),
        |repo| {
            repo.write(path, text("import json\r\n"));
            fs::set_permissions(repo.path().join(path), Permissions::from_mode(0o755)).unwrap();
        },
    );
    repo.git(&["checkout", candidate(&judge(&repo))]);
    let file = repo.path().join(path);
    assert_eq!(
        fs::read(&file).unwrap(),
        text("import csv\r\nimport json\r\n")
    );
    assert_ne!(fs::metadata(file).unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn a_branch_stacked_on_a_squashed_one_is_judged_against_the_version_that_both_held() {
    let version = |limit: u32| format!("def shipping(weight):\n    return weight * {limit}\n");
    let stacked = |on_source: &[u32]| {
        let repo = Repo::empty();
        repo.write("ship.py", "def shipping(weight):\n    pass\n");
        let base = repo.commit("Start");
        for (branch, limits) in [("target", &[2][..]), ("source", on_source)] {
            repo.git(&["checkout", "-B", branch, &base]);
            for &limit in limits {
                repo.write("ship.py", format!("import rates\n{}", version(limit)));
                repo.commit(&format!("Charge {limit} on the {branch}"));
            }
        }
        (judge(&repo), repo)
    };
    let (outcome, repo) = stacked(&[2, 3]);
    let merged = repo.git(&["show", &format!("{}:ship.py", candidate(&outcome))]);
    assert!(merged.contains("weight * 3") && !merged.contains("weight * 2"));
    let reason = outcome["hunks"][0]["reason"].as_str().unwrap_or_default();
    assert!(reason.contains("once held the same"), "{reason}");
    // With no such version in its history, the source's number is a rival.
    assert_eq!(stacked(&[3]).0["escalation"]["cause"], "clash");
}

#[test]
fn what_both_sides_once_had_and_one_replaced_does_not_come_back() {
    // Beside a deleted file, rules have finished only once that is settled too.
    for has_deletion in [false, true] {
        let repo = Repo::empty();
        repo.write("requirements.txt", "flask\n");
        repo.write("old.py", "rate=1\n");
        let base = repo.commit("Start");
        for (branch, last) in [("target", "pendulum\n"), ("source", "arrow\nredis\n")] {
            repo.git(&["checkout", "-B", branch, &base]);
            match branch {
                "target" if has_deletion => drop(repo.git(&["rm", "old.py"])),
                _ if has_deletion => repo.write("old.py", "rate = 1\n"),
                _ => {}
            }
            for added in ["arrow\n", last] {
                repo.write("requirements.txt", format!("flask\n{added}"));
                repo.commit(&format!("Need more on the {branch}"));
            }
        }
        let tree = candidate(&judge(&repo)).to_owned();
        let merged = repo.git(&["show", &format!("{tree}:requirements.txt")]);
        assert_eq!(
            Vec::from_iter(merged.lines()),
            ["flask", "pendulum", "redis"]
        );
    }
}
