//! Names that tie files together across languages: a manifest's dependency and an import, a job
//! and what needs it, a migration and its parent. Profiles say which parts have them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_collisions::names::folder;
use umpire_contracts::Side;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Bond, Outline};
use umpire_syntax::{Format, Limits};

use super::changed::Changed;
use super::search::{Checked, finding, first};
use crate::trees::{TreeError, Version};

const PROVIDING: [Bond; 2] = [Bond::Provides, Bond::ProvidesHere];

/// Names by their nouns, each with its bond.
type Ties = BTreeMap<(&'static str, String), Bond>;

/// Something that `user` newly needs, and that the other side no longer provides.
pub(super) fn unmet(files: &[Changed<'_>], user: Side) -> Checked {
    let mover = user.other();
    let providers = files.iter().filter(|file| file.is_changed_by(mover));
    first(
        providers.filter(|file| may_have(file, &PROVIDING)),
        |home| {
            if home
                .edit(mover)?
                .is_none_or(|edit| edit.runs.iter().all(|run| run.before.is_empty()))
            {
                return Ok(None);
            }
            let kept = ties(home, Version::Merged, &PROVIDING, None)?;
            let mut gone = ties(home, user.into(), &PROVIDING, None)?;
            gone.retain(|name, _| !kept.contains_key(name));
            first(gone, |(name, bond)| {
                let place = home.shown_path().to_str_lossy();
                let is_served = |file: &&Changed<'_>| match bond {
                    Bond::ProvidesHere => std::ptr::eq(*file, home),
                    _ => is_within(file.shown_path(), folder(&place)),
                };
                let users = files
                    .iter()
                    .filter(|file| file.is_changed_by(user))
                    .filter(is_served);
                first(users, |file| {
                    let is_unmet =
                        newly_needs(file, user, &name)? && !is_provided(file, &name, files, home)?;
                    let ((noun, name), path) = (&name, file.shown_path());
                    let detail = format!(
                        "the {user} needs the {noun} `{name}` in {path}, but the {mover} removed it from {place}"
                    );
                    Ok(is_unmet.then(|| finding(detail, &[home, file])))
                })
            })
        },
    )
}

/// A name that only one file in a folder may claim, claimed by a new file of each side's.
pub(super) fn claimed_twice(files: &[Changed<'_>]) -> Checked {
    let bonds = [Bond::ClaimsInFolder];
    let is_new =
        |file: &&Changed<'_>| file.path(Version::Base).is_none() && !file.is_changed_by_both();
    let mut folders: BTreeMap<String, [Vec<&Changed<'_>>; 2]> = BTreeMap::new();
    for file in files
        .iter()
        .filter(is_new)
        .filter(|file| may_have(file, &bonds))
    {
        let place = folder(&file.shown_path().to_str_lossy()).to_owned();
        folders.entry(place).or_default()[usize::from(file.is_changed_by(Side::Source))].push(file);
    }
    let shared = folders
        .into_values()
        .filter(|sides| sides.iter().all(|files| !files.is_empty()));
    first(shared, |[targets, sources]| {
        let mut owners = BTreeMap::new();
        for file in targets {
            owners.extend(
                ties(file, Version::Merged, &bonds, None)?
                    .into_keys()
                    .map(|name| (name, file)),
            );
        }
        first(sources, |file| {
            let mut names = ties(file, Version::Merged, &bonds, None)?.into_keys();
            Ok(names.find_map(|claim| {
                let (rival, (noun, name)) = (*owners.get(&claim)?, claim);
                let [one, other] = [rival, file].map(Changed::shown_path);
                let detail = format!(
                    "the target's {one} and the source's {other} both claim the {noun} `{name}`"
                );
                Some(finding(detail, &[rival, file]))
            }))
        })
    })
}

fn newly_needs(
    file: &Changed<'_>,
    user: Side,
    name: &(&'static str, String),
) -> Result<bool, TreeError> {
    let clue = terms(name.1.as_bytes())
        .max_by_key(|term| term.len())
        .unwrap_or_default()
        .to_ascii_lowercase();
    let bonds = [Bond::Needs];
    let is_mentioned = |used: &BString| used.to_ascii_lowercase().contains_str(&clue);
    Ok(may_have(file, &bonds)
        && file.edit(user)?.is_some_and(|edit| edit.used.iter().any(is_mentioned))
        && ties(file, Version::Merged, &bonds, Some(&clue))?.contains_key(name)
        // If the other side left such a need in the file, something else must meet it.
        && !ties(file, user.other().into(), &bonds, Some(&clue))?.contains_key(name))
}

/// Whether another changed file provides it, or a file like `home` in a folder above the user.
fn is_provided(
    file: &Changed<'_>,
    name: &(&'static str, String),
    files: &[Changed<'_>],
    home: &Changed<'_>,
) -> Result<bool, TreeError> {
    let (path, bonds) = (file.shown_path(), [Bond::Provides]);
    let own_name = home.shown_path().rsplit_str("/").next().unwrap_or_default();
    let starts = std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1));
    let mut places: BTreeSet<BString> = starts
        .map(|end| [&path[..end], own_name].concat().into())
        .collect();
    let others = files
        .iter()
        .filter(|other| may_have(other, &bonds))
        .map(Changed::shown_path);
    places.extend(
        others
            .filter(|other| is_within(path, folder(&other.to_str_lossy())))
            .cloned(),
    );
    for place in places {
        let text = file
            .trees
            .read(Version::Merged, place.as_bstr())?
            .unwrap_or_default();
        if read(&place, &text, &bonds, None, file.limits)?.contains_key(name) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_within(path: &[u8], folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder.as_bytes())
            .is_some_and(|rest| rest.starts_with(b"/"))
}

fn may_have(file: &Changed<'_>, bonds: &[Bond]) -> bool {
    Format::of(file.shown_path(), b"").showing(bonds).is_some()
}

fn ties(
    file: &Changed<'_>,
    version: Version,
    bonds: &[Bond],
    clue: Option<&[u8]>,
) -> Result<Ties, TreeError> {
    read(
        file.shown_path(),
        file.text(version)?.unwrap_or_default(),
        bonds,
        clue,
        file.limits,
    )
}

/// With a `clue`, which is in lower case, only the parts around it are read.
fn read(
    path: &[u8],
    text: &[u8],
    bonds: &[Bond],
    clue: Option<&[u8]>,
    limits: Limits,
) -> Result<Ties, TreeError> {
    let mut found = Ties::new();
    let places: Vec<Range<usize>> = match clue {
        Some(clue) => text
            .to_ascii_lowercase()
            .find_iter(clue)
            .map(|at| at..at + 1)
            .collect(),
        None => std::iter::once(0..text.len()).collect_vec(),
    };
    if let Some(format) = Format::of(path, text)
        .showing(bonds)
        .filter(|_| !places.is_empty())
    {
        Outline::around(format, text.to_vec(), &places, limits)?.visit(&places, |_, parts| {
            let wanted = parts
                .iter()
                .flat_map(|part| &part.ties)
                .filter(|tie| bonds.contains(&tie.bond));
            found.extend(wanted.map(|tie| ((tie.noun, tie.name.clone()), tie.bond)));
        });
    }
    Ok(found)
}
