//! Deletions, and edits that follow a definition to another file.

use umpire_testkit::repo::{EASY, Versions};

use super::*;

const PRICE: &str = "def price(cart):\n    total = sum(cart)\n    total += 5\n    return total\n";
const TAX: &str =
    "def tax(total):\n    rate = 19\n    share = total * rate\n    return share / 100\n";

fn dearer(text: &str) -> String {
    text.replace("+= 5", "+= 7")
}

/// Long enough that git takes no part of it for the whole, renamed.
fn shop() -> String {
    format!("{}\n\n{PRICE}\n\n{TAX}", module(""))
}

/// The target moves `price` to `home`, which is given whole, and the source edits the old file.
fn moved(home: &str, edit: impl Fn(&str) -> String) -> Repo {
    let moves = |repo: &Repo| {
        repo.write("shop.py", shop().replace(&format!("{PRICE}\n\n"), ""));
        repo.write("pricing.py", home);
    };
    shaped(
        writes("shop.py", shop()),
        moves,
        writes("shop.py", edit(&shop())),
    )
}

fn split(repo: &Repo) {
    repo.git(&["rm", "shop.py"]);
    repo.write("pricing.py", PRICE);
    repo.write("taxes.py", TAX);
}

fn files(repo: &Repo, outcome: &Value) -> String {
    repo.git(&["ls-tree", "-r", "--name-only", candidate(outcome)])
}

fn choosing(repo: &Repo, choice: &str, more: &[&str]) -> Value {
    run(umpire_in(repo.path())
        .args(RESOLVE)
        .args(["--choose", choice])
        .args(more))
    .json()
}

fn options(open: &Value) -> Vec<&str> {
    let options = open["options"].as_array().into_iter().flatten();
    options.filter_map(|it| it["name"].as_str()).collect()
}

#[test]
fn an_edit_follows_its_definition_to_another_file() {
    let repo = moved(PRICE, dearer);
    let outcome = judge(&repo);
    assert_eq!(merged_file(&repo, &outcome, "pricing.py"), dearer(PRICE));
    assert_eq!(
        merged_file(&repo, &outcome, "shop.py"),
        repo.git(&["show", "target:shop.py"])
    );
    assert_eq!(
        outcome["hunks"][0]["options"][0]["elsewhere"][0]["text"],
        dearer(PRICE)
    );
}

#[test]
fn each_edit_of_a_split_file_goes_to_its_own_part_whichever_side_split_it() {
    let edits = writes("shop.py", dearer(&shop()).replace("= 19", "= 21"));
    let base = writes("shop.py", shop());
    for repo in [shaped(&base, split, &edits), shaped(&base, &edits, split)] {
        let outcome = judge(&repo);
        assert_eq!(files(&repo, &outcome), "pricing.py\ntaxes.py\n");
        assert_eq!(merged_file(&repo, &outcome, "pricing.py"), dearer(PRICE));
        assert!(merged_file(&repo, &outcome, "taxes.py").contains("= 21"));
        stop(&repo);
        run(umpire_in(repo.path()).args(["resolve", "--apply"])).ends(0, "written and staged");
        assert_eq!(
            repo.git(&["write-tree"]).trim(),
            outcome["candidate"]["tree"]
        );
        assert_eq!(repo.git(&["diff", "--name-only"]), "");
        run(umpire_in(repo.path()).arg("review")).ends(0, "passed");
        repo.write("pricing.py", PRICE);
        run(umpire_in(repo.path()).arg("review")).ends(1, "`total += 7`, and the result lacks it");
    }
}

#[test]
fn an_edit_that_may_mean_something_else_there_is_only_offered() {
    let changed = PRICE.replace("sum(cart)", "sum(cart.items)");
    for (repo, words) in [
        (moved(&changed, dearer), "changed as well as moved"),
        (
            moved(PRICE, |it| it.replace("+= 5", "+= len(os.sep)")),
            "uses `os`",
        ),
        (
            moved(PRICE, |it| it.replace("+= 5", "+= tax(total)")),
            "uses `tax`",
        ),
        (
            moved(PRICE, |it| it.replace("price(cart)", "price(cart=())")),
            "signature",
        ),
    ] {
        let outcome = judge(&repo);
        assert_escalates(&outcome, "clash", words);
        assert_eq!(options(&outcome["open"][0])[0], "moved");
    }
    let repo = moved(&changed, dearer);
    let line = &judge(&repo)["open"][0]["line"];
    let outcome = choosing(&repo, &format!("shop.py:{line}=moved"), &[]);
    assert_eq!(merged_file(&repo, &outcome, "pricing.py"), dearer(&changed));
}

#[test]
fn no_edit_is_carried_in_part_or_to_a_doubtful_home() {
    let twice = moved(PRICE, dearer);
    commit_on(&twice, "target", writes("legacy.py", PRICE));
    let adds = dearer(&shop()) + "\n\ndef fee():\n    return 2\n";
    for repo in [
        twice,
        moved(
            &format!("# Generated from prices.csv. Do not edit.\n\n\n{PRICE}"),
            dearer,
        ),
        shaped(
            writes("a/Cargo.toml", "[package]\nname = 'a'\nversion = '1.0.0'\n"),
            |repo| {
                repo.git(&["rm", "a/Cargo.toml"]);
                repo.write(
                    "b/Cargo.toml",
                    format!(
                        "[package]\nname = 'b'\nversion = '1.0.0'\n{}",
                        "# More\n".repeat(20)
                    ),
                );
            },
            writes("a/Cargo.toml", "[package]\nname = 'a'\nversion = '1.1.0'\n"),
        ),
        moved("def price(item):\n    return item.cost\n", dearer),
        moved(&PRICE.replace("+= 5", "+= 6"), dearer),
        shaped(writes("shop.py", shop()), split, writes("shop.py", adds)),
    ] {
        let outcome = judge(&repo);
        assert_eq!(outcome["outcome"], "escalation");
        assert!(
            !options(&outcome["open"][0]).contains(&"moved"),
            "{outcome:#}"
        );
    }
}

#[test]
fn nothing_is_written_if_the_new_home_has_unsaved_work() {
    let repo = moved(PRICE, dearer);
    stop(&repo);
    repo.write("pricing.py", format!("{PRICE}# mine\n"));
    let before = snapshot(repo.path());
    run(umpire_in(repo.path()).args(["resolve", "--apply", "--partial"])).ends(2, "pricing.py");
    let after = snapshot(repo.path());
    assert!(
        ["shop.py", "pricing.py"]
            .iter()
            .map(|it| repo.path().join(it))
            .all(|it| after[&it] == before[&it])
    );
}

#[test]
fn a_deletion_wins_over_an_edit_of_layout_and_over_no_other() {
    let base = "def f(a, b):\n    if a:\n        b += 1\n    return [a,b]\n";
    let against = |edited: &str| {
        let file = Versions {
            target: None,
            ..Versions::new("old.py", base, "", edited)
        };
        Repo::conflicted(&[EASY, file])
    };
    let repo = against(
        &base
            .replace("[a,b]", "[\n        a,\n        b,\n    ]")
            .replace('\n', "\r\n"),
    );
    let outcome = judge(&repo);
    assert_eq!(files(&repo, &outcome), "report.py\n");
    assert_eq!(outcome["hunks"][1]["decided_by"], "rule");
    for edited in [
        base.replace("    return", "        return"),
        base.replace("+=", "-="),
        format!("# Keep\n{base}"),
    ] {
        let outcome = judge(&against(&edited));
        assert_escalates(&outcome, "unsupported_conflict", "modify/delete");
        assert_eq!(options(&outcome["open"][0]), ["target", "source"]);
    }
}

#[test]
fn a_new_file_can_follow_its_renamed_folder_or_stay() {
    let repo = shaped(
        writes("old/a.py", module("")),
        runs(&["mv", "old", "new"]),
        writes("old/b.txt", "b\n"),
    );
    assert_eq!(
        options(&judge(&repo)["open"][0]),
        ["moved", "target", "source"]
    );
    assert_eq!(
        files(&repo, &choosing(&repo, "new/b.txt:1=moved", &[])),
        "new/a.py\nnew/b.txt\n"
    );
    for (choice, files) in [
        ("moved", "new/a.py\nnew/b.txt\n"),
        ("source", "new/a.py\nold/b.txt\n"),
    ] {
        stop(&repo);
        let choice = format!("--choose=old/b.txt:1={choice}");
        let args = ["resolve", "--apply", &choice, "--why=It belongs there"];
        run(umpire_in(repo.path()).args(args)).ends(0, "written and staged");
        assert_eq!(repo.git(&["ls-files"]), files);
        repo.git(&["reset", "--hard"]);
    }
}
