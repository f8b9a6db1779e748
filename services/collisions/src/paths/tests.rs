use std::convert::Infallible;

use super::*;

/// Each side adds its files to the base, and the merge keeps everything.
fn merge(base: &[&str], target: &[&str], source: &[&str]) -> Vec<PathCollision> {
    let Ok(found) = find(target, source, |tree, folder| {
        let files = match tree {
            Tree::Target => [base, target].concat(),
            Tree::Source => [base, source].concat(),
            Tree::Merged => [base, target, source].concat(),
        };
        let prefix = join(folder, "".into()).to_string();
        let names = files
            .iter()
            .filter_map(|file| file.strip_prefix(&prefix)?.split('/').next());
        Ok::<_, Infallible>(names.map(BString::from).collect())
    });
    found
}

#[test]
fn files_and_folders_that_differ_in_case_collide() {
    for (target, source, named) in [
        ("docs/Setup.md", "docs/setup.md", "docs/Setup.md"),
        ("Docs/a.md", "docs/b.md", "Docs"),
        ("src/Élan", "src/élan/mod.rs", "src/Élan"),
    ] {
        let found = merge(&[], &[target], &[source]);
        assert_eq!(found.len(), 1, "{target}");
        assert_eq!(found[0].kind, Kind::LetterCase);
        assert_eq!(found[0].target, named);
    }
}

#[test]
fn a_collision_that_a_parent_had_does_not_count() {
    assert_eq!(merge(&["Docs/x", "docs/y"], &["Docs/a"], &["docs/b"]), []);
    let (a, b) = ("migrations/2_a.sql", "migrations/2_b.sql");
    assert_eq!(merge(&[], &[a], &[a, b]), []);
}

#[test]
fn one_number_twice_collides_in_each_framework() {
    for (folder, target, source) in [
        ("shop/migrations", "0002_coupon.py", "0002_404_page.py"),
        ("db/migrate", "20240101120000_a.rb", "20240101120000_b.rb"),
        ("sql", "V2_1__a.sql", "V02.1.0__b.sql"),
        ("schema", "000002_a.up.sql", "2_b.up.sql"),
        ("migrations/postgres", "002-a.sql", "002-b.sql"),
        (
            "migrations",
            "2024-01-01-120000_a/up.sql",
            "2024-01-01-120000_b/up.sql",
        ),
        (
            "Data/Migrations",
            "20240101120000_A.cs",
            "20240101120000_B.cs",
        ),
        ("drizzle", "0002_red_fox.sql", "0002_blue_owl.sql"),
        ("migrations", "002.do.a.sql", "002.do.b.sql"),
    ] {
        let (target, source) = (format!("{folder}/{target}"), format!("{folder}/{source}"));
        let found = merge(&[], &[&target], &[&source]);
        let kinds = found.iter().map(|found| &found.kind).collect_vec();
        assert!(matches!(kinds[..], [Kind::MigrationNumber(_)]), "{target}");
    }
}

#[test]
fn near_misses_do_not_collide() {
    for (target, source) in [
        ("migrations/2_a.up.sql", "migrations/2_a.down.sql"),
        ("migrations/2_a.sql", "migrations/2_a_rollback.sql"),
        ("migrations/2_a.mysql.sql", "migrations/2_a.pg.sql"),
        ("migrations/2_a.go", "migrations/2_a_test.go"),
        ("migrations/2_a.sql", "migrations/3_b.sql"),
        ("a/migrations/0002_a.py", "b/migrations/0002_b.py"),
        ("sql/V2__a.sql", "sql/U2__b.sql"),
        ("sql/V2_1__a.sql", "sql/V2_2__b.sql"),
        ("migrations/2024-01-01-a.sql", "migrations/2024-01-01-b.sql"),
        (
            "migrations/2024_01_01_000000_a.php",
            "migrations/2024_01_01_000000_b.php",
        ),
        (
            "migrations/versions/12ab_a.py",
            "migrations/versions/12cd_b.py",
        ),
        ("docs/migrations/2-api.md", "docs/migrations/2-cli.md"),
        ("examples/01_a.py", "examples/01_b.py"),
    ] {
        assert_eq!(merge(&[], &[target], &[source]), [], "{target}");
    }
}

#[test]
fn nothing_is_listed_without_a_suspect() {
    let found = find(&["src/a.rs"], &["src/b.rs"], |_, _| Err("listed"));
    assert_eq!(found, Ok(Vec::new()));
}
