//! A file that a side changed, with each version read and parsed only when asked for.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use once_cell::sync::OnceCell;
use umpire_collisions::names::{File, Use};
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::places_of;
use umpire_syntax::outline::{Bond, Tie};
use umpire_syntax::{Format, Language, Limits, ParseError, Sharing, Trait};

use super::edit::Edit;
use super::store::{Parsed, Reading, Store};
use crate::trees::{Change, ChangeKind, Finding, TreeError, Trees, Version};

/// The parents' texts, and the merged one.
type Texts<'t> = (Sides<&'t [u8]>, &'t [u8]);

pub(super) struct Changed<'a> {
    pub trees: &'a dyn Trees,
    store: &'a Store,
    pub limits: Limits,
    /// By [`Side`].
    changes: [Option<&'a Change>; 2],
    /// Its path in the base, or where it was added.
    pub origin: &'a BString,
    format: OnceCell<Format>,
    /// By [`Version`].
    texts: [OnceCell<Option<Vec<u8>>>; 4],
    /// By [`Side`].
    edits: [OnceCell<Option<Edit>>; 2],
}

impl<'a> Changed<'a> {
    pub(super) fn all(trees: &'a dyn Trees, limits: Limits, store: &'a Store) -> Vec<Changed<'a>> {
        let mut by_origin: BTreeMap<_, [Option<&Change>; 2]> = BTreeMap::new();
        for side in Side::BOTH {
            for change in trees.changes(side) {
                let origin = change.old_path.as_ref().unwrap_or(&change.path);
                by_origin.entry(origin).or_default()[side as usize] = Some(change);
            }
        }
        let changed = |(origin, changes)| Changed {
            trees,
            store,
            limits,
            changes,
            origin,
            format: OnceCell::new(),
            texts: Default::default(),
            edits: Default::default(),
        };
        by_origin.into_iter().map(changed).collect()
    }

    pub(super) fn is_changed_by(&self, side: Side) -> bool {
        self.changes[side as usize].is_some()
    }

    /// The base's text of the first files beside it that have its ending.
    pub(super) fn neighbours(&self, most: usize) -> Result<Vec<Vec<u8>>, TreeError> {
        let path = self.shown_path();
        let (folder, _) = path.rsplit_once_str("/").unwrap_or_default();
        let ending = path.rsplit_str(".").next();
        let names = self.trees.list(Version::Base, folder.as_bstr())?;
        let alike = names
            .iter()
            .filter(|name| name.rsplit_str(".").next() == ending);
        let read = |name: &BString| {
            let path = bstr::join(
                "/",
                [folder, name].into_iter().filter(|part| !part.is_empty()),
            );
            self.trees.read(Version::Base, path.as_bstr()).transpose()
        };
        alike.take(most).filter_map(read).collect()
    }

    pub(super) fn is_changed_by_both(&self) -> bool {
        self.changes.iter().all(Option::is_some)
    }

    /// A file that only one side changed is not read for this, unless it may be a script.
    pub(super) fn format(&self) -> Format {
        *self.format.get_or_init(|| {
            let path = self.shown_path();
            let is_script =
                || Language::of(path, b"").is_none() && Language::may_have_symbols(path);
            let versions = [Version::Merged, Version::Base].into_iter();
            let versions = versions.filter(|_| self.is_changed_by_both() || is_script());
            // A file that cannot be read fails the check that needs it.
            let mut texts = versions.filter_map(|it| self.text(it).ok()?);
            Format::of(path, texts.find(|it| !it.is_empty()).unwrap_or_default())
        })
    }

    /// `None` where it has no symbols.
    pub(super) fn family(&self) -> Option<Language> {
        let language = self.format().language()?;
        language.has_symbols().then(|| language.family())
    }

    pub(super) fn may_have(&self, bonds: &[Bond]) -> bool {
        self.format().showing(bonds).is_some()
    }

    pub(super) fn has(&self, wanted: Trait) -> bool {
        self.family().is_some_and(|family| family.has(wanted))
    }

    pub(super) fn shares(&self, how: Sharing) -> bool {
        self.family().is_some_and(|family| family.sharing() == how)
    }

    pub(super) fn shown_path(&self) -> &'a BString {
        self.path(Version::Merged).unwrap_or(self.origin)
    }

    /// `None` where the file does not exist.
    pub(super) fn path(&self, version: Version) -> Option<&'a BString> {
        let mut changes = self.changes.iter().flatten().copied();
        let change = match self.stand_in(version) {
            Version::Base => {
                let is_new = changes.any(|change| change.kind == ChangeKind::Added);
                return (!is_new).then_some(self.origin);
            }
            Version::Target => self.changes[Side::Target as usize],
            Version::Source => self.changes[Side::Source as usize],
            Version::Merged => changes.max_by_key(|change| {
                (
                    change.kind == ChangeKind::Deleted,
                    change.old_path.is_some(),
                )
            }),
        }?;
        (change.kind != ChangeKind::Deleted).then_some(&change.path)
    }

    /// Empty where the file does not exist, and `None` where it is binary or may not be read.
    pub(super) fn text(&self, version: Version) -> Result<Option<&[u8]>, TreeError> {
        let version = self.stand_in(version);
        let text = self.texts[version as usize].get_or_try_init(|| -> Result<_, TreeError> {
            let Some(path) = self.path(version) else {
                return Ok(Some(Vec::new()));
            };
            // No check has anything to say of a binary file.
            let text = self
                .trees
                .read(version, path.as_bstr())?
                .filter(|text| !text.contains(&0));
            self.store.hold(text.as_deref().unwrap_or_default())?;
            Ok(text)
        })?;
        Ok(text.as_deref())
    }

    /// Nothing unless every version is text that may be read.
    pub(super) fn all_texts(&self) -> Result<Option<Texts<'_>>, TreeError> {
        let parents = Version::PARENTS.try_map(|it| self.text(it))?;
        let parents = parents.try_map(|it| it.ok_or(())).ok();
        Ok(parents.zip(self.text(Version::Merged)?))
    }

    /// All of it, which is costly.
    pub(super) fn parsed(&self, version: Version) -> Result<Parsed, TreeError> {
        self.read(version, Reading::Whole, |path, text| {
            Ok(File::parse(path, text, self.limits)?.map(|it| it.lean(|_| true)))
        })
    }

    pub(super) fn definitions(&self, version: Version) -> Result<Parsed, TreeError> {
        self.read(version, Reading::Definitions, |path, text| {
            Ok(File::around(path, text, &[], self.limits)?.map(|it| it.lean(|_| false)))
        })
    }

    /// As [`Changed::parse`], once for each way of reading it.
    pub(super) fn read(
        &self,
        version: Version,
        reading: Reading,
        parse: impl FnOnce(&str, &[u8]) -> Result<Option<File>, ParseError>,
    ) -> Result<Parsed, TreeError> {
        let key = (self.origin.clone(), self.stand_in(version), reading);
        self.store.parsed(key, || self.parse(version, parse))
    }

    pub(super) fn parse(
        &self,
        version: Version,
        parse: impl FnOnce(&str, &[u8]) -> Result<Option<File>, ParseError>,
    ) -> Result<Option<File>, TreeError> {
        let (Some(path), Some(text)) = (self.path(version), self.text(version)?) else {
            return Ok(None);
        };
        parse(&path.to_str_lossy(), text).map_err(TreeError::in_file(path))
    }

    pub(super) fn ties(&self, version: Version, bonds: &[Bond]) -> Result<Vec<Tie>, TreeError> {
        let placed = self.placed_ties(version, bonds, None)?;
        Ok(placed.into_iter().map(|(tie, _)| tie).collect())
    }

    /// See [`Tie::all`].
    pub(super) fn placed_ties(
        &self,
        version: Version,
        bonds: &[Bond],
        clues: Option<&[String]>,
    ) -> Result<Vec<(Tie, usize)>, TreeError> {
        let path = self.path(version).unwrap_or(self.shown_path());
        let text = self.text(version)?.unwrap_or_default();
        Tie::all(path, text, bonds, clues, self.limits).map_err(TreeError::in_file(path))
    }

    /// What `side` brings to the file: the difference from the other parent to the merge.
    pub(super) fn edit(&self, side: Side) -> Result<Option<&Edit>, TreeError> {
        let edit = self.edits[side as usize].get_or_try_init(|| -> Result<_, TreeError> {
            if !self.is_changed_by(side) {
                return Ok(None);
            }
            let before = Version::from(side.other());
            let is_moved = self.path(before) != self.path(Version::Merged);
            let texts = self.text(before)?.zip(self.text(Version::Merged)?);
            Ok(texts.map(|(before, after)| Edit::between(self.format(), before, after, is_moved)))
        })?;
        Ok(edit.as_ref())
    }

    /// The version that is known to have the same content.
    fn stand_in(&self, version: Version) -> Version {
        match (version, self.changes.map(|change| change.is_some())) {
            (Version::Target, [false, _]) | (Version::Source, [_, false]) => Version::Base,
            (Version::Merged, [true, false]) => Version::Target,
            (Version::Merged, [false, true]) => Version::Source,
            _ => version,
        }
    }
}

/// `line` is in the last of the `files`.
pub(super) fn finding(
    detail: String,
    files: &[&Changed<'_>],
    name: &str,
    line: Option<usize>,
) -> Finding {
    Finding {
        detail,
        paths: files
            .iter()
            .map(|it| it.shown_path().clone())
            .dedup()
            .collect(),
        line,
        name: Some(name.to_owned()),
    }
}

/// The first line of `text` on which `part` is not the inside of a longer word, from 1.
pub(super) fn line_of(text: &[u8], part: &[u8]) -> usize {
    let at = places_of(part, text).next().map_or(0, |it| it.start);
    1 + text[..at].find_iter("\n").count()
}

/// Whether `text` has the `line`, at any indent.
pub(super) fn has_line(text: &[u8], line: &[u8]) -> bool {
    text.find_iter(line).any(|at| line_at(text, at) == line)
}

/// The line that holds a byte, without the space at its ends.
pub(super) fn line_at(text: &[u8], at: usize) -> &[u8] {
    let start = text[..at].rfind_byte(b'\n').map_or(0, |it| it + 1);
    text[start..]
        .lines()
        .next()
        .unwrap_or_default()
        .trim_ascii()
}

/// The text of the line that a use is on.
pub(super) fn line_around(used: Use<'_>) -> &[u8] {
    line_at(used.file.text(), used.reference.offset)
}
