//! Repositories of every form, and with settings that would change a merge.

use umpire_testkit::repo::{CLASH, EASY, Versions};

use super::*;

fn with_easy_conflict(repo: Repo) -> Repo {
    let writes = |text: Option<&'static str>| writes(EASY.path, text.unwrap_or_default());
    shaped_in(
        repo,
        writes(EASY.base),
        writes(EASY.target),
        writes(EASY.source),
    )
}

fn clone_of(origin: &Repo, option: &str) -> Repo {
    let url = format!("file://{}", origin.path().display());
    Repo::made_by(&["clone", "--bare", "--no-single-branch", option, &url, "."])
}

#[test]
fn no_driver_filter_or_hook_of_the_repository_runs() {
    let attributes = "* merge=agree filter=note\n";
    let repo = Repo::conflicted(&[
        CLASH,
        Versions::new(".gitattributes", attributes, attributes, attributes),
    ]);
    let witness = repo.path().join("ran");
    let command = format!(": > {}", witness.display());
    repo.write(".git/info/attributes", attributes);
    for key in [
        "merge.agree.driver",
        "filter.note.clean",
        "filter.note.smudge",
        "core.fsmonitor",
    ] {
        repo.git(&["config", key, &command]);
    }
    repo.git(&["config", "merge.default", "agree"]);
    repo.git(&["config", "merge.renormalize", "true"]);
    let config = repo.path().join(".git/config");
    let outcome = judge_at(
        repo.path(),
        &[("GIT_CONFIG_GLOBAL", config.to_str().unwrap())],
    );
    assert_escalates(&outcome, "clash", CLASH.path);
    assert!(!witness.exists());
}

#[test]
fn a_union_attribute_hides_no_clash() {
    let union = "* merge=union\n";
    let repo = Repo::conflicted(&[CLASH, Versions::new(".gitattributes", union, union, union)]);
    assert_escalates(&judge(&repo), "clash", CLASH.path);
}

#[test]
fn replace_refs_and_grafts_hide_no_clash() {
    let repo = Repo::conflicted(&[CLASH]);
    repo.write(
        ".git/info/grafts",
        format!("{} {}\n", repo.id("source"), repo.id("target")),
    );
    repo.git(&["replace", "source", "base"]);
    assert_escalates(&judge(&repo), "clash", CLASH.path);
}

#[test]
fn a_sha256_repository_gets_a_candidate() {
    let repo = with_easy_conflict(Repo::made_by(&["init", "--object-format=sha256", "."]));
    let outcome = judge(&repo);
    assert_eq!(candidate(&outcome).len(), 64);
    assert_eq!(
        merged_file(&repo, &outcome, EASY.path),
        "import os\nimport csv\nimport json\n"
    );
}

#[test]
fn a_bare_clone_a_linked_worktree_and_a_subfolder_agree() {
    let repo = Repo::conflicted(&[EASY]);
    let bare = clone_of(&repo, "--quiet");
    let linked = repo.path().join("linked: \"tree\"");
    repo.git(&["worktree", "add", linked.to_str().unwrap(), "base"]);
    fs::create_dir(linked.join("inner")).unwrap();
    let outcomes = [bare.path(), &linked, &linked.join("inner")].map(|at| judge_at(at, &[]));
    assert!(outcomes.iter().map(candidate).all_equal());
    for holder in [&repo, &bare] {
        holder.git(&["fsck", candidate(&outcomes[0])]);
    }
}

#[test]
fn a_shallow_clone_works_if_it_reaches_the_base() {
    let older = Repo::empty();
    older.commit("older");
    let origin = with_easy_conflict(older);
    candidate(&judge(&clone_of(&origin, "--depth=2")));
    assert_escalates(
        &judge(&clone_of(&origin, "--depth=1")),
        "repository_unavailable",
        "shallow",
    );
}

#[test]
fn a_partial_clone_is_never_made_to_fetch() {
    let origin = Repo::conflicted(&[EASY]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let partial = clone_of(&origin, "--filter=blob:none");
    let before = partial.git(&["count-objects", "-v"]);
    assert_escalates(&judge(&partial), "repository_unavailable", "partial clone");
    assert_eq!(partial.git(&["count-objects", "-v"]), before);
}

/// Each branch merges the other's first commit, and settles their conflict with its own text.
fn criss_cross(repo: &Repo, path: &str, [by_target, by_source]: [&str; 2]) {
    let (target, source) = (repo.id("target"), repo.id("source"));
    for (branch, other, text) in [
        ("target", &source, by_target),
        ("source", &target, by_source),
    ] {
        commit_on(repo, branch, |repo| {
            repo.try_git(&["merge", "--no-commit", other]);
            repo.write(path, text);
        });
    }
    assert_eq!(
        repo.git(&["merge-base", "--all", "target", "source"])
            .lines()
            .count(),
        2
    );
}

#[test]
fn criss_cross_bases_that_agree_give_a_candidate() {
    let repo = shaped(
        writes(EASY.path, "import os\n"),
        writes("a.txt", "a\n"),
        writes("b.txt", "b\n"),
    );
    criss_cross(
        &repo,
        EASY.path,
        [EASY.target.unwrap(), EASY.source.unwrap()],
    );
    assert_eq!(
        merged_file(&repo, &judge(&repo), EASY.path),
        "import os\nimport csv\nimport json\n"
    );
}

#[test]
fn criss_cross_bases_that_were_settled_two_ways_escalate() {
    // Each merge dropped the other's import. Taking both would undo both decisions.
    let repo = Repo::conflicted(&[EASY]);
    criss_cross(
        &repo,
        EASY.path,
        [EASY.target.unwrap(), EASY.source.unwrap()],
    );
    assert_escalates(&judge(&repo), "unsupported_conflict", "criss-cross");
}

#[test]
fn a_bad_revision_or_folder_is_a_fault() {
    let repo = Repo::conflicted(&[EASY]);
    let resolve =
        |folder, source| run(umpire_in(folder).args(["resolve", "--target=target", source]));
    resolve(repo.path(), "--source=sorce").ends(2, "no commit \"sorce\"");
    resolve(repo.path(), "--source=--all").ends(2, "no commit \"--all\"");
    let empty = tempfile::tempdir().unwrap();
    resolve(empty.path(), "--source=source").ends(2, "not a git repository");
}
