//! The files that a review is about, each followed through its renames.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bstr::{BString, ByteSlice};
use umpire_contracts::{Side, Sides};

use crate::stop::Stop;
use crate::trees::Version;
use crate::view::{Identity, View};

/// A file that conflicted, or that the resolution has otherwise than git's merge.
pub(super) struct Subject {
    /// Where the resolution has it, or else where the merge did.
    pub(super) path: BString,
    /// Where each version has it, if it does.
    pub(super) paths: Sides<BString>,
    pub(super) sides: Sides<Option<Identity>>,
    pub(super) result: Option<Identity>,
    /// The path of its text conflict, if it has one.
    pub(super) conflict: Option<BString>,
}

pub(super) fn all(view: &dyn View) -> Result<Vec<Subject>, Stop> {
    let mut renamed = [HashMap::new(), HashMap::new()];
    let mut origins = HashMap::new();
    for (side, changes) in Side::BOTH.into_iter().zip(view.both_changes()?) {
        for change in changes {
            if let Some(old) = &change.old_path {
                renamed[side as usize].insert(old, &change.path);
                origins.insert(&change.path, old);
            }
        }
    }
    let conflicts = view.conflicts();
    let named: BTreeSet<&BString> = conflicts.paths().chain(view.departures()).collect();
    let mut by_origin: BTreeMap<&BString, Vec<&BString>> = BTreeMap::new();
    for path in named {
        let origin = origins.get(path).copied().unwrap_or(path);
        by_origin.entry(origin).or_default().push(path);
    }
    let subject = |(origin, named): (&BString, Vec<&BString>)| {
        let [target, source] = (renamed.each_ref()).map(|it| *it.get(origin).unwrap_or(&origin));
        let paths = Sides {
            base: origin,
            target,
            source,
        };
        let mut found = None;
        for &path in named.iter().chain(&[target, source]) {
            if let (None, Some(result)) = (&found, view.identity(Version::Merged, path.as_bstr())?)
            {
                found = Some((path, result));
            }
        }
        let (path, result) = found.unzip();
        let at = Version::PARENTS.zip(paths);
        Ok(Subject {
            path: path.unwrap_or(named[0]).clone(),
            paths: paths.map(BString::clone),
            sides: at.try_map(|(version, path)| view.identity(version, path.as_bstr()))?,
            result,
            conflict: (conflicts.texts.iter().find(|text| named.contains(text))).cloned(),
        })
    };
    by_origin.into_iter().map(subject).collect()
}
