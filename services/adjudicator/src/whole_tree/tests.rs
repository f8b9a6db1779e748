use std::collections::BTreeMap;

use bstr::{BStr, BString};

use super::*;
use crate::trees::{Change, ChangeKind, Version};

/// A merge in memory. In a file's text, `«base¦target¦source»` marks what the sides changed, and
/// the merge takes each change. An empty text is no file.
struct Marked {
    trees: [BTreeMap<BString, Vec<u8>>; 4],
    changes: [Vec<Change>; 2],
    is_written: bool,
}

impl Marked {
    fn new(files: &[(&str, &str)], swapped: bool) -> Marked {
        let mut trees: [BTreeMap<BString, Vec<u8>>; 4] = Default::default();
        for (path, marked) in files {
            for (version, tree) in trees.iter_mut().enumerate() {
                let pieces = marked.split(['«', '»']).map(|piece| {
                    match piece.split('¦').collect::<Vec<_>>()[..] {
                        [base, target, source] => {
                            let merged = if target == base { source } else { target };
                            [base, target, source, merged][version]
                        }
                        _ => piece,
                    }
                });
                let text: String = pieces.collect();
                if !text.is_empty() {
                    tree.insert((*path).into(), text.into_bytes());
                }
            }
        }
        if swapped {
            trees.swap(1, 2);
        }
        let changes = [1, 2].map(|side| {
            let change = |(path, _): &(&str, &str)| {
                let [old, new] = [0, side].map(|version| trees[version].get(path.as_bytes()));
                (old != new).then(|| Change {
                    path: (*path).into(),
                    old_path: None,
                    kind: ChangeKind::between(old.is_some(), new.is_some()),
                })
            };
            files.iter().filter_map(change).collect()
        });
        Marked {
            trees,
            changes,
            is_written: false,
        }
    }
}

impl Trees for Marked {
    fn changes(&self, side: Side) -> &[Change] {
        &self.changes[side as usize]
    }

    fn read(&self, version: Version, path: &BStr) -> Result<Option<Vec<u8>>, TreeError> {
        Ok(self.trees[version as usize].get(path).cloned())
    }

    fn list(&self, version: Version, folder: &BStr) -> Result<Vec<BString>, TreeError> {
        let paths = self.trees[version as usize].keys();
        Ok(paths.filter(|_| folder.is_empty()).cloned().collect())
    }

    fn paths(&self, version: Version) -> Result<Vec<BString>, TreeError> {
        Ok(self.trees[version as usize].keys().cloned().collect())
    }

    fn is_written(&self) -> bool {
        self.is_written
    }
}

/// A case is `== TITLE: passes` or `== TITLE: fails with WORDS`, then each file after `-- PATH`.
/// Every case runs in both directions.
fn run(cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.split("\n== ").skip(1) {
        let mut parts = case.split("\n-- ");
        let title = parts.next().unwrap_or_default();
        let files: Vec<_> = parts.filter_map(|file| file.split_once('\n')).collect();
        let files: Vec<_> = files
            .iter()
            .map(|(path, text)| (*path, text.trim_end()))
            .collect();
        let expected = title.split_once(": fails with ").map(|(_, words)| words);
        for swapped in [false, true] {
            let found = check(&Marked::new(&files, swapped), Limits::default());
            let found = found.expect("the trees are readable");
            let is_placed = |it: &Finding| it.line.is_some() && it.name.is_some();
            assert!(found.iter().all(is_placed), "{title}: {found:?}");
            let detail = found.map(|it| it.detail);
            let is_right = match (&detail, expected) {
                (Some(detail), Some(words)) => detail.contains(words),
                (found, expected) => found.is_none() && expected.is_none(),
            };
            if !is_right {
                wrong.push(format!("{title}: {detail:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_name_that_both_sides_define_is_found() {
    run(include_str!("cases/duplicates.txt"));
}

#[test]
fn a_use_that_lost_its_binding_is_found() {
    run(include_str!("cases/bindings.txt"));
}

#[test]
fn a_new_use_of_what_moved_in_another_file_is_found() {
    run(include_str!("cases/uses.txt"));
}

#[test]
fn a_result_is_taken_apart_as_it_is_returned() {
    run(include_str!("cases/results.txt"));
}

#[test]
fn a_new_import_of_what_is_no_longer_exported_is_found() {
    run(include_str!("cases/exports.txt"));
}

#[test]
fn uses_and_counts_are_followed_across_languages() {
    run(include_str!("cases/ties.txt"));
    run(include_str!("cases/counts.txt"));
}

#[test]
fn a_dependency_is_followed_to_its_imports() {
    run(include_str!("cases/manifests.txt"));
}

#[test]
fn a_job_is_followed_to_what_needs_it() {
    run(include_str!("cases/jobs.txt"));
}

#[test]
fn migrations_keep_one_line_of_descent() {
    run(include_str!("cases/migrations.txt"));
}

#[test]
fn uses_are_followed_through_scripts_and_templates() {
    run(include_str!("cases/components.txt"));
}

#[test]
fn nothing_that_a_check_needs_is_left_unread() {
    run(include_str!("cases/long.txt"));
}

#[test]
fn markers_that_the_source_committed_are_found_unless_they_are_data() {
    let hunk = "<<<<<<< HEAD\nA = 1\n=======\nA = 5\n>>>>>>> night\n";
    let line = |path, around: &str| {
        let text = format!("B = 0\n\n«¦¦{}»", around.replace('@', hunk));
        let found = check(&Marked::new(&[(path, &text)], false), Limits::default());
        found
            .expect("the trees are readable")
            .and_then(|it| it.line)
    };
    let paths = ["a.py", "a.md", "Makefile", "a.lua"];
    assert_eq!(paths.map(|path| line(path, "@")), [Some(3); 4]);
    let data = [
        ("a.py", "TEXT = '''\n@'''\n"),
        ("a.md", "```\n@```\n"),
        ("a.txt", "@"),
    ];
    assert_eq!(data.map(|(path, around)| line(path, around)), [None; 3]);
}

#[test]
fn a_file_past_a_limit_is_named() {
    let text = format!("«¦a: 1\n¦»{}«¦¦a: 2\n»", "# -\n".repeat(40_000));
    let found = check(
        &Marked::new(&[("long.yaml", &text)], false),
        Limits::default(),
    );
    let stop = crate::stop::Stop::from(found.expect_err("it is too long"));
    let escalation = umpire_contracts::Escalation::from(stop);
    assert!(escalation.detail.starts_with("long.yaml: it has more"));
    assert_eq!(escalation.paths, ["long.yaml"]);
}

fn all_found(trees: &Marked) -> Vec<Finding> {
    let found = findings(trees, Limits::default(), |_| false).expect("readable trees");
    found.into_iter().map(|(_, it)| it).collect()
}

#[test]
fn a_file_past_a_limit_with_no_sign_of_a_fault_is_said_to_be_unchecked() {
    let text = format!("«¦a: 1\n¦»{}«¦¦b: 2\n»", "# -\n".repeat(40_000));
    let trees = Marked::new(&[("long.yaml", &text)], false);
    assert!(matches!(check(&trees, Limits::default()), Ok(None)));
    assert!(
        all_found(&trees)[0]
            .detail
            .starts_with("long.yaml was not checked")
    );
}

#[test]
fn a_large_file_is_checked_as_a_small_one_is() {
    let filler: String = (0..1500)
        .map(|n| format!("def filler_number_{n}():\n    return {n}\n"))
        .collect();
    let route = |name| format!("@app.get('/cart')\ndef {name}():\n    pass\n");
    let text = format!("«¦{}¦»{filler}«¦¦{}»", route("show"), route("list"));
    let found = all_found(&Marked::new(&[("routes.py", &text)], false));
    assert!(found[0].detail.contains("claimed twice"), "{found:?}");
}

#[test]
fn a_merge_whose_parses_do_not_all_fit_in_memory_is_still_checked() {
    let list = "0,".repeat(35_000);
    let homes = (0..10).map(|n| {
        (
            format!("m{n}.py"),
            format!("ROWS = [{list}]\ndef total(a«¦, b¦»):\n    pass\n"),
        )
    });
    let mut files: Vec<_> = homes.collect();
    files.push(("pay.py".into(), "«¦¦from m9 import total\ntotal(1)»".into()));
    let files: Vec<_> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    assert_eq!(all_found(&Marked::new(&files, false)).len(), 1);
}

#[test]
fn every_finding_comes_in_one_run_with_its_line_and_name() {
    let files = [
        (
            "tax.py",
            "def «due¦owed¦due»():\n    pass\ndef rate(«¦of¦»):\n    pass\n",
        ),
        ("pay.py", "«¦¦import tax\n\ntax.due()\ntax.rate()\n»"),
    ];
    let found = all_found(&Marked::new(&files, false)).into_iter();
    let found: Vec<_> = found.map(|it| (it.name, it.line)).collect();
    assert_eq!(
        found,
        [
            (Some("due".into()), Some(3)),
            (Some("rate".into()), Some(4))
        ]
    );
}

#[test]
fn a_side_is_not_blamed_for_what_a_resolution_did() {
    let text = "def due():\n    pass\n«¦A = 1\n¦»keep()\n«¦¦due()\n»";
    let removed = "def «due¦owed¦due»():\n    pass\nkeep()\n«¦¦B = 1\n»";
    for (text, merged, blame) in [
        (
            text,
            "A = 1\nkeep()\ndue()\n",
            ["the source uses", "but the resolution removed"],
        ),
        (removed, "def owed():\n    pass\nkeep()\nB = 1\n", ["", ""]),
        (
            "def «due¦owed¦due»():\n    pass\n«¦¦due()\n»",
            "def owed():\n    pass\nlog(due())\n",
            ["the resolution uses", "but the target removed"],
        ),
    ] {
        let mut trees = Marked::new(&[("a.py", text)], false);
        trees.trees[Version::Merged as usize].insert("a.py".into(), merged.into());
        trees.is_written = true;
        let found = all_found(&trees).into_iter().map(|it| it.detail).join("\n");
        assert_eq!(found.is_empty(), blame[0].is_empty(), "{found}");
        assert!(blame.iter().all(|it| found.contains(it)), "{found}");
    }
}

#[test]
fn a_resolution_may_give_each_step_a_version_of_its_own() {
    let step = |number, what| format!("    if version < {number}:\n        {what}()\n");
    let file = |version: &str, steps: &str| {
        let first = step(4, "start");
        format!("VERSION = {version}\ndef upgrade(version):\n{first}{steps}")
    };
    let marked = file(
        "«4¦5¦5»",
        &format!("«¦{}¦{}»", step(5, "pin"), step(5, "tag")),
    );
    for (last, is_found) in [(5, true), (6, false)] {
        let mut trees = Marked::new(&[("a.py", &marked)], false);
        let merged = file(&last.to_string(), &(step(5, "pin") + &step(last, "tag")));
        trees.trees[Version::Merged as usize].insert("a.py".into(), merged.into());
        assert_eq!(!all_found(&trees).is_empty(), is_found, "{last}");
    }
}

/// The first finding that speaks against the tree.
fn check(trees: &dyn Trees, limits: Limits) -> Result<Option<Finding>, TreeError> {
    let mut found = findings(trees, limits, |_| false)?.into_iter();
    let faulty = found.find(|(kind, it)| kind.is_some() || it.name.is_some());
    Ok(faulty.map(|(_, it)| it))
}
