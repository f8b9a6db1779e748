//! `umpire ladder` on real repositories.

use std::process::{Command, Output};

use serde_json::Value;
use umpire_testkit::repo::Repo;

use crate::manual;

fn ladder(repo: &Repo, args: &str) -> Output {
    let mut umpire = Command::new(env!("CARGO_BIN_EXE_umpire"));
    umpire
        .arg("ladder")
        .args(args.split(' '))
        .current_dir(repo.path());
    umpire.output().expect("umpire starts")
}

/// `path reason` for each shared file.
fn shared(repo: &Repo, args: &str) -> Vec<String> {
    let output = ladder(repo, &format!("--format json --from-git {args}"));
    assert!(output.status.success(), "{output:?}");
    let verdict: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    let files = verdict["sharedFiles"].as_array().expect("a list").iter();
    files
        .map(|it| format!("{} {}", it["path"], it["reason"]).replace('"', ""))
        .collect()
}

/// Branches `x` and `y` off `base`. An empty text is no file.
fn missions(files: &[(&str, [&str; 3])]) -> Repo {
    let repo = Repo::empty();
    for (version, branch) in ["base", "x", "y"].into_iter().enumerate() {
        if version > 0 {
            repo.git(&["checkout", "-q", "--detach", "base"]);
            repo.git(&["rm", "-rq", "."]);
        }
        for (path, texts) in files.iter().filter(|(_, texts)| !texts[version].is_empty()) {
            repo.write(path, texts[version]);
        }
        repo.git(&["branch", branch, &repo.commit(branch)]);
    }
    repo
}

const PAIR: &str = "--node shop/cart --x base..x --y base..y";

#[test]
fn the_manuals_example_runs() {
    manual::run(include_str!("../docs/ladder.md"));
}

#[test]
fn nothing_that_git_finds_conflicted_is_cleared_by_its_regions() {
    let long = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
    let (first, last) = (long.replace("one", "1"), long.replace("seven", "7"));
    let repo = missions(&[
        ("apart.txt", ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"]),
        ("touching.txt", ["a\nb\n", "A\nb\n", "a\nB\n"]),
        ("cut.txt", ["a\nb\nc\n", "a\nc\n", "a\nb\nC\n"]),
        (
            "shifted.txt",
            ["a\nb\nc\n", "1\n2\n3\na\nb\nX\n", "a\nb\nY\n"],
        ),
        ("deleted.txt", ["gone\n", "", "gone\nkept\n"]),
        ("added.txt", ["", "x\n", "y\n"]),
        ("old/name.txt", [long, "", &last]),
        ("new/name.txt", ["", &first, ""]),
        ("old/extra.txt", ["", "", "extra\n"]),
        ("thing", ["", "a file\n", ""]),
        ("thing/inside", ["", "", "a folder\n"]),
        (".env", ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"]),
    ]);
    let mut found = shared(&repo, PAIR);
    let cleared: Vec<_> = found
        .extract_if(.., |it| it.ends_with("disjoint-hunks"))
        .collect();
    assert_eq!(
        cleared,
        ["apart.txt disjoint-hunks", "new/name.txt disjoint-hunks"]
    );
    assert_eq!(
        found.join(" ").replace(" no-anchor", ""),
        ".env added.txt cut.txt deleted.txt new/extra.txt old/extra.txt shifted.txt thing \
         thing/inside touching.txt"
    );
}

#[test]
fn missions_with_different_bases_are_compared_in_the_common_one() {
    let repo = missions(&[("a.txt", ["a\nb\nc\n", "a\nb\nX\n", "1\n2\n3\n4\na\nb\nc\n"])]);
    repo.write("a.txt", "1\n2\n3\n4\na\nb\nY\n");
    repo.commit("later");
    let found = shared(&repo, "--node n --x base..x --y y..HEAD");
    assert_eq!(found, ["a.txt no-anchor"]);
}

#[test]
fn a_file_with_two_bases_is_not_cleared() {
    let repo = missions(&[("a.txt", ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"])]);
    let crossed = [("x", "y", "A\nb\nc\n"), ("y", "x", "a\nb\nC\n")].map(|(own, other, text)| {
        repo.git(&["checkout", "-q", "--detach", own]);
        repo.git(&["merge", other]);
        repo.write("a.txt", text);
        repo.commit("undo the other's line")
    });
    let [x, y] = crossed;
    let found = shared(&repo, &format!("--node n --x {y}..{x} --y {x}..{y}"));
    assert_eq!(found, ["a.txt no-anchor"]);
}

#[test]
fn a_file_that_the_clone_lacks_stays_hard() {
    let repo = missions(&[
        ("a.txt", ["a\nb\nc\n", "", "a\nb\nC\n"]),
        ("b.txt", ["", "A\nb\nc\n", ""]),
    ]);
    let id = repo.id("base:a.txt");
    let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    std::fs::remove_file(repo.path().join(object)).unwrap();
    assert_eq!(shared(&repo, PAIR), ["a.txt no-anchor"]);
}

#[test]
fn overlapping_files_descend_to_scenarios_and_symbols() {
    let feature =
        "Feature: Cart\n  Background:\n    Given a cart\n  Scenario: Add\n    When I add\n";
    let with = |name| format!("{feature}  Scenario: {name}\n    When I {name}\n");
    let class = "class Cart:\n    def total(self):\n        return 1\n";
    let method = |name, body| format!("{class}\n    def {name}(self):\n        return {body}\n");
    let edited = class.replace('1', "2");
    let repo = missions(&[
        ("src/cart/a.feature", [feature, &with("pay"), &with("ship")]),
        (
            "src/cart/b.feature",
            [
                feature,
                &with("pay").replace("a cart", "no cart"),
                &feature.replace("I add", "I put"),
            ],
        ),
        (
            "src/cart/apart.py",
            [class, &method("pay", "2"), &method("ship", "3")],
        ),
        (
            "src/cart/both.py",
            [class, &edited, &class.replace('1', "3")],
        ),
        (
            "src/cart/reads.py",
            [class, &edited, &method("ship", "self.total()")],
        ),
        (
            "src/cart/use.rs",
            ["use a::{b};\n", "use a::{b, c};\n", "use a::{b, d};\n"],
        ),
        (
            "src/cart/broken.go",
            [
                "package a\n",
                "package a\nfunc ((\n",
                "package a\nvar b int\n",
            ],
        ),
        ("src/cartoon/outside.txt", ["a\n", "x\n", "y\n"]),
    ]);
    assert_eq!(
        shared(&repo, &format!("{PAIR} --layout shop:specs,src")),
        [
            "src/cart/a.feature disjoint-scenarios",
            "src/cart/apart.py disjoint-symbols",
            "src/cart/b.feature same-scenario",
            "src/cart/both.py symbol-waw",
            "src/cart/broken.go symbol-rung-deferred",
            "src/cart/reads.py symbol-raw",
            "src/cart/use.rs disjoint-symbols",
        ]
    );
}

#[test]
fn bad_input_is_refused_by_file_and_field() {
    let repo = Repo::empty();
    let side = r#"{"mission": "m", "files": [{"path": "a", "hunks": [{"start": "1"}]}]}"#;
    repo.write(
        "in.json",
        format!("\u{feff}{{\"node\": \"n\",\r\n\"x\": {side}}}\r\n"),
    );
    let output = ladder(&repo, "--input in.json");
    assert_eq!(output.status.code(), Some(2));
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        error.contains("in.json: x.files[0].hunks[0].start"),
        "{error}"
    );
}
