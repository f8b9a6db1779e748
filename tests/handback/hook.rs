//! `umpire review --hook`, as git runs it.

use super::*;

const BOTH_LIMITS: &str = "PAGE_SIZE = 50\nBANNER = 'welcome'\n";

#[test]
fn commit_all_is_reviewed_on_the_index_that_it_commits() {
    let repo = hooked(stopped_merge(&[FOR_MODEL]));
    shell(&repo, "git commit -am Merge").ends(1, "markers");
    repo.write(FOR_MODEL.path, BOTH_LIMITS);
    shell(&repo, "git commit -am Merge").ends(0, "");
    assert_eq!(repo.id("HEAD^2"), repo.id("source"));
}

#[test]
fn markers_are_refused_however_git_came_by_the_conflict() {
    for (conflict, commit) in [
        ("git merge --squash source", "git commit -m Squash"),
        ("git rebase --apply target source", "git rebase --continue"),
        ("git cherry-pick -n source", "git commit -m Pick"),
        ("git revert source", "git revert --continue"),
        (
            "git format-patch -1 source --stdout | git am -3",
            "git am --continue",
        ),
        (
            "git switch -d base && git restore -s source . && git stash && git switch target && git stash pop",
            "git commit -m Popped",
        ),
    ] {
        let repo = hooked(conflicted(&[CLASH]));
        assert_ne!(shell(&repo, conflict).code, 0, "{conflict}");
        repo.git(&["add", "--update"]);
        let before = repo.id("HEAD");
        let refused = shell(&repo, commit);
        assert!(
            refused.stderr.contains("markers"),
            "{conflict}: {refused:?}"
        );
        assert!(!refused.stderr.contains("UMPIRE_REVIEW"));
        assert_eq!(repo.id("HEAD"), before, "{conflict}");

        repo.write(CLASH.path, "ATTEMPTS = 2\n");
        shell(
            &repo,
            &format!("git add -u && UMPIRE_WHY='Two is enough' {commit}"),
        )
        .ends(0, "");
        repo.write(CLASH.path, "ATTEMPTS = 4\n");
        assert_eq!(shell(&repo, "git commit -qam Later").ends(0, "").stderr, "");
    }
}

#[test]
fn what_it_could_not_review_is_said_and_still_held_to_its_markers() {
    let protected = Versions {
        target: GATED.base,
        ..GATED
    };
    let repo = hooked(stopped_merge(&[FOR_MODEL, protected]));
    shell(&repo, "git commit -am Merge").ends(1, "markers");
    repo.write(FOR_MODEL.path, BOTH_LIMITS);
    shell(&repo, "git commit -qam Merge").ends(0, "not reviewed in full: .planning/roadmap.md");

    let repo = hooked(stopped_merge(&[FOR_MODEL]));
    let secret = "URL = 'postgres://app:marmalade@db/app'\n";
    repo.write(FOR_MODEL.path, read(&repo, FOR_MODEL.path) + secret);
    shell(&repo, "git commit -am Merge").ends(1, "markers");
    repo.write(FOR_MODEL.path, format!("{BOTH_LIMITS}{secret}"));
    let committed = shell(&repo, "git commit -qam Merge");
    assert!(
        !committed
            .ends(0, "not reviewed in full")
            .stderr
            .contains("marmalade")
    );
}

#[test]
fn a_clean_merge_gets_the_whole_tree_checks_unless_they_are_off() {
    let repo = hooked(conflicted(&DANGLING));
    shell(&repo, "git merge source").ends(1, "dangling");
    shell(
        &repo,
        "UMPIRE_HOOK__CLEAN_MERGES=false git merge --continue",
    )
    .ends(0, "");

    let repo = hooked(conflicted(&[CLASH]));
    let merged = shell(&repo, "git merge -q -X ours source");
    assert_eq!(merged.ends(0, "").stderr, "");
}

#[test]
fn a_commit_that_is_added_while_a_rebase_waits_is_not_held_to_the_conflict() {
    let repo = hooked(conflicted(&[FOR_MODEL]));
    stop(&repo, &["rebase", "target", "source"]);
    repo.write(FOR_MODEL.path, BOTH_LIMITS);
    shell(&repo, "git commit -am Resolved").ends(0, "");
    repo.write(FOR_MODEL.path, "PAGE_SIZE = 50\n");
    shell(&repo, "git commit -am 'Drop the banner'").ends(0, "");
}

#[test]
fn a_merge_of_several_branches_is_said_to_be_unchecked() {
    let repo = hooked(conflicted(&DANGLING));
    let third = "git switch -qc third base && echo > new && git add . && git commit -qm New";
    let line = format!("{third} && git switch -q target && git merge -q source third");
    shell(&repo, &line).ends(0, "not checked");
}

#[test]
fn a_conflict_at_a_fixup_is_reviewed() {
    let repo = hooked(conflicted(&[FOR_MODEL]));
    let steps = "git switch -qc work base && echo new > new.txt && git add . && git commit -qm New \
        && git restore -s source . && git commit -qam 'fixup! New' \
        && git rebase -i --autosquash target";
    assert_ne!(shell(&repo, steps).code, 0);
    let refused = shell(&repo, "git add -u && git rebase --continue");
    assert!(
        refused.code != 0 && refused.stderr.contains("markers"),
        "{refused:?}"
    );
    repo.write(FOR_MODEL.path, BOTH_LIMITS);
    shell(&repo, "git add -u && git rebase --continue").ends(0, "");
    assert_eq!(repo.id("HEAD^"), repo.id("target"));
}

#[test]
fn a_secret_in_one_file_leaves_the_others_to_be_reviewed() {
    let repo = hooked(stopped_merge(&[
        FOR_MODEL,
        unchanged("db.py", "POOL = 1\n"),
    ]));
    repo.write(
        "db.py",
        "POOL = 1\nURL = 'postgres://app:marmalade@db/app'\n",
    );
    repo.write(FOR_MODEL.path, format!("{BOTH_LIMITS}def (\n"));
    let refused = shell(&repo, "git commit -am Merge");
    assert!(!refused.ends(1, "syntax").stderr.contains("marmalade"));
}

#[test]
fn a_clean_merge_that_someone_has_edited_is_reviewed_whole() {
    let repo = hooked(conflicted(&[
        Versions::new("a.py", "A = 1\n", "A = 2\n", "A = 1\n"),
        Versions::new("b.py", "B = 1\n", "B = 1\n", "B = 2\n"),
    ]));
    let undone =
        "git merge -q --no-commit source && git restore -s target b.py && git commit -am Merge";
    let refused = shell(&repo, undone);
    let reason = after(refused.ends(1, "lost"), "say why: ");
    shell(&repo, &format!("{reason} && git commit -am Merge")).ends(0, "");
}
