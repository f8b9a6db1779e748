//! `umpire review`.

use itertools::Itertools;

use super::*;

/// Each finding as `kind path side`.
fn findings(shown: &Shown) -> Vec<String> {
    let outcome = shown.json();
    let is_candidate = outcome["outcome"] == "candidate";
    assert_eq!(shown.code, i32::from(!is_candidate));
    assert!(
        is_candidate || outcome["escalation"]["cause"] == "resolution_refused",
        "{outcome:#}"
    );
    let words = |it: &Value| {
        ["kind", "path", "side"]
            .iter()
            .filter_map(|key| it[key].as_str())
            .join(" ")
    };
    (outcome["findings"]
        .as_array()
        .into_iter()
        .flatten()
        .map(words))
    .collect()
}

fn reviewed(repo: &Repo) -> Vec<String> {
    findings(&umpire(repo, &["review", "--format=json"]))
}

fn by_target(
    path: &'static str,
    base: Option<&'static str>,
    target: Option<&'static str>,
) -> Versions<'static> {
    Versions {
        path,
        base,
        target,
        source: base,
    }
}

#[test]
fn a_dropped_side_is_refused_until_it_is_put_back() {
    let repo = stopped_merge(&[EASY]);
    let index = fs::read(repo.path().join(".git/index")).unwrap();
    assert_eq!(reviewed(&repo), ["markers report.py"]);
    repo.write(EASY.path, EASY.target.unwrap());
    umpire(&repo, &["review"]).ends(
        1,
        "report.py:2 lost (source): the source wrote `import json`",
    );
    repo.write(EASY.path, "import json\nimport os\nimport csv\n");
    let outcome = umpire(&repo, &["review", "--format=json"])
        .ends(0, "")
        .json();
    assert_eq!(fs::read(repo.path().join(".git/index")).unwrap(), index);
    repo.git(&["add", "--update"]);
    let commit = outcome["candidate"]["commit"].as_str().unwrap();
    let shown = repo.git(&[
        "show",
        "-s",
        "--format=%T %P %(trailers:key=Umpire-Resolved-By)",
        commit,
    ]);
    let (tree, target) = (repo.git(&["write-tree"]), repo.id("target"));
    assert_eq!(
        shown.trim(),
        format!("{} {target} Umpire-Resolved-By: Ada", tree.trim())
    );
}

#[test]
fn a_reason_excuses_a_loss_and_nothing_that_is_broken() {
    let repo = stopped_merge(&[CLASH]);
    let excused = ["review", "--why=Payments must not repeat", "--format=json"];
    for (text, found) in [
        ("ATTEMPTS = 5\nATTEMPTS = 1\n", "duplicate retry.py"),
        ("ATTEMPTS = (1\n", "syntax retry.py"),
    ] {
        repo.write(CLASH.path, text);
        assert_eq!(findings(umpire(&repo, &excused).ends(1, ""))[0], found);
    }
    assert!(ledger(&repo).is_empty());
    repo.write(CLASH.path, CLASH.source.unwrap());
    umpire(&repo, &["review", "--why= "]).ends(1, "--why");
    assert_eq!(
        findings(umpire(&repo, &excused).ends(0, "")),
        ["lost retry.py target"]
    );
    assert_eq!(ledger(&repo)[0]["why"], "Payments must not repeat");
}

#[test]
fn a_clean_change_that_is_undone_is_lost() {
    let repo = stopped_merge(&[
        EASY,
        by_target("edited.txt", Some("one\n"), Some("one\ntwo\n")),
        by_target("deleted.txt", Some("old words\n"), None),
        by_target("empty.py", None, Some("")),
        by_target("logo.png", Some("\0a"), Some("\0b")),
        by_target("same.txt", Some("same\n"), Some("same\n")),
    ]);
    repo.git(&["checkout", "base", "--", "."]);
    repo.git(&["rm", "empty.py"]);
    repo.write(EASY.path, MERGED);
    repo.write("same.txt", "same\nand more\n");
    let lost = ["deleted.txt", "edited.txt", "empty.py", "logo.png"];
    let mut expected = lost.map(|path| format!("lost {path} target")).to_vec();
    expected.push("extra same.txt".to_owned());
    assert_eq!(reviewed(&repo).into_iter().dedup().collect_vec(), expected);
}

#[test]
fn what_is_moved_to_another_file_is_not_lost() {
    let repo = stopped_merge(&[Versions::new(
        "shop.py",
        "",
        "def price(item):\n    return item.cents\n",
        "def weight(parcel):\n    return parcel.grams\n",
    )]);
    repo.write("shop.py", "def price(item):\n    return item.cents\n");
    repo.write("post.py", "def weight(parcel):\n    return parcel.grams\n");
    assert_eq!(
        reviewed(&repo),
        ["lost shop.py source"],
        "it is not tracked yet"
    );
    repo.git(&["add", "post.py"]);
    assert_eq!(reviewed(&repo), ["extra post.py"]);
}

#[test]
fn a_use_of_what_is_gone_is_refused_until_it_is_mended() {
    let uses = |name| format!("from shop import {name}\n\nprint({name}(1))\n");
    let old_use = uses("price");
    let repo = stopped_merge(&[
        EASY,
        by_target(
            "shop.py",
            Some("def price(item):\n    return item\n"),
            Some("def cost(item):\n    return item\n"),
        ),
        Versions {
            path: "cart.py",
            base: None,
            target: None,
            source: Some(&old_use),
        },
    ]);
    repo.write(EASY.path, MERGED);
    assert!(reviewed(&repo)[0].starts_with("dangling"));
    repo.write("cart.py", uses("cost"));
    assert_eq!(reviewed(&repo), ["extra cart.py"]);
}

#[test]
fn a_call_that_is_fitted_to_a_new_result_passes_unless_it_lacks_an_argument() {
    let before = "fn price(sku: u8) -> u8 {\n    sku\n}\n";
    let after = "fn price(sku: u8) -> Option<u8> {\n    Some(sku)\n}\n";
    let call = "\nfn total() -> u8 {\n    price(1)\n}\n";
    let fitted = call.replace("(1)\n", "(1)\n        .unwrap_or(0)\n");
    let with_call = format!("{before}{call}");
    let repo = stopped_merge(&[EASY, Versions::new("shop.rs", before, after, &with_call)]);
    repo.write(EASY.path, MERGED);
    assert_eq!(reviewed(&repo), ["dangling shop.rs"]);
    repo.write("shop.rs", format!("{after}{fitted}"));
    assert_eq!(reviewed(&repo), ["extra shop.rs"]);
    let wider = after.replace("sku: u8", "sku: u8, tax: u8");
    repo.write("shop.rs", format!("{wider}{fitted}"));
    assert_eq!(reviewed(&repo)[0], "dangling shop.rs");
}

#[test]
fn an_entry_that_git_merged_under_a_release_only_warns() {
    let log = |heading, entry| format!("# Changes\n\n## {heading}\n\n- Carts\n- Coupons\n{entry}");
    let [base, target, source] = [
        log("Unreleased", ""),
        log("1.2.0", ""),
        log("Unreleased", "- Gift wrap\n"),
    ];
    let repo = stopped_merge(&[EASY, Versions::new("CHANGELOG.md", &base, &target, &source)]);
    repo.write(EASY.path, MERGED);
    assert_eq!(reviewed(&repo), [""; 0]);
    umpire(&repo, &["review", "--format=json"]).ends(0, "would land under the released");
}

#[test]
fn a_new_file_is_held_to_the_vetoes_unless_it_is_minified() {
    let repo = stopped_merge(&[EASY]);
    repo.write(EASY.path, MERGED);
    for (text, found) in [
        ("a{top:0}".repeat(200), "extra site.css"),
        ("a{top:0}\n".repeat(200), "duplicate site.css"),
    ] {
        repo.write("site.css", text);
        repo.git(&["add", "site.css"]);
        assert_eq!(reviewed(&repo)[0], found);
    }
}

#[test]
fn a_migration_number_that_both_took_is_refused_until_one_is_renumbered() {
    let by_source = Versions {
        path: "migrations/002_weights.sql",
        base: None,
        target: None,
        source: Some("ALTER TABLE parcels ADD grams int;\n"),
    };
    let repo = stopped_merge(&[
        EASY,
        by_target(
            "migrations/001_start.sql",
            Some("-- Start\n"),
            Some("-- Start\n"),
        ),
        by_target(
            "migrations/002_coupons.sql",
            None,
            Some("CREATE TABLE coupons ();\n"),
        ),
        by_source,
    ]);
    repo.write(EASY.path, MERGED);
    assert_eq!(reviewed(&repo), ["duplicate migrations/002_weights.sql"]);
    repo.git(&["mv", by_source.path, "migrations/003_weights.sql"]);
    assert_eq!(reviewed(&repo), ["extra migrations/003_weights.sql"]);
}

#[test]
fn a_lockfile_may_be_made_again_but_not_taken_from_one_side() {
    let lockfile = Versions {
        path: "Cargo.lock",
        ..CLASH
    };
    let repo = stopped_merge(&[lockfile]);
    assert_eq!(reviewed(&repo), ["markers Cargo.lock"]);
    repo.write(lockfile.path, lockfile.target.unwrap());
    assert_eq!(reviewed(&repo), ["lost Cargo.lock source"]);
    repo.write(lockfile.path, "made = 'again'\n");
    assert_eq!(reviewed(&repo), [""; 0]);
}

#[test]
fn one_sides_source_map_serves_only_that_sides_file() {
    let map = Versions {
        path: "dist/cart.d.ts.map",
        ..CLASH
    };
    let file = Versions::new("dist/cart.d.ts", "let a;\n", "let b;\n", "let a;\n");
    let repo = stopped_merge(&[map, file]);
    repo.write(map.path, map.target.unwrap());
    assert_eq!(reviewed(&repo), [""; 0]);
    repo.write(map.path, map.source.unwrap());
    assert_eq!(reviewed(&repo), ["lost dist/cart.d.ts.map target"]);
}

#[test]
fn a_commit_a_tree_and_the_index_can_each_be_reviewed() {
    let repo = conflicted(&[EASY]);
    repo.git(&["checkout", "source"]);
    stop(&repo, &["rebase", "target"]);
    umpire(&repo, &["review", "--staged"]).ends(2, "not staged");
    repo.git(&["checkout", "target", "--", EASY.path]);
    repo.write(EASY.path, MERGED);
    umpire(&repo, &["review", "--staged"]).ends(1, "lost (source)");
    umpire(&repo, &["review"]).ends(0, "git rebase --continue");
    let made = repo.commit("resolved");
    let sides = ["review", "--target=target", "--source=source"];
    for revision in [made.clone(), format!("{made}^{{tree}}")] {
        umpire(&repo, &[&sides[..], &["--resolved", &revision]].concat()).ends(0, "passed");
    }
    umpire(&repo, &sides).ends(2, "--resolved");
    umpire(&repo, &[&sides[..], &["--resolved=nothing"]].concat()).ends(2, "no commit or tree");
}

#[test]
fn the_gate_and_the_secret_scan_come_first() {
    let stops = |repo: &Repo, cause| {
        let shown = umpire(repo, &["review", "--why=Trust me", "--format=json"]);
        assert!(!shown.ends(1, cause).stdout.contains("marmalade"));
    };
    let repo = stopped_merge(&[EASY, GATED]);
    repo.write(EASY.path, MERGED);
    stops(&repo, "path_gated");

    let repo = stopped_merge(&[EASY, by_target(".env", Some("A=1\n"), Some("A=1\n"))]);
    repo.write(
        EASY.path,
        format!("{MERGED}url = 'postgres://app:marmalade@db/app'\n"),
    );
    stops(&repo, "sensitive_content");
    repo.write(EASY.path, MERGED);
    repo.write(".env", "A=marmalade\n");
    umpire(&repo, &["review"]).ends(0, "passed");
    repo.git(&["add", ".env"]);
    stops(&repo, "path_gated");
}
