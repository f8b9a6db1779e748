//! Faults that exist only in the merged tree, though git may have merged every line cleanly.
//!
//! Most changed files have nothing to do with the other side, so each check first compares words
//! and lines ([`clues`]), and parses a file only when they leave a suspicion.

mod bindings;
mod changed;
mod clues;
mod duplicates;
mod uses;

use umpire_contracts::Side;
use umpire_syntax::Limits;

use crate::parallel;
use crate::trees::{Finding, TreeError, Trees};
use changed::Changed;

type Checked = Result<Option<Finding>, TreeError>;

/// The first name that the merge defines twice, or uses in a way that no longer holds.
pub fn check(trees: &dyn Trees, limits: Limits) -> Checked {
    let files = Changed::all(trees, limits);
    let in_file = |file| {
        let lost = Side::BOTH.map(|user| Check::Bindings(file, user));
        [Check::Siblings(file), Check::Imports(file)]
            .into_iter()
            .chain(lost)
    };
    let shared = files.iter().filter(|file| file.is_changed_by_both());
    let checks = shared
        .flat_map(in_file)
        .chain([Check::Package])
        .chain(Side::BOTH.map(Check::Uses));
    let run = |check: &Check<'_, '_>| match *check {
        Check::Siblings(file) => duplicates::among_siblings(file),
        Check::Imports(file) => bindings::unused_import(file),
        Check::Bindings(file, user) => bindings::lost(file, &files, user),
        Check::Package => duplicates::in_one_package(&files),
        Check::Uses(user) => uses::broken(&files, user),
    };
    let checks: Vec<_> = checks.collect();
    match files.len() {
        0 | 1 => first(&checks, run),
        _ => first_in_parallel(&checks, run),
    }
}

/// Where there is a side, it is the one whose new uses are followed.
enum Check<'f, 'a> {
    Siblings(&'f Changed<'a>),
    Imports(&'f Changed<'a>),
    Bindings(&'f Changed<'a>, Side),
    Package,
    Uses(Side),
}

fn first<T>(items: impl IntoIterator<Item = T>, check: impl FnMut(T) -> Checked) -> Checked {
    let mut results = items.into_iter().map(check);
    results.find_map(Result::transpose).transpose()
}

/// The same result as [`first`], for checks that may each parse a file.
fn first_in_parallel<T: Sync>(items: &[T], check: impl Fn(&T) -> Checked + Sync) -> Checked {
    let stops = |item: &T| check(item).transpose().map_or(Ok(()), Err);
    parallel::try_map(items, stops).err().transpose()
}

fn finding(detail: String, files: &[&Changed<'_>]) -> Finding {
    let mut paths: Vec<_> = files.iter().map(|file| file.shown_path().clone()).collect();
    paths.dedup();
    Finding { detail, paths }
}

#[cfg(test)]
mod tests;
