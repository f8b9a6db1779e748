//! `umpire merge-file`, under real git.

use super::*;

fn with_driver(files: &[Versions], options: &str) -> Repo {
    let repo = conflicted(files);
    let umpire = env!("CARGO_BIN_EXE_umpire");
    let driver = format!("'{umpire}' {options} merge-file %O %A %B --path %P --marker-size %L");
    repo.git(&["config", "merge.umpire.driver", &driver]);
    repo.write(".git/info/attributes", "* merge=umpire\n");
    repo
}

#[test]
fn a_plain_merge_or_rebase_goes_through_where_rules_decide() {
    let apart = Versions::new("a.txt", "1\n2\n3\n", "one\n2\n3\n", "1\n2\nthree\n");
    for command in [&["merge", "source"][..], &["rebase", "target", "source"]] {
        let repo = with_driver(&[EASY, apart], "");
        repo.git(command);
        assert_eq!(repo.git(&["show", "HEAD:report.py"]), MERGED);
        assert_eq!(read(&repo, apart.path), "one\n2\nthree\n");
    }
}

#[test]
fn open_hunks_are_marked_in_the_users_style_and_resolve_finishes_them() {
    for (style, has_base) in [("merge", false), ("diff3", true), ("zdiff3", true)] {
        let repo = with_driver(&[EASY, MIXED, CLASH], "");
        repo.git(&["config", "merge.conflictStyle", style]);
        stop(&repo, &["merge", "source"]);
        assert_eq!(unmerged(&repo), "job.py\nretry.py\n");
        assert!(read(&repo, MIXED.path).starts_with(&mixed("<<<<<<< target")));
        for path in [MIXED.path, CLASH.path] {
            assert_eq!(
                read(&repo, path).contains("||||||| base\nATTEMPTS = 3"),
                has_base
            );
        }
        let choices = ["--choose=job.py:6=source", "--choose=retry.py:1=source"];
        let command = [&["resolve", "--apply", "--why=Fail fast"], &choices[..]].concat();
        umpire(&repo, &command).ends(0, "written and staged");
        assert_eq!(read(&repo, MIXED.path), mixed("ATTEMPTS = 1\n"));
    }
}

#[test]
fn gits_own_result_is_left_on_a_fault_and_where_nothing_may_be_judged() {
    let at = |path| Versions { path, ..EASY };
    let policy = "[gate]\nprotect = ['own.py']\n";
    let policy = Versions::new(".umpire.toml", policy, policy, policy);
    for (file, options) in [
        (EASY, "--config missing.toml"),
        (at("credentials.py"), ""),
        (at("own.py"), ""),
        (at("api_pb2.py"), ""),
    ] {
        let repo = with_driver(&[file, policy], options);
        stop(&repo, &["merge", "source"]);
        let by_git =
            "import os\n<<<<<<< target\nimport csv\n=======\nimport json\n>>>>>>> source\n";
        assert_eq!(read(&repo, file.path), by_git);
    }
    let repo = with_driver(&[Versions::new("logo.png", "\0a", "\0b", "\0c")], "");
    stop(&repo, &["merge", "source"]);
    assert_eq!(
        [read(&repo, "logo.png"), unmerged(&repo)],
        ["\0b", "logo.png\n"]
    );
}
