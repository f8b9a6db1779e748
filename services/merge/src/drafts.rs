//! Parsed versions of a conflicted file, each with something in every hunk.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::{Genre, Outline, Part, Role};
use umpire_syntax::{Limits, ParseError};

use super::ConflictedFile;
use super::diff::changes;
use super::layout::{Filled, Layout};

/// How many drafts are remembered: the two orders of keeping both.
const REMEMBERED: usize = 2;

pub(super) struct Drafts {
    pub layout: Layout,
    pub blobs: Sides<Vec<u8>>,
    /// With each side in every hunk.
    pub sides: Sides<Draft>,
    pub limits: Limits,
    parents: OnceLock<Result<[Outline; 2], ParseError>>,
    remembered: Mutex<Vec<Arc<Outline>>>,
}

#[derive(Clone)]
pub(super) struct Draft {
    pub outline: Arc<Outline>,
    pub hunks: Vec<Range<usize>>,
}

impl Drafts {
    pub(super) fn new(
        file: &ConflictedFile,
        layout: Layout,
        limits: Limits,
    ) -> Result<Drafts, ParseError> {
        let Sides {
            base,
            target,
            source,
        } = layout.versions();
        let outline = Arc::new(Outline::new(&file.path, target.text, limits)?);
        let revised = |filled: Filled| {
            Ok(Draft {
                outline: Arc::new(outline.revised(filled.text)?),
                hunks: filled.hunks,
            })
        };
        let (base, source) = (revised(base), revised(source));
        let sides = Sides {
            base: base?,
            source: source?,
            target: Draft {
                outline,
                hunks: target.hunks,
            },
        };
        Ok(Drafts {
            layout,
            blobs: file.blobs.clone(),
            sides,
            limits,
            parents: OnceLock::new(),
            remembered: Mutex::default(),
        })
    }

    pub(super) fn genre(&self) -> Genre {
        self.sides.target.outline.genre()
    }

    pub(super) fn has_grammar(&self) -> bool {
        self.sides.target.outline.language().is_some()
    }

    pub(super) fn is_code(&self) -> bool {
        let language = self.sides.target.outline.language();
        language.is_some_and(|language| language.is_code())
    }

    pub(super) fn outline(&self, text: Vec<u8>) -> Result<Arc<Outline>, ParseError> {
        let mut remembered = self
            .remembered
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        let sides = Side::BOTH.map(|side| &self.sides[side].outline);
        if let Some(known) = remembered
            .iter()
            .chain(sides)
            .find(|known| known.text() == text)
        {
            return Ok(known.clone());
        }
        let outline = Arc::new(self.sides.target.outline.revised(text)?);
        if remembered.len() < REMEMBERED {
            remembered.push(outline.clone());
        }
        Ok(outline)
    }

    pub(super) fn draft(&self, filled: Filled) -> Result<Draft, ParseError> {
        Ok(Draft {
            outline: self.outline(filled.text)?,
            hunks: filled.hunks,
        })
    }

    /// The target's and the source's own files, which are parsed only once something looks wrong.
    pub(super) fn parents(&self) -> Result<&[Outline; 2], ParseError> {
        let parse = |side: Side| self.sides[side].outline.revised(self.blobs[side].clone());
        self.parents
            .get_or_init(|| Ok([parse(Side::Target)?, parse(Side::Source)?]))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The line at which each hunk starts in the target's own file, from 1.
    pub(super) fn lines_in_target(&self) -> Vec<usize> {
        let draft = &self.sides.target;
        let text = draft.outline.text();
        let edits = changes(text.lines(), self.blobs.target.lines());
        let (mut at, mut line) = (0, 0);
        let place = |hunk: &Range<usize>| {
            line += text[at..hunk.start].find_iter("\n").count();
            at = hunk.start;
            let passed = edits[..edits.partition_point(|edit| edit.old.end <= line)].last();
            1 + passed.map_or(line, |edit| line - edit.old.end + edit.new.end)
        };
        draft.hunks.iter().map(place).collect()
    }

    /// The innermost definitions or sections around each hunk.
    pub(super) fn symbols(&self) -> Vec<Option<String>> {
        let draft = &self.sides.target;
        let mut symbols = vec![Vec::new(); draft.hunks.len()];
        draft.outline.visit(&draft.hunks, |_, parts| {
            for part in parts.iter().filter(|part| {
                !matches!(part.role, Role::Local | Role::Entry | Role::Import) && !part.has_lead()
            }) {
                let Some(key) = &part.key else { continue };
                let first = draft
                    .hunks
                    .partition_point(|hunk| hunk.start <= part.range.start);
                // A section runs on to the next heading, past its last word.
                let end = part.end()
                    + part.file()[part.end()..]
                        .find_byte(b'\n')
                        .map_or(0, |at| at + usize::from(part.role == Role::Section));
                let inside = draft.hunks[first..]
                    .iter()
                    .take_while(|hunk| hunk.start <= end)
                    .count();
                symbols[first..first + inside]
                    .iter_mut()
                    .for_each(|path: &mut Vec<String>| path.push(key.clone()));
            }
        });
        symbols
            .into_iter()
            .map(|path| {
                (!path.is_empty()).then(|| path[path.len().saturating_sub(2)..].join(" > "))
            })
            .collect()
    }
}

impl Draft {
    /// The hunk that the part's own first line is in.
    pub(super) fn hunk_of(&self, part: &Part<'_>) -> Option<usize> {
        let start = part.range.end - part.bare_text().len();
        let index = self.hunks.partition_point(|hunk| hunk.end <= start);
        self.hunks
            .get(index)
            .filter(|hunk| hunk.start <= start)
            .map(|_| index)
    }
}
