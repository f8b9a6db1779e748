//! The labels of a case or a match arm.

use bstr::ByteSlice;
use itertools::Itertools;
use tree_sitter::Node;

use super::reader::Reader;
use crate::outline::number::number;
use crate::outline::part::Part;
use crate::outline::words::{self, Class};
use crate::profile::{Is, Role, Trait};
use crate::wildcard::lists;

impl<'a> Reader<'a> {
    pub(super) fn case(&self, part: &mut Part<'a>, node: Node<'a>) {
        let text = self.text(node);
        let mut labels = vec![Vec::new()];
        let mut depth = 0;
        let mut last = 0;
        // A guard holds for every label before it.
        let mut is_guarded = false;
        for word in words::words(text) {
            let is_path = text[word.range.start.saturating_sub(1)..].starts_with(b"::")
                || text[word.range.start..].starts_with(b"::");
            let is_symbol = self.table.profile.has(Trait::LabelsEndWithLine);
            let broke_line = text[last..word.range.start].contains(&b'\n') && is_symbol;
            last = word.range.end;
            match word.text {
                _ if broke_line => break,
                b":" if depth == 0 && !is_path && !is_symbol => break,
                b"=>" | b"->" | b"then" if depth == 0 => break,
                b"{" if self.is(node, Is::Catch) => break,
                b"case" | b"when" => {}
                b"," | b"|" if depth == 0 && !is_guarded => labels.push(Vec::new()),
                other => {
                    depth += i32::from(matches!(other, b"(" | b"[" | b"{"))
                        - i32::from(matches!(other, b")" | b"]" | b"}"));
                    is_guarded |= depth == 0 && other == b"if";
                    let own = if is_guarded { 0 } else { labels.len() - 1 };
                    for label in &mut labels[own..] {
                        label.extend(other.replace("\"", "'"));
                    }
                }
            }
        }
        labels.retain(|label| !label.is_empty());
        part.is_final = matches!(&labels[..], [only] if matches!(&only[..], b"_" | b"except"));
        part.names = labels
            .iter()
            .map(|label| format!("case {}", label.as_bstr()))
            .collect();
        part.key = part.names.first().cloned();
        // One value can be written in several ways.
        let has_characters = self.table.profile.has(Trait::ConstantLabels)
            && !text.lines().next().unwrap_or_default().contains(&b'"');
        let values = labels.iter().filter_map(|it| value(it, has_characters));
        let values = values
            .map(|it| format!("case {it}"))
            .filter(|it| !part.names.contains(it));
        part.names.extend(values.collect_vec());
        if self.is(node, Is::Branch) {
            part.falls_through = !self.leaves(node);
            if self.stands_alone(node) {
                part.role = Role::Key;
            }
        }
    }

    /// Whether only its own constant leads into a case, and nothing leads out of it into another.
    fn stands_alone(&self, case: Node<'a>) -> bool {
        let label = words::words(self.text(case)).skip(1);
        let is_constant = match &label.take(3).collect_vec()[..] {
            [only, end, next] if matches!(only.class, Class::Quoted | Class::Number) => {
                end.text == b":" && next.text != b":" && only.text.find_byteset("`$").is_none()
            }
            _ => self.table.profile.has(Trait::ConstantLabels) && is_path(self.text(case)),
        };
        let mut earlier = std::iter::successors(Some(case), Node::prev_named_sibling).skip(1);
        // Without braces, a variable belongs to the whole switch.
        let declares = (case.named_children(&mut case.walk()))
            .any(|it| self.is(it, Is::Variable) || self.is(it, Is::Surround));
        is_constant
            && !declares
            && self.leaves(case)
            && earlier
                .find(|it| !it.is_extra())
                .is_none_or(|it| self.leaves(it))
    }

    fn leaves(&self, node: Node<'a>) -> bool {
        let last = |node: &Node<'a>| {
            node.named_children(&mut node.walk())
                .filter(|it| !it.is_extra())
                .last()
        };
        let mut ends = std::iter::successors(last(&node), last);
        let statement = ends.find(|it| !self.text(*it).starts_with(b"{"));
        let first = statement.and_then(|it| words::words(self.text(it)).next());
        first.is_some_and(|word| lists(self.words.finals, word.text))
    }
}

/// The number that a label stands for.
fn value(label: &[u8], has_characters: bool) -> Option<i128> {
    let character = match label {
        [b'\'', own, b'\''] => *own,
        [b'\'', b'\\', own, b'\''] => b"\0\t\n\r\\"[b"0tnr\\".find_byte(*own)?],
        _ => return Some(number(label)?.value.cast_signed()),
    };
    has_characters.then_some(character.into())
}

/// Whether a case has one label, which is a name or a path to one, such as `Key.Home`.
fn is_path(case: &[u8]) -> bool {
    let case = case.replace("::", ".");
    let label = case
        .strip_prefix(b"case ")
        .and_then(|it| it.split_once_str(":"));
    label.is_some_and(|(label, _)| {
        let mut steps = label.trim_ascii().split_str(".");
        steps.all(|step| {
            words::words(step)
                .exactly_one()
                .is_ok_and(|it| it.class == Class::Name)
        })
    })
}
