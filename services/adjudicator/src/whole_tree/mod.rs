//! Faults that exist only in the merged tree, though git may have merged every line cleanly.
//!
//! Most changed files have nothing to do with the other side, so each check first compares words
//! and lines ([`edit`]), and parses a file only when they leave a suspicion.

mod chains;
mod changed;
mod columns;
mod dangling;
mod duplicates;
mod edit;
mod in_file;
mod markers;
mod numbers;
mod store;
mod tallies;
mod upgrades;

use bstr::BString;
use itertools::Itertools;
use umpire_contracts::{FindingKind, Side};
use umpire_syntax::Limits;

use crate::parallel;
use crate::trees::{Finding, TreeError, Trees};
use changed::Changed;
use dangling::Scene;
use store::Store;

enum Check<'f, 'a> {
    Vetoes(&'f Changed<'a>),
    Markers(&'f Changed<'a>),
    Numbers(&'f Changed<'a>),
    Imports(&'f Changed<'a>),
    Duplicates,
    /// Those that the side uses.
    Columns(Side),
    /// What one side took from the file.
    Taken(&'f Scene<'f, 'a>, &'f Changed<'a>),
}

/// All that the checks find. One with no kind only warns, and one with no name either says what
/// was not checked. The vetoes are left out for the files that a review reads itself.
pub(crate) fn findings(
    trees: &dyn Trees,
    limits: Limits,
    is_reviewed: impl Fn(&BString) -> bool,
) -> Result<Vec<(Option<FindingKind>, Finding)>, TreeError> {
    let store = Store::default();
    let files = Changed::all(trees, limits, &store);
    let scenes = [
        Scene::of(&files, Side::Target)?,
        Scene::of(&files, Side::Source)?,
    ];
    let mut checks = Vec::new();
    for file in files.iter().filter(|file| file.is_changed_by_both()) {
        checks.extend((!is_reviewed(file.shown_path())).then_some(Check::Vetoes(file)));
        checks.extend([Check::Imports(file), Check::Numbers(file)]);
    }
    let brought = files.iter().filter(|file| file.is_changed_by(Side::Source));
    checks.extend(brought.map(Check::Markers).chain([Check::Duplicates]));
    checks.extend(Side::BOTH.map(Check::Columns));
    for scene in &scenes {
        checks.extend(scene.homes().map(|home| Check::Taken(scene, home)));
    }
    let run = |check: &Check<'_, '_>| {
        let (kind, found) = match *check {
            Check::Vetoes(file) => return in_file::vetoed(file),
            Check::Markers(file) => {
                return Ok(Vec::from_iter(markers::brought(file)?.map(|it| (None, it))));
            }
            Check::Numbers(file) => {
                let found = [
                    numbers::raised_alike(file, &files)?,
                    tallies::outgrown(file)?,
                ];
                (FindingKind::Dangling, found.concat())
            }
            Check::Imports(file) => (FindingKind::Dangling, in_file::unused_imports(file)?),
            Check::Columns(user) => (FindingKind::Dangling, columns::withdrawn(&files, user)?),
            Check::Duplicates => (FindingKind::Duplicate, duplicates::all(&files)?),
            Check::Taken(scene, home) => (FindingKind::Dangling, dangling::from(scene, home)?),
        };
        Ok(found.into_iter().map(|it| (Some(kind), it)).collect())
    };
    let found = parallel::try_map(&checks, run)?.into_iter().flatten();
    let about = |(kind, it): &(_, Finding)| (*kind, it.paths.last().cloned(), it.name.clone());
    Ok(found.unique_by(about).collect())
}

#[cfg(test)]
mod tests;
