//! A name that ties files together across languages: a manifest's dependency and an import, a job
//! and what needs it, a migration and its parent. Profiles say which parts have them.

use std::collections::{BTreeSet, HashSet};

use bstr::{BString, ByteSlice};
use umpire_syntax::outline::{Bond, Tie};

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::Changed;

pub(super) fn withdrawn(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, both) = (scene.user, [Bond::Provides, Bond::ProvidesHere]);
    let bonds = &both[..1 + usize::from(home.is_changed_by(user))];
    let Some(place) = home.path(user.into()).filter(|_| home.may_have(bonds)) else {
        return Ok(());
    };
    let mut runs = home.edit(user.other())?.into_iter().flat_map(|it| &it.runs);
    if runs.all(|run| run.before.is_empty()) && home.path(Version::Merged) == Some(place) {
        return Ok(());
    }
    // A file that no longer loads seems to provide nothing, and is reported for its syntax.
    let loads =
        |version| Ok::<_, TreeError>(home.text(version)?.and_then(|it| home.format().load(it)));
    if home.is_changed_by_both()
        && home.path(Version::Merged).is_some()
        && let Some(Err(_)) = loads(Version::Merged)?
        && let [Some(Ok(())), Some(Ok(()))] = [loads(Version::Target)?, loads(Version::Source)?]
    {
        return Ok(());
    }
    let provided = |version| home.ties(version, bonds);
    let kept: HashSet<_> = HashSet::from_iter(provided(Version::Merged)?);
    for gone in provided(user.into())?
        .iter()
        .filter(|it| !kept.contains(it))
    {
        let is_served = |file: &&Changed<'_>| match gone.bond {
            Bond::ProvidesHere => file.shown_path() == home.shown_path(),
            _ => gone.is_global() || is_within(file.shown_path(), home.shown_path()),
        };
        let (Tie { noun, name, .. }, clues) = (gone, gone.clues());
        let state = &|version| Ok(provided(version)?.contains(gone));
        let users = scene
            .changed_by(user)
            .filter(|it| it.may_have(&[Bond::Needs]));
        for file in users.filter(is_served) {
            if !(file.edit(user)?).is_some_and(|it| clues.iter().any(|clue| it.mentions(clue))) {
                continue;
            }
            report.add(&Taken { name, state }, file, |version| {
                let mut broken = Vec::new();
                for (need, line) in file.placed_ties(version, &[Bond::Needs], Some(&clues))? {
                    if gone.fit(&need) > 0 && !is_provided(scene, file, &need, gone, home)? {
                        broken.push(Broken {
                            line,
                            likeness: need.name,
                            deed: format!("needs the {noun} `{name}`"),
                            fault: format!("removed it from {place}"),
                        });
                    }
                }
                Ok(broken)
            })?;
        }
    }
    Ok(())
}

/// Whether `need` is met as well as `gone` met it: by another changed file, or by a file like
/// `home` in a folder above the user.
fn is_provided(
    scene: &Scene<'_, '_>,
    file: &Changed<'_>,
    need: &Tie,
    gone: &Tie,
    home: &Changed<'_>,
) -> Result<bool, TreeError> {
    let (path, bonds) = (file.shown_path(), [Bond::Provides]);
    let own_name = home.shown_path().rsplit_str("/").next().unwrap_or_default();
    let starts = std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1));
    let mut places: BTreeSet<BString> = starts
        .map(|end| [&path[..end], own_name].concat().into())
        .collect();
    let others = scene.files.iter().filter(|other| other.may_have(&bonds));
    let others = others.filter_map(|other| other.path(Version::Merged));
    places.extend((others.filter(|it| gone.may_be_included() || is_within(path, it))).cloned());
    for place in places {
        let text = file.trees.read(Version::Merged, place.as_bstr())?;
        let provided = Tie::all(&place, &text.unwrap_or_default(), &bonds, None, file.limits);
        let provided = provided.map_err(TreeError::in_file(&place))?;
        if provided
            .iter()
            .any(|(tie, _)| tie.fit(need) >= gone.fit(need))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `path` is in or below the folder of the file at `home`.
fn is_within(path: &[u8], home: &[u8]) -> bool {
    path.starts_with(&home[..home.rfind_byte(b'/').map_or(0, |slash| slash + 1)])
}
