//! Within one file that both sides changed, in places too far apart for git to notice.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{FindingKind, Side, Sides};
use umpire_merge::Hazard;
use umpire_syntax::outline::words::terms;
use umpire_syntax::{Format, Trait};

use super::changed::Changed;
use super::search::{Checked, finding};
use crate::trees::{Finding, TreeError, Version};

/// In bytes. A larger file is parsed only if the sides seem to add one name or number.
const ALWAYS_READ: usize = 50_000;
/// A shorter word is on many lines by chance.
const SHORTEST_NAME: usize = 4;

/// What would have struck the merged file, had it been an option, with what a review makes of that.
pub(super) fn vetoed(
    file: &Changed<'_>,
) -> Result<Option<(Option<FindingKind>, Finding)>, TreeError> {
    let (Some(target), Some(source)) = (file.edit(Side::Target)?, file.edit(Side::Source)?) else {
        return Ok(None);
    };
    let versions = Sides {
        base: Version::Base,
        target: Version::Target,
        source: Version::Source,
    };
    let texts = versions.try_map(|version| file.text(version))?;
    let (Ok(parents), Some(merged)) = (
        texts.try_map(|text| text.ok_or(())),
        file.text(Version::Merged)?,
    ) else {
        return Ok(None);
    };
    let has_clue = !target.defined.is_disjoint(&source.defined)
        || !target.numbers.is_disjoint(&source.numbers);
    let is_new = merged != parents.target && merged != parents.source;
    if !is_new || merged.len() > ALWAYS_READ && !has_clue {
        return Ok(None);
    }
    let path = file.shown_path();
    let faults = umpire_merge::faults(path, parents, merged, file.limits)
        .map_err(TreeError::in_file(path))?;
    // What only seems to come in pairs is too weak a sign against a merge that git found clean.
    let hazards = faults.into_iter().map(|fault| fault.hazard);
    Ok(hazards
        .filter(|hazard| !matches!(hazard, Hazard::Unmatched(_)))
        .min_by_key(|hazard| hazard.finding().is_none())
        .map(|hazard| {
            let kind = hazard.finding();
            let detail = match hazard {
                Hazard::Twice(name) => {
                    format!("both sides add {name} to {path}, so it would appear twice")
                }
                hazard => format!("with both sides' changes to {path}, {hazard}"),
            };
            (kind, finding(detail, &[file]))
        }))
}

/// Where there are no symbols, words still speak: one side takes a name's definition and every use
/// of it out of the file, and the other uses it anew.
pub(super) fn lost_word(file: &Changed<'_>, user: Side) -> Checked {
    let (mover, path) = (user.other(), file.shown_path());
    let Some(moved) = file.text(mover.into())?.filter(|_| file.family().is_none()) else {
        return Ok(None);
    };
    let (Some(using), Some(moving)) = (file.edit(user)?, file.edit(mover)?) else {
        return Ok(None);
    };
    let format = Format::of(path, moved);
    if format.genre().is_prose() || format.has(Trait::FixedWords) {
        return Ok(None);
    }
    let mut suspects = using.used.intersection(&moving.disturbed).sorted();
    let lost = suspects.find(|name| {
        name.len() >= SHORTEST_NAME
            && !using.defined.contains(*name)
            && !terms(moved).any(|term| term == name.as_bytes())
    });
    Ok(lost.map(|name| {
        finding(
            format!("the {user} uses `{name}` in {path}, but the {mover} removed or renamed it"),
            &[file],
        )
    }))
}
