//! The edit of every changed file, in any language, with renames followed as git would.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::radar::Edit;

use super::reader::{Diff, Reader, When};
use crate::radar::edits;

const MOST_FILES: usize = 2000;
/// A line that so many new files have says nothing about which was renamed.
const COMMON: usize = 20;

pub(super) fn of<D: Diff>(
    reader: &Reader<'_, D>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Edit>, D::Error> {
    let (mut found, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let changed = reader.diff.changed();
    for path in changed.iter().take(MOST_FILES) {
        let (Ok(before), Ok(after)) = (
            reader.text(When::Before, path)?,
            reader.text(When::After, path)?,
        ) else {
            continue;
        };
        match (before, after) {
            (before, after) if before == after => {}
            (Some(before), None) => deleted.push((path, before)),
            (before, after) => {
                found.push(edits::between(path, before.as_deref(), after.as_deref()));
                added.extend(after.filter(|_| before.is_none()).map(|it| (path, it)));
            }
        }
    }
    if changed.len() > MOST_FILES {
        warnings.push(format!("only {MOST_FILES} files are checked for conflicts"));
    }
    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for (index, (_, text)) in added.iter().enumerate().filter(|_| !deleted.is_empty()) {
        for line in text.lines_with_terminator().unique() {
            holders.entry(line).or_default().push(index);
        }
    }
    for (path, before) in &deleted {
        let rare = before.lines_with_terminator().unique();
        let rare = rare.filter_map(|line| holders.get(line).filter(|it| it.len() < COMMON));
        let counts = rare.flatten().counts().into_iter();
        let name = |path: &str| path.rsplit('/').next().map(String::from);
        let best = counts.max_by_key(|&(&at, count)| (count, name(added[at].0) == name(path), at));
        let heir = best.map(|(&at, _)| &added[at]);
        let heir = heir.filter(|(_, after)| is_half_kept(before, after));
        found.push(Edit {
            renamed_to: heir.map(|(path, _)| (*path).clone()),
            ..edits::between(path, Some(before), heir.map(|(_, after)| &after[..]))
        });
    }
    Ok(found)
}

/// Git's test of a rename.
fn is_half_kept(before: &[u8], after: &[u8]) -> bool {
    let lines: HashSet<_> = after.lines_with_terminator().collect();
    let kept = (before.lines_with_terminator()).filter(|line| lines.contains(line));
    kept.map(<[u8]>::len).sum::<usize>() * 2 >= before.len().max(after.len())
}
