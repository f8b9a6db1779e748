//! Paths that collide only once the two sides are together.

use umpire_testkit::repo::Repo;

use super::{assert_escalates, candidate, commit_on, judge, runs, shaped, writes};

const CONFIG: &str = "[[files]]\npath = '/etc/motd'\n";
const RECIPE: &str = "[package]\ninstalls = ['/etc/motd']\n";

#[test]
fn names_that_differ_in_case_or_share_a_migration_number_escalate() {
    for (target, source, words) in [
        ("docs/Guide.md", "docs/guide.md", "letter case"),
        ("migrations/0002_a.sql", "migrations/0002_b.sql", "number 2"),
    ] {
        let repo = shaped(writes("a", "a"), writes(target, "t"), writes(source, "s"));
        assert_escalates(&judge(&repo), "semantic_conflict", words);
    }
}

#[test]
fn a_rename_onto_the_other_sides_name_escalates() {
    let rename = runs(&["mv", "old.md", "Notes.md"]);
    let repo = shaped(writes("old.md", "o"), rename, writes("notes.md", "s"));
    assert_escalates(&judge(&repo), "semantic_conflict", "letter case");
}

#[test]
fn a_new_collision_of_claims_escalates_where_the_target_configures_them() {
    let (config, recipe) = ("config/a.toml", "r/recipe.toml");
    let repo = shaped(
        writes("a", "a"),
        writes(config, CONFIG),
        writes(recipe, RECIPE),
    );
    candidate(&judge(&repo));

    commit_on(&repo, "target", writes(".umpire.toml", "[claims]\n"));
    assert_escalates(&judge(&repo), "semantic_conflict", "/etc/motd");

    let allow = "[[claims.allow]]\npath = '/etc/motd'\nreason = 'same text'\n";
    commit_on(&repo, "target", writes(".umpire.toml", allow));
    candidate(&judge(&repo));
}

#[test]
fn what_a_parent_already_had_does_not_escalate() {
    let base = |repo: &Repo| {
        repo.write(".umpire.toml", "[claims]\n");
        repo.write("config/a.toml", CONFIG);
        repo.write("broken/recipe.toml", "[");
    };
    let target = writes("t/recipe.toml", RECIPE.replace("motd", "issue"));
    candidate(&judge(&shaped(
        base,
        target,
        writes("s/recipe.toml", RECIPE),
    )));
}
