//! A name or an identifying number that each side added, too far apart for git to notice.

use std::collections::{BTreeMap, HashMap};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_collisions::names::{Defined, folder};
use umpire_contracts::Side;
use umpire_syntax::outline::{Genre, Outline, Part, Role};
use umpire_syntax::symbols::Kind;
use umpire_syntax::{Format, Sharing, Trait};

use super::changed::Changed;
use super::{Checked, finding, first};
use crate::trees::{TreeError, Version};

/// How often each name or number stands in one list of siblings, by the keys around the list.
type Counts = BTreeMap<(Vec<String>, String), usize>;

pub(super) fn among_siblings(file: &Changed<'_>) -> Checked {
    let path = file.shown_path();
    let is_prose = matches!(
        Genre::of(path),
        Genre::Prose | Genre::Changelog | Genre::People
    );
    if is_prose {
        return Ok(None);
    }
    let (Some(target), Some(source)) = (file.edit(Side::Target)?, file.edit(Side::Source)?) else {
        return Ok(None);
    };
    let names = target.defined.intersection(&source.defined);
    let clues = names
        .chain(target.numbers.intersection(&source.numbers))
        .collect_vec();
    let Some(text) = file.text(Version::Merged)?.filter(|_| !clues.is_empty()) else {
        return Ok(None);
    };
    let merged = Outline::new(path, text.to_vec(), file.limits)?;
    let mut repeats = counts(&merged, &clues);
    for side in Side::BOTH {
        if let Some(text) = file.text(side.into())?.filter(|_| !repeats.is_empty()) {
            // Whatever made the repeats legal in a parent, such as overloading, may cover one more.
            let inherited = counts(&merged.revised(text.to_vec())?, &clues);
            repeats.retain(|(_, name), _| !inherited.keys().any(|(_, known)| known == name));
        }
    }
    let detail = |(_, name)| format!("both sides add {name} to {path}, so it would appear twice");
    Ok((repeats.into_keys().next()).map(|key| finding(detail(key), &[file])))
}

fn counts(outline: &Outline, clues: &[&BString]) -> Counts {
    let places = clues
        .iter()
        .flat_map(|clue| outline.text().find_iter(*clue));
    let places = places.sorted().map(|at| at..at + 1).collect_vec();
    let mut found = Counts::new();
    outline.visit(&places, |scope, parts| {
        let unique = parts
            .iter()
            .filter(|part| must_be_unique(part, outline.format()));
        let names = unique.flat_map(|part| part.names.iter().unique());
        let numbers = parts
            .iter()
            .filter_map(|part| part.number.filter(|n| n.identifies));
        let named = names.map(|name| format!("`{name}`"));
        let numbered = numbers.map(|number| format!("the number {}", number.value));
        for (name, count) in named.chain(numbered).counts() {
            if count > 1 {
                found.insert((scope.to_vec(), name), count);
            }
        }
    });
    found
}

fn must_be_unique(part: &Part<'_>, format: &Format) -> bool {
    match part.role {
        _ if part.is_conditional() => false,
        Role::Declaration | Role::Key | Role::Member | Role::Case => true,
        Role::Import => format.has(Trait::UniqueImports),
        Role::Local => format.has(Trait::UniqueLocals),
        _ => false,
    }
}

/// Where a name belongs to a folder or a type, its two definitions need not be siblings.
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
    let Some(merged) = file.parsed(Version::Merged)? else {
        return Ok(Vec::new());
    };
    let mut found = merged.defining(name).collect_vec();
    if !found.is_empty() {
        let without = file.parsed(side.other().into())?;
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

pub(super) fn is_always_built(defined: Defined<'_>) -> bool {
    let file = defined.file;
    !file.language().is_optional(&file.path, file.text())
}
