//! A file with no grammar, by the shape of its lines: sections under headings, and blocks of
//! lines indented under their first.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use super::words;
use crate::format::Format;
use crate::genre::heading;
use crate::limits::{Limits, MOST_WORDS, ParseError};
use crate::profile::{Blocks, Heading, Reader};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const CLOSERS: &str = "} ) ] </ end fi done esac";
/// A line takes as much memory as this many words under a grammar.
const LINE_WORDS: usize = 4;

#[derive(Clone)]
pub(super) struct Shape {
    pub text: Vec<u8>,
    pub limits: Limits,
    pub format: Format,
    /// The first is the whole file.
    pub blocks: Vec<Block>,
    /// What the format's own parser found.
    pub headings: Option<Arc<[Heading]>>,
}

#[derive(Clone)]
pub(super) struct Block {
    /// Its first line; for a section, the heading with its underline.
    pub head: Range<usize>,
    pub end: usize,
    pub level: Level,
    pub children: Vec<usize>,
    /// Its place in [`Shape::headings`].
    pub heading: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    File,
    Section(u8),
    Indent(usize),
}

impl Shape {
    pub(super) fn new(format: Format, text: Vec<u8>, limits: Limits) -> Result<Shape, ParseError> {
        if text.find_iter("\n").count() > MOST_WORDS / LINE_WORDS {
            return Err(ParseError::TooWordy(MOST_WORDS));
        }
        let headings = match format.table.profile.reader {
            Reader::Lines(Blocks::Under(find)) => find(&text).map(Arc::from),
            _ => None,
        };
        let mut tree = Tree {
            blocks: vec![Block::new(0..0, Level::File, None)],
            open: vec![0],
        };
        tree.fill(&text, &format, headings.as_deref(), limits.nesting)?;
        tree.blocks[0].end = text.len();
        Ok(Shape {
            blocks: tree.blocks,
            text,
            limits,
            format,
            headings,
        })
    }
}

impl Block {
    fn new(head: Range<usize>, level: Level, heading: Option<usize>) -> Block {
        Block {
            end: head.end,
            head,
            level,
            children: Vec::new(),
            heading,
        }
    }
}

/// The blocks so far, and those that the next line may be in.
struct Tree {
    blocks: Vec<Block>,
    open: Vec<usize>,
}

impl Tree {
    fn fill(
        &mut self,
        text: &[u8],
        format: &Format,
        found: Option<&[Heading]>,
        nesting: usize,
    ) -> Result<(), ParseError> {
        let is_prose = format.genre().is_prose();
        let first = text.len() - text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).len();
        let mut lines = words::lines(text, first..text.len());
        let mut headings = found.into_iter().flatten().enumerate().peekable();
        let (mut counted, mut number) = (0, 1);
        while let Some(mut head) = lines.next() {
            let passed = text[counted..head.start].find_iter("\n").count();
            number += passed;
            counted = head.start;
            let (line, indent) = (&text[head.clone()], indent(&text[..head.start]));
            let opens_record = match format.table.profile.reader {
                Reader::Lines(Blocks::Paragraphs) => Some(passed != 1),
                Reader::Lines(Blocks::From(start)) => Some(line.starts_with_str(start)),
                _ => None,
            };
            let known = headings.next_if(|(_, heading)| heading.line <= number);
            let rank = match known {
                Some((_, heading)) => Some(heading.rank),
                None if indent > 0 || found.is_some() || opens_record.is_some() => None,
                None if is_prose => {
                    heading(line, text[head.end..].lines().nth(1).unwrap_or_default())
                }
                None => (line.starts_with(b"[") && line.ends_with(b"]")).then_some(1),
            };
            if rank.is_some_and(|rank| rank > 6) {
                head.end = lines.next().map_or(head.end, |underline| underline.end);
            }
            let is_inside = opens_record == Some(false) && self.open.len() > 1;
            let level = rank.map_or(
                Level::Indent(indent + usize::from(is_inside)),
                Level::Section,
            );
            self.close_for(
                level,
                !is_prose && opens_record.is_none() && is_closer(line),
            );
            if self.open.len() > nesting {
                return Err(ParseError::TooDeep(nesting));
            }
            self.push(Block::new(head, level, known.map(|(index, _)| index)));
        }
        Ok(())
    }

    /// Ends the blocks that a line at `level` is not in. A closer is in the block that it closes.
    fn close_for(&mut self, level: Level, is_closer: bool) {
        let ends_here = |block: &usize| match (self.blocks[*block].level, level) {
            (Level::Indent(outer), Level::Indent(inner)) => {
                outer > inner || outer == inner && !is_closer
            }
            (Level::Indent(_), _) => true,
            (Level::Section(outer @ ..=6), Level::Section(inner @ ..=6)) => outer >= inner,
            (outer, _) => outer == level,
        };
        let kept = self.open.iter().position(ends_here);
        self.open.truncate(kept.unwrap_or(self.open.len()));
    }

    fn push(&mut self, block: Block) {
        let (index, parent) = (self.blocks.len(), self.open[self.open.len() - 1]);
        for &around in &self.open {
            self.blocks[around].end = block.end;
        }
        self.blocks[parent].children.push(index);
        if self.blocks[parent].level == block.level {
            self.open.pop();
        } else {
            self.open.push(index);
        }
        self.blocks.push(block);
    }
}

/// The width of the spaces and tabs that end `before`.
fn indent(before: &[u8]) -> usize {
    let widths = before.iter().rev().map_while(|byte| match byte {
        b' ' => Some(1),
        b'\t' => Some(8),
        _ => None,
    });
    widths.sum()
}

fn is_closer(line: &[u8]) -> bool {
    CLOSERS.split(' ').any(|closer| {
        let rest = line.strip_prefix(closer.as_bytes());
        rest.is_some_and(|rest| {
            closer == "</" || !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        })
    })
}
