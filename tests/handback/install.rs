//! `umpire install`, and the hook that it sets up.

use std::os::unix::fs::PermissionsExt;

use super::*;

const HOOK: &str = ".git/hooks/prepare-commit-msg";

#[test]
fn it_keeps_what_is_there_can_run_twice_and_is_undone_to_the_byte() {
    for own_hook in ["#!/bin/sh\n: > ran\n", ": > ran\n"] {
        let repo = conflicted(&[EASY]);
        repo.write(HOOK, own_hook);
        fs::set_permissions(repo.path().join(HOOK), fs::Permissions::from_mode(0o755)).unwrap();
        repo.write(".mcp.json", "\u{feff}{\"mcpServers\":\r\n{\"other\": {}}}");
        let state = || [HOOK, ".mcp.json", ".git/config"].map(|path| read(&repo, path));
        let before = state();
        umpire(&repo, &["install", "--dry-run"]).ends(0, "set merge.default = umpire");
        assert_eq!(state(), before);
        umpire(&repo, &["install"]).ends(0, "prepare-commit-msg");
        umpire(&repo, &["install"]).ends(0, "nothing to change");
        let servers: Value = serde_json::from_str(&read(&repo, ".mcp.json")).unwrap();
        assert_eq!(servers["mcpServers"]["umpire"]["args"][0], "mcp");
        assert!(servers["mcpServers"]["other"].is_object());
        repo.git(&["merge", "source"]);
        assert_eq!([read(&repo, EASY.path), read(&repo, "ran")], [MERGED, ""]);
        umpire(&repo, &["install", "--undo"]).ends(0, "unset merge.default");
        assert_eq!(state(), before);
    }
}

#[test]
fn the_hook_refuses_a_dropped_side_in_each_operation() {
    for command in [
        &["merge", "source"][..],
        &["cherry-pick", "source"],
        &["rebase", "target", "source"],
    ] {
        let repo = conflicted(&[FOR_MODEL]);
        umpire(&repo, &["install"]).ends(0, "");
        stop(&repo, command);
        let go_on = |text: &str| {
            repo.write(FOR_MODEL.path, text);
            repo.git(&["add", FOR_MODEL.path]);
            repo.try_git(&[command[0], "--continue"])
        };
        let refused = go_on(FOR_MODEL.source.unwrap());
        let said = [refused.stdout, refused.stderr].concat();
        assert!(
            String::from_utf8_lossy(&said).contains("lost (target)"),
            "{command:?}"
        );
        assert!(!refused.status.success());
        assert!(
            go_on("PAGE_SIZE = 50\nBANNER = 'welcome'\n")
                .status
                .success()
        );
        repo.commit("an ordinary commit");
    }
}

#[test]
fn for_a_user_it_writes_in_their_home_alone() {
    let home = tempfile::tempdir().unwrap();
    let install = |more: &[&str]| {
        run(umpire_in(home.path())
            .env("HOME", home.path())
            .args(["install", "--user"])
            .args(more))
    };
    install(&[]).ends(0, "no hook");
    let settings = || fs::read_to_string(home.path().join(".gitconfig")).unwrap();
    assert!(settings().contains("merge-file") && home.path().join(".claude.json").exists());
    install(&["--undo"]).ends(0, "remove");
    assert!(settings().is_empty() && !home.path().join(".claude.json").exists());
}
