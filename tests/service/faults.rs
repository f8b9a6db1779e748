//! Faults of the machine, the queue and the content end no worker, and become no verdict.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use umpire_contracts::Cause;
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::{EASY, Repo, Versions};
use umpire_testkit::serve::Serve;

use super::rig::{Rig, assert_has, cause, detail, for_model, inline, of_repo, repo_flag};

/// A merge that never ends, and notes the id of its process.
const HANG: &str = "echo $$ >> @/merging; exec sleep 600";

/// A worker whose git runs `script` before each merge. In it, `@` is the worker's home.
async fn worker_whose_git(rig: &Rig, script: &str, flags: &[&str]) -> Serve {
    let (home, path) = (
        rig.umpire.home().display(),
        std::env::var("PATH").expect("PATH"),
    );
    let script = script.replace('@', &home.to_string());
    let text = format!(
        "#!/bin/sh\ncase \"$*\" in *merge-tree*) {script};; esac\nPATH='{path}' exec git \"$@\"\n"
    );
    let wrapper = rig.umpire.write("git", text);
    fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).expect("a mode");
    let mut serve = rig.umpire.command(&["serve"]);
    Serve::start(serve.args(flags).env("PATH", format!("{home}:{path}"))).await
}

/// Waits for `count` merges to hang, and returns the id of the first.
async fn hanging(rig: &Rig, count: usize) -> String {
    eventually("a merge to begin", async || {
        let ids = fs::read_to_string(rig.umpire.home().join("merging")).ok()?;
        let first = ids.lines().next()?.to_owned();
        (ids.matches('\n').count() >= count).then_some(first)
    })
    .await
}

async fn ends(process: &str) {
    let id = rustix::process::Pid::from_raw(process.parse().expect("a number")).expect("an id");
    eventually("the work to stop", async || {
        // Where nothing reaps orphans, a process that has ended stays listed.
        let state = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        (rustix::process::test_kill_process(id).is_err() || state.contains(") Z ")).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_worker_makes_a_lost_bucket_anew() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(Reply::Agree));
    let rig = Rig::new(nats.url(), "").await;
    let worker = rig.worker(&model.flags()).await;
    for bucket in ["verdicts", "budget"] {
        let delete = format!("$JS.API.STREAM.DELETE.KV_umpire_{bucket}");
        rig.bus.client().request(delete, "".into()).await.unwrap();
        rig.submit(&for_model(bucket)).await;
        assert_eq!(cause(rig.outcomes().await.last().unwrap()), None);
    }
    assert_has(&worker.log(), "a stream is gone with all it held");
}

#[tokio::test]
async fn work_stops_when_its_time_is_up() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "[worker]\njudge_timeout = '5s'").await;
    let _worker = worker_whose_git(&rig, HANG, &[&repo_flag(&repo)]).await;
    let outcome = rig.judge(&of_repo("slow", &repo)).await;
    assert_has(detail(&outcome), "worker.judge_timeout");
    ends(&hanging(&rig, 1).await).await;
}

#[tokio::test]
async fn work_stops_with_its_worker_on_sigterm_and_on_a_kill() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(
        nats.url(),
        "[worker]\ndrain_timeout = '100ms'\nack_wait = '1s'",
    )
    .await;
    rig.submit(&of_repo("slow", &repo)).await;
    for is_killed in [false, true] {
        let mut worker = worker_whose_git(&rig, HANG, &[&repo_flag(&repo)]).await;
        let merge = hanging(&rig, 1).await;
        if !is_killed {
            worker.terminate();
            assert!(worker.ended().await.success());
        }
        drop(worker);
        ends(&merge).await;
        fs::remove_file(rig.umpire.home().join("merging")).unwrap();
    }
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    assert_eq!(cause(&rig.outcomes().await[0]), None);
}

#[tokio::test]
async fn a_judge_that_aborts_is_tried_once_more_and_takes_nothing_along() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "").await;
    let abort = "echo >> @/merges; [ $(wc -l < @/merges) -le 3 ] && kill -KILL $PPID";
    let worker = worker_whose_git(&rig, abort, &[&repo_flag(&repo)]).await;
    assert_eq!(
        cause(&rig.judge(&of_repo("twice", &repo)).await),
        Some(Cause::WorkerFailed)
    );
    assert_eq!(cause(&rig.judge(&of_repo("once", &repo)).await), None);
    assert_eq!(worker.metric("umpire_redeliveries_total"), Some(0.0));
}

#[tokio::test]
async fn a_judge_that_takes_too_much_memory_is_stopped() {
    if !Path::new("/proc/self/status").exists() {
        return;
    }
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "[worker]\njudge_memory = 1000").await;
    let _worker = worker_whose_git(&rig, HANG, &[&repo_flag(&repo)]).await;
    let outcome = rig.judge(&of_repo("heavy", &repo)).await;
    assert_eq!(cause(&outcome), Some(Cause::TooLarge));
    assert_has(detail(&outcome), "worker.judge_memory");
}

#[tokio::test]
async fn repositories_that_are_slow_to_judge_hold_up_no_other() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "[worker]\nconcurrency = 1").await;
    let names = ["a", "b", "c", "d", "e"];
    let flags = names.map(|name| format!("--repo={name}={}", repo.path().display()));
    let _worker = worker_whose_git(&rig, HANG, &flags.each_ref().map(String::as_str)).await;
    for name in names {
        let mut event = of_repo("slow", &repo);
        event.repo = name.to_owned();
        rig.submit(&event).await;
    }
    hanging(&rig, names.len()).await;
    assert_eq!(cause(&rig.judge(&inline("quick", &[EASY])).await), None);
}

#[tokio::test]
async fn yaml_nested_past_what_its_parser_holds_gets_a_verdict() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[]).await;
    let base: String = (0..300).map(|n| format!("{:n$}level{n}:\n", "")).collect();
    let [target, source] = ["alpha: 1\n", "beta: 2\n"].map(|key| format!("{base}{key}"));
    let deep = inline(
        "deep",
        &[Versions::new("values.yaml", &base, &target, &source)],
    );
    assert_eq!(rig.judge(&deep).await.id, "deep");
    assert_eq!(cause(&rig.judge(&inline("innocent", &[EASY])).await), None);
}

#[tokio::test]
async fn without_its_temporary_folder_a_worker_is_not_ready_and_events_wait() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "").await;
    let worker = rig.worker(&[&repo_flag(&repo)]).await;
    let folder = rig.umpire.home().join("tmp");
    fs::remove_dir_all(&folder).unwrap();
    rig.submit(&of_repo("homeless", &repo)).await;
    let is = async |status| (worker.get("/readyz").0 == status).then_some(());
    eventually("the worker to own up", async || is(503).await).await;
    fs::create_dir(&folder).unwrap();
    assert_eq!(cause(&rig.outcomes().await[0]), None);
    eventually("the worker to be ready", async || is(200).await).await;
}

#[tokio::test]
async fn the_command_that_fetches_a_bundle_can_be_pasted_whatever_the_file_is_called() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[EASY]));
    let rig = Rig::new(nats.url(), "").await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    rig.judge(&of_repo("a", &repo)).await;
    let save = ["explain", "a", "--bundle=-it's:$(touch expanded)"];
    let shown = rig.umpire.says(0, &save).await;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", shown.split_once("To get it: ").unwrap().1]);
    shell
        .current_dir(rig.umpire.home())
        .env("GIT_DIR", repo.path().join(".git"));
    assert!(shell.output().unwrap().status.success(), "{shown}");
    assert!(!rig.umpire.home().join("expanded").exists());
}
