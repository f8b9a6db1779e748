use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

struct Files(BTreeMap<String, String>);

impl Tree for Files {
    fn files(&self, folder: &str, _: Links) -> Vec<Result<String, Problem>> {
        let inside = self.0.keys().filter(|path| path.starts_with(folder));
        inside.cloned().map(Ok).collect()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        Ok(self.0[path].clone())
    }
}

fn layout(text: &str) -> Layout {
    Layout::parse(text).unwrap().unwrap()
}

fn gathered(layout: &Layout, files: &[(&str, &str)]) -> Gathered {
    let files = (files.iter()).map(|&(path, text)| (path.to_owned(), text.to_owned()));
    gather(layout, &Files(files.collect()))
}

/// The kinds of collision, and the excuses, between one config entry and one install.
fn config_against_recipe(entry: &str, install: &str) -> (Vec<Kind>, Vec<String>) {
    let layout = Layout::default();
    let config = format!("[[files]]\n{entry}\n");
    let recipe = format!("[[package]]\ninstalls = [\"{install}\"]\n");
    let files = [("config/a.toml", &*config), ("r/b/recipe.toml", &recipe)];
    let found = gathered(&layout, &files);
    assert_eq!((found.claims.len(), found.problems.len()), (2, 0));
    let report = check(&layout, &found.claims);
    let excuses = report.excused.iter().map(|pair| pair.excuse.to_string());
    let kinds = report.collisions.iter().map(|collision| collision.kind);
    (kinds.collect(), excuses.collect())
}

#[test]
fn the_eight_basic_cases() {
    let (exact, parent) = (Some(Kind::Exact), Some(Kind::Parent));
    for (config, install, expected, is_safe_override) in [
        ("/etc/foo", "/etc/foo", exact, false),
        ("/etc/foo", "/etc/foo/bar", parent, false),
        ("/etc/init.d/a", "/usr/lib/init.d/a", None, true),
        (
            "/etc/environment.d/a",
            "/usr/lib/environment.d/a",
            None,
            true,
        ),
        ("/etc/foo", "/usr/bin/bar", None, false),
        ("/usr/share", "/usr/share/a/b/c", parent, false),
        ("/etc/foo/a", "/etc/foo/b", None, false),
        ("/etc/foo", "/etc/foobar", None, false),
    ] {
        let (kinds, excuses) = config_against_recipe(&format!("path = '{config}'"), install);
        assert_eq!(kinds, Vec::from_iter(expected), "{config} {install}");
        assert_eq!(!excuses.is_empty(), is_safe_override, "{config} {install}");
    }
}

#[test]
fn a_file_is_in_the_way_from_either_layer_and_in_any_spelling() {
    let kinds = |entry, install| config_against_recipe(entry, install).0;
    assert_eq!(kinds("path = '/etc/a/b'", "/etc/a"), [Kind::Parent]);
    assert_eq!(kinds("path = 'etc//./x/../a'", "/etc/a"), [Kind::Exact]);
    assert_eq!(
        kinds("path = '/etc/init.d/a'", "/etc/init.d/a"),
        [Kind::Exact]
    );
}

#[test]
fn a_declared_directory_holds_files_but_is_not_one() {
    let kinds = |install| config_against_recipe("path = '/usr/bin'\ndirectory = true", install).0;
    assert_eq!(kinds("/usr/bin/ls"), []);
    assert_eq!(kinds("/usr/bin/"), []);
    assert_eq!(kinds("/usr/bin"), [Kind::Exact]);
}

#[test]
fn the_last_layer_overrides_on_purpose() {
    let (kinds, excuses) = config_against_recipe("path = '/a'\npostinstall = true", "/a");
    assert_eq!(kinds, []);
    assert_eq!(excuses, ["the last layer overrides on purpose"]);
}

#[test]
fn lists_and_staged_folders_claim_paths_and_allow_entries_name_owners() {
    let layout = layout(
        "[[claims.layer]]\nname = 'generated'\nlists = ['*.paths']
         [[claims.layer]]\nname = 'staged'\nstaged = ['stage/*']\nexclude = ['stage/old/**']
         [[claims.allow]]\npath = '/boot/*'\nowners = ['*.paths', 'stage/a']\nreason = 'same bytes'",
    );
    let files = [
        ("initfs.paths", "# generated\r\n\r\n/boot/img\r\n"),
        ("stage/a/boot/img", ""),
        ("stage/b/boot/img", ""),
        ("stage/old/boot/img", ""),
    ];
    let found = gathered(&layout, &files);
    let report = check(&layout, &found.claims);
    let pairs = (report.collisions.iter()).map(|pair| (&*pair.first.owner, &*pair.second.owner));
    let expected = [("initfs.paths", "stage/b"), ("stage/a", "stage/b")];
    assert_eq!(pairs.collect_vec(), expected);
    assert_eq!(report.excused[0].excuse, Excuse::Allowed("same bytes"));
    assert_eq!(found.owners, [1, 2]);
}

#[test]
fn a_bad_manifest_is_named_with_its_field_and_the_rest_still_counts() {
    let files = [
        ("a/recipe.toml", "[package]\ninstalls = ['/ok', 7, '../up']"),
        ("b/recipe.toml", "[package]\n\ninstalls = = 1"),
        ("config/c.toml", "[[files]]\ndata = ''"),
    ];
    let found = gathered(&Layout::default(), &files);
    let problems = found.problems.iter().map(Problem::to_string).collect_vec();
    let starts = [
        "a/recipe.toml: package.installs[1]: expected a path, found integer",
        "a/recipe.toml: package.installs[2]: \"../up\" leaves the root",
        "b/recipe.toml: line 3: ",
        "config/c.toml: files[0].path: missing",
    ];
    for (problem, start) in problems.iter().zip_eq(starts) {
        assert!(problem.starts_with(start), "{problem}");
    }
    assert_eq!(found.claims.len(), 1);
}

#[test]
fn a_bad_layout_names_its_field() {
    let layer = "[[claims.layer]]\nname = 'a'\n";
    for (text, expected) in [
        ("[[claims.allow]]\npath = '/a'", "reason"),
        (
            "[[claims.allow]]\npath = '/a'\nreason = ' '",
            "allow[0].reason",
        ),
        (&format!("{layer}manifest = ['x']"), "`manifest`"),
        (&format!("{layer}manifests = ['x']"), "layer[0].keys"),
        (&format!("{layer}lists = ['../x']"), "leaves the repository"),
        (
            &format!("{layer}lists = ['x']\noverrides = true\n{layer}"),
            "layer[0].overrides",
        ),
    ] {
        let error = Layout::parse(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(Layout::parse("[gate]\nprotect = []").unwrap().is_none());
}

#[test]
fn a_crowd_on_one_path_stops_at_the_limit() {
    let layout = layout("[[claims.layer]]\nname = 'a'\nlists = ['*']");
    let claims = (0..20_000).map(|owner| Claim::new(0, &owner.to_string(), "/a").unwrap());
    let claims = claims.collect_vec();
    let report = check(&layout, &claims);
    assert!(report.truncated);
    assert_eq!(report.collisions.len(), MAX_PAIRS);
}

/// Every pair, straight from the definition, for the layout of the test below.
fn naive(claims: &[Claim]) -> BTreeSet<[&Claim; 2]> {
    let blocks = |a: &Claim, b: &Claim| {
        let [outer, inner] = [a, b].map(|claim| claim.path.split('/').collect_vec());
        !a.directory && inner.starts_with(&outer)
    };
    let pairs = claims.iter().cartesian_product(claims);
    pairs
        .filter(|(a, b)| a < b && a.owner != b.owner && (blocks(a, b) || blocks(b, a)))
        .filter(|(a, b)| (a.layer, b.layer) != (0, 0) && (a.layer == 2) == (b.layer == 2))
        .map(|(a, b)| [a, b])
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_a_naive_check(
        drawn in prop::collection::vec(
            (0..3_usize, 0..4_u8, prop::collection::vec(prop::sample::select(&["a", "ab", "a-b", "b"][..]), 1..4), any::<bool>()),
            0..30,
        )
    ) {
        let layout = layout(
            "[[claims.layer]]\nname = 'a'\nlists = ['a']\nalternatives = true
             [[claims.layer]]\nname = 'b'\nlists = ['b']
             [[claims.layer]]\nname = 'c'\nlists = ['c']\noverrides = true",
        );
        let claims = drawn.into_iter().map(|(layer, owner, path, directory)| Claim {
            directory,
            ..Claim::new(layer, &owner.to_string(), &path.join("/")).unwrap()
        });
        let claims = claims.collect_vec();
        let found = check(&layout, &claims).collisions;
        let found = found.iter().map(|pair| [pair.first.min(pair.second), pair.first.max(pair.second)]);
        prop_assert_eq!(found.sorted().collect_vec(), Vec::from_iter(naive(&claims)));
    }
}
