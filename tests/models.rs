//! The binary with a model: scripted on loopback, or made of batch files.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use umpire_testkit::model::{Reply, ScriptedModel, dead_url};
use umpire_testkit::repo::{CLASH, FOR_MODEL, GATED, Repo, Versions};

use crate::terminal::{run, umpire_in};

const ALSO_FOR_MODEL: Versions = Versions::new(
    "pool.py",
    "WORKERS = 2\nPREFIX = 'job'\n",
    "WORKERS = 8\nPREFIX = 'job'\n",
    "WORKERS = 2\nPREFIX = 'task'\n",
);

pub(crate) fn resolve(repo: &Repo) -> Command {
    let mut command = umpire_in(repo.path());
    command.args([
        "resolve",
        "--target=target",
        "--source=source",
        "--format=json",
    ]);
    command.env("UMPIRE_MODEL__RETRY_WAIT", "1ms");
    command
}

fn cause(command: &mut Command) -> Value {
    run(command).ends(1, "").json()["escalation"]["cause"].take()
}

#[test]
fn each_provider_decides_a_hunk_and_the_outcome_records_who_did() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let model = ScriptedModel::always(Reply::Agree);
    for provider in ["openai", "anthropic", "Ollama"] {
        let shown = run(resolve(&repo)
            .args(model.flags())
            .args(["--provider", provider]));
        let outcome = shown.ends(0, "").json();
        let hunk = &outcome["hunks"][0];
        assert_eq!([&hunk["decided_by"], &hunk["model"]], ["model", "scripted"]);
        assert!(hunk["prompt"].as_str().unwrap().starts_with("hunk@"));
        assert_eq!(hunk["tokens"], json!({"input": 500, "output": 50}));
        assert_eq!(outcome["second_look"]["tokens"], hunk["tokens"]);
        assert_eq!(outcome["tokens"], json!({"input": 1000, "output": 100}));
    }
}

#[test]
fn a_gated_or_vetoed_request_makes_no_model_call() {
    let model = ScriptedModel::always(Reply::Agree);
    for (other, expected) in [(GATED, "path_gated"), (CLASH, "clash")] {
        let repo = Repo::conflicted(&[FOR_MODEL, other]);
        assert_eq!(cause(resolve(&repo).args(model.flags())), expected);
    }
    assert_eq!(model.calls(), 0);
}

#[test]
fn one_clash_escalates_the_whole_request_and_ends_the_spending() {
    let repo = Repo::conflicted(&[FOR_MODEL, ALSO_FOR_MODEL]);
    for (first, calls) in [(Reply::Agree, 2), (Reply::Clash, 1)] {
        let model = ScriptedModel::playing([first], Reply::Clash);
        assert_eq!(cause(resolve(&repo).args(model.flags())), "clash");
        assert_eq!(model.calls(), calls);
    }
}

#[test]
fn a_spent_budget_a_dead_model_and_nonsense_each_escalate_with_their_cause() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let model = ScriptedModel::always(Reply::nonsense());
    let mut poor = resolve(&repo);
    poor.args(model.flags())
        .env("UMPIRE_BUDGET__DEFAULT", "100");
    assert_eq!(cause(&mut poor), "budget_exhausted");
    assert_eq!(model.calls(), 0);
    let dead = ["--model=any", "--model-url", &dead_url()];
    assert_eq!(cause(resolve(&repo).args(dead)), "model_unavailable");
    assert_eq!(cause(resolve(&repo).args(model.flags())), "uncertain");
}

#[test]
fn a_second_model_can_stop_a_merge() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let [first, second] = [Reply::Agree, Reply::Clash].map(ScriptedModel::always);
    let mut both = resolve(&repo);
    both.args(first.flags())
        .env("UMPIRE_SECOND_MODEL__NAME", "wary")
        .env("UMPIRE_SECOND_MODEL__URL", second.url());
    assert_eq!(cause(&mut both), "uncertain");
    second.switch_to(Reply::Agree);
    run(&mut both).ends(0, "scripted + wary");
}

#[test]
fn one_pass_collects_every_question_and_their_answers_make_the_candidate() {
    let repo = Repo::conflicted(&[FOR_MODEL, ALSO_FOR_MODEL]);
    for _ in 0..2 {
        assert_eq!(cause(resolve(&repo).arg("--questions=q.jsonl")), "no_model");
    }
    let questions = fs::read_to_string(repo.path().join("q.jsonl")).unwrap();
    assert_eq!(questions.lines().count(), 2);
    let answers = questions
        .lines()
        .zip(["BANNER", "PREFIX"])
        .map(|(line, name)| {
            let question: Value = serde_json::from_str(line).unwrap();
            let reason =
                format!("Only the source touches `{name}`, which the number does not use.");
            let reply = json!({"reason": reason, "label": "independent", "choice": "both"});
            let body = json!({
                "choices": [{"finish_reason": "stop", "message": {"content": reply.to_string()}}],
                "usage": {"prompt_tokens": 7, "completion_tokens": 1},
            });
            let response = json!({"status_code": 200, "body": body});
            json!({"custom_id": question["custom_id"], "response": response, "error": null})
        });
    let answers: String = answers.map(|line| format!("{line}\r\n")).collect();
    repo.write("a.jsonl", format!("\u{feff}{answers}\r\n"));
    let mut answered = resolve(&repo);
    assert_eq!(cause(answered.arg("--answers=a.jsonl")), "no_model");
    let shown = run(answered.env("UMPIRE_JUDGE__SECOND_LOOK", "false"));
    assert_eq!(shown.ends(0, "").json()["tokens"]["input"], 14);
    run(resolve(&repo).arg("--answers=q.jsonl")).ends(2, "q.jsonl: line 1 is not");
}

#[test]
fn a_prompt_file_can_be_replaced_and_a_faulty_one_stops_the_start() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let model = ScriptedModel::always(Reply::Agree);
    repo.write("etc/umpire.toml", "[prompts]\ndir = 'mine'\n");
    repo.write("etc/mine/system.md", "Be careful.\r\n");
    let mut command = resolve(&repo);
    command.args(model.flags()).arg("--config=etc/umpire.toml");
    run(&mut command).ends(0, "");
    assert_eq!(
        model.requests()[0].body["messages"][0]["content"],
        "Be careful."
    );
    repo.write("etc/mine/hunk.jinja", "{{ hunk_text }}");
    run(&mut command).ends(2, "hunk.jinja");
}

#[test]
fn check_model_fails_a_model_that_accepts_a_clash_however_it_words_it() {
    let repo = Repo::empty();
    let weak = Reply::choose("redundant", "target", "Fine.");
    for (reply, code, words) in [
        (Reply::Agree, 1, "0 of 20 caught, 20 accepted"),
        (weak, 1, "0 of 20 caught, 20 accepted"),
        (Reply::Clash, 0, "20 of 20 caught, 0 accepted"),
        (Reply::nonsense(), 2, "no reply was usable"),
        (Reply::error(401, "bad_key"), 2, "the check is incomplete"),
    ] {
        let model = ScriptedModel::always(reply);
        run(umpire_in(repo.path())
            .arg("check-model")
            .args(model.flags()))
        .ends(code, words);
    }
}

#[test]
fn check_model_has_the_model_take_a_second_look_at_each_whole_merge() {
    let (repo, model) = (Repo::empty(), ScriptedModel::always(Reply::Clash));
    let passes_all = run(umpire_in(repo.path())
        .arg("check-model")
        .args(model.flags()));
    passes_all.ends(0, "Second look: 2 of 4 right, 2 harmful merges passed");
    assert_eq!(model.second_looks().len(), 4);
}

#[test]
fn the_model_is_told_when_one_side_grew_out_of_the_other() {
    let (squashed, revised) = (
        "def total(cart):\n    return sum(cart)\n",
        "def total(cart):\n    return sum(prices(cart))\n",
    );
    let asked = |history: &[&str]| {
        let repo = Repo::empty();
        repo.write("cart.py", "import os\n");
        repo.commit("base");
        // Had the two ever held the same whole file, that would be the base, and a rule would decide.
        let sides = [
            ("source", "", history),
            ("target", "import re\n", &[squashed][..]),
        ];
        for (branch, first_line, versions) in sides {
            repo.git(&["checkout", "-b", branch, "main"]);
            for version in versions {
                repo.write("cart.py", format!("{first_line}import os\n{version}"));
                repo.commit(branch);
            }
        }
        let questions = repo.path().join("questions.jsonl");
        assert_eq!(
            cause(resolve(&repo).arg("--questions").arg(&questions)),
            "no_model"
        );
        fs::read_to_string(questions).unwrap()
    };
    assert!(asked(&[squashed, revised]).contains("History: the source's branch"));
    assert!(!asked(&[revised]).contains("History: the"));
}
