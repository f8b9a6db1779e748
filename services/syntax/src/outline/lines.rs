//! The parts of a file with no grammar.

use bstr::ByteSlice;

use super::blocks::{Level, Shape};
use super::part::{Cut, Inner, Part, Scope, Texture};
use super::words::reading;
use super::{guess, meanings, text};
use crate::genre::Genre;
use crate::profile::Role;
use crate::wildcard;

/// The parts of a block that ends at `end`, which is before its separator.
pub(super) fn parts<'a>(
    shape: &'a Shape,
    index: usize,
    end: usize,
    scope: &Scope,
) -> Vec<Part<'a>> {
    let block = &shape.blocks[index];
    let texture = match shape.format.genre().is_prose() {
        true => Texture::Prose,
        false => Texture::Code,
    };
    let head = block.head.start..block.head.end.min(end);
    let head = Part::new(
        &shape.text,
        head,
        "line",
        Role::Other,
        Inner::Text(Cut::Words, texture),
    );
    let mut parts = Vec::from_iter((index > 0).then_some(head));
    for &child in &block.children {
        let (mut part, by_kind) = part(shape, child, scope);
        if shape.blocks[child].children.is_empty() && block.children.last() != Some(&child) {
            let line = text::line(&shape.text, part.range.clone(), texture);
            (part.range, part.separator) = (line.range, line.separator);
        }
        if shape.format.is_listed() {
            meanings::with_lead(&mut part, &mut parts, &shape.format, by_kind);
        }
        parts.push(part);
    }
    parts
}

/// A block's part, with a bit for each meaning that selects its kind.
fn part<'a>(shape: &'a Shape, index: usize, scope: &Scope) -> (Part<'a>, u64) {
    let (block, format) = (&shape.blocks[index], &shape.format);
    let (head, genre) = (&shape.text[block.head.clone()], format.genre());
    let range = block.head.start..block.end;
    let mut part = Part::new(
        &shape.text,
        range,
        "block",
        Role::Other,
        Inner::Block(shape, index),
    );
    let is_bullet = matches!(head, [b'-' | b'*' | b'+', b' ' | b'\t', ..]);
    match block.level {
        Level::Section(_) => {
            (part.kind, part.role) = ("section", Role::Section);
            part.name(match block.heading.zip(shape.headings.as_ref()) {
                Some((at, headings)) => headings[at].name.clone(),
                None => head.lines().next().map(reading).unwrap_or_default(),
            });
            // Doubled brackets open one more element of an array.
            part.names.retain(|name| !name.starts_with("[["));
        }
        _ if genre == Genre::People || is_bullet && genre.is_prose() => {
            (part.kind, part.role) = ("entry", Role::Entry);
            part.name_as_entry();
        }
        _ if genre.is_prose() => guess::link_target(&mut part, head),
        _ if block.children.is_empty() && head.iter().all(|byte| b"}]),;".contains(byte)) => {
            (part.kind, part.role) = ("closer", Role::Token);
        }
        _ if format.starts_comment(head) => part.role = Role::Comment,
        _ if format.is_listed() => {}
        _ => guess::definition(&mut part, head, genre),
    }
    part.scope = scope.clone();
    let by_kind = format
        .table
        .select(|meaning| wildcard::any(meaning.kinds, part.kind));
    meanings::of_bare(&mut part, format, by_kind);
    (part, by_kind)
}
