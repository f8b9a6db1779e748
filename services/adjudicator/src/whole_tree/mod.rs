//! Faults that exist only in the merged tree, though git may have merged every line cleanly.
//!
//! Most changed files have nothing to do with the other side, so each check first compares words
//! and lines ([`clues`]), and parses a file only when they leave a suspicion.

mod bindings;
mod changed;
mod clues;
mod counts;
mod duplicates;
mod exports;
mod in_file;
mod lookups;
mod search;
mod ties;
mod uses;

use bstr::BString;
use umpire_contracts::{FindingKind, Side};
use umpire_syntax::Limits;

use crate::parallel;
use crate::trees::{Finding, TreeError, Trees};
use changed::{Allowance, Changed};
use search::Checked;

/// Where there is a side, it is the one whose new uses are followed.
enum Check<'f, 'a> {
    Vetoes(&'f Changed<'a>),
    Imports(&'f Changed<'a>),
    Bindings(&'f Changed<'a>, Side),
    Words(&'f Changed<'a>, Side),
    Counts(&'f Changed<'a>),
    Package,
    FolderClaims,
    Uses(Side),
    Exports(Side),
    Needs(Side),
}

/// The first name that the merge defines twice, or uses in a way that no longer holds.
pub fn check(trees: &dyn Trees, limits: Limits) -> Result<Option<Finding>, TreeError> {
    let allowance = Allowance::default();
    let files = Changed::all(trees, limits, &allowance);
    let run = |check: &Check<'_, '_>| check.run(&files);
    match files.len() {
        0 | 1 => search::first(&Check::all(&files), run),
        _ => search::first_in_parallel(&Check::all(&files), run),
    }
}

/// The first finding of each check on each file, for a review, with no kind if it only warns. The
/// vetoes are left out for the files that the review reads itself.
pub(crate) fn findings(
    trees: &dyn Trees,
    limits: Limits,
    is_reviewed: impl Fn(&BString) -> bool,
) -> Result<Vec<(Option<FindingKind>, Finding)>, TreeError> {
    let allowance = Allowance::default();
    let files = Changed::all(trees, limits, &allowance);
    let run = |check: &Check<'_, '_>| {
        let kind = match check {
            Check::Vetoes(file) => return in_file::vetoed(file),
            Check::Package | Check::FolderClaims => FindingKind::Duplicate,
            _ => FindingKind::Dangling,
        };
        Ok(check.run(&files)?.map(|found| (Some(kind), found)))
    };
    let mut checks = Check::all(&files);
    checks.retain(|check| !matches!(check, Check::Vetoes(file) if is_reviewed(file.shown_path())));
    Ok(parallel::try_map(&checks, run)?
        .into_iter()
        .flatten()
        .collect())
}

impl<'f, 'a> Check<'f, 'a> {
    fn all(files: &'f [Changed<'a>]) -> Vec<Self> {
        let mut checks = Vec::new();
        for file in files.iter().filter(|file| file.is_changed_by_both()) {
            checks.extend([
                Check::Vetoes(file),
                Check::Imports(file),
                Check::Counts(file),
            ]);
            checks.extend(Side::BOTH.map(|user| Check::Bindings(file, user)));
            checks.extend(Side::BOTH.map(|user| Check::Words(file, user)));
        }
        checks.extend([Check::Package, Check::FolderClaims]);
        checks.extend(Side::BOTH.map(Check::Uses));
        checks.extend(Side::BOTH.map(Check::Exports));
        checks.extend(Side::BOTH.map(Check::Needs));
        checks
    }

    fn run(&self, files: &[Changed<'_>]) -> Checked {
        match *self {
            Check::Vetoes(file) => Ok(in_file::vetoed(file)?.map(|(_, found)| found)),
            Check::Imports(file) => bindings::unused_import(file),
            Check::Bindings(file, user) => bindings::lost(file, files, user),
            Check::Words(file, user) => in_file::lost_word(file, user),
            Check::Counts(file) => counts::stale(file, files),
            Check::Package => duplicates::in_one_package(files),
            Check::FolderClaims => ties::claimed_twice(files),
            Check::Uses(user) => uses::broken(files, user),
            Check::Exports(user) => exports::withdrawn(files, user),
            Check::Needs(user) => ties::unmet(files, user),
        }
    }
}

#[cfg(test)]
mod tests;
