//! `umpire train` on real repositories.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::repo::{FOR_MODEL, Repo};

use crate::manual;
use crate::terminal::{Shown, run, umpire_in};

/// Notes each tree that it is run on, and fails if a file has the word `broken`.
const TESTS: &str = "git rev-parse HEAD^{tree} >>\"$RUNS\"; ! grep -r broken --exclude-dir=.git .";

/// A repository whose `main` is checked out.
struct Yard(Repo);

impl Yard {
    fn new(files: &[(&str, &str)]) -> Yard {
        let repo = Repo::empty();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo.commit("start");
        Yard(repo)
    }

    fn branch(&self, name: &str, from: &str, files: &[(&str, &str)]) {
        self.0.git(&["checkout", "-B", name, from]);
        files
            .iter()
            .for_each(|(path, text)| self.0.write(path, text));
        self.0.commit(name);
        self.0.git(&["checkout", "main"]);
    }

    /// `a/1` and so on, each with a file of its own.
    fn many(count: usize, broken: &[usize]) -> Yard {
        let yard = Yard::new(&[("README", "shop\n")]);
        for n in 1..=count {
            let text = if broken.contains(&n) {
                "broken\n"
            } else {
                "fine\n"
            };
            yard.branch(&format!("a/{n}"), "main", &[(&format!("{n}.txt"), text)]);
        }
        yard
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = umpire_in(self.0.path());
        command.env("RUNS", self.0.path().join(".git/runs"));
        command.args(["train", "--target=main"]).args(args);
        command
    }

    fn train(&self, args: &[&str]) -> Shown {
        run(self.command(args).args(["--into=night", "--format=json"]))
    }

    fn tested(&self, args: &[&str]) -> Value {
        self.train(&[args, &["--test", TESTS]].concat()).json()
    }

    fn runs(&self) -> Vec<String> {
        let runs = fs::read_to_string(self.0.path().join(".git/runs")).unwrap_or_default();
        runs.lines().map(str::to_owned).collect()
    }

    fn holds(&self, branch: &str) -> bool {
        let asked = ["merge-base", "--is-ancestor", branch, "night"];
        self.0.try_git(&asked).status.success()
    }
}

fn names(report: &Value, boarded: bool) -> Vec<&str> {
    let rows = report["branches"].as_array().expect("a list").iter();
    let rows = rows.filter(|it| it["boarded"] == boarded);
    rows.filter_map(|it| it["branch"].as_str()).collect()
}

fn row<'a>(report: &'a Value, branch: &str) -> &'a Value {
    let mut rows = report["branches"].as_array().expect("a list").iter();
    rows.find(|it| it["branch"] == branch).expect("a row")
}

#[test]
fn the_manual_s_example_runs() {
    manual::run(include_str!("../docs/train.md"));
}

#[test]
fn good_branches_cost_one_test_run_and_nothing_else_is_touched() {
    let yard = Yard::many(11, &[]);
    yard.0.write("README", "unsaved\n");
    let refs = || {
        yard.0
            .git(&["for-each-ref"])
            .lines()
            .filter(|it| !it.ends_with("/night"))
            .join("\n")
    };
    let before = refs();
    let report = yard.tested(&["*"]);
    assert_eq!(
        names(&report, true),
        (1..=11).map(|n| format!("a/{n}")).collect_vec()
    );
    assert_eq!(report["commit"], yard.0.id("night"));
    assert_eq!(yard.runs(), [yard.0.id("night^{tree}")]);
    assert_eq!(
        (refs(), yard.0.git(&["status", "--porcelain"])),
        (before, " M README\n".into())
    );

    let again = yard.tested(&["*"]);
    assert_eq!(
        (&again["commit"], &again["tests"]),
        (&report["commit"], &json!({"runs": 0, "reused": 1}))
    );
    assert_eq!(
        report["land"],
        "git switch main && git merge --ff-only night"
    );
    yard.0.git(&["merge", "--ff-only", "night"]);
    let landed = yard.train(&["a/*"]);
    assert_eq!(
        (landed.code, &row(&landed.json(), "a/1")["how"]),
        (0, &json!("landed"))
    );
}

#[test]
fn bisection_finds_each_branch_that_fails_and_no_tree_is_tested_twice() {
    let yard = Yard::many(16, &[5, 12]);
    let report = yard.tested(&["a/*"]);
    assert_eq!(names(&report, false), ["a/5", "a/12"]);
    assert_eq!(row(&report, "a/5")["cause"], "tests_failed");
    assert!(
        row(&report, "a/5")["detail"]
            .to_string()
            .contains("5.txt:broken")
    );
    let runs = yard.runs();
    assert!(runs.len() <= 12 && runs.iter().all_unique(), "{runs:?}");
    assert_eq!(runs.last(), Some(&yard.0.id("night^{tree}")));

    assert_eq!(yard.tested(&["a/*"])["commit"], report["commit"]);
    assert_eq!(yard.runs(), runs);
    yard.tested(&["a/*", "--retest"]);
    assert!(yard.runs().len() > runs.len());
}

#[test]
fn a_target_that_fails_is_named_unless_a_branch_mends_it() {
    let yard = Yard::many(3, &[]);
    yard.0.write("README", "broken\n");
    yard.0.commit("slip");
    let shown = run(&mut yard.command(&["--into=night", "--test", TESTS, "a/*"]));
    shown.ends(1, "The target main fails its own tests");
    let report = yard.tested(&["a/*"]);
    assert!(report["commit"].is_null() && report["target"]["failure"].is_string());
    assert!(!report.to_string().contains("tests_failed") && !yard.holds("main"));

    yard.branch("a/fix", "main", &[("README", "shop\n")]);
    assert_eq!(names(&yard.tested(&["a/*"]), true).len(), 4);
    yard.train(&["--test=no-such-command", "a/*"])
        .ends(2, "--test cannot be run");
}

#[test]
fn the_order_boards_the_most_and_the_first_named_wins_a_tie() {
    let files = ["x.py", "y.py", "z.py"];
    let yard = Yard::new(&files.map(|it| (it, "A = 0\nB = 0\n")));
    yard.branch("a/wide", "main", &files.map(|it| (it, "A = 1\nB = 0\n")));
    for file in files {
        yard.branch(&format!("b/{file}"), "main", &[(file, "A = 2\nB = 0\n")]);
    }
    let report = yard.train(&["a/*", "b/*"]).json();
    assert_eq!(names(&report, false), ["a/wide"]);
    assert_eq!(row(&report, "a/wide")["conflicts_with"], "b/x.py");
    assert_eq!(
        names(&yard.train(&["a/wide", "b/y.py"]).json(), true),
        ["a/wide"]
    );
}

#[test]
fn a_branch_that_was_left_for_one_that_then_fails_gets_its_turn() {
    let yard = Yard::new(&[("x.py", "A = 0\n")]);
    yard.branch("a/1", "main", &[("x.py", "A = 'broken'\n")]);
    yard.branch("a/2", "main", &[("x.py", "A = 2\n")]);
    assert_eq!(names(&yard.tested(&["a/*"]), true), ["a/2"]);
}

#[test]
fn a_stack_keeps_its_order_and_boards_only_if_it_mends_its_foot() {
    let yard = Yard::many(3, &[2, 3]);
    yard.branch("top", "a/1", &[("1.txt", "finer\n")]);
    yard.branch("mends", "a/2", &[("2.txt", "fine\n")]);
    yard.branch("builds", "a/3", &[("4.txt", "fine\n")]);
    yard.0.git(&["branch", "twin", "top"]);
    let report = yard.tested(&["top", "twin", "mends", "builds", "a/*"]);
    assert_eq!(names(&report, true), ["a/1", "top", "mends", "twin", "a/2"]);
    assert_eq!(row(&report, "a/2")["with"], "mends");
    assert_eq!(row(&report, "builds")["stacked_on"], "a/3");
    assert_eq!(yard.0.git(&["show", "night:1.txt"]), "finer\n");
}

#[test]
fn a_clean_merge_gets_the_gate_and_the_whole_tree_checks() {
    let yard = Yard::new(&[("tax.py", "def rate():\n    return 1\n")]);
    yard.branch(
        "a/1",
        "main",
        &[("tax.py", "def percent():\n    return 1\n")],
    );
    yard.branch(
        "a/2",
        "main",
        &[("cart.py", "from tax import rate\n\nprint(rate())\n")],
    );
    yard.branch("a/3", "main", &[(".env", "MODE=1\n")]);
    let report = yard.train(&["a/*"]).json();
    assert_eq!(row(&report, "a/2")["cause"], "semantic_conflict");
    assert_eq!(row(&report, "a/3")["cause"], "path_gated");
}

#[test]
fn no_branch_is_moved_that_a_train_did_not_leave_there() {
    let yard = Yard::many(2, &[]);
    let refused = |into: &str, words| {
        let before = yard.0.git(&["for-each-ref"]);
        run(&mut yard.command(&[&format!("--into={into}"), "a/*"])).ends(2, words);
        assert_eq!(yard.0.git(&["for-each-ref"]), before);
    };
    refused("main", "names the target");
    refused("a/1", "is not where a train left it");
    refused("a", "beside refs/heads/a/1");
    refused("two words", "no valid name");
    yard.train(&["a/1"]).ends(0, "");
    yard.0.git(&["checkout", "night"]);
    refused("night", "is checked out in");
    yard.branch("night", "night", &[("own.txt", "by hand\n")]);
    refused("night", "is not where a train left it");
    run(&mut yard.command(&["--into=day", "b/*"])).ends(2, "no branch matches");
    run(&mut yard.command(&["--into=day", "b"])).ends(2, "no commit \"b\"");
}

#[test]
fn a_clone_s_remote_branches_board_and_the_command_lands_them() {
    let origin = Yard::many(2, &[]);
    origin.0.git(&["checkout", "--detach"]);
    let clone = origin.0.cloned();
    let args = [
        "train",
        "--target=origin/main",
        "--into=night",
        "--format=json",
        "origin/*",
    ];
    let report = run(umpire_in(clone.path()).args(args)).json();
    assert_eq!(names(&report, true), ["origin/a/1", "origin/a/2"]);
    let land = shlex::split(report["land"].as_str().unwrap()).unwrap();
    clone.git(&land[1..].iter().map(String::as_str).collect_vec());
    assert_eq!(report["commit"], origin.0.id("main"));
}

#[test]
fn a_killed_train_repeats_no_test_and_no_call() {
    let yard = Yard::many(4, &[2]);
    let (path, texts) = (
        FOR_MODEL.path,
        [FOR_MODEL.base, FOR_MODEL.target, FOR_MODEL.source],
    );
    let [base, one, other] = texts.map(Option::unwrap);
    yard.0.write(path, base);
    yard.0.commit("limits");
    yard.branch("b/1", "main", &[(path, one)]);
    yard.branch("b/<i>", "main", &[(path, other)]);
    let model = ScriptedModel::always(Reply::Agree);
    let hangs = format!(
        "if [ -e \"$RUNS.hang\" ] && [ -s \"$RUNS\" ]; then rm \"$RUNS.hang\"; sleep 60; fi; {TESTS}"
    );
    let args = [&["--test", &hangs, "a/*", "b/*"], &model.flags()[..]].concat();
    let hang = yard.0.path().join(".git/runs.hang");
    fs::write(&hang, "").unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let mut command = yard.command(&args);
    command.arg("--into=night").env("TMPDIR", scratch.path());
    let mut train = command.stderr(Stdio::null()).spawn().unwrap();
    while hang.exists() && train.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    train.kill().unwrap();
    train.wait().unwrap();
    assert!(!yard.holds("main"));

    let report = yard.train(&args).json();
    assert_eq!(
        (names(&report, false), &row(&report, "b/<i>")["how"]),
        (vec!["a/2"], &json!("model"))
    );
    let asked = model.requests().into_iter().map(|it| it.body.to_string());
    assert!(asked.into_iter().all_unique() && yard.runs().iter().all_unique());
    let calls = model.calls();
    assert_eq!(yard.train(&args).json()["tokens"]["input"], 0);
    assert_eq!(model.calls(), calls);
    let page = fs::read_to_string(yard.0.path().join(".git/umpire-train/night.html")).unwrap();
    assert!(
        page.contains("What a model chose") && page.contains("&lt;i&gt;") && !page.contains("<i>")
    );
}

/// `b/1` and `b/2` each give one call an argument, which no rule decides.
fn with_two_calls(yard: Yard) -> Yard {
    yard.0.write("x.py", "start()\n");
    yard.0.commit("calls");
    yard.branch("b/1", "main", &[("x.py", "start(1)\n")]);
    yard.branch("b/2", "main", &[("x.py", "start(b=2)\n")]);
    yard
}

#[test]
fn a_resolver_runs_once_however_many_branches_fail_and_its_work_is_reported() {
    let yard = with_two_calls(Yard::many(4, &[1, 3]));
    let resolver = r#"echo >>"$RUNS.mends"; echo 'start(1, b=2)' >x.py"#;
    let args = ["--resolver", resolver, "--test", TESTS, "a/*", "b/*"];
    let report = yard.train(&args).json();
    assert_eq!(names(&report, false), ["a/1", "a/3"]);
    let mended = row(&report, "b/2");
    assert_eq!(mended["how"], "mended");
    assert_eq!(mended["outcome"]["candidate"]["mended"][0]["path"], "x.py");
    assert_eq!(yard.runs().last(), Some(&yard.0.id("night^{tree}")));

    run(yard.command(&args).arg("--into=night")).ends(1, "+start(1, b=2)");
    let kept = |name| fs::read_to_string(yard.0.path().join(".git").join(name)).unwrap();
    assert!(kept("umpire-train/night.html").contains("class=\"new\">start(1, b=2)"));
    assert_eq!(kept("runs.mends"), "\n");
}

#[test]
fn a_mend_that_fails_the_tests_or_ends_in_a_question_stays_behind() {
    let yard = with_two_calls(Yard::many(1, &[]));
    let left = |resolver| row(&yard.tested(&["--resolver", resolver, "a/*", "b/*"]), "b/2").clone();
    let failed = left("echo 'start(1, b=2)  # broken' >x.py");
    assert_eq!(failed["cause"], "tests_failed");
    let asked = left(r#"echo '{"question": "Which of the two?"}' >"$UMPIRE_REPLY""#);
    assert_eq!(
        (&asked["question"], &asked["conflicts_with"]),
        (&json!("Which of the two?"), &json!("b/1"))
    );
    assert!(yard.holds("b/1") && !yard.holds("b/2"));
}

/// Seeded nights of stacks, clashes, imports that rules merge, and failures.
#[test]
fn the_result_holds_just_the_branches_that_boarded_and_has_passed() {
    for seed in 1..=5_u64 {
        let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut below = |limit: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let yard = Yard::new(&[
            ("0.py", "A = 0\n"),
            ("1.py", "A = 0\n"),
            ("app.py", "import os\n"),
        ]);
        let mut is_harmless = Vec::new();
        for n in 0..8 {
            let foot = (n > 0 && below(4) == 0).then(|| below(n));
            let kind = below(5);
            let (path, text) = match kind {
                0 => (format!("{n}.txt"), "broken\n".to_owned()),
                1 | 2 => (format!("{}.py", below(2)), format!("A = {}\n", n + 1)),
                3 if foot.is_none() => {
                    ("app.py".to_owned(), format!("import os\nimport part{n}\n"))
                }
                _ => (format!("{n}.txt"), "fine\n".to_owned()),
            };
            is_harmless.push(kind > 2 && foot.is_none_or(|it| is_harmless[it]));
            let from = foot.map_or("main".to_owned(), |it| format!("a/{it}"));
            yard.branch(&format!("a/{n}"), &from, &[(&path, &text)]);
        }
        let report = yard.tested(&["a/*"]);
        for (n, is_harmless) in is_harmless.into_iter().enumerate() {
            let name = format!("a/{n}");
            let (row, holds) = (row(&report, &name), yard.holds(&name));
            assert!(
                row["boarded"] == holds && row["cause"].is_null() == holds,
                "seed {seed}: {row}"
            );
            assert!(holds || !is_harmless, "seed {seed}: {row}");
        }
        assert!(
            yard.runs().contains(&yard.0.id("night^{tree}")) && yard.runs().iter().all_unique()
        );
        assert!(
            !yard
                .0
                .try_git(&["grep", "broken", "night"])
                .status
                .success(),
            "seed {seed}"
        );
    }
}
