//! A file as its grammar parses it.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::languages::Language;
use crate::limits::{Limits, MOST_WORDS, ParseError};
use crate::outline::words::loose_words;

/// A file and its syntax tree. Broken input still parses; the tree marks the broken parts.
#[derive(Clone)]
pub struct Document {
    language: Language,
    text: Vec<u8>,
    tree: Tree,
    limits: Limits,
    /// The whole lines that were left unread, in order.
    folds: Vec<Range<usize>>,
}

impl Document {
    pub fn parse(
        language: Language,
        text: impl Into<Vec<u8>>,
        limits: Limits,
    ) -> Result<Document, ParseError> {
        Self::build(language, text.into(), Vec::new(), None, limits)
    }

    /// Parses another version of this file, reusing the tree for the lines that they share.
    pub fn reparse(&self, text: impl Into<Vec<u8>>) -> Result<Document, ParseError> {
        let text = text.into();
        let mut tree = self.tree.clone();
        let edits = line_edits(&self.text, &text);
        // Last first, so that each one's offsets still hold.
        edits.iter().rev().for_each(|edit| tree.edit(edit));
        let folds = untouched(&self.folds, &edits);
        Self::build(self.language, text, folds, Some(&tree), self.limits)
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn has_errors(&self) -> bool {
        self.root().has_error()
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// How many words it has read.
    pub fn words(&self) -> usize {
        count_words(&self.text, &between(&self.text, &self.folds))
    }

    pub(crate) fn is_folded(&self) -> bool {
        !self.folds.is_empty()
    }

    pub(crate) fn build(
        language: Language,
        text: Vec<u8>,
        folds: Vec<Range<usize>>,
        old: Option<&Tree>,
        limits: Limits,
    ) -> Result<Document, ParseError> {
        (language.profile().admit)(&text)?;
        let read = between(&text, &folds);
        if text.len() > MOST_WORDS && count_words(&text, &read) > MOST_WORDS {
            return Err(ParseError::TooWordy(MOST_WORDS));
        }
        let mut parser = Parser::new();
        let grammar = language
            .profile()
            .grammar()
            .expect("a language has a grammar");
        parser
            .set_language(&grammar)
            .expect("the runtime accepts every grammar");
        if !folds.is_empty() {
            parser
                .set_included_ranges(&read)
                .expect("folds are in order");
        }
        let started = Instant::now();
        let mut in_time = |_: &ParseState| match started.elapsed() > limits.parse_time {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let tree = parser
            .parse_with_options(
                &mut |offset, _| text.get(offset..).unwrap_or_default(),
                old,
                Some(ParseOptions::new().progress_callback(&mut in_time)),
            )
            .ok_or(ParseError::TooSlow(limits.parse_time))?;
        Ok(Document {
            language,
            text,
            tree,
            limits,
            folds,
        })
    }
}

fn count_words(text: &[u8], ranges: &[tree_sitter::Range]) -> usize {
    ranges
        .iter()
        .map(|range| loose_words(&text[range.start_byte..range.end_byte]).count())
        .sum()
}

/// Where `text` ends, if it starts the line `row`.
fn advance(row: usize, text: &[u8]) -> Point {
    Point {
        row: row + text.iter().filter(|&&byte| byte == b'\n').count(),
        column: text.len() - text.rfind_byte(b'\n').map_or(0, |at| at + 1),
    }
}

/// All of `text` that is not in a fold.
fn between(text: &[u8], folds: &[Range<usize>]) -> Vec<tree_sitter::Range> {
    let (mut start_byte, mut start_point) = (0, Point::default());
    let end = text.len()..text.len();
    let before = |fold: &Range<usize>| {
        let range = tree_sitter::Range {
            start_byte,
            start_point,
            end_byte: fold.start,
            end_point: advance(start_point.row, &text[start_byte..fold.start]),
        };
        (start_byte, start_point) = (fold.end, advance(range.end_point.row, &text[fold.clone()]));
        range
    };
    folds.iter().chain([&end]).map(before).collect()
}

/// The folds that no edit reaches, where the edits leave them.
fn untouched(folds: &[Range<usize>], edits: &[InputEdit]) -> Vec<Range<usize>> {
    let mut edits = edits.iter().peekable();
    let (mut removed, mut added) = (0, 0);
    let moved = |fold: &Range<usize>| {
        while let Some(edit) = edits.next_if(|edit| edit.old_end_byte < fold.start) {
            removed += edit.old_end_byte;
            added += edit.new_end_byte;
        }
        let is_apart = edits.peek().is_none_or(|edit| edit.start_byte > fold.end);
        is_apart.then(|| fold.start + added - removed..fold.end + added - removed)
    };
    folds.iter().filter_map(moved).collect()
}

/// The edits that turn `old` into `new`, in order, each by the offsets in `old`.
fn line_edits(old: &[u8], new: &[u8]) -> Vec<InputEdit> {
    let input = InternedInput::new(old, new);
    let starts = |lines: &[_]| -> Vec<usize> {
        let ends = lines.iter().scan(0, |at, &line| {
            *at += <[u8]>::len(input.interner[line]);
            Some(*at)
        });
        std::iter::once(0).chain(ends).collect()
    };
    let (old_starts, new_starts) = (starts(&input.before), starts(&input.after));
    let edit = |hunk: imara_diff::Hunk| {
        let row = hunk.before.start as usize;
        let (start, end) = (old_starts[row], old_starts[hunk.before.end as usize]);
        let added =
            &new[new_starts[hunk.after.start as usize]..new_starts[hunk.after.end as usize]];
        InputEdit {
            start_byte: start,
            old_end_byte: end,
            new_end_byte: start + added.len(),
            start_position: advance(row, b""),
            old_end_position: advance(row, &old[start..end]),
            new_end_position: advance(row, added),
        }
    };
    Diff::compute(Algorithm::Myers, &input)
        .hunks()
        .map(edit)
        .collect()
}
