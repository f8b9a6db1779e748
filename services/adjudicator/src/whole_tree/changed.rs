//! A file that a side changed, with each version read and parsed only when asked for.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use once_cell::sync::OnceCell;
use umpire_collisions::names::{self, File};
use umpire_contracts::Side;
use umpire_syntax::{Language, Limits, Sharing, Trait};

use super::clues::Edit;
use crate::trees::{Change, ChangeKind, TreeError, Trees, Version};

pub(super) struct Changed<'a> {
    trees: &'a dyn Trees,
    pub limits: Limits,
    /// By [`Side`].
    changes: [Option<&'a Change>; 2],
    /// Its path in the base, or where it was added.
    origin: &'a BString,
    /// By [`Version`].
    texts: [OnceCell<Option<Vec<u8>>>; 4],
    parsed: [OnceCell<Option<File>>; 4],
    edits: [OnceCell<Option<Edit>>; 2],
}

impl<'a> Changed<'a> {
    pub(super) fn all(trees: &'a dyn Trees, limits: Limits) -> Vec<Changed<'a>> {
        let mut by_origin: BTreeMap<_, [Option<&Change>; 2]> = BTreeMap::new();
        for side in Side::BOTH {
            for change in trees.changes(side) {
                let origin = change.old_path.as_ref().unwrap_or(&change.path);
                by_origin.entry(origin).or_default()[side as usize] = Some(change);
            }
        }
        let changed = |(origin, changes)| Changed {
            trees,
            limits,
            changes,
            origin,
            texts: Default::default(),
            parsed: Default::default(),
            edits: Default::default(),
        };
        by_origin.into_iter().map(changed).collect()
    }

    pub(super) fn is_changed_by(&self, side: Side) -> bool {
        self.changes[side as usize].is_some()
    }

    /// The base's text of the first few files beside it that have its ending.
    pub(super) fn neighbours(&self) -> Result<Vec<Vec<u8>>, TreeError> {
        const MOST: usize = 8;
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
        alike.take(MOST).filter_map(read).collect()
    }

    pub(super) fn is_changed_by_both(&self) -> bool {
        self.changes.iter().all(Option::is_some)
    }

    /// `None` for data and prose.
    pub(super) fn family(&self) -> Option<Language> {
        let language = Language::of(self.shown_path())?;
        language.is_code().then(|| names::family(language))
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

    /// Empty where the file does not exist, and `None` where it may not be read.
    pub(super) fn text(&self, version: Version) -> Result<Option<&[u8]>, TreeError> {
        let version = self.stand_in(version);
        let text = self.texts[version as usize].get_or_try_init(|| match self.path(version) {
            Some(path) => self.trees.read(version, path.as_bstr()),
            None => Ok(Some(Vec::new())),
        })?;
        Ok(text.as_deref())
    }

    pub(super) fn parsed(&self, version: Version) -> Result<Option<&File>, TreeError> {
        let version = self.stand_in(version);
        let file = self.parsed[version as usize].get_or_try_init(|| -> Result<_, TreeError> {
            let (Some(path), Some(text)) = (self.path(version), self.text(version)?) else {
                return Ok(None);
            };
            let path = path.to_str_lossy();
            // Always from the same version, since a parse of broken code depends on where it starts.
            let is_first =
                version == self.stand_in(Version::Merged) || self.path(Version::Merged).is_none();
            let earlier = if is_first {
                None
            } else {
                self.parsed(Version::Merged)?
            };
            Ok(match earlier {
                Some(earlier) => earlier.revised(&path, text)?,
                None => File::parse(&path, text, self.limits)?,
            })
        })?;
        Ok(file.as_ref())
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
            Ok(texts.map(|(before, after)| Edit::between(before, after, is_moved)))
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
