//! `umpire backtest`.

use std::fs;

use serde_json::json;
use umpire_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply, ScriptedModel};
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, GATED, Repo, Versions};

use crate::terminal::{Shown, run, umpire_in};

const BOTH: &str = "import os\nimport csv\nimport json\n";
const CLEAN: Versions = Versions {
    target: EASY.base,
    ..EASY
};

/// A history with a merge for each file, which was committed with the text beside it.
fn history(merges: &[(Versions, &str)]) -> Repo {
    let repo = Repo::empty();
    for (number, (file, committed)) in merges.iter().enumerate() {
        let commit = |text: Option<&str>, message: &str| {
            repo.write(format!("{number}/{}", file.path), text.expect("a version"));
            repo.commit(message)
        };
        let base = commit(file.base, "base");
        let source = commit(file.source, "source");
        repo.git(&["reset", "--hard", &base]);
        commit(file.target, "target");
        repo.try_git(&["merge", "--no-commit", "--no-ff", &source]);
        commit(Some(committed), "merge");
    }
    repo
}

fn backtest(repo: &Repo, flags: &[&str]) -> Shown {
    run(umpire_in(repo.path()).arg("backtest").args(flags))
}

fn page(repo: &Repo) -> String {
    fs::read_to_string(repo.path().join("report.html")).expect("a page")
}

#[test]
fn each_past_conflict_is_graded_and_the_repository_is_only_read() {
    let repo = history(&[
        (EASY, BOTH),
        (CLEAN, "import os\nimport json\n"),
        (EASY, "import os\nimport json\nimport csv\n"),
        (CLASH, "ATTEMPTS = 4\n"),
        (EASY, &format!("{BOTH}import xml\n")),
    ]);
    let state = || repo.git(&["count-objects", "-v"]) + &repo.git(&["for-each-ref"]);
    let before = state();
    let report = backtest(&repo, &["--format=json"]).json();
    assert_eq!(state(), before);
    let grades = report["merges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|merge| &merge["grade"]);
    assert_eq!(
        json!(grades.collect::<Vec<_>>()),
        json!(["differs", null, "reordered", "same"])
    );
    let summary = &report["summary"];
    assert_eq!(summary["merges"], 5);
    assert_eq!(summary["recovered"], 0.5);
    assert_eq!(summary["agreement"], 2.0 / 3.0);
    assert_eq!(summary["causes"], json!([{"cause": "clash", "merges": 1}]));

    backtest(&repo, &["--limit=2", "--html=report.html"])
        .ends(0, "proposed  (nothing)\n    committed | import xml\n")
        .ends(0, "Conflicted  2 of 2 merges");
    assert!(page(&repo).contains(r#"<span class="committed">import xml</span>"#));
}

#[test]
fn the_report_leads_with_what_was_committed_broken_or_lost_work() {
    let repo = history(&[
        (CLASH, "ATTEMPTS = 5\nATTEMPTS = 1\n"),
        (EASY, "import os\nimport csv\n"),
        (EASY, BOTH),
        (GATED, "- done\n"),
    ]);
    let report = backtest(&repo, &["--format=json"]).json();
    let counts = json!({"broken": 1, "lost": 1, "passed": 1, "unread": 1});
    assert_eq!(report["summary"]["committed"], counts);
    let lost = &report["merges"][2]["committed"]["findings"][0];
    assert_eq!(
        json!([lost["kind"], lost["side"]]),
        json!(["lost", "source"])
    );

    let shown = backtest(&repo, &["--html=report.html"]);
    assert!(shown.stdout.starts_with("Committed broken"));
    shown.ends(0, "1/report.py:2 lost: the source wrote `import json`");
    assert!(page(&repo).contains("<h2>Committed broken (1)</h2>"));
}

#[test]
fn a_models_part_and_its_cost_are_counted_within_one_budget() {
    let repo = history(&[
        (EASY, BOTH),
        (FOR_MODEL, "PAGE_SIZE = 50\nBANNER = 'welcome'\n"),
    ]);
    let model = ScriptedModel::always(Reply::Agree);
    let flags = [&model.flags()[..], &["--format=json"]].concat();
    let summary = &backtest(&repo, &flags).json()["summary"];
    assert_eq!(summary["same"], 2);
    assert_eq!(summary["with_model"]["same"], 1);
    // One call is for the hunk, and one for the second look.
    assert_eq!(summary["median_tokens"], 2 * (INPUT_TOKENS + OUTPUT_TOKENS));

    let mut poor = umpire_in(repo.path());
    poor.env("UMPIRE_BUDGET__CONVOYS__BACKTEST", "10");
    run(poor.arg("backtest").args(model.flags())).ends(0, "The token budget ran out");
    assert_eq!(model.calls(), 1);
}

#[test]
fn no_report_shows_protected_or_secret_text_or_obeys_what_it_quotes() {
    let repo = history(&[
        (EASY, &format!("{BOTH}marmalade = 1\n")),
        (GATED, "- marmalade\n"),
        (
            EASY,
            &format!("{BOTH}open('postgres://app:marmalade@db/app')\n"),
        ),
        (EASY, &format!("{BOTH}# <script>\u{1b}[2J\n")),
    ]);
    repo.write(".umpire.toml", "[gate]\nprotect = ['0/report.py']\n");
    repo.commit("protect");
    let text = backtest(&repo, &["--html=report.html"]);
    text.ends(0, "2 path_gated")
        .ends(0, "it holds a password in a URL");
    for shown in [
        text.stdout,
        page(&repo),
        backtest(&repo, &["--format=json"]).stdout,
    ] {
        assert!(
            !shown.contains("marmalade") && !shown.contains('\u{1b}'),
            "{shown}"
        );
    }
    assert!(page(&repo).contains("&lt;script&gt;") && !page(&repo).contains("<script"));
}

#[test]
fn a_history_with_nothing_to_judge_says_why() {
    let repo = Repo::conflicted(&[EASY]);
    backtest(&repo, &["--html=report.html"]).ends(0, "no merge commit");
    assert!(page(&repo).contains("no merge commit"));
    backtest(&repo, &["--rev=nowhere"]).ends(2, "no commit \"nowhere\"");
    backtest(&repo, &["--html=no/folder.html"]).ends(2, "cannot write no/folder.html");

    let deep = history(&[(EASY, BOTH)]);
    let url = format!("file://{}", deep.path().display());
    let shallow = Repo::made_by(&["clone", "--depth=2", &url, "."]);
    backtest(&shallow, &[]).ends(0, "git could not redo them: 1");
}

#[test]
fn the_main_line_is_the_target_even_where_it_was_merged_into_a_branch() {
    let on_main = Versions::new(".env", "A=1\n", "A=2\n", "A=1\n");
    let repo = Repo::conflicted(&[EASY, on_main]);
    let main = repo.id("target");
    repo.git(&["checkout", "source"]);
    repo.try_git(&["merge", "target"]);
    repo.write(EASY.path, BOTH);
    repo.commit("catch up");
    repo.git(&["checkout", "target"]);
    repo.git(&["merge", "--no-ff", "source"]);
    let merge = &backtest(&repo, &["--format=json"]).json()["merges"][0];
    assert_eq!(merge["target"], main);
    assert_eq!(merge["grade"], "same");
}

#[test]
fn many_files_of_one_protected_folder_get_one_line() {
    let paths = ["a", "b", "c", "d"].map(|name| format!(".planning/{name}.md"));
    let repo = Repo::conflicted(&paths.each_ref().map(|path| Versions { path, ..CLASH }));
    repo.git(&["merge", "--strategy=ours", "source"]);
    backtest(&repo, &[]).ends(0, "allow = [\n  \"/.planning\",  # 1 merge\n]");
}

#[test]
fn the_advice_ranks_what_stopped_merges_and_lets_them_be_judged() {
    let named = |path| (Versions { path, ..CLASH }, "ATTEMPTS = 4\n");
    let repo = history(&[
        named("Cargo.lock"),
        named("Cargo.lock"),
        (
            Versions {
                path: "my \"credentials\".py",
                ..EASY
            },
            BOTH,
        ),
        named("api_pb2.py"),
        named(".umpire.toml"),
    ]);
    let report = backtest(&repo, &["--format=json", "--html=report.html"]).json();
    let advice = &report["advice"];
    assert_eq!(
        (&advice["stopped"], &advice["left"]),
        (&json!(5), &json!(1))
    );
    let first = json!({"key": "regenerate.preset", "value": "cargo", "merges": 2, "alone": 2});
    assert_eq!(advice["lines"][0], first);
    assert_eq!(
        report["summary"]["in_escalated"],
        json!({"decided": 0, "open": 3})
    );
    assert!(page(&repo).contains("would let 4 of them be judged"));
    let configuration = advice["configuration"].as_str().unwrap();
    backtest(&repo, &[]).ends(0, configuration);

    repo.write("advised.toml", configuration);
    let report = backtest(&repo, &["--format=json", "--config=advised.toml"]).json();
    assert_eq!(report["summary"]["same"], 1);
    let obstacles = report["advice"]["obstacles"].to_string();
    assert!(
        obstacles.contains("0/Cargo.lock, whose command failed"),
        "{obstacles}"
    );
}

#[test]
fn what_a_mender_wrote_is_marked_as_its_work() {
    let repo = history(&[(FOR_MODEL, "PAGE_SIZE = 50\nBANNER = 'hi'\n")]);
    let resolver = format!(
        "printf \"PAGE_SIZE = 50\\nBANNER = 'welcome'\\n\" > 0/{}",
        FOR_MODEL.path
    );
    let shown = backtest(&repo, &["--resolver", &resolver, "--html", "report.html"]);
    for said in [&shown.stdout, &page(&repo).replace("&#x27;", "'")] {
        assert!(said.contains("rules and a resolver"), "{said}");
        assert!(
            said.contains("written by the operator's resolver"),
            "{said}"
        );
    }
}
