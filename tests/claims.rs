//! `umpire claims` on real folders.

use std::fs;
use std::os::unix::fs::symlink;

use umpire_testkit::repo::Repo;

use crate::manual;
use crate::terminal::{Shown, run, umpire_in};

fn claims(repo: &Repo, args: &[&str], env: &[(&str, &str)]) -> Shown {
    run(umpire_in(repo.path())
        .arg("claims")
        .args(args)
        .envs(env.to_vec()))
}

fn colliding() -> Repo {
    let repo = Repo::empty();
    repo.write("config/a.toml", "\u{feff}[[files]]\r\npath = '/etc/a'\r\n");
    repo.write(
        "local/recipes/b/recipe.toml",
        "[package.files]\n'/etc/a' = 'a'\n",
    );
    repo
}

#[test]
fn the_manuals_example_runs() {
    manual::run(include_str!("../docs/claims.md"));
}

#[test]
fn it_warns_unless_strict_and_can_be_bypassed() {
    let repo = colliding();
    for (args, bypass, code, said) in [
        (&[][..], "0", 0, "[COLLISION-WARN]"),
        (&["--strict"], "", 1, "[COLLISION-ERROR]"),
        (&["--strict"], "1", 0, "Skipped"),
    ] {
        claims(&repo, args, &[("UMPIRE_SKIP_CLAIMS", bypass)]).ends(code, said);
    }
}

#[test]
fn a_recipe_behind_links_is_one_owner_and_broken_links_are_harmless() {
    let repo = colliding();
    let recipes = repo.path().join("recipes");
    fs::create_dir(&recipes).unwrap();
    for (name, leads_to) in [
        ("b", "../local/recipes/b"),
        ("up", ".."),
        ("gone", "nowhere"),
        ("itself", "itself"),
    ] {
        symlink(leads_to, recipes.join(name)).unwrap();
    }
    let report = claims(&repo, &["--format", "json"], &[]).json();
    assert_eq!(report["claims"], 2);
    assert_eq!(report["problems"], serde_json::json!([]));
    let owner = &report["collisions"][0]["claims"][1]["owner"];
    assert_eq!(owner, "local/recipes/b/recipe.toml");
}

#[test]
fn a_bad_manifest_is_named_and_fails_a_strict_check() {
    let repo = Repo::empty();
    repo.write("r/recipe.toml", "[package]\ninstalls = 3\n");
    for (args, code) in [(&[][..], 0), (&["--strict"], 2)] {
        claims(&repo, args, &[]).ends(code, "r/recipe.toml: package.installs: expected");
    }
}
