//! The parts of what no grammar divides: comments, strings, paragraphs and plain lines.

use std::ops::Range;

use bstr::ByteSlice;

use super::part::{Inner, Part, Role, trimmed};
use super::words::{self, Class};

/// A string with fewer words than this is one value, and two edits of it are two values.
const SENTENCE: usize = 4;

/// How a text divides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    AllLines,
    AllWords,
    Lines,
    Words,
    /// Into lines; a string that means the same in single and double quotes.
    Quoted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Texture {
    /// Where lines break means nothing.
    Prose,
    /// It has strings, and its lines may end in separators.
    Code,
    /// Every byte counts.
    Exact,
}

impl Cut {
    pub(super) fn is_whole(self) -> bool {
        matches!(self, Cut::AllLines | Cut::AllWords)
    }
}

pub(super) fn root(text: &[u8], cut: Cut, prose: bool) -> Part<'_> {
    let texture = if prose { Texture::Prose } else { Texture::Code };
    Part::new(
        text,
        0..text.len(),
        "text",
        Role::Other,
        Inner::Text(cut, texture),
    )
}

pub(super) fn parts(file: &[u8], range: Range<usize>, cut: Cut, texture: Texture) -> Vec<Part<'_>> {
    let text = &file[range.clone()];
    match cut {
        Cut::Words | Cut::AllWords => word_parts(file, range, texture),
        _ if texture == Texture::Exact && text.fields().nth(SENTENCE - 1).is_none() => Vec::new(),
        _ => lines(file, range)
            .map(|range| line(file, range, texture))
            .collect(),
    }
}

/// The lines in `range` that are not blank, trimmed.
pub(super) fn lines(file: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = range.start;
    let all = file[range].lines_with_terminator().map(move |line| {
        at += line.len();
        trimmed(file, at - line.len()..at)
    });
    all.filter(|line| !line.is_empty())
}

pub(super) fn line(file: &[u8], range: Range<usize>, texture: Texture) -> Part<'_> {
    let mut part = Part::new(
        file,
        range.clone(),
        "line",
        Role::Other,
        Inner::Text(Cut::Words, texture),
    );
    if texture == Texture::Code && range.len() > 1 && matches!(file[range.end - 1], b',' | b'\\') {
        part.range = trimmed(file, range.start..range.end - 1);
        part.separator = Some(part.range.end..range.end);
    }
    part
}

pub(super) fn same_words(one: &[u8], other: &[u8]) -> bool {
    one.fields().eq(other.fields())
}

/// What is between the quotes, if either kind of quote would give the same string.
pub(super) fn unquoted(text: &[u8]) -> Option<&[u8]> {
    let [b'"' | b'\'', inside @ .., _] = text else {
        return None;
    };
    inside.find_byteset(b"\"'").is_none().then_some(inside)
}

fn word_parts(file: &[u8], range: Range<usize>, texture: Texture) -> Vec<Part<'_>> {
    let part = |word: words::Word<'_>| {
        let inner = match word.class {
            Class::Quoted => Inner::Text(Cut::Lines, Texture::Exact),
            _ => Inner::Leaf,
        };
        Part::new(
            file,
            range.start + word.range.start..range.start + word.range.end,
            "word",
            Role::Token,
            inner,
        )
    };
    match texture {
        Texture::Code => words::words(&file[range.clone()]).map(part).collect(),
        _ => words::loose_words(&file[range.clone()]).map(part).collect(),
    }
}
