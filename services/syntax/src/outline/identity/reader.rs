//! Reading nodes with a profile in hand.

use bstr::ByteSlice;
use tree_sitter::Node;

use crate::outline::words::{self, reading};
use crate::profile::{Is, Table, Words};

pub(super) struct Reader<'a> {
    pub file: &'a [u8],
    pub table: &'static Table,
    pub words: &'static Words,
}

impl<'a> Reader<'a> {
    pub(super) fn text(&self, node: Node<'_>) -> &'a [u8] {
        &self.file[node.byte_range()]
    }

    pub(super) fn is(&self, node: Node<'_>, what: Is) -> bool {
        self.table.is(node, what)
    }

    pub(super) fn unquoted(&self, node: Node<'_>) -> String {
        reading(self.text(node).trim_with(|c| "\"'`:".contains(c)))
    }

    /// What a wrapper wraps.
    pub(super) fn unwrap(&self, mut node: Node<'a>) -> Node<'a> {
        while self.is(node, Is::Wrapper) && node.child_by_field_name("value").is_none() {
            let is_content = |child: &Node| {
                !child.is_extra()
                    && !self.is(*child, Is::Decorator)
                    && !self.is(*child, Is::Preamble)
            };
            match node.named_children(&mut node.walk()).find(is_content) {
                Some(child) if !self.is(child, Is::Bare) && !self.is(child, Is::String) => {
                    node = child
                }
                _ => break,
            }
        }
        node
    }

    /// The first word of the callee and the string that is its first argument.
    pub(super) fn titled_call(&self, node: Node<'a>) -> Option<(String, String)> {
        let title = node.child_by_field_name("arguments")?.named_child(0)?;
        let callee = words::terms(self.text(node)).next()?;
        let direct = self.text(node)[..title.start_byte() - node.start_byte()]
            .find_iter("(")
            .count()
            < 2;
        (direct && self.is(title, Is::String)).then(|| (reading(callee), self.unquoted(title)))
    }

    pub(super) fn parameters(&self, node: Node<'a>) -> Option<Node<'a>> {
        let mut declarators =
            std::iter::successors(Some(node), |node| node.child_by_field_name("declarator"));
        let function = declarators.find(|node| node.child_by_field_name("parameters").is_some())?;
        // `int (*handler)(void)` is a variable.
        let is_pointer = function
            .child_by_field_name("declarator")
            .is_some_and(|inner| self.is(inner, Is::Parenthesized));
        function
            .child_by_field_name("parameters")
            .filter(|_| !is_pointer)
    }
}
