//! `umpire resolve` with `--partial`, `--choose`, `--interactive` and `--continue`.

use std::io::{Seek, Write};

use umpire_testkit::model::{Reply, ScriptedModel};

use super::*;

const PARTIAL: [&str; 3] = ["resolve", "--apply", "--partial"];
const OPEN: &str = "<<<<<<< target, line 6\nATTEMPTS = 5\n=======\nATTEMPTS = 1\n>>>>>>> source\n";

fn partial(repo: &Repo, more: &[&str]) -> Shown {
    umpire(repo, &[&PARTIAL, more].concat())
}

#[test]
fn what_is_decided_is_written_and_only_whole_files_are_staged() {
    let lockfile = Versions {
        path: "Cargo.lock",
        ..CLASH
    };
    let repo = stopped_merge(&[EASY, MIXED, lockfile]);
    let lockfile_before = read(&repo, lockfile.path);
    for _ in 0..2 {
        partial(&repo, &[]).ends(1, "job.py: 1 open hunk is marked");
        assert_eq!(read(&repo, MIXED.path), mixed(OPEN));
        assert_eq!(repo.git(&["show", ":report.py"]), MERGED);
        assert_eq!(unmerged(&repo), "Cargo.lock\njob.py\n");
        assert_eq!(read(&repo, lockfile.path), lockfile_before);
    }
}

#[test]
fn edits_are_kept_whether_made_before_or_after_a_run() {
    let repo = stopped_merge(&[MIXED]);
    repo.write(MIXED.path, read(&repo, MIXED.path) + "# mine\n");
    partial(&repo, &[]).ends(1, "1 open hunk");
    let text = read(&repo, MIXED.path);
    assert!(text.starts_with(&mixed("<<<<<<<")) && text.ends_with("# mine\n"));

    partial(&repo, &["--choose=job.py:6=source", "--why=Fail fast"]).ends(1, "edits are kept");
    assert_eq!(read(&repo, MIXED.path), mixed("ATTEMPTS = 1\n# mine\n"));
    repo.write(MIXED.path, "all mine\n");
    partial(&repo, &[]).ends(1, "edits are kept");
    assert_eq!(read(&repo, MIXED.path), "all mine\n");
    assert_eq!(unmerged(&repo), "job.py\n");
}

#[test]
fn markers_follow_the_users_style_size_and_line_ends() {
    let repo = conflicted(&[MIXED]);
    repo.git(&["config", "merge.conflictStyle", "diff3"]);
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.write(".git/info/attributes", "* conflict-marker-size=9\n");
    stop(&repo, &["merge", "source"]);
    partial(&repo, &[]).ends(1, "1 open hunk");
    let open = "<<<<<<<<< target, line 6\nATTEMPTS = 5\n||||||||| base\nATTEMPTS = 3\n\
                =========\nATTEMPTS = 1\n>>>>>>>>> source\n";
    assert_eq!(read(&repo, MIXED.path), mixed(open).replace('\n', "\r\n"));
    let finish = [
        "resolve",
        "--apply",
        "--choose=job.py:6=target",
        "--why=Flaky",
    ];
    umpire(&repo, &finish).ends(0, "written and staged");
    assert_eq!(repo.git(&["show", ":job.py"]), mixed("ATTEMPTS = 5\n"));
}

#[test]
fn choices_add_up_to_a_candidate_and_their_reasons_reach_the_ledger() {
    let deleted = Versions {
        path: "old.py",
        source: None,
        ..CLASH
    };
    let repo = stopped_merge(&[MIXED, FOR_MODEL, deleted]);
    partial(&repo, &["--choose=limits.py:1=both"]).ends(1, "limits.py: decided and staged");
    partial(
        &repo,
        &["--choose=old.py:1=source", "--why=Nothing calls it"],
    )
    .ends(1, "job.py:6");
    let last = [
        "--choose=job.py:6=source",
        "--why=Fail fast",
        "--format=json",
    ];
    let outcome = partial(&repo, &last).ends(0, "").json();
    assert_eq!(outcome["candidate"]["resolved_by"], "Ada");
    assert_eq!(
        outcome["candidate"]["tree"],
        repo.git(&["write-tree"]).trim()
    );
    assert!(!repo.path().join(deleted.path).exists());
    let reasons = Vec::from_iter(ledger(&repo).iter().map(|row| row["why"].clone()));
    assert_eq!(reasons, ["Nothing calls it", "Fail fast"]);
}

#[test]
fn a_choice_is_forgotten_once_the_merge_starts_again() {
    let repo = stopped_merge(&[CLASH, MIXED]);
    partial(&repo, &["--choose=retry.py:1=source", "--why=Fail fast"]).ends(1, "staged");
    repo.git(&["merge", "--abort"]);
    stop(&repo, &["merge", "source"]);
    partial(&repo, &[]).ends(1, "retry.py: 1 open hunk");
}

#[test]
fn a_choice_that_cannot_be_made_says_why_and_writes_nothing() {
    let twice = Versions::new(
        "a.py",
        "",
        "def f():\n    return 1\n",
        "def f():\n    pass\n",
    );
    let repo = stopped_merge(&[EASY, CLASH, twice]);
    for (choice, words) in [
        ("retry.py:1=source", "needs a reason"),
        ("retry.py:2=source", "only at 1"),
        ("retry.py:1=ours", "no option `ours`"),
        ("other.py:1=source", "has no hunk"),
    ] {
        partial(&repo, &["--choose", choice]).ends(1, words);
    }
    partial(&repo, &["--choose=retry.py=source"]).ends(2, "PATH:LINE=OPTION");
    let secret = "--why=see postgres://app:marmalade@db/app";
    partial(&repo, &["--choose=retry.py:1=source", secret]).ends(2, "holds a secret");
    assert_eq!(unmerged(&repo), "a.py\nreport.py\nretry.py\n");
    assert!(ledger(&repo).is_empty());
}

#[test]
fn nothing_is_written_behind_the_gate_and_nothing_staged_after_a_failed_check() {
    let repo = stopped_merge(&[EASY, GATED]);
    partial(&repo, &[]).ends(1, "path_gated");
    assert!(read(&repo, EASY.path).contains("<<<<<<<"));

    let repo = stopped_merge(&[EASY]);
    partial(&repo, &["--test=false"]).ends(1, "decided, and not staged");
    assert_eq!(
        [read(&repo, EASY.path), unmerged(&repo)],
        [MERGED, "report.py\n"]
    );
    partial(&repo, &[]).ends(0, "written and staged");
}

#[test]
fn for_a_partial_result_the_model_is_asked_in_spite_of_a_clash() {
    let repo = stopped_merge(&[CLASH, FOR_MODEL]);
    let model = ScriptedModel::always(Reply::Agree);
    umpire(
        &repo,
        &[&["resolve", "--apply"], &model.flags()[..]].concat(),
    )
    .ends(1, "clash");
    assert_eq!(model.calls(), 0);
    partial(&repo, &model.flags()).ends(1, "limits.py: decided and staged");
}

#[test]
fn each_open_hunk_can_be_picked_edited_or_skipped() {
    let repo = stopped_merge(&[MIXED, FOR_MODEL, CLASH]);
    let answering = |answers: &str| {
        let mut typed = tempfile::tempfile().unwrap();
        typed.write_all(answers.as_bytes()).unwrap();
        typed.rewind().unwrap();
        run(umpire_in(repo.path())
            .args(["resolve", "--interactive"])
            .env("GIT_EDITOR", "echo 'ATTEMPTS = 2' >")
            .stdin(typed))
    };
    answering("what?\nsource\nFail fast\ns\ne\n").ends(1, "retry.py: your edits are kept");
    assert_eq!(repo.git(&["show", ":job.py"]), mixed("ATTEMPTS = 1\n"));
    assert_eq!(read(&repo, CLASH.path), "ATTEMPTS = 2\n");
    assert_eq!(ledger(&repo)[0]["why"], "Fail fast");
    answering("").ends(1, "limits.py: 1 open hunk");
    answering("1\n").ends(1, "limits.py: decided and staged");
    assert_eq!(unmerged(&repo), "retry.py\n");
}

#[test]
fn one_command_carries_a_rebase_on_while_each_stop_is_decided() {
    let at = |path| Versions { path, ..EASY };
    let files = [at("a.py"), at("b.py"), CLASH, at("c.py")];
    let repo = conflicted(&files);
    repo.git(&["checkout", "-B", "source", "base"]);
    for file in files {
        repo.write(file.path, file.source.unwrap());
        repo.commit(file.path);
    }
    stop(&repo, &["rebase", "target"]);
    let carry_on = ["resolve", "--apply", "--continue"];
    umpire(&repo, &carry_on).ends(1, "retry.py:1");
    assert_eq!(
        repo.git(&["log", "--format=%s", "target.."]),
        "b.py\na.py\n"
    );
    let choice = ["--choose=retry.py:1=source", "--why=Fail fast"];
    umpire(&repo, &[&carry_on[..], &choice].concat()).ends(0, "The rebase is finished");
    assert_eq!(repo.git(&["rev-list", "--count", "target..source"]), "4\n");
    assert_eq!(read(&repo, "c.py"), MERGED);
}

#[test]
fn once_all_is_staged_the_review_speaks_for_what_was_resolved_by_hand() {
    let choose = [
        "resolve",
        "--apply",
        "--partial",
        "--choose",
        "retry.py:1=source",
        "--why",
        "Fail fast",
    ];
    for (text, words) in [
        ("PAGE_SIZE = 50\nBANNER = 'welcome'\n", "written and staged"),
        (FOR_MODEL.target.unwrap(), "lost"),
    ] {
        let repo = stopped_merge(&[FOR_MODEL, CLASH]);
        repo.write(FOR_MODEL.path, text);
        repo.git(&["add", FOR_MODEL.path]);
        umpire(&repo, &choose).ends(0, words);
    }
}

#[test]
fn failed_tests_leave_the_last_file_unstaged() {
    let repo = stopped_merge(&[FOR_MODEL, CLASH]);
    repo.write(FOR_MODEL.path, "PAGE_SIZE = 50\nBANNER = 'welcome'\n");
    repo.git(&["add", FOR_MODEL.path]);
    let line =
        "umpire resolve --apply --partial --choose retry.py:1=source --why Fast --test false";
    shell(&repo, line).ends(1, "tests_failed");
    assert_eq!(unmerged(&repo).trim(), CLASH.path);
}
