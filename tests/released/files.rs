//! Recorded cases, recorded answers and the ledger file.

use std::fs;

use serde_json::Value;
use umpire_testkit::repo::{Repo, Versions};

use super::fixture;
use crate::terminal::{run, umpire_in};

#[test]
fn released_cases_replay() {
    run(umpire_in(&fixture("")).args(["replay", "cases"])).ends(0, "13 same, 0 different");
}

/// Any change to the instructions, the template, the options or the schema changes the digest.
#[test]
fn released_answers_are_still_found_by_their_prompts() {
    let mut changed = String::new();
    for case in fixture("cases").read_dir().unwrap().flatten() {
        let read = |name| fs::read_to_string(case.path().join(name)).unwrap();
        let [files, expected] = ["repository.toml", "expected.toml"].map(read);
        let [files, expected] = [files, expected].map(|it| it.parse::<toml::Table>().unwrap());
        let [path, base, target, source] =
            ["path", "base", "target", "source"].map(|key| files["file"][0][key].as_str().unwrap());
        let repo = Repo::conflicted(&[Versions::new(path, base, target, source)]);
        let mut resolve = umpire_in(repo.path());
        resolve.args(["resolve", "--target=target", "--source=source"]);
        resolve.args(["--format=json", "--questions=unanswered", "--answers"]);
        let shown = run(resolve.arg(fixture("answers.jsonl")));
        let unanswered = fs::read_to_string(repo.path().join("unanswered")).unwrap();
        for line in unanswered.lines() {
            let question: Value = serde_json::from_str(line).unwrap();
            changed += question["body"]["messages"][1]["content"].as_str().unwrap();
            changed += "\n\n";
        }
        if unanswered.is_empty() {
            let outcome: Value = serde_json::from_str(&shown.stdout).unwrap();
            assert_eq!(
                outcome["outcome"].as_str(),
                expected["outcome"].as_str(),
                "{path}"
            );
        }
    }
    assert!(
        changed.is_empty(),
        "these are not in questions.jsonl:\n{changed}"
    );
}

#[test]
fn a_released_ledger_file_opens_whole() {
    let ledger = |args: &[&str]| {
        run(umpire_in(&fixture(""))
            .args(["ledger", "--file=ledger.jsonl"])
            .args(args))
    };
    let saved = fs::read_to_string(fixture("ledger.jsonl")).unwrap();
    assert_eq!(ledger(&["export", "--format=jsonl"]).stdout, saved);
    ledger(&["proposals"])
        .ends(0, "098592b2")
        .ends(0, "chose both on 3 occasions");
}
