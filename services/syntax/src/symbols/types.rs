//! The type of a variable, where its declaration shows it.

use tree_sitter::Node;

use super::walk::Walk;
use crate::profile::{Is, nodes};

impl<'a> Walk<'a> {
    pub(super) fn type_of(&self, node: Node<'a>, whole: Node<'a>) -> Option<String> {
        let parent = self.above(1).filter(|frame| frame.rule.is(Is::Surround));
        let holders = [node, whole]
            .into_iter()
            .chain(parent.map(|frame| frame.node));
        let mut written = holders.filter_map(|holder| holder.child_by_field_name("type"));
        let written = written
            .next()
            .and_then(|written| nodes::head_type(&self.text(written)));
        let written = written.or_else(|| self.after_colon(node));
        written.or_else(|| self.constructed(self.value_of(node)?))
    }

    /// `Cart` for `name: Cart`, in the grammars that have no field for it.
    fn after_colon(&self, node: Node<'a>) -> Option<String> {
        self.table.names.parameters?;
        let written = self.text(node);
        let header = written.split(['=', '{']).next()?;
        nodes::head_type(header.rsplit_once(':')?.1)
    }

    /// `Cart` for `Cart()`, `new Cart()`, `&Cart{}`, `Cart::new()`, `Cart.new` and `NewCart()`.
    fn constructed(&self, mut value: Node<'a>) -> Option<String> {
        while self.is(value, Is::PassesType) && value.named_child_count() == 1 {
            value = value.named_child(0)?;
        }
        let (callee, arguments) = self.table.rule(value).call?;
        // Where one node is both the call and the access, the owner is not under the callee.
        let called = match callee {
            "" => value.child(0)?,
            field => value.child_by_field_name(field)?,
        };
        let start = match self.table.rule(value).member {
            Some(_) => value.start_byte(),
            None => called.start_byte(),
        };
        let end = called.end_byte();
        let written = nodes::between(self.file, start..end);
        let mut path = nodes::path(written.split('<').next()?)?;
        let last = path.pop()?;
        let is_call = callee == "function" && arguments == "arguments";
        match last.as_str() {
            "new" | "default" => path.pop(),
            _ if is_call => last.strip_prefix(self.table.names.maker?).map(Into::into),
            _ => Some(last),
        }
        .filter(|name| nodes::is_capitalised(name) || callee == "type")
    }
}
