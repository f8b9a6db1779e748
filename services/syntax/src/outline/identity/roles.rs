//! The role of a node among its siblings.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::reader::Reader;
use crate::outline::words;
use crate::profile::{Is, Role};
use crate::wildcard::has;

/// The roles that a node's kind alone gives it.
const BY_KIND: [(Is, Role); 11] = [
    (Is::Import, Role::Import),
    (Is::Declaration, Role::Declaration),
    (Is::Overload, Role::Declaration),
    (Is::Key, Role::Key),
    (Is::Member, Role::Member),
    (Is::Variant, Role::Member),
    (Is::Package, Role::Member),
    (Is::Case, Role::Case),
    (Is::Attribute, Role::Attribute),
    (Is::Decorator, Role::Decorator),
    (Is::Section, Role::Section),
];

impl<'a> Reader<'a> {
    pub(super) fn role(&self, node: Node<'a>, parent: Node<'a>) -> Option<Role> {
        let (own, around) = (self.table.rule(node), self.table.rule(parent));
        if around.is(Is::ImportList) && parent.child_by_field_name("module_name") != Some(node) {
            return Some(Role::Import);
        }
        if around.is(Is::Wrapper) && !own.is(Is::Decorator) {
            return None; // The wrapper has this node's role.
        }
        let listed = BY_KIND.iter().find(|(is, _)| own.is(*is));
        let callee = || own.is(Is::Call).then(|| self.titled_call(node)).flatten();
        Some(match listed {
            _ if own.is(Is::Prototype) && self.parameters(node).is_some() => Role::Declaration,
            _ if own.is(Is::Variable) => self.variable_role(node, parent)?,
            _ if own.is(Is::Variant) && states_its_number(node) => Role::Key,
            _ if own.is(Is::Counted) && self.text(parent).contains_str(self.words.counter) => {
                Role::Member
            }
            Some((_, role)) => *role,
            None if own.is(Is::Export) && node.child_by_field_name("value").is_none() => {
                Role::Import
            }
            None if own.is(Is::Export) || around.is(Is::Enum) && own.is(Is::MemberName) => {
                Role::Member
            }
            None if own.is(Is::ListItem) => match self.text(node).trim_ascii_start().first()? {
                b'0'..=b'9' => Role::Element,
                _ => Role::Entry,
            },
            None => match callee() {
                Some((callee, _)) if has(self.words.tests, &callee) => Role::Declaration,
                Some((callee, _)) if has(self.words.loads, &callee) => Role::Import,
                _ => around.is(Is::Array).then_some(Role::Element)?,
            },
        })
    }

    fn variable_role(&self, node: Node<'a>, parent: Node<'a>) -> Option<Role> {
        let field = |name| node.child_by_field_name(name);
        let assigns = self.is(node, Is::Assignment);
        let is_class = |node| self.is(node, Is::Class);
        if assigns && field("operator").is_some_and(|operator| self.text(operator) != b"=") {
            None
        } else if self.is(parent, Is::Top) {
            let is_plain = field("left").is_none_or(|left| self.is(left, Is::Name));
            Some(if is_plain { Role::Key } else { Role::Member })
        } else if is_class(parent)
            || assigns && !self.is(parent, Is::Scope) && parent.parent().is_some_and(is_class)
        {
            Some(Role::Member)
        } else {
            // A variable may be assigned again and again, but two new constants for it compete.
            let is_constant = |value| words::words(self.text(value)).take(2).count() == 1;
            (!assigns || field("right").is_some_and(is_constant)).then_some(Role::Local)
        }
    }
}

/// An explicit number also numbers the variant after it, unless that has its own.
fn states_its_number(node: Node<'_>) -> bool {
    let is_explicit = |node: Node| node.child_by_field_name("value").is_some();
    let mut after = std::iter::successors(Some(node), Node::next_named_sibling).skip(1);
    is_explicit(node) && after.find(|next| !next.is_extra()).is_none_or(is_explicit)
}
