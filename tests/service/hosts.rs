//! Git hosts that hang, hang up, or are in mid-transfer when a worker ends.

use umpire_contracts::Cause;
use umpire_testkit::host::{GitHost, Mood};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::{EASY, Repo};

use super::rig::{Rig, assert_has, cause, detail, of_repo, repo_flag};

async fn stalls(host: &GitHost, count: usize) {
    eventually("transfers to stall or end", async || {
        (host.stalled() == count).then_some(())
    })
    .await;
}

fn flag(host: &GitHost) -> String {
    format!("--repo=shop={}", host.url())
}

/// Adds a file to the source that takes many packets to send.
fn add_noise(repo: &Repo, seed: u32) {
    let next = |n: &u32| Some(n.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let noise = std::iter::successors(Some(seed), next).take(400_000);
    repo.git(&["checkout", "source"]);
    repo.write(
        "logo.png",
        noise.map(|n| (n >> 24) as u8).collect::<Vec<_>>(),
    );
    repo.commit("logo");
}

#[tokio::test]
async fn hosts_that_never_answer_hold_up_no_other_repository() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let host = GitHost::serving(repo.path());
    host.switch_to(Mood::Stalling(0));
    // More than the worker has slots.
    let names: Vec<_> = (0..24).map(|n| format!("silent{n}")).collect();
    let section = |(n, name)| format!("[repos.{name}]\nurl = '{}{}'\n", host.url(), "/".repeat(n));
    let config: String = names.iter().enumerate().map(section).collect();
    let rig = Rig::new(nats.url(), &format!("[worker]\nconcurrency = 1\n{config}")).await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    let healthy = of_repo("a", &repo);
    for name in &names {
        let mut event = healthy.clone();
        event.repo = name.clone();
        rig.submit(&event).await;
    }
    stalls(&host, names.len()).await;
    assert_eq!(cause(&rig.judge(&healthy).await), None);
}

#[tokio::test]
async fn a_host_that_is_down_is_waited_for_but_not_for_ever() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let host = GitHost::serving(repo.path());
    host.switch_to(Mood::Down);
    let hasty = Rig::under("hasty", nats.url(), "[worker]\nrepository_wait = '1ms'").await;
    let _hasty = hasty.worker(&[&flag(&host)]).await;
    let outcome = hasty.judge(&of_repo("a", &repo)).await;
    assert_eq!(cause(&outcome), Some(Cause::RepositoryUnavailable));
    assert_has(detail(&outcome), "worker.repository_wait");

    let rig = Rig::new(nats.url(), "").await;
    let worker = rig.worker(&[&flag(&host)]).await;
    rig.submit(&of_repo("a", &repo)).await;
    eventually("a failed fetch", async || {
        worker.log().contains("out of reach").then_some(())
    })
    .await;
    host.switch_to(Mood::Well);
    assert_eq!(cause(&rig.outcomes().await[0]), None);
}

#[tokio::test]
async fn sigterm_ends_a_worker_and_its_git_though_a_fetch_hangs() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let host = GitHost::serving(repo.path());
    host.switch_to(Mood::Stalling(0));
    let rig = Rig::new(nats.url(), "[worker]\ndrain_timeout = '100ms'").await;
    let mut worker = rig.worker(&[&flag(&host)]).await;
    rig.submit(&of_repo("a", &repo)).await;
    stalls(&host, 1).await;
    worker.terminate();
    assert!(worker.ended().await.success());
    stalls(&host, 0).await;
}

#[tokio::test]
async fn a_kill_in_the_middle_of_a_clone_or_a_fetch_spoils_no_mirror() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let host = GitHost::serving(repo.path());
    let rig = Rig::new(nats.url(), "[worker]\nack_wait = '1s'").await;
    for (seed, id) in [(1, "clone"), (2, "fetch")] {
        add_noise(&repo, seed);
        host.switch_to(Mood::Stalling(200_000));
        let doomed = rig.worker(&[&flag(&host)]).await;
        rig.submit(&of_repo(id, &repo)).await;
        stalls(&host, 1).await;
        drop(doomed);
        stalls(&host, 0).await;
        host.switch_to(Mood::Well);
        let _next = rig.worker(&[&flag(&host)]).await;
        assert_eq!(cause(rig.outcomes().await.last().unwrap()), None, "{id}");
    }
}
