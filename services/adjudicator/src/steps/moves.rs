//! Deletions and moves: what can be made of a conflict in which one side took something away.

use std::collections::HashMap;
use std::rc::Rc;

use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;
use once_cell::sync::OnceCell;
use umpire_collisions::names;
use umpire_contracts::{DecidedBy, Label, Side, Sides};
use umpire_git::Mode;
use umpire_merge::{Carried, Home, Origin, Resolution, Vacated};
use umpire_syntax::Language;
use umpire_syntax::outline::Outline;

use super::generated;
use crate::docket::{Decided, Docket, File, MOVED, Moved, Obstacle, Whole};
use crate::settings::{Confirm, Settings};
use crate::stop::Stop;
use crate::trees::{ChangeKind, Version};
use crate::view::View;

/// A new home is looked for in no more files than this.
const MOST_HOMES: usize = 500;

struct Search<'a> {
    view: &'a dyn View,
    settings: &'a Settings,
    /// All that has been offered, which has to fit together.
    offered: Vec<Carried>,
    homes: HashMap<(Kind, Side), Rc<OnceCell<Vec<Home>>>>,
}

/// Adds the option `moved` where there is one, and decides what needs no judgement.
pub(super) fn follow(
    view: &dyn View,
    docket: &mut Docket,
    settings: &Settings,
) -> Result<(), Stop> {
    let mut search = Search {
        view,
        settings,
        offered: Vec::new(),
        homes: HashMap::new(),
    };
    for mut obstacle in std::mem::take(&mut docket.obstacles) {
        let mut others = view.conflicts().others.iter();
        let kind = others.find(|it| it.paths == obstacle.paths);
        let ruling = match kind.map(|it| &*it.kind) {
            Some("modify/delete") if obstacle.has_sides => search.deleted(&mut obstacle)?,
            Some("directory rename suggested") => search.renamed_folder(&mut obstacle)?,
            _ => None,
        };
        match ruling.filter(|_| settings.judge.confirm == Confirm::Never) {
            Some((whole, reason)) => {
                docket.take(obstacle, whole, DecidedBy::Rule, &reason, |_| Ok(None))?
            }
            None => docket.obstacles.push(obstacle),
        }
    }
    docket
        .files
        .iter_mut()
        .try_for_each(|file| search.in_file(file))
}

impl Search<'_> {
    /// A file that one side deleted and the other edited.
    fn deleted(&mut self, obstacle: &mut Obstacle) -> Result<Option<(Whole, String)>, Stop> {
        let (view, path) = (self.view, obstacle.paths[0].as_bstr());
        let found = Version::PARENTS.try_map(|version| view.identity(version, path))?;
        let mover = if found.target.is_none() {
            Side::Target
        } else {
            Side::Source
        };
        let modes = found.map(|it| it.map(|it| it.mode));
        let texts = Version::PARENTS.try_map(|version| view.read(version, path))?;
        let (editor, [Some(base), Some(edited)]) =
            (mover.other(), [&texts.base, &texts[mover.other()]])
        else {
            return Ok(None);
        };
        let is_plain = |text: &&Vec<u8>| {
            !text.contains(&0) && umpire_gate::marked_never_surface(text).is_none()
        };
        if modes.base != modes[editor] || ![base, edited].iter().all(is_plain) {
            return Ok(None);
        }
        if self.differ_in_layout(path, base, edited) {
            let reason =
                format!("the {mover} deleted the file, and the {editor} changed only its layout");
            return Ok(Some((Whole::Side(mover), reason)));
        }
        let texts = texts.each_ref().map(|it| it.as_deref().unwrap_or_default());
        let origin = Origin::new(path, texts, [texts.base].into_iter());
        let carried = self.carry(&origin, texts, mover);
        if carried.is_empty() {
            return Ok(None);
        }
        let (reason, is_sure) = verdict(&carried, mover);
        obstacle.offer(
            Moved {
                kept: None,
                carried,
            },
            &reason,
        );
        Ok(is_sure.then_some((Whole::Moved, reason)))
    }

    /// Whether a new file goes with its folder is its author's to say, so no rule decides it.
    fn renamed_folder(&self, obstacle: &mut Obstacle) -> Result<Option<(Whole, String)>, Stop> {
        let (view, [new, old]) = (self.view, &obstacle.paths[..]) else {
            return Ok(None);
        };
        let named = view
            .conflicts()
            .paths()
            .filter(|it| *it == new || *it == old);
        let merged = view.identity(Version::Merged, new.as_bstr())?;
        let mut adder = None;
        for side in Side::BOTH {
            let added = view.identity(side.into(), old.as_bstr())?;
            adder = adder.or((added == merged).then_some(side));
        }
        let content = view.read(Version::Merged, new.as_bstr())?;
        let (Some(adder), Some(content), 2) = (adder, content, named.count()) else {
            return Ok(None);
        };
        let mover = adder.other();
        let reason = format!(
            "the {adder} put {old} in a folder that the {mover} renamed, where it would be {new}"
        );
        // Under its old name it is written as a plain file.
        obstacle.has_sides = merged.is_some_and(|it| it.mode == Mode::File);
        let kept = Some((new.clone(), content));
        obstacle.offer(
            Moved {
                kept,
                carried: Vec::new(),
            },
            &reason,
        );
        Ok(None)
    }

    fn in_file(&mut self, file: &mut File) -> Result<(), Stop> {
        let is_open = |&index: &usize| {
            let hunk = &file.hunks[index];
            hunk.ruling.is_none() && !hunk.sides.base.is_empty() && !file.is_chosen(index)
        };
        let open = (0..file.hunks.len()).filter(is_open).collect_vec();
        if open.is_empty() {
            return Ok(());
        }
        let (path, texts) = (file.path.clone(), self.view.versions(file.path.as_bstr())?);
        let regions = open.iter().map(|&index| &file.hunks[index].sides.base[..]);
        let origin = Origin::new(&path, texts.each_ref().map(Vec::as_slice), regions);
        for index in open {
            let hunk = &file.hunks[index];
            let region = hunk.sides.each_ref().map(Vec::as_slice);
            let found = Side::BOTH.into_iter().find_map(|mover| {
                let carried = self.carry(&origin, region, mover);
                (!carried.is_empty()).then_some((mover, carried))
            });
            let Some((mover, carried)) = found else {
                continue;
            };
            let (reason, is_sure) = verdict(&carried, mover);
            let option = Resolution {
                name: MOVED.to_owned(),
                label: Label::Independent,
                text: hunk.sides[mover].clone(),
                summary: reason.clone(),
                veto: None,
            };
            let option = file.offer(index, option, carried);
            // A model is shown one file, so it cannot judge the edit in another.
            file.decide(
                index,
                match is_sure && self.settings.judge.confirm == Confirm::Never {
                    true => Decided::free(Some(option), DecidedBy::Rule, reason),
                    false => Decided::free(None, DecidedBy::Doubt, reason),
                },
            );
        }
        Ok(())
    }

    /// A file that cannot be parsed, shown or edited only costs the option.
    fn carry(&mut self, file: &Origin<'_>, region: Sides<&[u8]>, mover: Side) -> Vec<Carried> {
        let (path, texts) = (file.path.as_bstr(), file.texts);
        let known = (self.homes.entry((kind(path), mover)).or_default()).clone();
        let homes = || &known.get_or_init(|| self.homes(path, mover).unwrap_or_default())[..];
        let vacated = Vacated {
            file,
            region,
            mover,
        };
        let limits = self.settings.limits.syntax();
        let with_doubt = |mut it: Carried| {
            let paths = [path, it.path.as_bstr()].map(|path| path.to_str_lossy());
            let files = [
                (&*paths[0], texts[mover.other()]),
                (&*paths[1], &it.before[..]),
            ];
            if it.doubt.is_none() {
                let doubt = names::doubt(files, [&it.original, &it.text], limits)?;
                it.doubt = doubt.as_ref().map(ToString::to_string);
            }
            Ok(it)
        };
        let carried = vacated.follow(homes, limits);
        let carried = carried.and_then(|all| all.into_iter().map(with_doubt).collect());
        let carried: Vec<_> = carried.unwrap_or_default();
        let is_unfit = |it: &Carried| {
            umpire_gate::sensitive(&it.text).is_some()
                || umpire_gate::marked_never_surface(&it.after).is_some()
                // Its tool would write over the edit.
                || generated::is(self.view, it.path.as_bstr(), [&it.before; 2]).unwrap_or(true)
        };
        if carried.iter().any(is_unfit)
            || Carried::together(self.offered.iter().chain(&carried)).is_none()
        {
            return Vec::new();
        }
        self.offered.extend(carried.iter().cloned());
        carried
    }

    /// The files of the same kind that the mover changed, and that git merged cleanly. None if
    /// they cannot all be read, since one that is left out could be a second home.
    fn homes(&self, path: &BStr, mover: Side) -> Result<Vec<Home>, Stop> {
        let view = self.view;
        let changes = view.changes(mover)?.iter().filter(|change| {
            change.kind != ChangeKind::Deleted
                && kind(&change.path) == kind(path)
                && !view.conflicts().paths().contains(&change.path)
        });
        let changes = changes.collect_vec();
        Stop::past_limit("files", changes.len(), MOST_HOMES)?;
        let (mut homes, mut bytes) = (Vec::new(), 0);
        for change in changes {
            let (path, origin) = (
                change.path.clone(),
                change.old_path.as_ref().unwrap_or(&change.path),
            );
            let merged = view
                .read(Version::Merged, path.as_bstr())?
                .unwrap_or_default();
            let base = view
                .read(Version::Base, origin.as_bstr())?
                .unwrap_or_default();
            bytes += (merged.len() + base.len()) as u64;
            Stop::past_bytes("the files", bytes, self.settings.limits.merge_bytes)?;
            homes.push(Home { path, base, merged });
        }
        Ok(homes)
    }

    fn differ_in_layout(&self, path: &BStr, base: &[u8], edited: &[u8]) -> bool {
        let letters = |text| <[u8]>::iter(text).filter(|byte| byte.is_ascii_alphanumeric());
        let read = |text: &[u8]| Outline::new(path, text.into(), self.settings.limits.syntax());
        letters(base).eq(letters(edited))
            && matches!((read(base), read(edited)), (Ok(base), Ok(edited))
                if base.errors() + edited.errors() == 0 && base.root().is_like(&edited.root()))
    }
}

/// A definition moves only between files that have the same: a family of languages, or an ending.
type Kind = Result<Language, Option<BString>>;

fn kind(path: &[u8]) -> Kind {
    match Language::of(path, b"") {
        Some(language) if language.hosts_scripts() => Ok(language),
        Some(language) => Ok(language.family()),
        None => Err(path.rsplit_str(".").next().map(BString::from)),
    }
}

/// What happened, and whether that is enough to decide on.
fn verdict(carried: &[Carried], mover: Side) -> (String, bool) {
    let doubted = carried.iter().find(|it| it.doubt.is_some());
    let Carried { name, path, .. } = doubted.unwrap_or(&carried[0]);
    let more = match carried.len() - 1 {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    let moved = format!("the {mover} moved `{name}`{more} to {path}");
    let editor = mover.other();
    match doubted.and_then(|it| it.doubt.as_ref()) {
        Some(doubt) => (
            format!("{moved}; the option `{MOVED}` makes the {editor}'s edit there, but {doubt}"),
            false,
        ),
        None => (
            format!("{moved} unchanged, and the {editor}'s edit means the same there"),
            true,
        ),
    }
}
