//! From past merges to a precedent, and what a precedent may not do.

use std::fs;

use serde_json::Value;
use umpire_testkit::repo::{CLASH, FOR_MODEL, GATED, Repo, Versions};

use super::{assert_escalates, commit_on, judge, judge_at, merged_file, writes};
use crate::terminal::{Shown, run, umpire_in};

const BOTH: &str = "PAGE_SIZE = 50\nBANNER = 'welcome'\n";

fn judge_with_precedents(repo: &Repo) -> Value {
    judge_at(repo.path(), &[("UMPIRE_JUDGE__PRECEDENTS", "true")])
}

fn ledger(repo: &Repo, args: &[&str]) -> Shown {
    let file = ["ledger", "--file", ".git/ledger.jsonl"];
    run(umpire_in(repo.path()).args(file).args(args))
}

/// A history in which one conflict came up once for each resolution, and its imported rows.
fn history(file: Versions<'_>, resolutions: &[&str]) -> (Repo, Value) {
    let repo = Repo::empty();
    let commit = |content: Option<&str>, message: &str| {
        repo.write(file.path, content.unwrap_or_default());
        repo.commit(message);
    };
    for (round, &resolution) in resolutions.iter().enumerate() {
        commit(file.base, "base");
        repo.git(&["checkout", "-B", "side"]);
        commit(file.source, "source");
        repo.git(&["checkout", "main"]);
        commit(file.target, "target");
        assert!(!repo.try_git(&["merge", "side"]).status.success());
        repo.write(file.path, resolution);
        let why = [
            "The conflict is between unrelated settings.",
            "# Conflicts:",
        ][round.min(1)];
        repo.git(&["commit", "--all", "-m", "Merge side", "-m", why]);
    }
    ledger(&repo, &["import"]).ends(0, "Rows added");
    let rows = ledger(&repo, &["export", "--format=json"]).json();
    (repo, rows)
}

/// The `.umpire.toml` that three like resolutions of `file` earn.
fn promoted(file: Versions<'_>, resolution: &str) -> String {
    let (repo, _) = history(file, &[resolution; 3]);
    ledger(&repo, &["promote", "--all"]).ends(0, "Promoted 1");
    fs::read_to_string(repo.path().join(".umpire.toml")).expect("a policy file")
}

#[test]
fn import_reads_the_choice_and_invents_no_reason() {
    let source = FOR_MODEL.source.unwrap();
    let (repo, rows) = history(FOR_MODEL, &[BOTH, source, "PAGE_SIZE = 9\n"]);
    let cells = |name: &str| [0, 1, 2].map(|row| rows[row][name].as_str().unwrap().to_owned());
    assert_eq!(
        cells("chose"),
        ["both", "the side that edits lines", "new text"]
    );
    let why = "The conflict is between unrelated settings.";
    assert_eq!(cells("why"), [why, "not recorded", "not recorded"]);
    assert_eq!(cells("met_in")[2], repo.id("HEAD"));
    assert_eq!(cells("date")[0], "2023-11-14");

    ledger(&repo, &["import"]).ends(0, "Rows added: 0");
    let disputes = ledger(&repo, &["disputes", "--format=json"]).json();
    ledger(&repo, &["promote", disputes[0]["id"].as_str().unwrap()]).ends(2, "never promoted");
}

#[test]
fn import_leaves_gated_merges_unread() {
    let (repo, rows) = history(GATED, &["- marmalade\n"]);
    assert_eq!(rows, serde_json::json!([]));
    ledger(&repo, &["import"]).ends(0, "Not read: path_gated 1");
}

#[test]
fn a_precedent_decides_only_from_the_target_and_when_turned_on() {
    let policy = promoted(FOR_MODEL, BOTH);
    let repo = Repo::conflicted(&[FOR_MODEL]);
    commit_on(&repo, "target", writes(".umpire.toml", &policy));
    assert_escalates(&judge(&repo), "no_model", "");

    let outcome = judge_with_precedents(&repo);
    assert_eq!(outcome["hunks"][0]["decided_by"], "precedent");
    assert_eq!(merged_file(&repo, &outcome, FOR_MODEL.path), BOTH);

    let repo = Repo::conflicted(&[FOR_MODEL]);
    commit_on(&repo, "source", writes(".umpire.toml", &policy));
    assert_escalates(&judge_with_precedents(&repo), "path_gated", "");
}

#[test]
fn a_precedent_passes_neither_a_veto_nor_the_gate() {
    let repo = Repo::conflicted(&[CLASH]);
    let policy = promoted(CLASH, CLASH.source.unwrap());
    commit_on(&repo, "target", writes(".umpire.toml", policy));
    assert_escalates(&judge_with_precedents(&repo), "clash", "no option is safe");

    let repo = Repo::conflicted(&[FOR_MODEL]);
    let policy = promoted(FOR_MODEL, BOTH) + "[gate]\nprotect = ['limits.py']\n";
    commit_on(&repo, "target", writes(".umpire.toml", policy));
    assert_escalates(&judge_with_precedents(&repo), "path_gated", "limits.py");
}
