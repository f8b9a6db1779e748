//! What each side did at an open hunk, for whoever is to resolve it.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Cause, OpenHunk, Side, SideWork, Sides};

use super::fit;
use super::moved::{self, Vacated};
use super::reader::Reader;
use crate::ask::show;
use crate::parallel;
use crate::trees::Version;

/// In bytes, for one side of one hunk.
const LONGEST_DIFF: usize = 6000;

pub(crate) fn explain(reader: &Reader, open: &mut [OpenHunk]) {
    // A tool's output, or a file past a limit, says nothing to a reader.
    let is_code = |it: &&mut OpenHunk| it.cause.is_none_or(|it| it == Cause::UnsupportedConflict);
    let mut open = open.iter_mut().filter(is_code).collect_vec();
    let mut texts = Vec::new();
    for hunk in &mut open {
        let path = hunk.path.as_bytes().as_bstr();
        if !hunk.whole_file {
            texts.push(hunk.sides.clone().map(String::into_bytes));
            continue;
        }
        let is_there =
            Version::PARENTS.map(|it| matches!(reader.view.identity(it, path), Ok(Some(_))));
        let others = reader.view.conflicts().others.iter();
        let is_deletion = (others.filter(|it| it.kind.contains("delete")))
            .any(|it| it.paths.iter().any(|own| own == path));
        hunk.deleted_by = Side::BOTH
            .into_iter()
            .find(|&side| is_deletion && !is_there[side] && is_there[side.other()]);
        texts.push(Version::PARENTS.map(|it| reader.real(it, path).unwrap_or_default()));
    }
    let homes = |side: Side| {
        let places = open
            .iter()
            .zip(&texts)
            .map(|(hunk, texts): (_, &Sides<Vec<u8>>)| Vacated {
                path: hunk.path.as_bytes().as_bstr(),
                base: &texts.base,
                own: &texts[side],
            });
        moved::homes(reader, side, side.into(), &places.collect_vec())
    };
    let (targets, sources) = parallel::join(|| homes(Side::Target), || homes(Side::Source));
    for (side, homes) in [(Side::Target, targets), (Side::Source, sources)] {
        for ((hunk, texts), home) in open.iter_mut().zip(&texts).zip(homes) {
            let path = hunk.path.as_bytes().as_bstr();
            let diff = match hunk.whole_file {
                _ if hunk.deleted_by == Some(side) => String::new(),
                true => reader.diff(side, path).unwrap_or_default(),
                false => {
                    let [old, new] =
                        [&texts.base, &texts[side]].map(|it| reader.mask.hide_bytes(it));
                    show::change(&old, &new)
                }
            };
            let commits = reader.view.subjects(side, path);
            hunk.work.push(SideWork {
                side,
                commits: commits.iter().map(|it| reader.remark(it)).collect(),
                diff: fit::cut(&diff, LONGEST_DIFF),
                moved_to: home.map(|it| format!("{}:{}", it.path, it.lines.start + 1)),
            });
        }
    }
}
