//! `umpire serve --record`.

use std::fs;

use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{CLASH, EASY, GATED, Repo};

use super::rig::{Rig, assert_has, inline, of_repo, repo_flag};

#[tokio::test]
async fn a_worker_records_all_but_protected_merges_before_it_ends() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let repo = Repo::conflicted(&[EASY]);
    let mut worker = rig.worker(&[&repo_flag(&repo), "--record=cases"]).await;
    for event in [
        of_repo("../easy", &repo),
        inline("clash", &[CLASH]),
        inline("gated", &[EASY, GATED]),
    ] {
        rig.judge(&event).await;
    }
    worker.terminate();
    assert!(worker.ended().await.success());
    assert_eq!(worker.logged("not recorded").len(), 1);
    assert_eq!(
        fs::read_dir(rig.umpire.home().join("cases"))
            .unwrap()
            .count(),
        2
    );
    let replayed = rig.umpire.says(0, &["replay", "cases"]).await;
    assert_has(&replayed, "escalation (clash)");
    assert_has(&replayed, "2 same, 0 different, 0 broken");
}
