//! Paths that git merges without complaint and that cannot live together: names that differ only
//! in letter case, and migrations or records that share a number.

mod migration;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;

/// Two entries of one folder that the merge brings together for the first time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathCollision {
    pub kind: Kind,
    /// The file or folder that came from the target.
    pub target: BString,
    /// The file or folder that came from the source.
    pub source: BString,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    LetterCase,
    /// Holds the number, without leading zeros.
    MigrationNumber(String),
    /// The same for a decision record or a proposal.
    RecordNumber(String),
}

/// The trees whose folders [`find`] may list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tree {
    Target,
    Source,
    Merged,
}

/// The collisions that neither parent had.
///
/// The two lists hold the files that each side added since the base, new names of renames
/// included. `list` gives the names of the files and folders directly in a folder (`""` is the
/// root), or nothing if there is no such folder. It is called only to confirm a suspect.
pub fn find<E>(
    target_added: &[impl AsRef<[u8]>],
    source_added: &[impl AsRef<[u8]>],
    mut list: impl FnMut(Tree, &BStr) -> Result<Vec<BString>, E>,
) -> Result<Vec<PathCollision>, E> {
    let from_target = slots(target_added);
    let mut collisions = Vec::new();
    for (slot, source_names) in slots(source_added) {
        let Some(target_names) = from_target.get(&slot) else {
            continue;
        };
        let suspects = (target_names.iter().copied())
            .cartesian_product(source_names.iter().copied())
            .filter(|(a, b)| slot.kind.separates(a, b));
        if suspects.clone().next().is_none() {
            continue;
        }
        let target = list(Tree::Target, slot.folder)?;
        let source = list(Tree::Source, slot.folder)?;
        let merged = list(Tree::Merged, slot.folder)?;
        let mut confirmed = suspects.filter(|(a, b)| {
            let has_both = |names: &[BString]| {
                names.iter().any(|name| name == a) && names.iter().any(|name| name == b)
            };
            has_both(&merged) && !has_both(&target) && !has_both(&source)
        });
        collisions.extend(confirmed.next().map(|(a, b)| PathCollision {
            kind: slot.kind.clone(),
            target: join(slot.folder, a),
            source: join(slot.folder, b),
        }));
    }
    Ok(collisions)
}

impl fmt::Display for PathCollision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, source, .. } = self;
        write!(f, "the target's {target} and the source's {source} ")?;
        match &self.kind {
            Kind::LetterCase => {
                f.write_str("differ only in letter case, so macOS and Windows cannot hold both")
            }
            Kind::MigrationNumber(number) => write!(f, "are both migration number {number}"),
            Kind::RecordNumber(number) => write!(f, "are both record number {number}"),
        }
    }
}

impl Kind {
    /// Whether two names in one slot are two things, and not parts of the same one.
    fn separates(&self, a: &BStr, b: &BStr) -> bool {
        match self {
            Kind::LetterCase => a != b,
            Kind::MigrationNumber(_) | Kind::RecordNumber(_) => {
                migration::title(a) != migration::title(b)
            }
        }
    }
}

/// A place in a folder that only one thing may take.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Slot<'a> {
    folder: &'a BStr,
    kind: Kind,
    /// The name in lower case; empty for a migration, whose number says it all.
    folded: Vec<u8>,
}

fn slots(paths: &[impl AsRef<[u8]>]) -> BTreeMap<Slot<'_>, BTreeSet<&BStr>> {
    let mut slots = BTreeMap::<_, BTreeSet<_>>::new();
    for path in paths {
        let path = path.as_ref().as_bstr();
        let mut start = 0_usize;
        for name in path.split_str("/").map(BStr::new) {
            let folder = &path[..start.saturating_sub(1)];
            let mut take = |kind, folded| {
                let slot = Slot {
                    folder,
                    kind,
                    folded,
                };
                slots.entry(slot).or_default().insert(name);
            };
            take(Kind::LetterCase, name.to_lowercase());
            if let Some(number) = migration::number(folder, name, path) {
                take(Kind::MigrationNumber(number), Vec::new());
            }
            if let Some(number) = migration::record_number(folder, name) {
                take(Kind::RecordNumber(number), Vec::new());
            }
            start += name.len() + 1;
        }
    }
    slots
}

fn join(folder: &BStr, name: &BStr) -> BString {
    if folder.is_empty() {
        name.into()
    } else {
        bstr::join("/", [folder, name]).into()
    }
}
