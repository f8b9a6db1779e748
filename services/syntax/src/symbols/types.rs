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
        written.or_else(|| self.constructed(self.value_of(node)?))
    }

    /// `Cart` for `Cart()`, `new Cart()`, `&Cart{}`, `Cart::new()`, `Cart.new` and `NewCart()`.
    fn constructed(&self, mut value: Node<'a>) -> Option<String> {
        while self.is(value, Is::PassesType) && value.named_child_count() == 1 {
            value = value.named_child(0)?;
        }
        let (callee, arguments) = self.table.rule(value).call?;
        // Where one node is both the call and the access, the owner is not under the callee.
        let start = match self.table.rule(value).member {
            Some(_) => value.start_byte(),
            None => value.child_by_field_name(callee)?.start_byte(),
        };
        let end = value.child_by_field_name(callee)?.end_byte();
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
