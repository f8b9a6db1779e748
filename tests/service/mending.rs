//! Mending in a worker, by a scripted model and by a scripted resolver.

use serde_json::json;
use umpire_contracts::{Cause, ConflictEvent, Resolution};
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::{CLASH, EASY, Repo};

use super::rig::{Rig, assert_has, cause, for_model, inline, of_repo, repo_flag};
use crate::whole_merge::{MOVED, POSTAGE, carried, edits, reply};

pub(crate) const MENDS: &str = "[mend]\nenabled = true\n";
pub(crate) const QUESTION: &str = "Is one attempt enough?";
pub(crate) const ANSWER: &str = "The gateway retries";
/// It asks [`QUESTION`] about [`CLASH`] until its brief has [`ANSWER`].
pub(crate) const STEERED_RESOLVER: &str = r#"[mend]
enabled = true
resolver = '''if grep -q 'The gateway retries'; then echo 'ATTEMPTS = 1' > retry.py
else echo '{"question": "Is one attempt enough?"}' > "$UMPIRE_REPLY"; fi'''
"#;

pub(crate) fn asks(question: &str) -> Reply {
    reply(json!({"action": "ask", "question": question}))
}

pub(crate) fn keeps_the_source() -> Reply {
    edits(&[[CLASH.path, "hunk 1", "<<keep source>>"]])
}

fn steered(event: ConflictEvent) -> ConflictEvent {
    let resolution = Resolution {
        by: "a7".to_owned(),
        steer: Some(ANSWER.to_owned()),
        ..Resolution::default()
    };
    ConflictEvent {
        resolution: Some(resolution),
        ..event
    }
}

#[tokio::test]
async fn an_answer_finishes_a_clash_by_either_mender_and_goes_to_the_ledger() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[CLASH]));
    for (prefix, config) in [("model", MENDS), ("resolver", STEERED_RESOLVER)] {
        let model = ScriptedModel::playing([asks(QUESTION)], keeps_the_source());
        let rig = Rig::under(prefix, nats.url(), config).await;
        let _worker = rig
            .worker(&[&model.flags()[..], &[&repo_flag(&repo)]].concat())
            .await;
        let asked = json!(rig.judge(&of_repo("a", &repo)).await);
        assert_eq!(asked["escalation"]["question"], QUESTION, "{asked:#}");
        assert_has(&rig.umpire.says(0, &["explain", "a"]).await, QUESTION);

        let outcome = rig.judge(&steered(of_repo("b", &repo))).await;
        assert!(!outcome.mended().is_empty(), "{outcome:#?}");
        rig.published().await;
        assert_eq!(rig.answers().await, [["a7", ANSWER]]);
        assert_eq!(
            rig.tokens_used().await > outcome.tokens.total(),
            prefix == "model"
        );
        assert_has(&rig.umpire.says(0, &["explain", "b"]).await, "written by");
    }
}

#[tokio::test]
async fn nothing_mends_an_untrusted_event_even_when_it_is_steered() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[CLASH]));
    let ran = repo.path().join(".git/ran");
    let resolver = format!("{MENDS}resolver = \"touch '{}'\"", ran.display());
    for (prefix, config) in [("model", MENDS), ("resolver", &resolver)] {
        let model = ScriptedModel::always(keeps_the_source());
        let rig = Rig::under(prefix, nats.url(), config).await;
        let _worker = rig
            .worker(&[&model.flags()[..], &[&repo_flag(&repo)]].concat())
            .await;
        let untrusted = |id| ConflictEvent {
            untrusted: true,
            ..of_repo(id, &repo)
        };
        assert_eq!(cause(&rig.judge(&untrusted("a")).await), Some(Cause::Clash));
        let refused = rig.judge(&steered(untrusted("b"))).await;
        assert_eq!(cause(&refused), Some(Cause::ResolutionRefused));
        assert_eq!((model.calls(), ran.exists()), (0, false));
    }
}

#[tokio::test]
async fn a_resolver_has_its_own_time_beyond_the_workers_limit() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[CLASH]));
    let slow = STEERED_RESOLVER.replace("'''if", "'''sleep 2; if");
    let rig = Rig::new(
        nats.url(),
        &format!("[worker]\njudge_timeout = '1s'\n{slow}"),
    )
    .await;
    let _worker = rig.worker(&[&repo_flag(&repo)]).await;
    let outcome = rig.judge(&steered(of_repo("a", &repo))).await;
    assert_eq!(cause(&outcome), None, "{outcome:?}");
}

#[tokio::test]
async fn a_killed_worker_pays_for_no_round_twice() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&MOVED));
    let looks = reply(json!({"action": "look", "looks": "search source postage"}));
    let model = ScriptedModel::playing([looks], carried()).looking([Reply::Hang]);
    let config = format!("[worker]\nack_wait = '1s'\n{MENDS}");
    let rig = Rig::new(nats.url(), &config).await;
    let repo_flag = repo_flag(&repo);
    let flags = [&model.flags()[..], &[&repo_flag]].concat();
    let worker = rig.worker(&flags).await;
    rig.submit(&of_repo("a", &repo)).await;
    eventually("the second look", async || model.second_looks().pop()).await;
    drop(worker);
    let (call, before) = (INPUT_TOKENS + OUTPUT_TOKENS, rig.tokens_used().await);
    assert!(
        before > 3 * call,
        "the call in flight is reserved: {before}"
    );

    let _worker = rig.worker(&flags).await;
    let outcome = rig.outcomes().await.remove(0);
    assert_has(outcome.mended()[1].new.as_deref().unwrap(), POSTAGE);
    assert_eq!((model.calls(), rig.tokens_used().await), (2, before + call));
}

#[tokio::test]
async fn a_round_that_the_budget_has_no_room_for_is_not_asked() {
    let (nats, model) = (Nats::start(), ScriptedModel::always(keeps_the_source()));
    let rig = Rig::new(nats.url(), &format!("[budget]\nper_convoy = 1000\n{MENDS}")).await;
    let _worker = rig.worker(&model.flags()).await;
    let outcome = rig.judge(&steered(inline("a", &[CLASH]))).await;
    assert_eq!(
        (cause(&outcome), model.calls()),
        (Some(Cause::BudgetExhausted), 0)
    );
}

#[tokio::test]
async fn long_mends_hold_up_no_other_request() {
    let (nats, repo) = (Nats::start(), Repo::conflicted(&[CLASH]));
    let (model, begun) = (
        ScriptedModel::always(Reply::Agree),
        repo.path().join(".git/begun"),
    );
    let config = format!(
        "[model]\nconcurrency = 1\n[worker]\nconcurrency = 1\n{MENDS}resolver = \"touch '{}'; sleep 300\"",
        begun.display()
    );
    let rig = Rig::new(nats.url(), &config).await;
    let _worker = rig
        .worker(&[&model.flags()[..], &[&repo_flag(&repo)]].concat())
        .await;
    for n in 0..12 {
        rig.submit(&of_repo(&format!("long-{n}"), &repo)).await;
    }
    eventually("the resolver", async || begun.exists().then_some(())).await;
    for event in [inline("rules", &[EASY]), for_model("model")] {
        assert_eq!(cause(&rig.judge(&event).await), None);
    }
    assert!(!rig.is_idle().await);
}

#[tokio::test]
async fn a_hunks_answer_is_paid_for_once_and_counted_when_a_mend_follows() {
    let (nats, event) = (Nats::start(), for_model("a"));
    let model = ScriptedModel::playing([Reply::Clash], asks(QUESTION));
    let rig = Rig::new(nats.url(), MENDS).await;
    let _worker = rig.worker(&model.flags()).await;
    let outcome = rig.judge(&event).await;
    assert_eq!(json!(outcome)["escalation"]["question"], QUESTION);
    let spent = 2 * (INPUT_TOKENS + OUTPUT_TOKENS);
    assert_eq!(
        (
            model.calls(),
            outcome.tokens.total(),
            rig.tokens_used().await
        ),
        (2, spent, spent)
    );
}
