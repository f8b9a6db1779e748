//! Reading names and headers out of nodes and their text.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

/// No name, type or header that is worth comparing is longer.
const LONGEST: usize = 2000;

pub(crate) fn of<'a>(file: &'a [u8], node: Node<'_>) -> Cow<'a, str> {
    between(file, node.byte_range())
}

pub(crate) fn between(file: &[u8], range: Range<usize>) -> Cow<'_, str> {
    let end = range.end.min(range.start + LONGEST);
    String::from_utf8_lossy(file.get(range.start..end).unwrap_or_default())
}

pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The text of `node` within `range` on one line, without comments, and spaced the same however
/// a formatter broke it.
pub(crate) fn one_line(file: &[u8], node: Node<'_>, range: Range<usize>) -> String {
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
pub(crate) fn path(text: &str) -> Option<Vec<String>> {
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
pub(crate) fn head_type(written: &str) -> Option<String> {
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

pub(crate) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '@' | '#')
}

pub(crate) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The member in `self.name` or `this.name`, if that is what `assignment` sets.
pub(crate) fn own_member(assignment: Node<'_>, file: &[u8]) -> Vec<String> {
    let left = assignment.child_by_field_name("left");
    match left.and_then(|left| path(&of(file, left))).as_deref() {
        Some([this, name]) if this == "self" || this == "this" => vec![name.clone()],
        _ => Vec::new(),
    }
}

/// What a definition is given, after `=` if the grammar has no field for it.
pub(crate) fn value_of(node: Node<'_>, is_declarator: bool) -> Option<Node<'_>> {
    let unnamed = || {
        let last = node.named_children(&mut node.walk()).last()?;
        (last.prev_sibling()?.kind() == "=").then_some(last)
    };
    let named = ["value", "right"]
        .iter()
        .find_map(|field| node.child_by_field_name(field));
    named.or_else(|| is_declarator.then(unnamed)?)
}

/// The children of `node` at `place`: a field, `:kind`, or nothing for all that are not a type.
pub(crate) fn children_at<'a>(node: Node<'a>, place: &str) -> Vec<Node<'a>> {
    const NOT_BINDING: [&str; 9] = [
        "type",
        "value",
        "right",
        "key",
        "size",
        "parameters",
        "condition",
        "scope",
        "arguments",
    ];
    let mut cursor = node.walk();
    if let Some(kind) = place.strip_prefix(':') {
        let mut children = node.named_children(&mut cursor);
        return children.find(|c| c.kind() == kind).into_iter().collect();
    }
    if !place.is_empty() {
        return node.children_by_field_name(place, &mut cursor).collect();
    }
    let mut children = Vec::new();
    let mut more = cursor.goto_first_child();
    while more {
        let binds = !cursor
            .field_name()
            .is_some_and(|f| NOT_BINDING.contains(&f));
        if binds && cursor.node().is_named() {
            children.push(cursor.node());
        }
        more = cursor.goto_next_sibling();
    }
    children
}

pub(crate) fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node that takes in its line's end does not reach the next line.
pub(crate) fn last_line_of(node: Node<'_>) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(line_of(node))
}
