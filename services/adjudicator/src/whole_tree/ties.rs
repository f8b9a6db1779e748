//! Names that tie files together across languages: a manifest's dependency and an import, a job
//! and what needs it, a migration and its parent. Profiles say which parts have them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_collisions::names::folder;
use umpire_contracts::Side;
use umpire_syntax::outline::{Bond, Outline, Tie};
use umpire_syntax::{Format, Limits};

use super::changed::Changed;
use super::search::{Checked, finding, first};
use crate::trees::{TreeError, Version};

const PROVIDING: [Bond; 2] = [Bond::Provides, Bond::ProvidesHere];

/// Something that `user` newly needs, and that the other side no longer provides.
pub(super) fn unmet(files: &[Changed<'_>], user: Side) -> Checked {
    let mover = user.other();
    let may_serve = |file: &&Changed<'_>| match file.is_changed_by(user) {
        true => may_have(file, &PROVIDING),
        false => may_have(file, &[Bond::Provides]),
    };
    let providers = files.iter().filter(|file| file.is_changed_by(mover));
    first(providers.filter(may_serve), |home| {
        first(withdrawn(home, mover)?, |gone| {
            let place = home.path(user.into()).unwrap_or(home.shown_path());
            let is_served = |file: &&Changed<'_>| match gone.bond {
                Bond::ProvidesHere => std::ptr::eq(*file, home),
                _ => gone.is_global() || is_within(file.shown_path(), home.shown_path()),
            };
            let users = files.iter().filter(|file| file.is_changed_by(user));
            first(users.filter(is_served), |file| {
                first(new_needs(file, user, &gone)?, |need| {
                    let (Tie { noun, name, .. }, path) = (&gone, file.shown_path());
                    let detail = format!(
                        "the {user} needs the {noun} `{name}` in {path}, but the {mover} removed it from {place}"
                    );
                    let is_met = is_provided(file, &need, &gone, files, home)?;
                    Ok((!is_met).then(|| finding(detail, &[home, file])))
                })
            })
        })
    })
}

/// What the file provided to the other side, and `mover` took away.
fn withdrawn(home: &Changed<'_>, mover: Side) -> Result<Vec<Tie>, TreeError> {
    let before = Version::from(mover.other());
    let mut runs = home.edit(mover)?.into_iter().flat_map(|edit| &edit.runs);
    if runs.all(|run| run.before.is_empty()) && home.path(before) == home.path(Version::Merged) {
        return Ok(Vec::new());
    }
    let kept: HashSet<_> = HashSet::from_iter(ties(home, Version::Merged, &PROVIDING, None)?);
    let mut gone = ties(home, before, &PROVIDING, None)?;
    gone.retain(|tie| !kept.contains(tie));
    Ok(gone)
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
        let mut owners = HashMap::new();
        for file in targets {
            let claims = ties(file, Version::Merged, &bonds, None)?;
            owners.extend(claims.into_iter().map(|claim| (claim, file)));
        }
        first(sources, |file| {
            let claims = ties(file, Version::Merged, &bonds, None)?.into_iter();
            let mut claims = claims.filter(|it| it.binds(&file.shown_path().to_str_lossy()));
            Ok(claims.find_map(|claim| {
                let (rival, Tie { noun, name, .. }) = (*owners.get(&claim)?, claim);
                let [one, other] = [rival, file].map(Changed::shown_path);
                let detail = format!(
                    "the target's {one} and the source's {other} both claim the {noun} `{name}`"
                );
                Some(finding(detail, &[rival, file]))
            }))
        })
    })
}

/// The needs that `user` brings to the file, and that `gone` would have met.
fn new_needs(file: &Changed<'_>, user: Side, gone: &Tie) -> Result<Vec<Tie>, TreeError> {
    let (clues, bonds) = (gone.clues(), [Bond::Needs]);
    let is_mentioned = |used: &BString| {
        let used = used.to_ascii_lowercase();
        clues.iter().any(|clue| used.contains_str(clue))
    };
    // A name that starts with a digit, as a revision's may, is not among an edit's names.
    let is_numbered = clues.iter().any(|it| it.starts_with(char::is_numeric));
    let is_suspect = may_have(file, &bonds)
        && (file.edit(user)?).is_some_and(|it| is_numbered || it.used.iter().any(is_mentioned));
    let needs = |version| {
        let mut needs = ties(file, version, &bonds, Some(&clues))?;
        needs.retain(|need| gone.fit(need) > 0);
        Ok::<_, TreeError>(needs)
    };
    let mut new = match is_suspect {
        true => needs(Version::Merged)?,
        false => Vec::new(),
    };
    if !new.is_empty() {
        // If the other side left such a need in the file, something else must meet it.
        let left = needs(user.other().into())?;
        new.retain(|need| !left.contains(need));
    }
    Ok(new)
}

/// Whether `need` is met as well as `gone` met it: by another changed file, or by a file like
/// `home` in a folder above the user.
fn is_provided(
    file: &Changed<'_>,
    need: &Tie,
    gone: &Tie,
    files: &[Changed<'_>],
    home: &Changed<'_>,
) -> Result<bool, TreeError> {
    let (path, bonds) = (file.shown_path(), [Bond::Provides]);
    let own_name = home.shown_path().rsplit_str("/").next().unwrap_or_default();
    let starts = std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1));
    let mut places: BTreeSet<BString> = starts
        .map(|end| [&path[..end], own_name].concat().into())
        .collect();
    let others = files.iter().filter(|other| may_have(other, &bonds));
    let others = others.filter_map(|other| other.path(Version::Merged));
    places.extend((others.filter(|it| gone.may_be_included() || is_within(path, it))).cloned());
    for place in places {
        let text = file.trees.read(Version::Merged, place.as_bstr())?;
        let provided = read(&place, &text.unwrap_or_default(), &bonds, None, file.limits)?;
        if provided.iter().any(|tie| tie.fit(need) >= gone.fit(need)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `path` is in or below the folder of the file at `home`.
fn is_within(path: &[u8], home: &[u8]) -> bool {
    path.starts_with(&home[..home.rfind_byte(b'/').map_or(0, |slash| slash + 1)])
}

fn may_have(file: &Changed<'_>, bonds: &[Bond]) -> bool {
    Format::of(file.shown_path(), b"").showing(bonds).is_some()
}

pub(super) fn ties(
    file: &Changed<'_>,
    version: Version,
    bonds: &[Bond],
    clues: Option<&[String]>,
) -> Result<Vec<Tie>, TreeError> {
    let path = file.path(version).unwrap_or(file.shown_path());
    let text = file.text(version)?.unwrap_or_default();
    read(path, text, bonds, clues, file.limits)
}

/// With `clues`, which are in lower case, only the parts around them are read.
fn read(
    path: &[u8],
    text: &[u8],
    bonds: &[Bond],
    clues: Option<&[String]>,
    limits: Limits,
) -> Result<Vec<Tie>, TreeError> {
    let places: Vec<Range<usize>> = match clues {
        _ if text.is_empty() => return Ok(Vec::new()),
        Some(clues) => {
            let lower = text.to_ascii_lowercase();
            let starts = clues.iter().flat_map(|clue| lower.find_iter(clue));
            starts.sorted().map(|at| at..at + 1).collect()
        }
        None => std::iter::once(0..text.len()).collect(),
    };
    let mut found = Vec::from_iter(Tie::of_path(&path.to_str_lossy()));
    let format = Format::of(path, text).showing(bonds);
    if let Some(format) = format.filter(|_| !places.is_empty()) {
        let outline = Outline::around(format, text.to_vec(), &places, limits);
        (outline.map_err(TreeError::in_file(path))?).visit(&places, |_, parts| {
            found.extend(parts.iter().flat_map(|part| &part.ties).cloned());
        });
    }
    found.retain(|tie| bonds.contains(&tie.bond));
    Ok(found.into_iter().unique().collect())
}
