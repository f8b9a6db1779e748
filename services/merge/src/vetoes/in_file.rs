//! The vetoes that read a whole file, which need no plan and so serve for any merge of it.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Outline;
use umpire_syntax::{Format, Limits, ParseError};

use super::duplicates::Strictness;
use super::{changelog, duplicates, order, parse, series, slots};
use crate::diff::changes;
use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::Hazard;

/// Something wrong in a merged file that neither parent had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// From 1: where the file breaks, or else where the run of new lines with the fault starts.
    pub line: Option<usize>,
    pub hazard: Hazard,
}

/// What the vetoes find in `merged`, whoever wrote it.
pub fn faults(
    path: &[u8],
    parents: Sides<&[u8]>,
    merged: &[u8],
    limits: Limits,
) -> Result<Vec<Fault>, ParseError> {
    let format = Format::of(path, merged);
    let read = |ranges: &[_]| Outline::around(format, merged.to_vec(), ranges, limits);
    faults_in(read, parents, merged, limits)
}

/// The same, where `read` gives the outline around the lines that a parent lacks.
pub(crate) fn faults_in(
    read: impl FnOnce(&[Range<usize>]) -> Result<Outline, ParseError>,
    parents: Sides<&[u8]>,
    merged: &[u8],
    limits: Limits,
) -> Result<Vec<Fault>, ParseError> {
    let (lines, ranges): (Vec<_>, Vec<_>) = new_runs(parents, merged).into_iter().unzip();
    let mut outline = read(&ranges)?;
    if outline.is_partial() && outline.errors() > 0 {
        outline = Outline::whole(*outline.format(), merged.to_vec(), limits)?;
    }
    let draft = Draft::new(Arc::new(outline), ranges);
    let parents = Parents::new(parents.map(<[u8]>::to_vec), draft.outline.clone());
    let whole = parse::of_file(&parents, &draft.outline)?.map(|hazard| Fault {
        line: parse::line_of(&hazard, &draft),
        hazard,
    });
    let placed = lines
        .into_iter()
        .zip(hazards(&parents, &draft, Strictness::Broken)?);
    let placed = placed.filter_map(|(line, hazard)| {
        Some(Fault {
            line: Some(line),
            hazard: hazard?,
        })
    });
    Ok(placed
        .unique_by(|fault| fault.hazard.clone())
        .chain(whole)
        .collect())
}

/// For each hunk, why what a draft has in it is unsafe.
pub(super) fn hazards(
    parents: &Parents,
    draft: &Draft,
    strictness: Strictness,
) -> Result<Vec<Option<Hazard>>, ParseError> {
    let mut found = vec![None; draft.hunks.len()];
    let mut veto = |hunk: usize, hazard: Hazard| _ = found[hunk].get_or_insert(hazard);
    let mut repeats = Vec::new();
    draft.outline.visit(&draft.hunks, |scope, parts| {
        repeats.extend(duplicates::repeats(draft, scope, parts, strictness));
        duplicates::numbers(parents, draft, parts, strictness, &mut veto);
        if strictness == Strictness::Doubtful {
            duplicates::spellings(parents, draft, parts, &mut veto);
        }
        order::misplaced(parents, draft, parts, strictness, &mut veto);
        order::invented(parents, draft, parts, &mut veto);
    });
    duplicates::new_repeats(parents, repeats, strictness, &mut veto)?;
    series::claimed_twice(parents, draft, strictness, &mut veto);
    series::continued_twice(parents, draft, &mut veto);
    // Of a merged file, the whole-tree checks know more.
    if strictness == Strictness::Doubtful {
        slots::shifted(parents, draft, &mut veto);
    }
    changelog::misplaced(parents, draft, &mut veto);
    Ok(found)
}

/// The runs of lines in `merged` that either parent lacks, each with the number of its first.
fn new_runs(parents: Sides<&[u8]>, merged: &[u8]) -> Vec<(usize, Range<usize>)> {
    let ends = merged.lines_with_terminator().scan(0, |at, line| {
        *at += line.len();
        Some(*at)
    });
    let starts = std::iter::once(0).chain(ends).collect_vec();
    let changed = Side::BOTH
        .into_iter()
        .flat_map(|side| changes(parents[side].lines(), merged.lines()));
    let runs = changed
        .map(|change| change.new)
        .filter(|run| !run.is_empty());
    let joined =
        runs.sorted_by_key(|run| run.start)
            .coalesce(|one, next| match next.start <= one.end {
                true => Ok(one.start..one.end.max(next.end)),
                false => Err((one, next)),
            });
    joined
        .map(|run| (run.start + 1, starts[run.start]..starts[run.end]))
        .collect()
}
