//! The whole loop, from a merge queue's side.

use std::fs;

use umpire_contracts::{Cause, DecidedBy, Label, Verdict};
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, GATED, Repo};

use super::rig::{Rig, assert_has, cause, detail, inline, of_repo, repo_flag};

#[tokio::test]
async fn a_queue_with_its_own_clone_lands_a_candidate_and_no_ref_of_the_workers_moves() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Agree));
    let origin = Repo::conflicted(&[EASY, FOR_MODEL]);
    let state = || {
        [
            &["for-each-ref"][..],
            &["status", "--short"],
            &["count-objects"],
        ]
        .map(|args| origin.git(args))
    };
    let before = state();
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig
        .worker(&[&model.flags()[..], &[&repo_flag(&origin)]].concat())
        .await;

    let queue = origin.cloned();
    queue.git(&["checkout", "source"]);
    assert!(!queue.try_git(&["rebase", "target"]).status.success());
    queue.git(&["rebase", "--abort"]);
    let outcome = rig.judge(&of_repo("mr-1", &queue)).await;
    let Verdict::Candidate { candidate } = outcome.verdict else {
        panic!("not a candidate: {outcome:?}");
    };
    let bundle = candidate.bundle.unwrap();
    let file = rig
        .umpire
        .write("candidate", rig.bus.bundle(&bundle).await.unwrap());
    queue.git(&["fetch", file.to_str().unwrap(), &bundle.reference]);
    assert_eq!(Some(queue.id("FETCH_HEAD")), candidate.commit);

    // The target moves on before the candidate's turn comes.
    queue.git(&["checkout", "target"]);
    queue.write("NEWS", "Later.\n");
    assert_ne!(Some(queue.commit("later")), candidate.parent);
    queue.git(&["checkout", "-b", "candidate", "FETCH_HEAD"]);
    queue.git(&["rebase", "target"]);
    let read = |path| fs::read_to_string(queue.path().join(path)).unwrap();
    assert_eq!(read(EASY.path), "import os\nimport csv\nimport json\n");
    assert_eq!(read(FOR_MODEL.path), "PAGE_SIZE = 50\nBANNER = 'welcome'\n");

    rig.umpire
        .says(0, &["tested", "mr-1", "passed", "--repo", "shop"])
        .await;
    assert_eq!(rig.published().await.len(), 1);
    assert_has(
        &rig.umpire.says(0, &["explain", "mr-1"]).await,
        "Its tests passed",
    );
    assert_eq!((state(), model.calls()), (before, 1));
}

#[tokio::test]
async fn a_failed_test_escalates_and_the_same_source_gets_no_second_candidate() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    let mut event = of_repo("try-1", &repo);
    assert_eq!(cause(&rig.judge(&event).await), None);
    let report = [
        "tested",
        "try-1",
        "failed",
        "--repo=shop",
        "--detail=test_total",
    ];
    rig.umpire.says(0, &report).await;
    let failure = rig.outcomes().await.remove(1);
    assert_eq!(cause(&failure), Some(Cause::TestsFailed));
    assert_has(detail(&failure), "test_total");
    event.id = "try-2".to_owned();
    assert_eq!(cause(&rig.judge(&event).await), Some(Cause::TestsFailed));
}

#[tokio::test]
async fn a_url_is_mirrored_and_fetched_again_for_new_commits() {
    let (nats, origin) = (Nats::start(), Repo::conflicted(&[EASY]));
    let config = format!("[repos.shop]\nurl = 'file://{}'", origin.path().display());
    let rig = Rig::new(nats.url(), &config).await;
    let _worker = rig.worker(&[]).await;
    assert_eq!(cause(&rig.judge(&of_repo("first", &origin)).await), None);
    origin.commit("later");
    assert_eq!(cause(&rig.judge(&of_repo("second", &origin)).await), None);
    let mut unknown = of_repo("third", &origin);
    unknown.source.commit = Some("1".repeat(40));
    assert_eq!(
        cause(&rig.judge(&unknown).await),
        Some(Cause::RepositoryUnavailable)
    );
}

#[tokio::test]
async fn a_bundle_too_large_for_a_message_is_fetched_from_the_object_store() {
    let (nats, origin) = (
        Nats::with_config("max_payload: 256KB"),
        Repo::conflicted(&[EASY]),
    );
    let queue = origin.cloned();
    origin.git(&["checkout", "source"]);
    // A linear congruential sequence, which does not compress.
    let noise = std::iter::successors(Some(1_u32), |n| {
        Some(n.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    origin.write(
        "logo.png",
        noise
            .take(300_000)
            .map(|n| (n >> 24) as u8)
            .collect::<Vec<_>>(),
    );
    origin.commit("logo");
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[&repo_flag(&origin)]).await;
    let Verdict::Candidate { candidate } = rig.judge(&of_repo("a", &origin)).await.verdict else {
        panic!("not a candidate");
    };
    let bundle = candidate.bundle.unwrap();
    assert!(bundle.stored.is_some());
    let file = rig.umpire.home().join("a.bundle");
    rig.umpire
        .says(0, &["explain", "a", "--bundle=a.bundle"])
        .await;
    queue.git(&["fetch", file.to_str().unwrap(), &bundle.reference]);
    assert_eq!(
        queue.id("FETCH_HEAD:logo.png"),
        origin.id("source:logo.png")
    );
}

#[tokio::test]
async fn a_gated_path_or_one_clash_escalates_the_whole_request_with_no_model_call() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Agree));
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&model.flags()).await;
    let gated = rig.judge(&inline("gated", &[FOR_MODEL, GATED])).await;
    assert_eq!(
        (cause(&gated), gated.hunks.len()),
        (Some(Cause::PathGated), 0)
    );
    let clash = rig.judge(&inline("clash", &[EASY, FOR_MODEL, CLASH])).await;
    assert_eq!(cause(&clash), Some(Cause::Clash));
    let easy = clash
        .hunks
        .iter()
        .find(|hunk| hunk.path == EASY.path)
        .unwrap();
    assert_eq!(
        (easy.label, easy.decided_by),
        (Label::Independent, DecidedBy::Rule)
    );
    assert_eq!(model.calls(), 0);
}
