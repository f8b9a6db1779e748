//! Candidates as a merge or a rebase, and `umpire rebase`.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use umpire_contracts::{ConflictEvent, Shape, Verdict};
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, Repo, Versions};

use crate::service::rig::{Rig, of_repo, repo_flag};
use crate::terminal::{Shown, run, umpire_in};

const SIGNED: &str = "Add the weights\n\nSigned-off-by: Bo <bo@example.com>";
const MERGED: &str = "import os\nimport csv\nimport json\n";

/// The source, which is checked out, has a conflicted commit and then a clean one by Bo.
fn series(files: &[Versions<'_>]) -> Repo {
    let repo = Repo::conflicted(files);
    repo.git(&["config", "user.name", "Ada"]);
    repo.git(&["config", "user.email", "ada@example.com"]);
    repo.git(&["switch", "source"]);
    repo.write("weights.py", "GRAMS = 1\n");
    repo.git(&["add", "."]);
    repo.git(&["commit", "--author=Bo <bo@example.com>", "-m", SIGNED]);
    repo
}

fn umpire(repo: &Repo, args: &[&str]) -> Shown {
    run(umpire_in(repo.path()).args(args))
}

fn shaped(repo: &Repo, shape: &str) -> Value {
    let sides = ["resolve", "--target=target", "--source=source"];
    umpire(
        repo,
        &[&sides[..], &["--format=json", "--shape", shape]].concat(),
    )
    .json()
}

#[track_caller]
fn tip(outcome: &Value) -> &str {
    let commit = outcome["candidate"]["commit"].as_str();
    commit.unwrap_or_else(|| panic!("no candidate: {outcome:#}"))
}

#[track_caller]
fn assert_escalates(outcome: &Value, cause: &str, words: &str) {
    let detail = outcome["escalation"]["detail"].as_str().unwrap_or_default();
    let is_right = outcome["escalation"]["cause"] == cause && detail.contains(words);
    assert!(is_right, "{outcome:#}");
}

fn log(repo: &Repo, tip: &str) -> String {
    let format = "--format=%an|%s|%(trailers:key=Signed-off-by,separator=%x2C)";
    repo.git(&["log", "--reverse", format, &format!("target..{tip}")])
}

const KEPT: &str = "source|source|\nBo|Add the weights|Signed-off-by: Bo <bo@example.com>\n";

#[test]
fn every_shape_has_the_same_tree_and_its_own_history() {
    let repo = series(&[EASY]);
    let [squash, merge, rebase] = ["squash", "merge", "rebase"].map(|it| shaped(&repo, it));
    for other in [&merge, &rebase] {
        assert_eq!(other["candidate"]["tree"], squash["candidate"]["tree"]);
        assert_eq!(other["hunks"], squash["hunks"]);
        assert_eq!(other["source"]["commit"], repo.id("source"));
        assert_eq!(other["candidate"]["parent"], repo.id("target"));
    }
    let parents = repo.git(&["log", "-1", "--format=%P %s", tip(&merge)]);
    let (source, target) = (repo.id("source"), repo.id("target"));
    assert_eq!(
        parents,
        format!("{source} {target} Merge target into source\n")
    );
    assert_eq!(log(&repo, tip(&rebase)), KEPT);
    assert_eq!(tip(&shaped(&repo, "rebase")), tip(&rebase));
    repo.git(&["fsck", "--strict", tip(&merge), tip(&rebase)]);
}

#[test]
fn a_squash_credits_every_author_and_keeps_sign_offs_but_nothing_that_steers_a_tool() {
    let repo = series(&[EASY]);
    let steering = "Tidy\n\nFixes: #7\nskip-checks: true\nChange-Id: I1";
    repo.git(&[
        "commit",
        "--allow-empty",
        "--author=Bo <bo@example.com>",
        "-m",
        steering,
    ]);
    repo.commit("source");
    let said = repo.git(&[
        "log",
        "-1",
        "--format=%an%n%(trailers)",
        tip(&shaped(&repo, "squash")),
    ]);
    let trailers =
        "Co-authored-by: Bo <bo@example.com>\nSigned-off-by: Bo <bo@example.com>\nFixes: #7";
    assert_eq!(
        said,
        format!(
            "source\n{trailers}\nUmpire-Source: {}\n\n",
            repo.id("source")
        )
    );
}

#[test]
fn a_rebase_names_the_commit_that_clashes_and_leaves_nothing_behind() {
    let repo = series(&[
        EASY,
        Versions {
            source: CLASH.base,
            ..CLASH
        },
    ]);
    repo.write(CLASH.path, CLASH.source.unwrap());
    let clashing = repo.commit("Retry once");
    let objects = repo.git(&["count-objects"]);
    let outcome = shaped(&repo, "rebase");
    assert_escalates(
        &outcome,
        "clash",
        &format!("At {}, commit 3 of 3", &clashing[..10]),
    );
    assert_eq!(outcome["open"][0]["path"], CLASH.path);
    assert_eq!(repo.git(&["count-objects"]), objects);
}

#[test]
fn a_rebase_gates_a_file_that_one_commit_adds_and_the_next_removes() {
    let repo = series(&[EASY]);
    repo.write(".env", "A=1\n");
    repo.commit("Add");
    repo.git(&["rm", ".env"]);
    repo.commit("Remove");
    assert_escalates(&shaped(&repo, "rebase"), "path_gated", ".env");
}

#[test]
fn a_rebase_drops_what_the_target_has_and_a_plain_merge_but_no_merge_with_work_in_it() {
    let repo = series(&[]);
    repo.git(&["switch", "target"]);
    repo.write("NEWS", "Later.\n");
    repo.commit("news");
    repo.git(&["switch", "source"]);
    repo.git(&["merge", "target"]);
    repo.git(&["switch", "target"]);
    repo.git(&["cherry-pick", "-x", "source^"]);
    assert_eq!(
        log(&repo, tip(&shaped(&repo, "rebase"))),
        "source|source|\n"
    );

    repo.git(&["switch", "source"]);
    repo.write("fix.py", "FIXED = True\n");
    repo.git(&["add", "."]);
    repo.git(&["commit", "--amend", "--no-edit"]);
    assert_escalates(
        &shaped(&repo, "rebase"),
        "unsupported_conflict",
        "would lose",
    );
}

#[test]
fn take_moves_only_the_sources_branch_and_keeps_edits() {
    let repo = series(&[EASY]);
    let take = [
        "resolve",
        "--target=target",
        "--source=source",
        "--shape=merge",
        "--take",
    ];
    let before = repo.id("source");
    repo.git(&["switch", "base"]);
    umpire(&repo, &take).ends(2, "not at the source");
    repo.git(&["switch", "source"]);
    repo.write(EASY.path, "edited\n");
    assert_eq!(umpire(&repo, &take).code, 2);
    assert_eq!(repo.id("source"), before);
    repo.git(&["restore", "."]);
    umpire(&repo, &take).ends(0, "now at it");
    assert_eq!(repo.id("source^"), before);
    assert_eq!(
        fs::read_to_string(repo.path().join(EASY.path)).unwrap(),
        MERGED
    );
}

#[tokio::test]
async fn a_worker_bundles_each_shape_and_asks_the_model_once() {
    let (nats, repo) = (Nats::start(), series(&[EASY, FOR_MODEL]));
    let (rig, model) = (
        Rig::new(nats.url(), "").await,
        ScriptedModel::always(Reply::Agree),
    );
    let place = repo_flag(&repo);
    let _worker = rig.worker(&[&[&*place][..], &model.flags()].concat()).await;
    for (shape, commits) in [(Shape::Merge, 3), (Shape::Rebase, 2)] {
        let id = format!("{shape:?}");
        let outcome = rig
            .judge(&ConflictEvent {
                shape,
                ..of_repo(&id, &repo)
            })
            .await;
        let Verdict::Candidate { candidate } = outcome.verdict else {
            panic!("{outcome:#?}");
        };
        let bundle = BASE64_STANDARD.decode(candidate.bundle.unwrap().base64.unwrap());
        let clone = repo.cloned();
        clone.write(".git/bundle", bundle.unwrap());
        clone.git(&["fetch", ".git/bundle", "refs/umpire/candidate"]);
        assert_eq!(Some(clone.id("FETCH_HEAD")), candidate.commit);
        let added = clone.git(&["rev-list", "origin/target..FETCH_HEAD"]);
        assert_eq!(added.lines().count(), commits);
    }
    assert_eq!(model.calls(), 1);
}

#[test]
fn umpire_rebase_finishes_what_rules_decide() {
    let repo = series(&[EASY]);
    umpire(&repo, &["rebase", "nowhere"]).ends(2, "nowhere");
    umpire(&repo, &["rebase", "--continue"]).ends(2, "no rebase has stopped");
    umpire(&repo, &["rebase", "target"]).ends(0, "The rebase is finished.");
    assert_eq!(log(&repo, "source"), KEPT);
    assert_eq!(repo.git(&["show", "source:report.py"]), MERGED);
    umpire(&repo, &["rebase", "target"]).ends(0, "The rebase is finished.");
}

#[test]
fn umpire_rebase_stops_at_a_clash_and_goes_on_only_after_a_review() {
    let repo = series(&[EASY, CLASH]);
    umpire(&repo, &["rebase", "target"]).ends(1, "umpire rebase --continue");
    umpire(&repo, &["rebase", "target"]).ends(2, "stopped here already");
    umpire(&repo, &["rebase", "--continue"]).ends(1, "markers");
    repo.write(CLASH.path, CLASH.source.unwrap());
    umpire(&repo, &["rebase", "--continue"]).ends(1, "lost");
    umpire(
        &repo,
        &["rebase", "--continue", "--why=The gateway retries"],
    )
    .ends(0, "is finished");
    assert_eq!(log(&repo, "source"), KEPT);
    assert_eq!(repo.git(&["show", "source:report.py"]), MERGED);
    let ledger = fs::read_to_string(repo.path().join(".git/umpire-ledger.jsonl")).unwrap();
    assert!(ledger.contains("The gateway retries"));
}
