//! Reading names and headers out of source text.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

/// No name, type or header that is worth comparing is longer.
const LONGEST: usize = 2000;

pub(super) fn of<'a>(file: &'a [u8], node: Node<'_>) -> Cow<'a, str> {
    between(file, node.byte_range())
}

pub(super) fn between(file: &[u8], range: Range<usize>) -> Cow<'_, str> {
    let end = range.end.min(range.start + LONGEST);
    String::from_utf8_lossy(file.get(range.start..end).unwrap_or_default())
}

pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The text of `node` within `range` on one line, without comments, and spaced the same however
/// a formatter broke it.
pub(super) fn one_line(file: &[u8], node: Node<'_>, range: Range<usize>) -> String {
    let mut kept = String::new();
    let mut at = range.start;
    let mut pending = vec![node];
    while let Some(next) = pending.pop() {
        if next.start_byte() >= range.end.min(range.start + LONGEST) || next.end_byte() <= at {
            continue;
        }
        if next.kind().ends_with("comment") {
            kept.push_str(&between(file, at..next.start_byte()));
            at = next.end_byte();
        } else {
            let first = pending.len();
            let mut cursor = next.walk();
            let children = next.named_children(&mut cursor);
            pending.extend(children.take_while(|child| child.start_byte() < range.end));
            pending[first..].reverse();
        }
    }
    kept.push_str(&between(file, at..range.end));
    let line = kept.split_whitespace().join(" ");
    let line = line
        .replace("( ", "(")
        .replace(" )", ")")
        .replace(",)", ")");
    line.trim_end_matches([' ', '{', '=', ':', ';', ',']).into()
}

/// The names of `a.b`, `a::b` or `a->b`. `None` for any other expression.
pub(super) fn path(text: &str) -> Option<Vec<String>> {
    let text = squeezed(text).replace("->", ".").replace("::", ".");
    let is_name = |name: &str| !name.is_empty() && name.chars().all(is_letter);
    let names = text
        .split('.')
        .map(|name| name.trim_end_matches(['?', '!']));
    names
        .map(|name| is_name(name).then(|| name.to_owned()))
        .collect()
}

/// The type whose members a value of the written type has: `Cart` for `&mut shop::Cart<T>`.
pub(super) fn head_type(written: &str) -> Option<String> {
    const NOISE: [&str; 9] = [
        "mut", "const", "struct", "union", "enum", "dyn", "impl", "final", "readonly",
    ];
    let head = written.split(['<', '{', '|']).next()?;
    if head.contains(['(', ',']) || head.contains("[]") {
        return None;
    }
    let words = head.split('[').next()?.split([' ', '&', '*', '"', '?']);
    let name = words
        .filter(|word| !word.starts_with('\'') && !NOISE.contains(word))
        .flat_map(|word| word.split(['.', ':']))
        .rfind(|word| !word.is_empty())?;
    let inferred = matches!(name, "var" | "auto" | "any" | "Any" | "dynamic");
    (name.chars().all(is_letter) && !inferred).then(|| name.to_owned())
}

pub(super) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '@' | '#')
}

pub(super) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
