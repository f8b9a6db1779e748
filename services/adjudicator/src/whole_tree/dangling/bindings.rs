//! Within one file: a variable, parameter, import or definition that a bare name meant.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{self, Defined, File, Link, Use};
use umpire_contracts::Side;
use umpire_syntax::Trait;
use umpire_syntax::outline::words::terms;
use umpire_syntax::symbols::{Definition, Kind, Mark, Owner};

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::{Changed, line_around, line_of};
use crate::whole_tree::edit::Run;

/// A shorter word is on many lines by chance.
const SHORTEST_WORD: usize = 4;

/// Bytes of the merged file, and names in them.
type Suspects<'f> = (Range<usize>, HashSet<&'f [u8]>);

pub(super) fn lost(
    scene: &Scene<'_, '_>,
    file: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, suspects) = (scene.user, suspects(file, scene.user)?);
    if suspects.is_empty() {
        return Ok(());
    }
    let ranges = suspects.iter().map(|it| it.0.clone()).collect_vec();
    let names = suspects.iter().flat_map(|it| &it.1).copied().collect();
    let around = |path: &str, text: &[u8]| File::about(path, text, &names, &ranges, file.limits);
    let Some(merged) = file.parse(Version::Merged, around)? else {
        return Ok(());
    };
    let is_suspect = |used: &Use<'_>| {
        let (name, at) = (
            used.reference.name.trim_start_matches('@'),
            used.reference.offset,
        );
        let next = suspects.get(suspects.partition_point(|(range, _)| range.end <= at));
        next.is_some_and(|(range, names)| range.start <= at && names.contains(name.as_bytes()))
    };
    let uses = merged
        .uses()
        .filter(|it| is_suspect(it) && is_loose(*it) && !it.is_unread());
    let uses = uses
        .unique_by(|it| (&it.reference.name, it.reference.within))
        .collect_vec();
    if uses.is_empty() {
        return Ok(());
    }
    let around = |path: &str, text: &[u8]| {
        let holders = uses.iter().filter_map(|it| it.reference.within);
        let holders = holders.map(|at| &merged.symbols.definitions[at].name);
        let names = uses.iter().map(|it| &it.reference.name).chain(holders);
        let names = names.flat_map(|it| terms(it.as_bytes())).collect();
        let lines = uses.iter().map(|it| line_around(*it)).unique();
        let places = lines.flat_map(|line| text.find_iter(line).map(|at| at..at + line.len()));
        File::about(path, text, &names, &places.collect_vec(), file.limits)
    };
    let Some(parent) = file.parse(user.into(), around)? else {
        return Ok(());
    };
    for used in uses {
        let Some(was) = former_binding(used, &parent) else {
            continue;
        };
        // Bodies are told by their layout, so a part that was left unread may still bind it.
        let whole = file.parsed(Version::Merged)?;
        let mut same = whole.iter().flat_map(|it| it.uses());
        let is_unbound =
            same.any(|it| it.reference.offset == used.reference.offset && is_loose(it));
        if !is_unbound || comes_from_elsewhere(scene, used, was, &parent)? {
            continue;
        }
        let name = &*was.name;
        let state = |version| {
            let parsed = file.parsed(version)?;
            let named = parsed.iter().flat_map(|it| it.symbols.named(name));
            Ok(named.filter(|it| it.container == was.container).count())
        };
        let broken = |used: Use<'_>| Broken {
            line: used.reference.line as usize,
            likeness: String::new(),
            deed: format!("uses `{name}`"),
            fault: format!("removed or renamed that {}", was.kind.noun()),
        };
        report.add(
            &Taken {
                name,
                state: &state,
            },
            file,
            |version| {
                if version == Version::Merged {
                    return Ok(vec![broken(used)]);
                }
                let parsed = file.parsed(version)?;
                let alike = parsed.iter().flat_map(|it| match was.is_local {
                    true => counterparts(used, it),
                    false => bare(it, &used.reference.name).collect(),
                });
                let is_as_loose = |other: &Use<'_>| {
                    (other.bound()).is_none_or(|found| used.bound().is_some() && !found.is_local)
                };
                Ok(alike.filter(is_as_loose).map(broken).collect())
            },
        )?;
    }
    Ok(())
}

/// A function inside another, whose parameters the other side changed.
pub(super) fn reshaped(
    scene: &Scene<'_, '_>,
    file: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let edits = file.edit(scene.user)?.zip(file.edit(scene.user.other())?);
    let Some((using, moving)) = edits.filter(|_| file.family().is_some()) else {
        return Ok(());
    };
    for name in moving.reshaped_inside.iter().filter(|it| using.uses(it)) {
        let (name, parent) = (&*name.to_str_lossy(), file.parsed(scene.user.into())?);
        let state = &|version| {
            let parsed = file.parsed(version)?;
            let named = parsed.iter().flat_map(|it| it.symbols.named(name));
            Ok(named.map(|it| it.signature.clone()).collect_vec())
        };
        let broken = |used: Use<'_>| {
            let written = bare(parent.as_ref()?, name);
            let written = written.filter(|it| line_around(*it) == line_around(used));
            let (old, new) = (written.map(local).next()??, local(used)?);
            let misfit = names::misfit(used, old, new, false)?;
            Some(Broken {
                line: used.reference.line as usize,
                likeness: line_around(used).as_bstr().to_string(),
                deed: format!("uses `{name}`"),
                fault: format!("changed it to `{}`: {misfit}", new.definition.signature),
            })
            .filter(|_| old.definition.container == new.definition.container)
        };
        report.add(&Taken { name, state }, file, |version| {
            let parsed = file.parsed(version)?;
            let uses = parsed.iter().flat_map(|it| bare(it, name));
            Ok(uses.filter_map(broken).collect())
        })?;
    }
    Ok(())
}

fn local(used: Use<'_>) -> Option<Defined<'_>> {
    let (file, definition) = (used.file, used.bound().filter(|it| it.is_local)?);
    Some(Defined { file, definition })
}

/// Where there are no symbols, words still speak: one side takes a name's definition and every use
/// of it out of the file.
pub(super) fn lost_words(
    scene: &Scene<'_, '_>,
    file: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (mover, format) = (scene.user.other(), file.format());
    if file.family().is_some() || format.genre().is_prose() || format.has(Trait::FixedWords) {
        return Ok(());
    }
    let Some((using, moving)) = file.edit(scene.user)?.zip(file.edit(mover)?) else {
        return Ok(());
    };
    let [base, moved, merged] =
        [Version::Base, mover.into(), Version::Merged].map(|it| file.text(it));
    let [base, moved, merged] = [base?, moved?, merged?].map(Option::unwrap_or_default);
    let mut gone = moving
        .disturbed
        .keys()
        .filter(|it| it.len() >= SHORTEST_WORD)
        .collect_vec();
    if !gone.is_empty() {
        let [old, kept] = [base, moved].map(|text| HashSet::<_>::from_iter(terms(text)));
        // A piece of a longer name, as in `status-interval`, is no use of one that stood alone.
        let is_whole_name = |word: &[u8]| {
            let [old, new] = [base, merged].map(|text| {
                let names = text.split(|it| !it.is_ascii_alphanumeric() && !b"-_".contains(it));
                HashSet::<_>::from_iter(names.filter(|it| terms(it).contains(&word)))
            });
            !old.is_disjoint(&new)
        };
        gone.retain(|it| old.contains(it.as_bytes()) && !kept.contains(it.as_bytes()));
        gone.retain(|it| using.uses(it) && is_whole_name(it));
    }
    for word in gone.into_iter().filter(|it| !using.defines(it)) {
        let (name, state) = (&*word.to_str_lossy(), &|version| {
            Ok(version == Version::Base)
        });
        report.add(&Taken { name, state }, file, |version| {
            let broken = Broken {
                line: line_of(merged, word),
                likeness: String::new(),
                deed: format!("uses `{name}`"),
                fault: "removed or renamed it".to_owned(),
            };
            Ok(Vec::from_iter(
                (version == Version::Merged).then_some(broken),
            ))
        })?;
    }
    Ok(())
}

/// Each run of `user`'s new lines that has names which the other side dropped, in the same
/// function or outside of any, or that stands in a function which the other side began.
fn suspects<'f>(file: &'f Changed<'_>, user: Side) -> Result<Vec<Suspects<'f>>, TreeError> {
    if file.family().is_none() {
        return Ok(Vec::new());
    }
    let edits = file.edit(user)?.zip(file.edit(user.other())?);
    let (Some((using, moving)), Some(before), Some(text)) =
        (edits, file.text(user.into())?, file.text(Version::Merged)?)
    else {
        return Ok(Vec::new());
    };
    let functions = file.format().functions(text);
    // A function's head, and whatever else stands before it, counts with its body.
    let units = |run: &Run| {
        let unit = |at: usize| functions.partition_point(|function| function.end < at);
        unit(run.after.start)..=unit(run.after.end)
    };
    // By the unit that each was dropped in, or by none if it was dropped for the whole file.
    let (mut dropped, used) = (HashSet::new(), HashSet::<_>::from_iter(using.used()));
    for run in &moving.runs {
        let names = moving.unbound(run, before).into_iter();
        let places = units(run).map(|unit| (!run.is_outer).then_some(unit));
        dropped.extend((names.filter(|it| used.contains(it))).cartesian_product(places));
    }
    let suspects = using.runs.iter().map(|run| {
        // Under a head that the other side wrote, any name may mean something else or nothing.
        let head = functions.get(*units(run).start()).map(|it| it.start);
        let is_rehoused = head
            .filter(|&head| head <= run.after.start)
            .is_some_and(|head| {
                (moving.runs.iter()).any(|it| it.after.start < head && head <= it.after.end)
            });
        let is_suspect = |name: &&[u8]| {
            is_rehoused
                || (units(run).map(Some).chain([None])).any(|unit| dropped.contains(&(*name, unit)))
        };
        let names: HashSet<_> = using.used_in(run).filter(is_suspect).collect();
        (run.after.clone(), names)
    });
    Ok(suspects.filter(|(_, names)| !names.is_empty()).collect())
}

/// Whether a bare name is bound to nothing, or to what it could fall through to from a local one.
fn is_loose(used: Use<'_>) -> bool {
    let is_outer =
        |it: &Definition| !it.is_local && matches!(it.kind, Kind::Field | Kind::Variable);
    used.reference.owner == Owner::Nothing && used.bound().is_none_or(is_outer)
}

fn bare<'f>(file: &'f File, name: &'f str) -> impl Iterator<Item = Use<'f>> {
    let is_bare =
        move |used: &Use<'_>| used.reference.name == name && used.reference.owner == Owner::Nothing;
    file.uses().filter(is_bare)
}

/// The same use in a parent: in the same definition, or else on the same line.
fn counterparts<'f>(used: Use<'f>, parent: &'f File) -> Vec<Use<'f>> {
    let (within, line) = (used.within(), line_around(used));
    let named = || bare(parent, &used.reference.name);
    let near = named().filter(|it| it.within() == within).collect_vec();
    match near.is_empty() {
        true => named().filter(|it| line_around(*it) == line).collect(),
        false => near,
    }
}

/// What the name meant to the side that wrote it, if the merge has lost that.
fn former_binding<'f>(used: Use<'f>, parent: &'f File) -> Option<&'f Definition> {
    let bindings = counterparts(used, parent).into_iter().map(|it| it.bound());
    let bindings: Vec<_> = bindings.collect::<Option<_>>()?;
    // The use would still compile, and quietly read the field that its variable used to hide.
    let was_hidden = |now: &Definition| {
        (parent.defining(&now.name)).any(|old| old.definition.container == now.container)
            && bindings.iter().all(|found| found.is_local)
    };
    (bindings.first().copied()).filter(|_| used.bound().is_none_or(was_hidden))
}

/// Whether the name now comes from somewhere that this file does not show.
fn comes_from_elsewhere(
    scene: &Scene<'_, '_>,
    used: Use<'_>,
    was: &Definition,
    parent: &File,
) -> Result<bool, TreeError> {
    let (name, language) = (&used.reference.name, used.file.language());
    if language.marks(was, Mark::Override) || !was.is_local && used.file.has_new_glob(parent) {
        return Ok(true);
    }
    let files = scene.successors(name, language, None)?;
    let mut elsewhere = files.iter().flat_map(|file| file.defining(name));
    Ok(used.bound().is_none()
        && elsewhere.any(|found| {
            let is_inherited =
                found.definition.is_member && was.is_member && found.file.path != used.file.path;
            used.link(found) > Link::None || is_inherited
        }))
}
