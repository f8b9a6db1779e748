//! The names and the number of a definition.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::reader::Reader;
use crate::outline::number::{code, number};
use crate::outline::part::Part;
use crate::outline::words::{self, reading};
use crate::profile::{Is, Role, Trait, nodes};
use crate::wildcard::has;

/// The fields that lead from a definition to its name.
const NAME_FIELDS: [&str; 8] = [
    "name",
    "key",
    "declarator",
    "left",
    "pattern",
    "field",
    "property",
    "designator",
];

impl<'a> Reader<'a> {
    pub(super) fn definition(&self, part: &mut Part<'a>, node: Node<'a>, parent: Node<'a>) {
        let rule = self.table.rule(node);
        if let Some((callee, title)) = rule.is(Is::Call).then(|| self.titled_call(node)).flatten() {
            return part.name(format!("{callee} \"{title}\""));
        } else if rule.is(Is::Export) {
            return part.name("default export".into());
        } else if rule.is(Is::Package) {
            return part.name("package".into());
        } else if rule.is(Is::Extension) {
            let body = node.child_by_field_name("body");
            part.name(reading(
                &self.file[node.start_byte()..body.map_or(node.end_byte(), |it| it.start_byte())],
            ));
            // A type may have any number of blocks of its own methods.
            return part
                .names
                .retain(|_| node.child_by_field_name("trait").is_some());
        }
        part.names = self.names(node, 0);
        part.names.retain(|name| !has(self.words.repeatable, name));
        if let Some(qualifier) = self.qualifier(node) {
            part.names
                .iter_mut()
                .for_each(|name| name.push_str(&qualifier));
        }
        part.key = part.names.first().cloned();
        let is_variant = || rule.is(Is::Variant) || self.is_enum_body(parent);
        part.number = self.value(node).and_then(|value| {
            let (text, is_code) = (self.text(value), self.table.profile.has(Trait::Code));
            // In data, a number is a quantity or a version, in quotes or not.
            let is_word = text.get(1).is_some_and(u8::is_ascii_uppercase);
            let whole = number(text).filter(|_| is_code);
            whole.or_else(|| code(text, is_variant()).filter(|_| is_code || is_word))
        });
        if let Some(number) = &mut part.number {
            number.identifies |= is_variant();
        }
        if part.key.is_none() {
            part.role = Role::Other;
        } else if rule.is(Is::Field) && self.is_laid_out(parent) {
            part.role = Role::Member;
        }
    }

    fn is_enum_body(&self, body: Node<'a>) -> bool {
        let mut marks = self.words.enums.split_ascii_whitespace();
        let bases = || body.parent()?.child_by_field_name("superclasses");
        marks.any(|mark| bases().is_some_and(|bases| self.text(bases).contains_str(mark)))
    }

    fn is_laid_out(&self, body: Node<'a>) -> bool {
        let before = std::iter::successors(body.parent(), Node::prev_named_sibling).skip(1);
        let attributes = before.take_while(|node| self.is(*node, Is::Prefix));
        let mut terms = attributes.flat_map(|node| words::terms(self.text(node)));
        terms.any(|term| has(self.words.layouts, &term.to_str_lossy()))
    }

    fn holds_name(&self, node: Node<'_>) -> bool {
        self.is(node, Is::NameHolder) || self.is(node, Is::Declarator)
    }

    fn names(&self, node: Node<'a>, depth: usize) -> Vec<String> {
        const DEEPEST: usize = 8;
        let follow = |nodes: Vec<Node<'a>>| {
            nodes
                .into_iter()
                .flat_map(|node| self.names(node, depth + 1))
                .collect()
        };
        let leads_on = depth == 0 || depth < DEEPEST && self.holds_name(node);
        if !leads_on {
            return match self.is(node, Is::Pattern) {
                true => bound_by(self.text(node)).map(reading).collect(),
                false => vec![self.unquoted(node)],
            };
        }
        let mut cursor = node.walk();
        for field in NAME_FIELDS {
            let named: Vec<Node> = node
                .children_by_field_name(field, &mut cursor)
                .filter(Node::is_named)
                .collect();
            if !named.is_empty() {
                return follow(named);
            }
        }
        let children: Vec<Node> = node
            .named_children(&mut cursor)
            .filter(|child| !child.is_extra())
            .collect();
        let holders: Vec<Node> = children
            .iter()
            .copied()
            .filter(|child| self.holds_name(*child))
            .collect();
        match children.first() {
            _ if !holders.is_empty() => follow(holders),
            Some(&first) if depth > 0 || self.is(node, Is::Key) || self.is(node, Is::NameFirst) => {
                follow(vec![first])
            }
            Some(_) => Vec::new(),
            None => vec![self.unquoted(node)],
        }
    }

    /// What tells a definition from others that rightly have its name.
    fn qualifier(&self, node: Node<'a>) -> Option<String> {
        if let Some(receiver) = node.child_by_field_name("receiver") {
            let owner = receiver.named_child(0)?.child_by_field_name("type")?;
            return Some(format!(
                " of {}",
                reading(words::terms(self.text(owner)).next()?)
            ));
        }
        let is_prototype = self.is(node, Is::Prototype);
        if self.is(node, Is::Overload)
            || is_prototype && self.table.profile.has(Trait::OverloadedPrototypes)
        {
            let parameters = self.parameters(node)?;
            let types = parameters
                .named_children(&mut parameters.walk())
                .map(|parameter| {
                    let written =
                        self.text(parameter.child_by_field_name("type").unwrap_or(parameter));
                    match self.table.profile.has(Trait::ErasedTypes) {
                        true => erased(written),
                        false => reading(written),
                    }
                })
                .collect::<Vec<_>>();
            return Some(format!(
                "({}){}",
                types.join(", "),
                if is_prototype { ";" } else { "" }
            ));
        }
        if is_prototype {
            return self.parameters(node).map(|_| "();".into());
        } else if self.is(node, Is::OfSelf) {
            return Some(" of self".into());
        }
        let accessor = node
            .children(&mut node.walk())
            .find(|child| self.is(*child, Is::Accessor));
        accessor.map(|accessor| format!(" ({})", accessor.kind()))
    }

    fn value(&self, node: Node<'a>) -> Option<Node<'a>> {
        let inner = |node: &Node<'a>| {
            node.named_children(&mut node.walk())
                .find(|child| self.holds_name(*child))
        };
        std::iter::successors(Some(node), inner).find_map(|node| {
            // A variant may be given its code as an argument.
            let argument = || {
                let arguments = node.child_by_field_name("arguments")?;
                arguments
                    .named_child(0)
                    .filter(|_| self.is(node, Is::Member))
            };
            nodes::value_of(node, self.is(node, Is::Declarator)).or_else(argument)
        })
    }
}

/// A parameter's type without its arguments, and as an array if it takes the rest.
fn erased(written: &[u8]) -> String {
    let name = written
        .split(|it| b"<[".contains(it))
        .next()
        .unwrap_or_default();
    let name = name.split_str("...").next().unwrap_or_default();
    let after = written.rsplit_str(">").next().unwrap_or_default();
    let depth = after.find_iter("[").chain(after.find_iter("...")).count();
    reading(name) + &"[]".repeat(depth)
}

/// The names in a pattern. In `{ key: name }`, the key only says where the value comes from.
fn bound_by(pattern: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_key = |end: usize| pattern.starts_with(b"{") && pattern[end..].starts_with(b":");
    let names = words::loose_words(pattern).filter(move |it| !is_key(it.range.end));
    names.flat_map(|it| words::terms(it.text))
}
