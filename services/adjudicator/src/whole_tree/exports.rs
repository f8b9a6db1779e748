//! Across files: an import that one side adds, of what the other side no longer exports. The
//! definition may well be where it was, so following names does not find it.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use once_cell::unsync::OnceCell;
use umpire_collisions::names::{self, File, Link};
use umpire_contracts::Side;
use umpire_syntax::Format;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Bond, Tie};
use umpire_syntax::symbols::Imported;

use super::changed::Changed;
use super::search::{Checked, finding, first};
use super::ties::ties;
use crate::trees::{TreeError, Version};

const DEFAULT: &str = "default";

pub(super) fn withdrawn(files: &[Changed<'_>], user: Side) -> Checked {
    let mover = user.other();
    let is_module = |file: &Changed<'_>| {
        let format = Format::of(file.shown_path(), b"");
        format.showing(&[Bond::Exports]).is_some()
    };
    let users = files
        .iter()
        .filter(|it| it.is_changed_by(user) && is_module(it));
    let users = users.collect_vec();
    let homes = files
        .iter()
        .filter(|it| it.is_changed_by(mover) && !users.is_empty());
    first(homes, |home| {
        let Some(path) = home.path(user.into()) else {
            return Ok(None);
        };
        // A style sheet or a picture has no names, and is imported as a whole.
        let is_lost_asset = home.family().is_none() && home.path(Version::Merged) != Some(path);
        let suspects = match is_module(home) {
            true => suspects(home, mover)?,
            false => Vec::new(),
        };
        if !is_lost_asset && suspects.is_empty() {
            return Ok(None);
        }
        let (path, gone) = (path.to_str_lossy(), OnceCell::new());
        first(&users, |file| {
            let lost = if is_lost_asset {
                imports_anew(file, user, &path)?.then(|| "it".to_owned())
            } else if may_import(file, user, &path, &suspects)? {
                let gone = gone.get_or_try_init(|| no_longer_exported(home, user))?;
                newly_imported(file, user, &path, gone)?.map(|it| format!("its export `{it}`"))
            } else {
                None
            };
            Ok(lost.map(|lost| {
                let place = file.shown_path();
                let detail = format!("the {user} imports {path} in {place}, but the {mover} removed or renamed {lost}");
                finding(detail, &[home, file])
            }))
        })
    })
}

/// The names that `mover` may have stopped exporting, by the lines that it changed outside functions.
fn suspects<'f>(home: &'f Changed<'_>, mover: Side) -> Result<Vec<&'f [u8]>, TreeError> {
    let texts = home
        .text(mover.other().into())?
        .zip(home.text(Version::Merged)?);
    let Some((edit, (before, after))) = home.edit(mover)?.zip(texts) else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    for run in edit.runs.iter().filter(|run| run.is_outer) {
        let dropped = run.dropped(before, after).collect_vec();
        if dropped.contains(&&b"export"[..]) {
            let lines = before[run.before.clone()].lines();
            found.extend(lines.filter(|it| it.starts_with(b"export")).flat_map(terms));
        }
        found.extend(dropped);
    }
    // A name that is still declared with `export` is none of them.
    let kept = after.lines().filter(|it| it.starts_with(b"export"));
    let heads = kept.flat_map(|line| line.split(|byte| b"(=:<{".contains(byte)).next());
    let kept: HashSet<_> = heads.flat_map(terms).collect();
    found.retain(|name| !kept.contains(name));
    Ok(found.into_iter().unique().collect())
}

/// Whether `user` newly has one of the names in an import of something like `path`.
fn may_import(
    file: &Changed<'_>,
    user: Side,
    path: &str,
    names: &[&[u8]],
) -> Result<bool, TreeError> {
    let (Some(edit), Some(text)) = (file.edit(user)?, file.text(Version::Merged)?) else {
        return Ok(false);
    };
    let mut used = names
        .iter()
        .filter(|it| **it == DEFAULT.as_bytes() || edit.used.contains(**it));
    let module = names::module_name(path);
    Ok(used.any(|name| {
        text.find_iter(module).any(|at| {
            let head = &text[..at];
            let start = ["import ", "export ", "const "].map(|word| head.rfind(word));
            let statement = &head[start.into_iter().flatten().max().unwrap_or(0)..];
            let line = statement.lines().next_back().unwrap_or_default();
            (line.contains_str("from ") || line.contains_str("require("))
                && (*name == DEFAULT.as_bytes() || terms(statement).contains(name))
        })
    }))
}

fn imports_anew(file: &Changed<'_>, user: Side, path: &str) -> Result<bool, TreeError> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let text = file.text(user.into())?.unwrap_or_default();
    if !text.contains_str(name) {
        return Ok(false);
    }
    let imports = |version| {
        let found = file.parsed(version)?.is_some_and(|it| {
            (it.symbols.imports.iter()).any(|import| leads_to(it, &import.module, path))
        });
        Ok::<_, TreeError>(found)
    };
    Ok(imports(Version::Merged)? && !imports(user.other().into())?)
}

fn no_longer_exported(home: &Changed<'_>, user: Side) -> Result<Vec<String>, TreeError> {
    let exports = |version| ties(home, version, &[Bond::Exports], None).map(HashSet::from_iter);
    let (old, new): (HashSet<Tie>, _) = (exports(user.into())?, exports(Version::Merged)?);
    let may_live_on = new.difference(&old).any(|tie| tie.noun == "any export");
    let gone = old.difference(&new).filter(|_| !may_live_on);
    Ok(gone.map(|tie| tie.name.clone()).collect())
}

fn newly_imported(
    file: &Changed<'_>,
    user: Side,
    path: &str,
    names: &[String],
) -> Result<Option<String>, TreeError> {
    if names.is_empty() {
        return Ok(None);
    }
    // If the other side has such an import too, something else must answer to it.
    let known = imported(file, user.other().into(), path)?;
    let wanted = imported(file, Version::Merged, path)?.into_iter();
    Ok(wanted
        .filter(|name| names.contains(name) && !known.contains(name))
        .min())
}

/// The names that a version of `file` takes from the module at `path`.
fn imported(file: &Changed<'_>, version: Version, path: &str) -> Result<Vec<String>, TreeError> {
    let Some(parsed) = file.parsed(version)? else {
        return Ok(Vec::new());
    };
    let named = parsed
        .symbols
        .imports
        .iter()
        .filter_map(|it| match &it.what {
            Imported::Name(name) => Some((it.module.clone(), name.clone())),
            _ => None,
        });
    let needs = ties(file, version, &[Bond::Needs], Some(&["import".to_owned()]))?;
    let defaults = (needs.into_iter().filter(|tie| tie.noun == "default export"))
        .map(|tie| (tie.name, DEFAULT.to_owned()));
    let own = named
        .chain(defaults)
        .filter(|(module, _)| leads_to(parsed, module, path));
    Ok(own.map(|(_, name)| name).collect())
}

fn leads_to(file: &File, module: &str, path: &str) -> bool {
    file.imports_path(module, path) == Link::Sure
}
