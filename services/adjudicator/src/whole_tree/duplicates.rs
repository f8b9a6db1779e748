//! A name that each side defined, in two files of one package or two blocks of one type.

use std::collections::{BTreeMap, HashMap};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_collisions::names::{Defined, folder};
use umpire_contracts::Side;

use umpire_syntax::symbols::Kind;
use umpire_syntax::{Sharing, Trait};

use super::changed::Changed;
use super::lookups::is_always_built;
use super::search::{Checked, finding, first};
use crate::trees::{TreeError, Version};

pub(super) fn in_one_package(files: &[Changed<'_>]) -> Checked {
    let is_spread = |file: &&Changed<'_>| {
        file.shares(Sharing::Folder)
            || file.shares(Sharing::Linker)
            || file.has(Trait::SpreadMembers)
    };
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files.iter().filter(is_spread) {
        let place = folder(&file.shown_path().to_str_lossy()).to_owned();
        folders
            .entry((file.family(), place))
            .or_default()
            .push(file);
    }
    let is_shared = |files: &Vec<&Changed<'_>>| {
        let has = |side| files.iter().any(|file| file.is_changed_by(side));
        Side::BOTH.into_iter().all(has)
    };
    first(folders.into_values().filter(is_shared), |files| {
        in_one_folder(&files)
    })
}

fn in_one_folder(files: &[&Changed<'_>]) -> Checked {
    let mut by_target: HashMap<&BString, Vec<&Changed<'_>>> = HashMap::new();
    for &file in files {
        for name in file
            .edit(Side::Target)?
            .iter()
            .flat_map(|edit| &edit.defined)
        {
            by_target.entry(name).or_default().push(file);
        }
    }
    for &file in files {
        let names = file
            .edit(Side::Source)?
            .into_iter()
            .flat_map(|edit| &edit.defined);
        for name in names.filter(|name| by_target.contains_key(name)).sorted() {
            let name_text = name.to_str_lossy();
            if !may_be_new(file, Side::Source, name)? {
                continue;
            }
            for &other in &by_target[name] {
                if !may_be_new(other, Side::Target, name)? {
                    continue;
                }
                let mut rivals = added(other, Side::Target, &name_text)?;
                let own = added(file, Side::Source, &name_text)?;
                // Within one file, two that read alike cannot be told apart.
                if std::ptr::eq(file, other) && !rivals.is_empty() {
                    rivals.extend(rivals[0].file.defining(&name_text));
                }
                let mut pairs = own.iter().cartesian_product(&rivals);
                if let Some((own, _)) = pairs.find(|(own, rival)| clash(**own, **rival))
                    && (std::ptr::eq(file, other) || !is_entry_point(file, name)?)
                {
                    let detail = format!(
                        "both sides define `{}`, the target in {} and the source in {}",
                        own.definition.qualified_name(),
                        other.shown_path(),
                        file.shown_path()
                    );
                    return Ok(Some(finding(detail, &[other, file])));
                }
            }
        }
    }
    Ok(None)
}

/// Whether other C files in the folder define `name` already, as each of a set of plug-ins does.
fn is_entry_point(file: &Changed<'_>, name: &BString) -> Result<bool, TreeError> {
    let defines = |line: &[u8]| {
        line.first().is_some_and(u8::is_ascii_alphabetic)
            && !line.starts_with(b"static ")
            && !line.trim_ascii_end().ends_with(b";")
            && super::clues::defined(line).contains(&name.as_bytes())
    };
    Ok(file.shares(Sharing::Linker)
        && file
            .neighbours()?
            .iter()
            .any(|text| text.lines().any(defines)))
}

/// Whether more lines that are not in a function's body seem to define `name` than without `side`.
fn may_be_new(file: &Changed<'_>, side: Side, name: &BString) -> Result<bool, TreeError> {
    let in_blocks = file.has(Trait::SpreadMembers);
    let count = |text: Option<&[u8]>| {
        let mut in_group = false;
        let outer = text.unwrap_or_default().lines().filter(|line| {
            if line
                .first()
                .is_some_and(|first| !first.is_ascii_whitespace())
            {
                in_group = matches!(line.trim_ascii_end(), b"const (" | b"var (" | b"type (");
                return !in_blocks;
            }
            in_group || (in_blocks && line.contains_str("fn "))
        });
        let named = outer.filter(|line| line.contains_str(name));
        named
            .filter(|line| super::clues::defined(line).contains(&name.as_bytes()))
            .count()
    };
    Ok(count(file.text(Version::Merged)?) > count(file.text(side.other().into())?))
}

/// The definitions of `name` that are in the merged file only because of `side`.
fn added<'f>(file: &'f Changed<'_>, side: Side, name: &str) -> Result<Vec<Defined<'f>>, TreeError> {
    let Some(merged) = file.definitions(Version::Merged)? else {
        return Ok(Vec::new());
    };
    let mut found = merged.defining(name).collect_vec();
    if !found.is_empty() {
        let without = file.definitions(side.other().into())?;
        for known in without
            .into_iter()
            .flat_map(|without| without.defining(name))
        {
            let same = found
                .iter()
                .positions(|new| new.definition.container == known.definition.container);
            if let Some(at) =
                same.min_by_key(|&at| found[at].definition.signature != known.definition.signature)
            {
                found.remove(at);
            }
        }
    }
    Ok(found)
}

fn clash(one: Defined<'_>, other: Defined<'_>) -> bool {
    let (a, b) = (one.definition, other.definition);
    let same_file = one.file.path == other.file.path;
    let both = |holds: fn(Defined<'_>) -> bool| holds(one) && holds(other);
    let is_alike = a.container == b.container
        && a.guard == b.guard
        && !std::ptr::eq(a, b)
        && both(|it| !it.definition.is_declaration && it.definition.kind != Kind::Import);
    is_alike
        && match one.file.language().sharing() {
            Sharing::Folder => {
                one.file.shares_package(other.file)
                    && !matches!(a.name.as_str(), "init" | "_")
                    && (same_file || both(is_always_built))
            }
            Sharing::Linker => {
                a.name != "main"
                    && both(|it| it.definition.kind == Kind::Function)
                    && both(|it| {
                        !it.definition.signature.contains("static ") && it.file.path.ends_with(".c")
                    })
            }
            _ => same_file && both(|it| it.definition.is_member),
        }
}
