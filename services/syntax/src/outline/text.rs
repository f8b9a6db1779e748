//! The parts of what no grammar divides: comments, strings, paragraphs and plain lines.

use std::ops::Range;

use bstr::ByteSlice;

use super::part::{Cut, Inner, Part, Texture};
use super::words::{self, Class, lines, trimmed};
use crate::profile::Role;

/// A string with fewer words than this is one value, and two edits of it are two values.
const SENTENCE: usize = 4;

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

fn word_parts(file: &[u8], range: Range<usize>, texture: Texture) -> Vec<Part<'_>> {
    let part = |word: words::Word<'_>| {
        let inner = match word.class {
            Class::Quoted => Inner::Text(Cut::Lines, Texture::Exact),
            _ => Inner::Leaf,
        };
        Part::new(
            file,
            range.start + word.range.start..range.start + word.range.end,
            Part::WORD,
            Role::Token,
            inner,
        )
    };
    match texture {
        Texture::Code => words::words(&file[range.clone()]).map(part).collect(),
        _ => words::loose_words(&file[range.clone()]).map(part).collect(),
    }
}
