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
    let shared: Vec<_> = files
        .iter()
        .filter(|file| file.is_changed_by_both())
        .collect();
    if let Some(finding) = first_in_parallel(&shared, |file| in_one_file(file, &files))? {
        return Ok(Some(finding));
    }
    if let Some(finding) = duplicates::in_one_package(&files)? {
        return Ok(Some(finding));
    }
    first(Side::BOTH, |user| uses::broken(&files, user))
}

fn in_one_file(file: &Changed<'_>, files: &[Changed<'_>]) -> Checked {
    if let Some(finding) = duplicates::among_siblings(file)? {
        return Ok(Some(finding));
    }
    if let Some(finding) = bindings::unused_import(file)? {
        return Ok(Some(finding));
    }
    first(Side::BOTH, |user| bindings::lost(file, files, user))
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
