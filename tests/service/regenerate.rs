//! `[[regenerate]]` in a worker.

use std::fs;

use umpire_contracts::{Cause, ConflictEvent, Resolution, ResolvedFile};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::{CLASH, EASY, Repo, Versions};

use super::rig::{Rig, cause, of_repo, repo_flag};

const LOCK: Versions = Versions {
    path: "deps.lock",
    ..CLASH
};

fn running(line: &str) -> String {
    format!("[[regenerate]]\npaths = ['deps.lock']\nrun = '{line}'\n")
}

#[tokio::test]
async fn an_event_that_comes_again_gets_the_stored_candidate_and_no_second_run() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY, LOCK]));
    let runs = repo.path().join(".git/runs");
    let config = running(&format!("echo $$ | tee deps.lock >> {}", runs.display()));
    let rig = Rig::new(nats.url(), &config).await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    let event = of_repo("a", &repo);
    let outcome = rig.judge(&event).await;
    assert_eq!(
        (cause(&outcome), &*outcome.regenerated[0].path),
        (None, LOCK.path)
    );
    assert_eq!(rig.judge(&event).await, outcome);
    assert_eq!(fs::read_to_string(runs).unwrap().lines().count(), 1);
}

#[tokio::test]
async fn a_resolution_may_leave_the_lockfile_to_its_tool() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[CLASH, LOCK]));
    let rig = Rig::new(nats.url(), &running("cat *.py > deps.lock")).await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    assert_eq!(
        cause(&rig.judge(&of_repo("a", &repo)).await),
        Some(Cause::Clash)
    );
    let (path, content) = (CLASH.path.to_owned(), Some("ATTEMPTS = 4\n".to_owned()));
    let resolution = Some(Resolution {
        by: "agent-7".to_owned(),
        why: Some("Halfway suits both callers".to_owned()),
        files: Some(vec![ResolvedFile { path, content }]),
        ..Resolution::default()
    });
    let outcome = rig
        .judge(&ConflictEvent {
            resolution,
            ..of_repo("b", &repo)
        })
        .await;
    assert_eq!(
        (cause(&outcome), outcome.regenerated.len()),
        (None, 1),
        "{outcome:#?}"
    );
}

#[tokio::test]
async fn a_tool_ends_with_the_judge_that_started_it() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY, LOCK]));
    let noted = repo.path().join(".git/pid");
    let config = running(&format!("sleep 600 & echo $! > {}; wait", noted.display()));
    let rig = Rig::new(
        nats.url(),
        &format!("{config}[worker]\njudge_timeout = '5s'"),
    )
    .await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    assert!(cause(&rig.judge(&of_repo("a", &repo)).await).is_some());
    let pid = fs::read_to_string(noted).unwrap();
    let command = format!("/proc/{}/cmdline", pid.trim());
    let has_ended = async || {
        fs::read(&command)
            .unwrap_or_default()
            .is_empty()
            .then_some(())
    };
    eventually("the tool to end", has_ended).await;
}
