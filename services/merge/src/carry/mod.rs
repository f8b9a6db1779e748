//! An edit that follows its definition to another file.
//!
//! Git follows a whole file through a rename. When one side moves only some definitions, git sees
//! a deletion against an edit in the old file, and a clean addition in the new one.

mod definition;

use std::cell::OnceCell;
use std::ops::Range;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Outline;
use umpire_syntax::{Format, Limits, ParseError};

use crate::line_diff::changes;
use crate::lines::{merge_lines, without_conflict};
use crate::vetoes::faults;
use definition::{Definition, Edit};

/// More definitions than this are not followed out of one conflict.
const MOST: usize = 50;

/// A conflict in which `mover` may have taken away what the other side edited.
pub struct Vacated<'a> {
    pub file: &'a Origin<'a>,
    /// The hunk, or the whole files.
    pub region: Sides<&'a [u8]>,
    pub mover: Side,
}

/// A conflicted file that definitions may have left. Its base is parsed once, if at all.
pub struct Origin<'a> {
    pub path: &'a [u8],
    /// The mover's is empty if it deleted the file.
    pub texts: Sides<&'a [u8]>,
    places: Vec<Range<usize>>,
    outline: OnceCell<Result<Outline, ParseError>>,
}

impl<'a> Origin<'a> {
    /// `regions` are the base's text of each conflict in it.
    pub fn new<'r>(
        path: &'a [u8],
        texts: Sides<&'a [u8]>,
        regions: impl Iterator<Item = &'r [u8]>,
    ) -> Self {
        let place = |region: &[u8]| {
            let start = start_of(region, texts.base)?;
            Some(start.saturating_sub(1)..start + region.len() + 1)
        };
        Origin {
            path,
            texts,
            places: regions
                .filter_map(place)
                .sorted_by_key(|it| it.start)
                .collect(),
            outline: OnceCell::new(),
        }
    }

    fn outline(&self, limits: Limits) -> Result<&Outline, ParseError> {
        let base = self.texts.base;
        let read = || {
            Outline::around(
                Format::of(self.path, base),
                base.into(),
                &self.places,
                limits,
            )
        };
        self.outline
            .get_or_init(read)
            .as_ref()
            .map_err(Clone::clone)
    }
}

/// Another file that the mover changed.
pub struct Home {
    pub path: BString,
    /// Empty if the mover added it.
    pub base: Vec<u8>,
    pub merged: Vec<u8>,
}

/// The edits of one definition, at its new home.
#[derive(Clone, Debug)]
pub struct Carried {
    pub path: BString,
    pub name: String,
    /// Where the definition starts, from 1.
    pub line: usize,
    /// The definition as the base has it.
    pub original: Vec<u8>,
    /// The definition with its edits.
    pub text: Vec<u8>,
    /// The whole file, without and with them.
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// Why the move is not a plain one.
    pub doubt: Option<String>,
}

impl Vacated<'_> {
    /// All of the other side's edits in the region at their new homes, or none unless each has
    /// just one. `homes` is called only if it is needed.
    pub fn follow<'h>(
        &self,
        homes: impl Fn() -> &'h [Home],
        limits: Limits,
    ) -> Result<Vec<Carried>, ParseError> {
        let mut edits = self.edits();
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let Origin { path, texts, .. } = self.file;
        let places = edits.iter().map(Edit::reach).collect_vec();
        let outline = self.file.outline(limits)?;
        let mut definitions = Definition::around(outline, &places);
        let is_code = outline.language().is_some_and(|it| it.is_code());
        definitions.retain(|it| it.can_move(is_code));
        if !(edits.iter())
            .all(|edit| edit.is_blank() || definitions.iter().any(|it| it.holds(edit)))
        {
            return Ok(Vec::new());
        }
        // The outermost goes first, and its members only if it has no single home.
        definitions.sort_by_key(|it| it.scope.len());
        let mut carried = Vec::new();
        for definition in definitions.iter().take(MOST) {
            let own = edits
                .iter()
                .filter(|it| definition.holds(it))
                .cloned()
                .collect_vec();
            if own.is_empty() || definition.keeps_head([texts.base, texts[self.mover]]) {
                continue;
            }
            if let Some(found) = self.carry(definition, &own, homes(), limits)?
                && !definition.stays(path, texts[self.mover], limits)?
            {
                carried.push(found);
                edits.retain(|edit| !definition.holds(edit));
            }
        }
        let is_whole = edits.iter().all(Edit::is_blank) && Carried::together(&carried).is_some();
        Ok(if is_whole { carried } else { Vec::new() })
    }

    /// The other side's edits, as ranges of the base. None unless the mover took most of the region away.
    fn edits(&self) -> Vec<Edit> {
        let lines = (self.region).map(|text| text.lines_with_terminator().collect_vec());
        let lost = changes(&lines.base, &lines[self.mover]).into_iter();
        let lost: usize = lost.map(|change| change.old.len()).sum();
        let start = start_of(self.region.base, self.file.texts.base);
        let (Some(start), true) = (start, 2 * lost > lines.base.len()) else {
            return Vec::new();
        };
        let offsets = lines.base.iter().scan(start, |at, line| {
            *at += line.len();
            Some(*at)
        });
        let offsets = [start].into_iter().chain(offsets).collect_vec();
        let edited = &lines[self.mover.other()];
        let edits = changes(&lines.base, edited).into_iter().map(|change| Edit {
            old: offsets[change.old.start]..offsets[change.old.end],
            removed: lines.base[change.old].concat(),
            added: edited[change.new].concat(),
        });
        edits.collect()
    }

    fn carry(
        &self,
        definition: &Definition,
        edits: &[Edit],
        homes: &[Home],
        limits: Limits,
    ) -> Result<Option<Carried>, ParseError> {
        let mut copies = Vec::new();
        for home in homes {
            let found = definition.copies(&home.path, &home.merged, limits)?;
            if !found.is_empty()
                && definition
                    .copies(&home.path, &home.base, limits)?
                    .is_empty()
            {
                copies.extend(found.into_iter().map(|copy| (home, copy)));
            }
        }
        let [(home, copy)] = &copies[..] else {
            return Ok(None);
        };
        let Some(text) = definition.edited_as(copy, edits) else {
            return Ok(None);
        };
        let after = spliced(&home.merged, &copy.lines, &text);
        let parents = Sides {
            base: &home.merged[..],
            target: &home.merged,
            source: &home.merged,
        };
        if !faults(&home.path, parents, &after, limits)?.is_empty() {
            return Ok(None);
        }
        let doubt = definition.doubt(copy, edits, &Format::of(&home.path, &after));
        Ok(Some(Carried {
            path: home.path.clone(),
            name: definition.name.clone(),
            line: 1 + home.merged[..copy.lines.start].find_iter("\n").count(),
            original: definition.text.clone(),
            text,
            before: home.merged.clone(),
            after,
            doubt: doubt.map(String::from),
        }))
    }
}

impl Carried {
    /// One for each file, whose `after` has all that is carried there. Nothing if any two collide.
    pub fn together<'a>(all: impl IntoIterator<Item = &'a Carried>) -> Option<Vec<Carried>> {
        let mut files: Vec<Carried> = Vec::new();
        for carried in all {
            let Some(file) = files.iter_mut().find(|it| it.path == carried.path) else {
                files.push(carried.clone());
                continue;
            };
            let segments = merge_lines(Sides {
                base: &file.before,
                target: &file.after,
                source: &carried.after,
            });
            file.after = without_conflict(&segments)?.to_vec();
        }
        Some(files)
    }
}

/// Where whole lines stand in `text`, if they do so once.
fn start_of(lines: &[u8], text: &[u8]) -> Option<usize> {
    let starts = text.find_iter(lines).take_while(|_| !lines.is_empty());
    starts
        .filter(|&at| at == 0 || text[at - 1] == b'\n')
        .exactly_one()
        .ok()
}

fn spliced(text: &[u8], range: &Range<usize>, new: &[u8]) -> Vec<u8> {
    [&text[..range.start], new, &text[range.end..]].concat()
}
