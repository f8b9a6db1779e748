//! What agents hear as their work conflicts, builds on each other's, and lands.

use std::fs;
use std::path::Path;

use serde_json::json;
use umpire_contracts::radar::Status;
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::Repo;

use super::radar::{radar, removes, report, uses, view, worktree};
use super::rig::{Rig, assert_has, repo_flag};

const BILL: &str = "import os\n\n\ndef charge(card):\n    return 1\n";
const CART: &str = "from bill import charge\ncharge(1)\n";

struct Shop<'a> {
    rig: &'a Rig,
    repo: Repo,
}

impl Shop<'_> {
    fn new(rig: &Rig) -> Shop<'_> {
        let repo = Repo::empty();
        repo.write("bill.py", BILL);
        repo.write("notes.txt", "Pay by card.\n");
        repo.commit("base");
        repo.git(&["branch", "-M", "main"]);
        for session in ["a3", "a7"] {
            worktree(rig, &repo, session);
        }
        Shop { rig, repo }
    }

    fn write(&self, session: &str, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let file = self.rig.umpire.home().join(session).join(path);
        fs::write(file, text).expect("a file");
    }

    fn git(&self, session: &str, line: &str) {
        let folder = self.rig.umpire.home().join(session);
        let folder = folder.to_string_lossy();
        let args = ["-C", &folder].into_iter().chain(line.split(' '));
        self.repo.git(&args.collect::<Vec<_>>());
    }

    fn commit(&self, session: &str) {
        self.git(session, "add -A");
        self.git(session, "commit -m work");
    }

    fn land(&self, session: &str) {
        self.commit(session);
        self.repo.git(&["merge", session]);
    }

    async fn hears(&self, session: &str) -> String {
        radar(self.rig, 0, &format!("report --root={session}")).await
    }

    async fn statuses(&self) -> Vec<Status> {
        let collisions = view(self.rig).await.collisions;
        collisions.iter().map(|it| it.status).collect()
    }

    /// a7 calls what a3 reshapes, and both have reported.
    async fn collide(&self) {
        self.write("a3", "bill.py", BILL.replace("card", "card, sum"));
        self.write("a7", "cart.py", CART);
        self.hears("a3").await;
        assert_has(&self.hears("a7").await, "a3 changed charge");
    }
}

#[tokio::test]
async fn a_conflict_is_told_to_both_unless_a_rule_decides_it() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
    shop.write("a3", "bill.py", BILL.replace("os\n", "os\nimport csv\n"));
    let json = BILL.replace("os\n", "os\nimport json\n");
    shop.write("a7", "bill.py", json.replace('\n', "\r\n"));
    assert_eq!(shop.hears("a3").await + &shop.hears("a7").await, "");

    shop.write("a3", "notes.txt", "Pay by cheque.\n");
    shop.write("a7", "notes.txt", "Pay by cash.\n");
    assert_eq!(shop.hears("a3").await, "");
    let tell = "report --root=a7 --new";
    assert_eq!(
        radar(&rig, 0, tell).await,
        "a3 changed notes.txt in a way that conflicts with your edits, and no rule can merge \
         them. The conflict starts at `Pay by card.`.\n"
    );
    assert_has(&shop.hears("a3").await, "a7 changed notes.txt");
    shop.write("a7", "notes.txt", "Pay by coin.\n");
    assert_eq!(radar(&rig, 0, tell).await, "");

    // Git follows a rename, so only the lines can conflict.
    shop.git("a3", "checkout .");
    shop.git("a3", "mv bill.py pay.py");
    assert_eq!(shop.hears("a3").await, "");
    assert_eq!(shop.statuses().await, [Status::Resolved; 2]);
    shop.git("a3", "rm -f pay.py");
    assert_has(&shop.hears("a3").await, "a7 changed bill.py");
}

#[tokio::test]
async fn a_worker_compares_the_edits_of_commits() {
    let nats = Nats::start();
    let (rig, repo) = (Rig::new(nats.url(), "").await, Repo::empty());
    repo.write("a.py", "SIZE = 1\n");
    let base = repo.commit("base");
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    let mut told = Vec::new();
    for size in ["2", "3"] {
        repo.git(&["checkout", "--detach", &base]);
        repo.write("a.py", format!("SIZE = {size}\n"));
        let commits = json!({"base": base, "head": repo.commit("size")});
        told.extend(report(&rig, size, commits).await.unwrap().notices);
    }
    assert_eq!(told.len(), 1);
    assert_has(&told[0], "2 changed a.py in a way that conflicts");
}

#[tokio::test]
async fn sessions_that_build_on_each_other_hear_only_what_is_new() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
    let step = |parameters, arguments| {
        shop.write("a3", "bill.py", BILL.replace("card", parameters));
        shop.write("a3", "cart.py", CART.replace('1', arguments));
        shop.commit("a3");
    };
    step("card, sum", "1, 2");
    shop.git("a7", "merge a3");
    step("card, sum, tip", "1, 2, 3");
    for session in ["a3", "a7", "a3"] {
        assert_eq!(shop.hears(session).await, "");
    }
    assert_eq!(shop.statuses().await, []);
    shop.write("a7", "own.py", CART.replace('1', "1, 2"));
    assert_has(&shop.hears("a7").await, "a3 changed charge");
}

#[tokio::test]
async fn a_version_that_both_once_held_and_parameters_that_both_add_are_no_news() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
    let lines =
        |first, last| format!("def f(\n    a,\n{first}    b=1,\n    c=2,\n{last}):\n    pass\n");
    shop.repo.write("f.py", lines("", ""));
    shop.repo.commit("f");
    for (session, text, call) in [
        ("a3", lines("    x=0,\n", ""), "f(1, x=1)"),
        ("a7", lines("", "    y=0,\n"), "f(1, y=1)"),
    ] {
        shop.git(session, "merge main");
        shop.write(session, "f.py", text);
        shop.write(
            session,
            format!("{session}.py"),
            format!("from f import f\n{call}\n"),
        );
        shop.write(session, "notes.txt", "Pay by cash.\n");
        shop.commit(session);
    }
    shop.write("a3", "notes.txt", "Pay by coin.\n");
    for session in ["a3", "a7", "a3"] {
        assert_eq!(shop.hears(session).await, "");
    }
}

#[tokio::test]
async fn a_collision_stays_open_after_its_source_lands() {
    for (ends, is_squashed) in [(false, false), (true, false), (true, true)] {
        let nats = Nats::start();
        let rig = Rig::new(nats.url(), "").await;
        let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
        shop.collide().await;
        if is_squashed {
            shop.commit("a3");
            shop.repo.git(&["merge", "--squash", "a3"]);
            shop.repo.commit("squashed");
        } else {
            shop.land("a3");
        }
        match ends {
            true => drop(radar(&rig, 0, "end a3").await),
            false => assert_eq!(shop.hears("a3").await, ""),
        }
        assert_eq!(shop.statuses().await, [Status::Open]);
        let told = shop.hears("a7").await;
        assert!(told.starts_with("a3 changed charge") && told.lines().count() == 1);
        assert_has(&told, "It has landed");
        assert_eq!(shop.statuses().await, [Status::Open]);
        shop.git("a7", "merge main");
        assert_eq!(shop.hears("a7").await, "");
        assert_eq!(shop.statuses().await, [Status::Resolved]);
    }
}

#[tokio::test]
async fn a_session_that_has_not_fetched_is_told_until_it_has_the_change() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
    shop.repo.git(&["branch", "fetched"]);
    shop.collide().await;
    shop.land("a3");
    shop.hears("a3").await;
    radar(&rig, 0, "end a3").await;
    let tell = "report --root=a7 --base=fetched";
    assert_has(&radar(&rig, 0, tell).await, "It has landed");
    shop.git("a7", "merge main");
    assert_eq!(radar(&rig, 0, tell).await, "");
}

#[tokio::test]
async fn work_that_is_given_up_closes_its_collision() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let (_worker, shop) = (rig.worker(&[]).await, Shop::new(&rig));
    shop.collide().await;
    shop.repo.write("other.txt", "text\n");
    shop.repo.commit("other");
    shop.hears("a7").await;
    shop.git("a3", "reset --hard main");
    shop.hears("a3").await;
    assert_eq!(shop.statuses().await, [Status::Resolved]);

    shop.collide().await;
    radar(&rig, 0, "end a3").await;
    assert_eq!(shop.hears("a7").await, "");
    assert_eq!(shop.statuses().await, [Status::Stale]);

    // It lands after all, with no session left to speak for it.
    shop.write("a3", "notes.txt", "Pay by cheque.\n");
    shop.write("a7", "notes.txt", "Pay by cash.\n");
    shop.land("a3");
    let told = shop.hears("a7").await;
    assert!(told.starts_with("The base branch changed") && told.lines().count() == 1);
    assert!(told.contains("charge in bill.py") && told.contains("notes.txt in a way"));
    shop.git("a7", "checkout notes.txt");
    shop.git("a7", "merge main");
    assert_eq!(shop.hears("a7").await, "");
}

#[tokio::test]
async fn a_claimed_move_outlasts_a_session_that_says_it_landed() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[]).await;
    report(&rig, "a7", uses("f")).await.unwrap();
    report(&rig, "a3", removes("f")).await.unwrap();
    radar(&rig, 0, "end a3 --landed").await;
    let reply = report(&rig, "a7", json!({})).await.unwrap();
    assert_has(&reply.notices[0], "It has landed");
    assert_eq!(report(&rig, "a7", uses("g")).await.unwrap().collisions, []);
}
