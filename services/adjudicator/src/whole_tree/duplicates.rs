//! A name that each side defined or claimed, in two files of one folder or two blocks of one type.

use std::collections::{BTreeMap, HashMap};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{Defined, File, folder};
use umpire_contracts::Side;
use umpire_syntax::outline::{Bond, Tie};
use umpire_syntax::sketch::indent;
use umpire_syntax::symbols::{Kind, Mark};
use umpire_syntax::{Sharing, Trait};

use super::chains;
use super::changed::{Changed, finding};
use crate::trees::{Finding, TreeError, Version};

/// A folder's files that the target changed, and those that the source did.
type Folder<'f, 'a> = [Vec<&'f Changed<'a>>; 2];

pub(super) fn all(files: &[Changed<'_>]) -> Result<Vec<Finding>, TreeError> {
    let mut folders: BTreeMap<String, Folder<'_, '_>> = BTreeMap::new();
    for (file, side) in files.iter().cartesian_product(Side::BOTH) {
        if file.is_changed_by(side) {
            let place = folder(&file.shown_path().to_str_lossy()).to_owned();
            folders.entry(place).or_default()[side as usize].push(file);
        }
    }
    let mut found = Vec::new();
    for sides in folders.values() {
        let shared = |holds: fn(&Changed<'_>) -> bool| {
            let sides = (sides.each_ref())
                .map(|files| Vec::from_iter(files.iter().copied().filter(|it| holds(it))));
            Some(sides).filter(|sides| sides.iter().all(|files| !files.is_empty()))
        };
        let is_spread = |file: &Changed<'_>| {
            file.shares(Sharing::Folder)
                || file.shares(Sharing::Linker)
                || file.has(Trait::SpreadMembers) && file.is_changed_by_both()
        };
        let may_claim = |file: &Changed<'_>| is_new(file) && file.may_have(&[Bond::ClaimsInFolder]);
        found.extend(shared(is_spread).map(defined_twice).transpose()?);
        found.extend(shared(may_claim).map(claimed_twice).transpose()?);
        found.extend(shared(is_new).map(chains::forked).transpose()?);
    }
    Ok(found.concat())
}

fn is_new(file: &Changed<'_>) -> bool {
    file.path(Version::Base).is_none() && !file.is_changed_by_both()
}

/// A name that only one file in a folder may claim.
fn claimed_twice([targets, sources]: Folder<'_, '_>) -> Result<Vec<Finding>, TreeError> {
    let claims =
        |file: &Changed<'_>| file.placed_ties(Version::Merged, &[Bond::ClaimsInFolder], None);
    let (mut owners, mut found) = (HashMap::new(), Vec::new());
    for file in targets {
        owners.extend(claims(file)?.into_iter().map(|(claim, _)| (claim, file)));
    }
    for file in sources.into_iter().filter(|_| !owners.is_empty()) {
        let path = file.shown_path();
        for (claim, line) in claims(file)? {
            if let Some(&rival) = owners
                .get(&claim)
                .filter(|_| claim.binds(&path.to_str_lossy()))
            {
                let (Tie { noun, name, .. }, other) = (claim, rival.shown_path());
                let detail = format!(
                    "the target's {other} and the source's {path} both claim the {noun} `{name}`"
                );
                found.push(finding(detail, &[rival, file], &name, Some(line)));
            }
        }
    }
    Ok(found)
}

fn defined_twice([targets, sources]: Folder<'_, '_>) -> Result<Vec<Finding>, TreeError> {
    let (mut by_target, mut found) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for file in targets {
        let names = file
            .edit(Side::Target)?
            .into_iter()
            .flat_map(|it| it.defined());
        names
            .unique()
            .for_each(|name| by_target.entry(name).or_default().push(file));
    }
    for file in sources {
        let names = file
            .edit(Side::Source)?
            .into_iter()
            .flat_map(|it| it.defined());
        let shared = names
            .unique()
            .filter_map(|name| Some((name, by_target.get(name)?)));
        for (name, &other) in
            shared.flat_map(|(name, files)| files.iter().map(move |it| (name, it)))
        {
            if file.family() == other.family()
                && may_be_new(file, Side::Source, name)?
                && may_be_new(other, Side::Target, name)?
            {
                found.extend(in_both(file, other, &name.to_str_lossy())?);
            }
        }
    }
    Ok(found)
}

/// The clash of the source's new definition in `file` with the target's in `other`.
fn in_both(
    file: &Changed<'_>,
    other: &Changed<'_>,
    name: &str,
) -> Result<Option<Finding>, TreeError> {
    let (Some(here), Some(there)) = (
        file.definitions(Version::Merged)?,
        other.definitions(Version::Merged)?,
    ) else {
        return Ok(None);
    };
    let mut rivals = added(other, &there, Side::Target, name)?;
    let is_one_file = std::ptr::eq(file, other);
    // Within one file, two that read alike cannot be told apart.
    if is_one_file && !rivals.is_empty() {
        rivals.extend(there.defining(name));
    }
    let mut own = added(file, &here, Side::Source, name)?.into_iter();
    let Some(own) = own.find(|own| rivals.iter().any(|rival| clash(*own, *rival))) else {
        return Ok(None);
    };
    // Each of a set of plug-ins defines the same entry point.
    if !is_one_file && file.shares(Sharing::Linker) {
        const SAMPLE: usize = 8;
        for text in file.neighbours(SAMPLE)? {
            let old = File::around(&here.path, &text, &[], file.limits)?;
            if old.iter().flat_map(|it| it.defining(name)).any(is_linked) {
                return Ok(None);
            }
        }
    }
    let (name, line) = (
        own.definition.qualified_name(),
        *own.definition.lines.start(),
    );
    let [target, source] = [other, file].map(Changed::shown_path);
    let detail =
        format!("both sides define `{name}`, the target in {target} and the source in {source}");
    Ok(Some(finding(
        detail,
        &[other, file],
        &name,
        Some(line as usize),
    )))
}

/// Whether more lines seem to define `name` than without `side`, at the top of the file, in a
/// bracketed group there, or as a member where those are spread.
fn may_be_new(file: &Changed<'_>, side: Side, name: &[u8]) -> Result<bool, TreeError> {
    let (format, in_blocks) = (file.format(), file.has(Trait::SpreadMembers));
    let count = |text: Option<&[u8]>| {
        let mut in_group = false;
        let outer = text.unwrap_or_default().lines().filter(|line| {
            if indent(line) == 0 && !line.is_empty() {
                in_group = line.trim_ascii_end().ends_with(b" (");
                return !in_blocks;
            }
            in_group || in_blocks && line.contains(&b'(')
        });
        let named = outer.filter(|line| line.contains_str(name));
        named
            .filter(|it| format.defined(it).contains(&name))
            .count()
    };
    Ok(count(file.text(Version::Merged)?) > count(file.text(side.other().into())?))
}

/// The definitions of `name` that are in the `merged` file only because of `side`.
fn added<'m>(
    file: &Changed<'_>,
    merged: &'m File,
    side: Side,
    name: &str,
) -> Result<Vec<Defined<'m>>, TreeError> {
    let mut found = merged.defining(name).collect_vec();
    let without = match found.is_empty() {
        true => None,
        false => file.definitions(side.other().into())?,
    };
    for known in without
        .iter()
        .flat_map(|it| it.defining(name))
        .map(|it| it.definition)
    {
        let same = (found.iter()).positions(|new| new.definition.container == known.container);
        if let Some(at) = same.min_by_key(|&at| found[at].definition.signature != known.signature) {
            found.remove(at);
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
        && (!one.file.language().has(Trait::ArgumentLabels) || labels(one).eq(labels(other)))
        && (!same_file || a.range != b.range)
        && !one.is(Mark::Entry)
        && both(|it| !it.definition.is_declaration && it.definition.kind != Kind::Import);
    is_alike
        && match one.file.language().sharing() {
            Sharing::Folder => {
                one.file.shares_package(other.file)
                    && (same_file || both(|it| it.file.is_always_built()))
            }
            Sharing::Linker => both(is_linked),
            _ => same_file && both(|it| it.definition.is_member),
        }
}

/// What tells a function from its overloads, where arguments have labels.
fn labels(it: Defined<'_>) -> impl Iterator<Item = (&String, &String)> {
    let parameters = it.definition.parameters.iter().flatten();
    parameters.map(|it| (&it.name, &it.type_text))
}

/// Whether the linker knows a function by its name alone.
fn is_linked(it: Defined<'_>) -> bool {
    let language = it.file.language();
    it.definition.kind == Kind::Function
        && !(it.definition.is_declaration || it.is(Mark::Static))
        && !(language.is_header(&it.file.path) || language.has(Trait::OverloadedPrototypes))
}
