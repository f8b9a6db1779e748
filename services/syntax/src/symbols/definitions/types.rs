//! The type of a variable, where its declaration shows it.

use tree_sitter::Node;

use super::value_of;
use crate::Language;
use crate::symbols::text;
use crate::symbols::walk::Walk;

impl<'a> Walk<'a> {
    pub(super) fn type_of(&self, node: Node<'a>, whole: Node<'a>) -> Option<String> {
        let parent = self.above(1).filter(|frame| frame.rule.is_wrapper);
        let holders = [node, whole]
            .into_iter()
            .chain(parent.map(|frame| frame.node));
        let mut written = holders.filter_map(|holder| holder.child_by_field_name("type"));
        let written = written
            .next()
            .and_then(|written| text::head_type(&self.text(written)));
        written.or_else(|| self.constructed(value_of(node)?))
    }

    /// `Cart` for `Cart()`, `new Cart()`, `&Cart{}`, `Cart::new()`, `Cart.new` and `NewCart()`.
    fn constructed(&self, mut value: Node<'a>) -> Option<String> {
        while matches!(
            value.kind(),
            "expression_list" | "unary_expression" | "try_expression" | "reference_expression"
        ) && value.named_child_count() == 1
        {
            value = value.named_child(0)?;
        }
        let (callee, arguments) = self.table.rule(value).call?;
        let start = match self.language {
            Language::Ruby | Language::Java if callee != "type" => value.start_byte(),
            _ => value.child_by_field_name(callee)?.start_byte(),
        };
        let end = value.child_by_field_name(callee)?.end_byte();
        let written = text::between(self.file, start..end);
        let mut path = text::path(written.split('<').next()?)?;
        let last = path.pop()?;
        let is_call = callee == "function" && arguments == "arguments";
        match last.as_str() {
            "new" | "default" => path.pop(),
            _ if is_call && self.language == Language::Go => {
                last.strip_prefix("New").map(Into::into)
            }
            _ if is_call && self.language != Language::Python => None,
            _ => Some(last),
        }
        .filter(|name| text::is_capitalised(name) || callee == "type")
    }
}
