//! The commit status, and the checks of a request that has no conflict.

use reqwest::Method;
use serde_json::json;
use umpire_testkit::repo::{CLASH, EASY, GATED, Versions};

use super::gitea::Gitea;
use super::shop::{As, Host, Shop};
use super::stand_in::Flavour;
use crate::service::rig::assert_has;

/// The target renames the function that the source starts to call, in another file.
const RENAMED: Versions = Versions::new(
    "bill.py",
    "def charge(card):\n    return 1\n",
    "def bill(card):\n    return 1\n",
    "",
);

/// Merges the target into the branch that is checked out, with `text` in the conflicted file.
fn resolve(shop: &Shop<'_>, path: &str, text: &str) {
    shop.git(&["merge", "--no-commit", "-X", "ours", "main"]);
    shop.commit("Merge", &[(path, Some(text))]);
    shop.git(&["push"]);
}

/// No sweep sees the conflict before its markers are pushed.
async fn push_markers(host: Host<'_>) -> Shop<'_> {
    let shop = Shop::conflicted(host, &[CLASH], "status = true").await;
    let (target, source) = (CLASH.target.unwrap(), CLASH.source.unwrap());
    resolve(
        &shop,
        CLASH.path,
        &format!("<<<<<<< HEAD\n{source}=======\n{target}>>>>>>> main\n"),
    );
    shop.expect(1, "**markers**").await;
    shop
}

async fn mend(shop: &Shop<'_>) {
    shop.commit("Mend", &[(CLASH.path, CLASH.source)]);
    shop.git(&["push"]);
    let comment = shop.expect(1, "**lost**").await;
    assert!(shop.status("work").await.unwrap().starts_with("fail"));
    shop.paste(&comment, 0).await;
    shop.expect(1, "passed its review").await;
}

pub(super) async fn a_required_status_stops_markers(gitea: &Gitea) {
    let shop = push_markers(Host::Gitea(gitea, "guarded")).await;
    let rule = json!({
        "rule_name": "main", "enable_status_check": true, "status_check_contexts": ["umpire/review"],
        "block_admin_merge_override": true,
    });
    let path = "repos/acme/guarded/branch_protections";
    gitea.call("acme", Method::POST, path, rule).await;
    let is_stopped = async || {
        let path = "repos/acme/guarded/pulls/1/merge";
        let said = gitea
            .try_call("acme", Method::POST, path, json!({"Do": "merge"}))
            .await;
        said.unwrap_err().contains("status checks").then_some(())
    };
    umpire_testkit::nats::eventually("the status to stop the merge", is_stopped).await;
    mend(&shop).await;
    shop.merge(1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_status_follows_the_review_and_is_set_once() {
    let shop = push_markers(Host::stand_in(Flavour::GitHub)).await;
    assert_eq!(shop.status("work").await.unwrap(), "failure");
    mend(&shop).await;
    shop.request("news", &[("NEWS", Some("More.\n"))], As::Usual)
        .await;
    let clash = shop
        .request("clash", &[(CLASH.path, CLASH.source)], As::Usual)
        .await;
    shop.expect(clash, "resolve this conflict").await;
    for (branch, state) in [
        ("work", "success"),
        ("news", "success"),
        ("clash", "pending"),
    ] {
        assert_eq!(shop.status(branch).await.unwrap(), state);
    }
    assert_eq!(shop.stand_in().statuses.len(), 5);

    // On GitLab, a success could pass for the tests.
    let shop = push_markers(Host::stand_in(Flavour::GitLab)).await;
    mend(&shop).await;
    assert_eq!(shop.status("work").await, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn umpires_own_status_is_no_test_and_none_is_set_unasked() {
    let config = "push = 'request'\nchecks = []";
    let shop = Shop::conflicted(Host::stand_in(Flavour::GitHub), &[EASY], config).await;
    shop.expect(1, "Umpire pushed").await;
    assert_eq!(shop.status("work").await, None);
    for _ in 0..2 {
        assert_has(&shop.says(0, &["--status"]).await, "commented on 0");
    }
    assert_eq!(shop.status("work").await.unwrap(), "success");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_resolution_that_cannot_be_read_waits_for_a_persons_word() {
    let shop = Shop::conflicted(Host::stand_in(Flavour::GitHub), &[GATED], "status = true").await;
    resolve(&shop, GATED.path, "both\n");
    let comment = shop.expect(1, "has had no review").await;
    assert_eq!(shop.status("work").await.unwrap(), "pending");
    shop.paste(&comment, 0).await;
    shop.expect(1, "has had no review").await;
    assert_eq!(shop.status("work").await.unwrap(), "success");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_merges_and_breaks_is_told_so_until_it_is_adapted() {
    let config = "status = true";
    let shop = Shop::new(Host::stand_in(Flavour::GitHub), &[RENAMED], config).await;
    let call = |name| format!("from bill import {name}\n\n{name}(1)\n");
    shop.request("work", &[("cart.py", Some(&call("charge")))], As::Usual)
        .await;
    shop.land(&[("NEWS", Some("Later.\n"))]);
    assert_eq!(shop.sweep(&[]).await["checked"], 1);
    assert_eq!(shop.status("work").await.unwrap(), "success");
    assert_eq!(shop.comments(1).await, [""; 0]);

    shop.land(&[(RENAMED.path, RENAMED.target)]);
    let comment = shop.expect(1, "adapt this request").await;
    assert_has(&comment, "charge");
    assert_eq!(shop.status("work").await.unwrap(), "failure");
    shop.git(&["switch", "work"]);
    shop.paste(&comment, 0).await;
    shop.commit("Adapt", &[("cart.py", Some(&call("bill")))]);
    shop.git(&["push"]);
    shop.expect(1, "no longer conflicts").await;
    assert_eq!(shop.status("work").await.unwrap(), "success");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_protected_file_does_not_switch_the_checks_off() {
    let shop = Shop::new(Host::stand_in(Flavour::GitHub), &[RENAMED], "status = true").await;
    let files = [
        ("cart.py", Some("from bill import charge\n\ncharge(1)\n")),
        (GATED.path, Some("marmalade\n")),
    ];
    shop.request("work", &files, As::Usual).await;
    shop.land(&[(RENAMED.path, RENAMED.target)]);
    let comment = shop.expect(1, "adapt this request").await;
    assert!(!comment.contains("marmalade"), "{comment}");
    assert_eq!(shop.status("work").await.unwrap(), "failure");
}
