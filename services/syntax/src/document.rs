//! A parsed file.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::Language;

/// A file and its syntax tree. Broken input still parses; the tree marks the broken parts.
#[derive(Clone)]
pub struct Document {
    language: Language,
    text: Vec<u8>,
    tree: Tree,
    limits: Limits,
}

/// What one parse may cost.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub parse_time: Duration,
    /// The depth of the syntax tree, wherever it is walked by recursion.
    pub nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            parse_time: Duration::from_secs(10),
            nesting: 200,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("parsing takes longer than the parse time limit of {0:?}")]
    TooSlow(Duration),
    #[error("its syntax is deeper than the nesting limit of {0}")]
    TooDeep(usize),
}

impl Document {
    pub fn parse(
        language: Language,
        text: impl Into<Vec<u8>>,
        limits: Limits,
    ) -> Result<Document, ParseError> {
        Self::build(language, text.into(), None, limits)
    }

    /// Parses another version of this file, reusing the tree for the lines that they share.
    pub fn reparse(&self, text: impl Into<Vec<u8>>) -> Result<Document, ParseError> {
        let text = text.into();
        let mut tree = self.tree.clone();
        for edit in line_edits(&self.text, &text) {
            tree.edit(&edit);
        }
        Self::build(self.language, text, Some(&tree), self.limits)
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

    fn build(
        language: Language,
        text: Vec<u8>,
        old: Option<&Tree>,
        limits: Limits,
    ) -> Result<Document, ParseError> {
        let mut parser = Parser::new();
        parser
            .set_language(&language.grammar())
            .expect("the runtime accepts every grammar in the table");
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
        })
    }
}

/// The edits that turn `old` into `new`, last first, so that each one's offsets still hold.
fn line_edits(old: &[u8], new: &[u8]) -> Vec<InputEdit> {
    let input = InternedInput::new(old, new);
    let starts = |text: &[u8]| -> Vec<usize> {
        let ends = text
            .split_inclusive(|&byte| byte == b'\n')
            .scan(0, |at, line| {
                *at += line.len();
                Some(*at)
            });
        std::iter::once(0).chain(ends).collect()
    };
    let (old_starts, new_starts) = (starts(old), starts(new));
    let advance = |row: usize, text: &[u8]| Point {
        row: row + text.iter().filter(|&&byte| byte == b'\n').count(),
        column: text.iter().rev().take_while(|&&byte| byte != b'\n').count(),
    };
    let mut edits: Vec<InputEdit> = Diff::compute(Algorithm::Myers, &input)
        .hunks()
        .map(|hunk| {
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
        })
        .collect();
    edits.reverse();
    edits
}
