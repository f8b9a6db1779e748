//! Conflict markers that the source itself committed, in an earlier merge of its own.

use bstr::ByteSlice;
use umpire_contracts::{FindingKind, Sides};

use super::changed::{Changed, finding};
use crate::trees::{Finding, TreeError, Version};

const OPENING: &str = "<<<<<<< ";

/// Markers may be a test's data or an example. So where a grammar can tell, they count only if
/// they break the file's syntax, or stand in prose outside a code fence. Plain text may hold anything.
pub(super) fn brought(file: &Changed<'_>) -> Result<Option<Finding>, TreeError> {
    let (format, path) = (file.format(), file.shown_path());
    if format.language().is_none() && format.genre().is_prose() {
        return Ok(None);
    }
    let merged = file.text(Version::Merged)?.unwrap_or_default();
    let count = |text| openings(text).count();
    if !merged.contains_str("\n>>>>>>> ") {
        return Ok(None);
    }
    let target = file.text(Version::Target)?.unwrap_or_default();
    if count(merged) <= count(target) {
        return Ok(None);
    }
    let place = if format.language().is_none() {
        openings(merged).next()
    } else if format.genre().is_prose() {
        openings(merged).find(|&at| format.left_open(&merged[..at]).is_some_and(|it| it.1 == 0))
    } else {
        let parents = Sides {
            base: target,
            target,
            source: target,
        };
        let faults = umpire_merge::faults(path, parents, merged, file.limits);
        let mut faults = faults.map_err(TreeError::in_file(path))?.into_iter();
        let is_broken = faults.any(|it| it.hazard.finding() == Some(FindingKind::Syntax));
        openings(merged).next().filter(|_| is_broken)
    };
    Ok(place.map(|at| {
        let line = 1 + merged[..at].find_iter("\n").count();
        let detail = format!("the source has committed conflict markers in {path} (line {line})");
        finding(detail, &[file], OPENING, Some(line))
    }))
}

fn openings(text: &[u8]) -> impl Iterator<Item = usize> {
    (text.find_iter(OPENING)).filter(|&at| at == 0 || text[at - 1] == b'\n')
}
