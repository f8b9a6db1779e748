use std::collections::BTreeMap;

use bstr::{BStr, BString};

use super::*;
use crate::trees::{Change, ChangeKind, Version};

/// A merge in memory. In a file's text, `«base¦target¦source»` marks what the sides changed, and
/// the merge takes each change. An empty text is no file.
struct Marked {
    trees: [BTreeMap<BString, Vec<u8>>; 4],
    changes: [Vec<Change>; 2],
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
        Marked { trees, changes }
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
            let detail = found.expect("the trees are readable").map(|it| it.detail);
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
