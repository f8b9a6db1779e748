//! A file that a side changed, with each version read and parsed only when asked for.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use bstr::{BString, ByteSlice};
use once_cell::sync::OnceCell;
use umpire_collisions::names::File;
use umpire_contracts::Side;

use umpire_syntax::{Format, Language, Limits, MOST_WORDS, ParseError, Sharing, Trait};

use umpire_syntax::outline::words::loose_words;

use super::clues::Edit;
use crate::trees::{Change, ChangeKind, TreeError, Trees, Version};

/// What the checks of one merge have taken in memory, in words.
#[derive(Default)]
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    const MOST: usize = 3 * MOST_WORDS;
    /// Text that is only held takes this many bytes for what a parsed word takes.
    const WORD_BYTES: usize = 150;

    fn take(&self, words: usize) -> Result<(), ParseError> {
        match self.0.fetch_add(words, Ordering::Relaxed) + words > Allowance::MOST {
            true => Err(ParseError::TooWordy(Allowance::MOST)),
            false => Ok(()),
        }
    }
}

pub(super) struct Changed<'a> {
    pub trees: &'a dyn Trees,
    allowance: &'a Allowance,
    pub limits: Limits,
    /// By [`Side`].
    changes: [Option<&'a Change>; 2],
    /// Its path in the base, or where it was added.
    origin: &'a BString,
    family: OnceCell<Option<Language>>,
    /// By [`Version`].
    texts: [OnceCell<Option<Vec<u8>>>; 4],
    parsed: [OnceCell<Option<File>>; 4],
    definitions: [OnceCell<Option<File>>; 4],
    /// By [`Side`].
    additions: [OnceCell<Option<File>>; 2],
    edits: [OnceCell<Option<Edit>>; 2],
}

impl<'a> Changed<'a> {
    pub(super) fn all(
        trees: &'a dyn Trees,
        limits: Limits,
        allowance: &'a Allowance,
    ) -> Vec<Changed<'a>> {
        let mut by_origin: BTreeMap<_, [Option<&Change>; 2]> = BTreeMap::new();
        for side in Side::BOTH {
            for change in trees.changes(side) {
                let origin = change.old_path.as_ref().unwrap_or(&change.path);
                by_origin.entry(origin).or_default()[side as usize] = Some(change);
            }
        }
        let changed = |(origin, changes)| Changed {
            trees,
            allowance,
            limits,
            changes,
            origin,
            family: OnceCell::new(),
            texts: Default::default(),
            parsed: Default::default(),
            definitions: Default::default(),
            additions: Default::default(),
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

    /// `None` where it has no symbols.
    pub(super) fn family(&self) -> Option<Language> {
        *self.family.get_or_init(|| {
            let language = Language::of(self.shown_path())?;
            language.has_symbols().then(|| language.family())
        })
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
            self.allowance
                .take(text.as_ref().map_or(0, Vec::len) / Allowance::WORD_BYTES)?;
            Ok(text)
        })?;
        Ok(text.as_deref())
    }

    /// All of it, which is costly.
    pub(super) fn parsed(&self, version: Version) -> Result<Option<&File>, TreeError> {
        let cell = &self.parsed[self.stand_in(version) as usize];
        let parse = |path: &str, text: &[u8]| File::parse(path, text, self.limits);
        Ok(cell
            .get_or_try_init(|| self.parse(version, parse))?
            .as_ref())
    }

    /// Without the insides of its functions.
    pub(super) fn definitions(&self, version: Version) -> Result<Option<&File>, TreeError> {
        let cell = &self.definitions[self.stand_in(version) as usize];
        let parse = |path: &str, text: &[u8]| File::around(path, text, &[], self.limits);
        Ok(cell
            .get_or_try_init(|| self.parse(version, parse))?
            .as_ref())
    }

    /// The merged file, with the insides of only the functions in which `side` newly writes a name
    /// that the other side may have `moved`. Those are the same at every call.
    pub(super) fn additions(
        &self,
        side: Side,
        moved: &HashSet<&[u8]>,
    ) -> Result<Option<&File>, TreeError> {
        let around = || {
            let text = self.text(Version::Merged)?.unwrap_or_default();
            let runs = self.edit(side)?.into_iter().flat_map(|edit| &edit.runs);
            let places = runs.flat_map(|run| {
                let start = run.after.start;
                let names =
                    loose_words(&text[run.after.clone()]).filter(|word| moved.contains(word.text));
                names.map(move |word| start + word.range.start..start + word.range.end)
            });
            self.around(&places.collect::<Vec<_>>())
        };
        Ok(self.additions[side as usize]
            .get_or_try_init(around)?
            .as_ref())
    }

    /// The merged file, with the insides of only the functions that touch `ranges`.
    pub(super) fn around(&self, ranges: &[Range<usize>]) -> Result<Option<File>, TreeError> {
        self.parse(Version::Merged, |path, text| {
            File::around(path, text, ranges, self.limits)
        })
    }

    fn parse(
        &self,
        version: Version,
        parse: impl FnOnce(&str, &[u8]) -> Result<Option<File>, ParseError>,
    ) -> Result<Option<File>, TreeError> {
        let (Some(path), Some(text)) = (self.path(version), self.text(version)?) else {
            return Ok(None);
        };
        let file = parse(&path.to_str_lossy(), text).map_err(TreeError::in_file(path))?;
        self.allowance.take(file.as_ref().map_or(0, File::words))?;
        Ok(file)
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
            Ok(texts.map(|(before, after)| {
                Edit::between(
                    &Format::of(self.shown_path(), after),
                    before,
                    after,
                    is_moved,
                )
            }))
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
