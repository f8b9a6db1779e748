//! Within one file: a name that one side uses, and whose variable, parameter, import or
//! definition the other took away.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{File, Link, Use};
use umpire_contracts::Side;
use umpire_syntax::Trait;
use umpire_syntax::symbols::{Definition, Imported, Kind, Owner};

use super::changed::Changed;
use super::uses::successors;
use super::{Checked, finding};
use crate::trees::{TreeError, Version};

pub(super) fn lost(file: &Changed<'_>, files: &[Changed<'_>], user: Side) -> Checked {
    let mover = user.other();
    if file.family().is_none() {
        return Ok(None);
    }
    let (Some(using), Some(moving)) = (file.edit(user)?, file.edit(mover)?) else {
        return Ok(None);
    };
    let suspects = using.used.intersection(&moving.dropped).collect_vec();
    if suspects.is_empty() {
        return Ok(None);
    }
    let Some(merged) = file.parsed(Version::Merged)? else {
        return Ok(None);
    };
    let is_suspect = |used: &Use<'_>| {
        let name = used.reference.name.trim_start_matches('@').as_bytes();
        used.reference.owner == Owner::Nothing
            && using.used.contains(name)
            && moving.dropped.contains(name)
            && !binding(*used).is_some_and(|found| found.is_local || !shadows(found))
    };
    let uses = merged.uses().filter(is_suspect);
    for used in uses.unique_by(|used| (&used.reference.name, used.reference.within)) {
        let Some(was) = former_binding(used, file, user)? else {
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

/// Where an import that nothing uses is an error, each side may have removed half of the uses.
pub(super) fn unused_import(file: &Changed<'_>) -> Checked {
    if !file.has(Trait::RefusesUnusedImports) {
        return Ok(None);
    }
    let edits = file.edit(Side::Target)?.zip(file.edit(Side::Source)?);
    let (Some((target, source)), Some(text)) = (edits, file.text(Version::Merged)?) else {
        return Ok(None);
    };
    for name in target.dropped.intersection(&source.dropped).sorted() {
        if !text.contains_str(format!("{name}\"")) || text.contains_str(format!("{name}.")) {
            continue;
        }
        let name = name.to_str_lossy();
        let merged = file.parsed(Version::Merged)?;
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

pub(super) fn line_of(used: Use<'_>) -> &[u8] {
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
fn former_binding<'f>(
    used: Use<'f>,
    file: &'f Changed<'_>,
    user: Side,
) -> Result<Option<&'f Definition>, TreeError> {
    let Some(parent) = file.parsed(user.into())? else {
        return Ok(None);
    };
    let bindings: Option<Vec<_>> = counterparts(used, parent)
        .into_iter()
        .map(binding)
        .collect();
    let bindings = bindings.unwrap_or_default();
    let Some(now) = binding(used) else {
        return Ok(bindings.first().copied());
    };
    // The use would still compile, and quietly read the field that its variable used to hide.
    let was_hidden = parent
        .defining(&now.name)
        .any(|old| old.definition.container == now.container);
    let were_local = bindings.iter().all(|found| found.is_local);
    Ok(bindings
        .first()
        .copied()
        .filter(|_| was_hidden && were_local))
}

pub(super) fn is_unread(used: Use<'_>) -> bool {
    let symbols = &used.file.symbols;
    let at = used.reference.offset;
    let around = used
        .reference
        .within
        .map(|index| symbols.definitions[index].range.clone());
    let around = around.unwrap_or(at..at + 1);
    (symbols.unread.iter()).any(|unread| unread.start < around.end && around.start <= unread.end)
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
        file.parsed(mover.other().into())?,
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
