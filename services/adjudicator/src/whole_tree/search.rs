//! What every check returns, and the ways to stop at its first finding.

use super::changed::Changed;
use crate::parallel;
use crate::trees::{Finding, TreeError};

pub(super) type Checked = Result<Option<Finding>, TreeError>;

pub(super) fn first<T>(
    items: impl IntoIterator<Item = T>,
    check: impl FnMut(T) -> Checked,
) -> Checked {
    let mut results = items.into_iter().map(check);
    results.find_map(Result::transpose).transpose()
}

/// The same result as [`first`], for checks that may each parse a file.
pub(super) fn first_in_parallel<T: Sync>(
    items: &[T],
    check: impl Fn(&T) -> Checked + Sync,
) -> Checked {
    let stops = |item: &T| check(item).transpose().map_or(Ok(()), Err);
    parallel::try_map(items, stops).err().transpose()
}

pub(super) fn finding(detail: String, files: &[&Changed<'_>]) -> Finding {
    let mut paths: Vec<_> = files.iter().map(|file| file.shown_path().clone()).collect();
    paths.dedup();
    Finding { detail, paths }
}
