//! Which of two missions' changes meet, by their paths alone.

use std::collections::{BTreeSet, HashMap};

use crate::names::folder;

/// One file that a mission adds, edits, renames or deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathChange {
    /// Its path in the base that both missions share. `None` if it is added.
    pub from: Option<String>,
    /// `None` if it is deleted.
    pub to: Option<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// A file that both keep in one place: that place, and each mission's change by its index.
    pub edited: Vec<(String, [usize; 2])>,
    /// The paths where the missions disagree about what exists, or both create it.
    pub contested: BTreeSet<String>,
}

/// `has_folder(mission, folder)` says whether that mission's result still has the folder.
pub fn pair<E>(
    changes: [&[PathChange]; 2],
    mut has_folder: impl FnMut(usize, &str) -> Result<bool, E>,
) -> Result<Pairing, E> {
    let mut pairing = Pairing::default();
    let origins = changes[1].iter().enumerate();
    let origins: HashMap<_, _> = origins
        .filter_map(|(at, it)| Some((it.from.as_ref()?, at)))
        .collect();
    for (index, x) in changes[0].iter().enumerate() {
        let Some(&other) = x.from.as_ref().and_then(|from| origins.get(from)) else {
            continue;
        };
        let y = &changes[1][other];
        match (&x.to, &y.to) {
            (Some(to), Some(_)) if y.to == y.from || y.to == x.to => {
                pairing.edited.push((to.clone(), [index, other]))
            }
            (Some(_), Some(to)) if x.to == x.from => {
                pairing.edited.push((to.clone(), [index, other]))
            }
            _ => pairing
                .contested
                .extend([&x.from, &x.to, &y.to].into_iter().flatten().cloned()),
        }
    }
    for (own, other) in [(0, 1), (1, 0)] {
        let theirs = changes[other].iter();
        let theirs: HashMap<_, _> = theirs
            .filter_map(|it| Some((it.to.as_deref()?, &it.from)))
            .collect();
        let moved = moved_folders(changes[other]);
        for change in changes[own] {
            let Some(path) = change.to.as_deref() else {
                continue;
            };
            let is_rival = |from: &&Option<String>| from.is_none() || **from != change.from;
            if theirs.get(path).is_some_and(is_rival) {
                pairing.contested.insert(path.to_owned());
            }
            for parent in parents(path) {
                // A file where the other has a folder.
                if theirs.contains_key(parent) {
                    pairing
                        .contested
                        .extend([parent.to_owned(), path.to_owned()]);
                }
                // A new file in a folder that the other moved away.
                if let Some(places) = moved.get(parent).filter(|_| change.from != change.to)
                    && !has_folder(other, parent)?
                {
                    let rest = &path[parent.len() + 1..];
                    let there = places.iter().map(|place| format!("{place}/{rest}"));
                    pairing
                        .contested
                        .extend(there.map(|it| it.trim_start_matches('/').to_owned()));
                    pairing.contested.insert(path.to_owned());
                    break;
                }
            }
        }
    }
    pairing
        .edited
        .retain(|(path, _)| !pairing.contested.contains(path));
    Ok(pairing)
}

/// Innermost first.
fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// The folders that files left, each with the folders that they went to.
fn moved_folders(changes: &[PathChange]) -> HashMap<&str, BTreeSet<&str>> {
    let mut moved: HashMap<_, BTreeSet<_>> = HashMap::new();
    for (from, to) in changes
        .iter()
        .filter_map(|it| it.from.as_ref().zip(it.to.as_ref()))
    {
        let (mut from, mut to) = (folder(from), folder(to));
        while from != to && !from.is_empty() {
            moved.entry(from).or_default().insert(to);
            if from.rsplit('/').next() != to.rsplit('/').next() {
                break;
            }
            (from, to) = (folder(from), folder(to));
        }
    }
    moved
}
