//! Within one file: a name that one side uses, and whose variable, parameter, import or
//! definition the other took away.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use once_cell::unsync::OnceCell;
use umpire_collisions::names::{File, Link, Use};
use umpire_contracts::Side;
use umpire_syntax::symbols::{Definition, Imported, Kind, Owner};
use umpire_syntax::{Format, Trait};

use super::changed::Changed;
use super::clues::Run;
use super::lookups::{is_unread, successors};
use super::search::{Checked, finding};
use crate::trees::{TreeError, Version};

/// Bytes of the merged file, and names in them.
type Suspects<'f> = (Range<usize>, HashSet<&'f [u8]>);

pub(super) fn lost(file: &Changed<'_>, files: &[Changed<'_>], user: Side) -> Checked {
    let mover = user.other();
    let suspects = suspects(file, user)?;
    let ranges = suspects
        .iter()
        .map(|(range, _)| range.clone())
        .collect_vec();
    let Some(merged) = (!ranges.is_empty())
        .then(|| file.around(&ranges))
        .transpose()?
        .flatten()
    else {
        return Ok(None);
    };
    let parent = OnceCell::new();
    let is_suspect = |used: &Use<'_>| {
        let name = used.reference.name.trim_start_matches('@').as_bytes();
        let next =
            suspects.get(suspects.partition_point(|(range, _)| range.end <= used.reference.offset));
        used.reference.owner == Owner::Nothing
            && next.is_some_and(|(range, names)| {
                range.start <= used.reference.offset && names.contains(name)
            })
            && !binding(*used).is_some_and(|found| found.is_local || !shadows(found))
    };
    let uses = merged.uses().filter(is_suspect);
    for used in uses.unique_by(|used| (&used.reference.name, used.reference.within)) {
        let parent = parent.get_or_try_init(|| -> Result<_, TreeError> {
            let text = file.text(user.into())?.unwrap_or_default();
            (merged.revised(&merged.path, text)).map_err(TreeError::in_file(file.shown_path()))
        })?;
        let Some(was) = parent
            .as_ref()
            .and_then(|parent| former_binding(used, parent))
        else {
            continue;
        };
        if is_unread(used) || is_explained(used, was, file, files, mover)? {
            continue;
        }
        let detail = format!(
            "the {user} uses `{}` in {} (line {}), but the {mover} removed or renamed that {}",
            was.name,
            file.shown_path(),
            used.reference.line,
            was.kind.noun()
        );
        return Ok(Some(finding(detail, &[file])));
    }
    Ok(None)
}

/// Each run of `user`'s new lines that has names which the other side dropped, in the same
/// function or outside of any.
fn suspects<'f>(file: &'f Changed<'_>, user: Side) -> Result<Vec<Suspects<'f>>, TreeError> {
    let mover = user.other();
    if file.family().is_none() {
        return Ok(Vec::new());
    }
    let edits = file.edit(user)?.zip(file.edit(mover)?);
    let (Some((using, moving)), Some(before), Some(text)) =
        (edits, file.text(user.into())?, file.text(Version::Merged)?)
    else {
        return Ok(Vec::new());
    };
    let functions = Format::of(file.shown_path(), text).functions(text);
    // A function's head, and whatever else stands before it, counts with its body.
    let units = |run: &Run| {
        let unit = |at: usize| functions.partition_point(|function| function.end < at);
        unit(run.after.start)..=unit(run.after.end)
    };
    // By the unit that each was dropped in, or by none if it was dropped for the whole file.
    let mut dropped = HashSet::new();
    for run in &moving.runs {
        let names = run
            .dropped(before, text)
            .filter(|name| using.used.contains(*name));
        let places = units(run).map(|unit| (!run.is_outer).then_some(unit));
        dropped.extend(names.cartesian_product(places));
    }
    let suspects = using.runs.iter().map(|run| {
        let is_suspect = |name: &&[u8]| {
            units(run)
                .map(Some)
                .chain([None])
                .any(|unit| dropped.contains(&(*name, unit)))
        };
        (
            run.after.clone(),
            run.used(text).filter(is_suspect).collect::<HashSet<_>>(),
        )
    });
    Ok(suspects.filter(|(_, names)| !names.is_empty()).collect())
}

/// Where an import that nothing uses is an error, each side may have removed half of the uses.
pub(super) fn unused_import(file: &Changed<'_>) -> Checked {
    if !file.has(Trait::RefusesUnusedImports) {
        return Ok(None);
    }
    let Some(text) = file.text(Version::Merged)? else {
        return Ok(None);
    };
    let dropped = |side: Side| -> Result<BTreeSet<&[u8]>, TreeError> {
        let before = file.text(side.other().into())?.unwrap_or_default();
        let runs = file.edit(side)?.into_iter().flat_map(|edit| &edit.runs);
        Ok(runs.flat_map(|run| run.dropped(before, text)).collect())
    };
    for name in dropped(Side::Target)?.intersection(&dropped(Side::Source)?) {
        let name = name.as_bstr();
        if !text.contains_str(format!("{name}\"")) || text.contains_str(format!("{name}.")) {
            continue;
        }
        let name = name.to_str_lossy();
        let merged = file.definitions(Version::Merged)?;
        let mut named = merged.into_iter().flat_map(|merged| merged.defining(&name));
        if named.any(|found| found.definition.kind == Kind::Import) {
            let path = file.shown_path();
            let detail = format!(
                "between them the sides remove every use of `{name}`, which {path} still imports"
            );
            return Ok(Some(finding(detail, &[file])));
        }
    }
    Ok(None)
}

fn binding(used: Use<'_>) -> Option<&Definition> {
    (used.file.symbols).binding(&used.reference.name, used.reference.offset)
}

/// Whether a use that loses its local variable could fall through to this.
fn shadows(outer: &Definition) -> bool {
    matches!(outer.kind, Kind::Field | Kind::Variable)
}

fn bare<'f>(file: &'f File, name: &'f str) -> impl Iterator<Item = Use<'f>> {
    let is_bare =
        move |used: &Use<'_>| used.reference.name == name && used.reference.owner == Owner::Nothing;
    file.uses().filter(is_bare)
}

fn line_of(used: Use<'_>) -> &[u8] {
    let (before, after) = used.file.text().split_at(used.reference.offset);
    let start = before.rfind_byte(b'\n').map_or(0, |at| at + 1);
    let end = before.len() + after.find_byte(b'\n').unwrap_or(after.len());
    used.file.text()[start..end].trim_ascii()
}

/// The same use in a parent: in the same definition, or else on the same line.
fn counterparts<'f>(used: Use<'f>, parent: &'f File) -> Vec<Use<'f>> {
    let within = used.within();
    let named = || bare(parent, &used.reference.name);
    let near = named()
        .filter(|other| other.within() == within)
        .collect_vec();
    match near.is_empty() {
        true => named()
            .filter(|other| line_of(*other) == line_of(used))
            .collect(),
        false => near,
    }
}

/// What the name meant to the side that wrote it, if the merge has lost that.
fn former_binding<'f>(used: Use<'f>, parent: &'f File) -> Option<&'f Definition> {
    let bindings: Option<Vec<_>> = counterparts(used, parent)
        .into_iter()
        .map(binding)
        .collect();
    let bindings = bindings.unwrap_or_default();
    let Some(now) = binding(used) else {
        return bindings.first().copied();
    };
    // The use would still compile, and quietly read the field that its variable used to hide.
    let was_hidden = parent
        .defining(&now.name)
        .any(|old| old.definition.container == now.container);
    let were_local = bindings.iter().all(|found| found.is_local);
    bindings
        .first()
        .copied()
        .filter(|_| was_hidden && were_local)
}

/// Whether the name now comes from somewhere that this file does not show.
fn is_explained(
    used: Use<'_>,
    was: &Definition,
    file: &Changed<'_>,
    files: &[Changed<'_>],
    mover: Side,
) -> Result<bool, TreeError> {
    let (Some(moved), Some(before)) = (
        file.parsed(mover.into())?,
        file.definitions(mover.other().into())?,
    ) else {
        return Ok(true);
    };
    let name = &used.reference.name;
    let is_free = |other: &Use<'_>| {
        binding(*other).is_none_or(|found| binding(used).is_some() && !found.is_local)
    };
    let is_used_freely = match was.is_local {
        true => counterparts(used, moved).iter().any(is_free),
        false => bare(moved, name).any(|other| is_free(&other)),
    };
    let globs = used
        .file
        .symbols
        .imports
        .iter()
        .filter(|import| import.what == Imported::All);
    let has_new_glob = globs
        .into_iter()
        .any(|glob| !before.symbols.imports.contains(glob));
    let may_be_inherited =
        was.signature.contains("@Override") || was.signature.contains("override ");
    if is_used_freely || may_be_inherited || (has_new_glob && !was.is_local) {
        return Ok(true);
    }
    if binding(used).is_some() {
        return Ok(false);
    }
    let mut elsewhere = successors(files, mover, name, used.file.language())?.into_iter();
    Ok(elsewhere.any(|found| {
        let is_inherited =
            found.definition.is_member && was.is_member && found.file.path != used.file.path;
        used.link(found) > Link::None || is_inherited
    }))
}
