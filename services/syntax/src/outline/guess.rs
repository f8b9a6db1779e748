//! What a line seems to define, in a format of which nothing is known.

use bstr::ByteSlice;

use super::number::{Number, number};
use super::part::Part;
use super::words::{self, Class, Word, reading};
use crate::genre::Genre;
use crate::profile::Role;
use crate::wildcard::has;

const CONTROL_WORDS: &str = "if else elseif elif for foreach while switch try catch do case when";

/// `.. _name:` in prose.
pub(super) fn link_target(part: &mut Part<'_>, head: &[u8]) {
    if let Some(label) = head
        .strip_prefix(b".. _")
        .and_then(|rest| rest.split_str(":").next())
    {
        part.role = Role::Key;
        part.name(reading(label));
    }
}

pub(super) fn definition(part: &mut Part<'_>, head: &[u8], genre: Genre) {
    let all: Vec<_> = words::words(head).collect();
    if all.first().is_none_or(|first| {
        first.class == Class::Operator || has(CONTROL_WORDS, &first.text.to_str_lossy())
    }) {
        return;
    }
    // `name @2 :Type;` is how Cap'n Proto gives a tag.
    if let [name, at, tag, ..] = &all[..]
        && at.text == b"@"
        && at.range.start > name.range.end
        && head.ends_with(b";")
    {
        part.role = Role::Member;
        part.name(reading(name.text));
        part.number = tag_of(tag.text);
        return;
    }
    let is_pin = |word: &Word<'_>| {
        let is_release = word.class == Class::Number
            && word.text.starts_with(b"v")
            && head[..word.range.start].ends_with(b" ");
        genre == Genre::Manifest && (is_release || matches!(word.text, b"==" | b">=" | b"~="))
    };
    let in_path = |word: &Word<'_>| {
        let around = word.range.start.saturating_sub(1)..head.len().min(word.range.end + 1);
        word.text == b":" && head[around].contains_str("::")
    };
    let sign = all.iter().find(|word| {
        matches!(word.text, b"=" | b":" | b"(" | b"{") && !in_path(word)
            || word.text.starts_with(b"=/")
            || is_pin(word)
    });
    let Some(sign) = sign else { return };
    let (left, right) = (
        head[..sign.range.start].trim_ascii(),
        head[sign.range.end..].trim_ascii(),
    );
    let Some(name) = left.fields().last().filter(|name| !name.ends_with(b"+")) else {
        return;
    };
    let is_block = head.ends_with(b"{");
    match sign.text {
        b"(" | b"{" if !is_block => return,
        // One word before a block is as often a command, which may be given twice.
        b"{" if left.fields().count() == 1 => part.key = Some(reading(left)),
        b"(" | b"{" => part.name(reading(left)),
        b":" if left.fields().count() > 1 || right.starts_with(b"//") || name.starts_with(b".") => {
            return;
        }
        _ => part.name(reading(name)),
    }
    part.role = if matches!(genre, Genre::Settings | Genre::Manifest) {
        Role::Key
    } else {
        Role::Member
    };
    // `name = 2;` is how protocol buffers and their like give a tag.
    if let Some(value) = right
        .find_byte(b';')
        .and_then(|end| right[..end].split_str("[").next())
    {
        part.number = tag_of(value);
    }
}

fn tag_of(text: &[u8]) -> Option<Number> {
    number(text).map(|number| Number {
        identifies: true,
        ..number
    })
}
