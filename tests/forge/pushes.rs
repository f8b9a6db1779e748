//! Where the bridge pushes, where it does not, and what it says instead.

use std::fs;

use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, GATED, Versions};

use super::shop::{As, Host, Shop};
use super::stand_in::{Comment, Flavour, Mishap};
use super::stories::MERGED;
use crate::service::rig::assert_has;

async fn shop(files: &[Versions<'_>], config: &str) -> Shop<'static> {
    Shop::conflicted(Host::stand_in(Flavour::GitHub), files, config).await
}

#[tokio::test(flavor = "multi_thread")]
async fn by_default_it_only_comments_and_its_command_needs_no_model() {
    let mut shop = shop(&[EASY, FOR_MODEL], "").await;
    let model = ScriptedModel::always(Reply::Agree);
    shop.flags.extend(model.flags().map(str::to_owned));
    assert_has(
        &shop.says(0, &["--dry-run", "--push=request"]).await,
        "would comment on 1, pushed 0",
    );
    assert!(shop.stand_in().comments.is_empty());
    shop.expect(1, "has a candidate").await;
    shop.land(&[("NEWS", Some("Later.\n"))]);
    let comment = shop.expect(1, &shop.clone.id("main")).await;
    assert_eq!(model.calls(), 1);
    assert!(!shop.stand_in().calls.contains(&"push".to_owned()));

    shop.git(&["switch", "work"]);
    shop.paste(&comment, 0).await;
    shop.expect(1, "now on this branch").await;
    assert_eq!(shop.git(&["show", "origin/work:report.py"]), MERGED);
    shop.report(&shop.clone.id("work"), Some(true)).await;
    shop.expect(1, "passed its tests").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_branch_that_is_a_target_or_protected_is_never_pushed_to() {
    let shop = shop(&[EASY], "push = 'request'").await;
    let source = [(EASY.path, EASY.source)];
    let stacked = shop
        .request("stacked", &[("NEWS", Some("More.\n"))], As::Usual)
        .await;
    shop.stand_in().requests[stacked as usize - 1].target = "work".to_owned();
    let protected = shop.request("release/1", &source, As::Usual).await;
    shop.stand_in().protected.push("release/1".to_owned());
    let before = shop.branches();
    shop.expect(1, "other work is merged into this branch")
        .await;
    shop.expect(protected, "the branch is protected").await;
    assert_eq!(shop.branches(), before);
    assert_has(
        &shop.says(2, &["--shape=squash"]).await,
        "cannot go on a contributor's branch",
    );

    let backwards =
        Shop::conflicted(Host::stand_in(Flavour::GitLab), &[EASY], "push = 'request'").await;
    backwards.stand_in().requests[0].source = "main".to_owned();
    backwards.stand_in().requests[0].target = "work".to_owned();
    backwards
        .expect(1, "other work is merged into this branch")
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_commit_that_is_pushed_meanwhile_is_not_overwritten() {
    let shop = shop(&[EASY], "push = 'request'\nshape = 'rebase'").await;
    let later = shop.commit("Later", &[("NEWS", Some("Later.\n"))]);
    shop.git(&["push", "origin", "HEAD:refs/kept/later"]);
    let push = Mishap::Meanwhile(Box::new(|it| {
        drop(it.repo.git(&["branch", "-f", "work", "refs/kept/later"]))
    }));
    shop.stand_in().mishaps.push_back(("POST /api/v3", push));
    assert_eq!(shop.sweep(&[]).await["pushed"], 0);
    assert_eq!(shop.tip("work"), Some(later));
    shop.expect(1, "Umpire pushed").await;
    shop.git(&["pull", "--rebase"]);
    assert_eq!(
        shop.git(&["log", "--format=%s", "main..work"]),
        "Later\nWork\n"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_closes_meanwhile_gets_no_push_and_a_refused_push_is_said_once() {
    let shop = shop(&[EASY], "push = 'request'").await;
    let before = shop.branches();
    let close = Mishap::Meanwhile(Box::new(|it| it.requests[0].is_open = false));
    shop.stand_in().mishaps.push_back(("/pulls/1", close));
    shop.sweep(&[]).await;
    assert!(shop.stand_in().comments.is_empty());

    shop.stand_in().requests[0].is_open = true;
    shop.stand_in()
        .repo
        .git(&["config", "receive.hideRefs", "refs/heads/umpire"]);
    assert_has(&shop.says(2, &["--push=branch"]).await, "was not pushed");
    assert_eq!(shop.sweep(&["--push=branch"]).await["judged"], 0);
    assert_has(&shop.comments(1).await[0], "hidden ref");
    assert_eq!(shop.branches(), before);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sweep_that_is_cut_short_at_any_write_repeats_no_comment_or_push() {
    for push in ["branch", "request"] {
        let (first, second) = ("POST /api/v3", "PATCH");
        for mishap in [
            (first, Mishap::Down),
            (first, Mishap::LostReply),
            (second, Mishap::RateLimit(9999)),
        ] {
            let shop = shop(&[EASY], &format!("push = '{push}'")).await;
            shop.stand_in().mishaps.push_back(mishap);
            shop.says(2, &[]).await;
            fs::remove_dir_all(shop.umpire.home().join(".local")).unwrap();
            shop.expect(
                1,
                if push == "branch" {
                    "It is on the branch"
                } else {
                    "Umpire pushed"
                },
            )
            .await;
            assert_eq!(
                shop.stand_in()
                    .calls
                    .iter()
                    .filter(|it| *it == "push")
                    .count(),
                1
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_note_in_someone_elses_comment_is_not_believed() {
    let shop = shop(&[CLASH], "").await;
    let body = shop.sweep(&["--dry-run"]).await["changes"][0]["comment"]
        .as_str()
        .unwrap()
        .to_owned();
    let forged = |_| Comment {
        request: 1,
        author: "ada",
        body: body.clone(),
    };
    shop.stand_in().comments.extend((0..150).map(forged));
    shop.expect(1, "needs you").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gated_file_is_not_shown_and_a_whole_file_is_named() {
    let shop = shop(&[GATED], "").await;
    assert!(!shop.expect(1, "`path_gated`").await.contains("marmalade"));

    let image = Versions::new("logo.png", "\0one", "\0two", "\0three");
    let deleted = Versions {
        target: None,
        ..CLASH
    };
    let comment = self::shop(&[image, deleted], "")
        .await
        .expect(1, "the whole of `logo.png`")
        .await;
    assert_has(&comment, "the whole of `retry.py`");

    let query = Versions {
        path: "a.sql",
        ..CLASH
    };
    self::shop(&[query], "[repos.Shop.gate]\nalso_protect = ['*.sql']")
        .await
        .expect(1, "`path_gated`")
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_that_the_target_shares_does_not_count_and_silence_ends_the_wait() {
    let shop = shop(&[EASY], "push = 'branch'").await;
    shop.expect(1, "untested").await;
    for branch in ["umpire/", "main"] {
        shop.report(&shop.tip(branch).unwrap(), Some(false)).await;
    }
    shop.expect(1, "as it does on the target").await;

    let shop = self::shop(&[EASY], "push = 'branch'\nci_wait = '0s'").await;
    shop.expect(1, "CI has given no result").await;
    shop.stand_in().calls.clear();
    shop.sweep(&[]).await;
    assert!(
        !shop
            .stand_in()
            .calls
            .iter()
            .any(|it| it.contains("check-runs"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_conflict_that_goes_away_is_said_to_be_gone() {
    let shop = shop(&[CLASH], "").await;
    shop.expect(1, "needs you").await;
    shop.land(&[(CLASH.path, CLASH.base)]);
    assert!(
        !shop
            .expect(1, "no longer conflicts")
            .await
            .contains("ATTEMPTS")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_generator_runs_on_the_repositorys_own_requests_and_never_on_a_forks() {
    let lock = Versions::new("deps.lock", "a 1\n", "a 2\n", "a 3\n");
    let generator =
        "[[regenerate]]\npaths = ['deps.lock']\nrun = 'echo a 4 $UMPIRE_FORGE_TOKEN > deps.lock'";
    let shop = shop(&[lock], &format!("push = 'request'\n{generator}")).await;
    let fork = shop
        .request("patch", &[(lock.path, lock.source)], As::Fork)
        .await;
    shop.expect(fork, "needs you").await;
    assert_has(&shop.comments(1).await[0], "its own tool made it again");
    shop.git(&["fetch"]);
    assert_eq!(shop.git(&["show", "origin/work:deps.lock"]), "a 4\n");
}
