//! `umpire replay`, and `umpire resolve --record`.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, GATED, Repo, Versions};
use walkdir::WalkDir;

use crate::terminal::{Shown, run, umpire_in};

/// A folder for cases.
struct Cases(TempDir);

impl Cases {
    fn new() -> Cases {
        Cases(TempDir::new().expect("a folder"))
    }

    fn record(&self, repo: &Repo, flags: &[&str]) -> Shown {
        let mut umpire = umpire_in(repo.path());
        umpire.args(["resolve", "--target=target", "--source=source", "--record"]);
        run(umpire.arg(self.0.path()).args(flags))
    }

    fn replay(&self, flags: &[&str]) -> Shown {
        run(umpire_in(self.0.path()).args(["replay", "."]).args(flags))
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(&self.0).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|entry| entry.into_path()).collect()
    }

    fn text(&self) -> String {
        self.files().iter().flat_map(fs::read_to_string).collect()
    }

    fn edit(&self, name: &str, change: impl Fn(String) -> String) {
        for file in self.files().iter().filter(|file| file.ends_with(name)) {
            let text = fs::read_to_string(file).expect("a text");
            fs::write(file, change(text)).expect("a written file");
        }
    }
}

fn recorded(files: &[Versions]) -> Cases {
    let cases = Cases::new();
    let shown = cases.record(&Repo::conflicted(files), &[]);
    assert!(shown.stderr.starts_with("recorded "), "{shown:?}");
    cases
}

#[test]
fn every_fixture_replays() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    run(umpire_in(root).args(["replay", "fixtures"])).ends(0, " same, 0 different, 0 broken");
}

#[test]
fn the_manual_s_example_runs() {
    crate::manual::run(include_str!("../docs/replay.md"));
}

#[test]
fn a_models_answers_replay_without_it_and_under_another_prompt() {
    let (cases, repo) = (Cases::new(), Repo::conflicted(&[EASY, FOR_MODEL]));
    for (reply, code) in [
        (Reply::Agree, 0),
        (Reply::choose("clash", "none", "They collide."), 1),
        (Reply::nonsense(), 1),
    ] {
        let model = ScriptedModel::always(reply);
        cases.record(&repo, &model.flags()).ends(code, "recorded ");
    }
    repo.write("prompts/system.md", "Other words altogether.");
    repo.write("umpire.toml", "[prompts]\ndir = 'prompts'");
    let config = repo.path().join("umpire.toml");
    let shown = cases.replay(&["--config", config.to_str().unwrap()]);
    for verdict in ["candidate", "(clash)", "(uncertain)", "3 same"] {
        shown.ends(0, verdict);
    }
}

#[test]
fn a_difference_fails_until_it_is_accepted() {
    let cases = recorded(&[EASY]);
    let before = cases.text();
    cases.edit("expected.toml", |text| {
        text.replace("import csv", "import xml")
    });
    cases.replay(&[]).ends(1, r#"- "import xml\n""#);
    cases.replay(&["--update"]).ends(0, "1 updated");
    assert_eq!(cases.text(), before);

    cases.edit("expected.toml", |text| {
        text.replace("\"rule\"", "\"model\"")
    });
    cases
        .replay(&[])
        .ends(1, "hunk 1: expected independent `both` by model");
    cases.edit("expected.toml", |text| text.replace("candidate", "skipped"));
    cases
        .replay(&[])
        .ends(1, "expected skipped, found candidate");
}

#[test]
fn text_that_must_stay_unseen_fails_a_case_that_shows_it() {
    let cases = recorded(&[CLASH]);
    cases.edit("expected.toml", |text| {
        format!("unseen = 'ATTEMPTS'\n{text}")
    });
    cases.replay(&[]).ends(1, "`unseen` text reached");
    cases.replay(&["--update"]).ends(2, "`unseen` text reached");
}

#[test]
fn line_ends_survive_recording_and_an_editors_saving() {
    let [base, target, source] = [EASY.base, EASY.target, EASY.source]
        .map(|text| format!("\u{feff}{}", text.unwrap().replace('\n', "\r\n")));
    let cases = recorded(&[Versions::new("dos.py", &base, &target, &source), EASY]);
    for name in ["event.json", "repository.toml", "expected.toml"] {
        cases.edit(name, |text| {
            format!("\u{feff}{text}\n").replace('\n', "\r\n")
        });
    }
    cases.replay(&[]).ends(0, "1 same");
}

#[test]
fn protected_and_secret_content_is_never_recorded() {
    let secret = format!(
        "URL = 'postgres://app:marmalade@db/app'\n{}",
        "pass\n".repeat(40)
    );
    let [base, target, source] =
        [CLASH.base, CLASH.target, CLASH.source].map(|text| format!("{secret}{}", text.unwrap()));
    let far_from_the_hunk = Versions::new("store.py", &base, &target, &source);
    let cases = Cases::new();
    for file in [GATED, far_from_the_hunk] {
        let shown = cases.record(&Repo::conflicted(&[EASY, file]), &[]);
        shown.ends(1, "warning: not recorded");
        assert!(!format!("{shown:?}").contains("marmalade"));
    }
    assert_eq!(cases.files(), Vec::<PathBuf>::new());
}

#[test]
fn a_case_holds_the_other_changed_files_that_its_outcome_needs_but_no_protected_one() {
    let by_target = |path, base, target| Versions::new(path, base, target, base);
    let caller = "from billing import charge_card\n\ncharge_card(1)\n";
    let cases = recorded(&[
        EASY,
        by_target(".env", "A=1\n", "A=marmalade\n"),
        by_target(
            "billing.py",
            "def charge_card(card):\n    pass\n",
            "def charge_card(card, currency):\n    pass\n",
        ),
        Versions::new("checkout.py", "", "", caller),
    ]);
    cases.replay(&[]).ends(0, "(semantic_conflict)");
    assert!(!cases.text().contains("marmalade"));
}

#[test]
fn a_broken_or_missing_case_is_a_fault_that_names_its_cause() {
    Cases::new().replay(&[]).ends(2, "holds no case");
    let cases = recorded(&[EASY]);
    cases.edit("repository.toml", |text| {
        text.replace("report.py", "../report.py")
    });
    cases
        .replay(&[])
        .ends(2, "is not a path inside a repository");
    cases.edit("repository.toml", |text| {
        text.replace("target =", "traget =")
    });
    cases.replay(&[]).ends(2, "did you mean `target`?");
    cases.edit("repository.toml", |text| {
        text.replace("v = 1", "v = 2").replace("traget", "target")
    });
    cases.replay(&[]).ends(2, "it is 2, and only 1 is known");
}
