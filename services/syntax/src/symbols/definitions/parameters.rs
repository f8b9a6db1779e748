//! What a function takes.

use tree_sitter::Node;

use crate::Language;
use crate::symbols::walk::{Walk, children_at};
use crate::symbols::{Definition, Need, Parameter, text};

impl<'a> Walk<'a> {
    pub(super) fn parameters(&self, node: Node<'a>, of: &Definition) -> Option<Vec<Parameter>> {
        let Some(list) = node.child_by_field_name("parameters") else {
            return matches!(node.kind(), "method" | "singleton_method").then(Vec::new);
        };
        match (self.language, &*text::squeezed(&self.text(list))) {
            (Language::C | Language::Cpp, "(void)") => return Some(Vec::new()),
            // In C this says nothing about the parameters.
            (Language::C, "()") => return None,
            _ => {}
        }
        let mut parameters = Vec::new();
        let mut by_name_only = false;
        for item in list.children(&mut list.walk()) {
            let written = self.text(item);
            if matches!(item.kind(), "..." | "params") {
                parameters.push(rest(false));
                break;
            }
            if !item.is_named() || item.is_extra() || is_not_passed(item.kind(), &written) {
                continue;
            }
            if item.kind() == "keyword_separator" {
                by_name_only = true;
                continue;
            }
            let need = self.need(item, &written);
            let type_text = self.type_text(item);
            let mut names = children_at(item, "name");
            if names.is_empty() {
                let first = ["pattern", "declarator", "left"].map(|f| item.child_by_field_name(f));
                let first = first.into_iter().flatten().next();
                let own = item
                    .named_child(0)
                    .filter(|_| item.kind() == "typed_parameter");
                names.push(first.or(own).unwrap_or(item));
            }
            parameters.extend(names.into_iter().map(|name| Parameter {
                name: self.text(name).trim_matches(['*', '&', '.', ' ']).into(),
                type_text: type_text.clone(),
                need,
                by_name_only: by_name_only
                    || written.starts_with("**")
                    || item.kind() == "keyword_parameter",
            }));
            by_name_only |= self.language == Language::Python && need == Need::Rest;
        }
        let takes_receiver = self.language == Language::Python
            && of.is_member
            && !of.guard.contains("@staticmethod")
            && parameters.first().is_some_and(|p| p.need == Need::Required);
        if takes_receiver {
            parameters.remove(0);
        }
        Some(parameters)
    }

    pub(super) fn result(&self, function: Node<'a>) -> String {
        let fields = ["return_type", "result", "returns", "type"];
        let Some(result) = fields.iter().find_map(|f| function.child_by_field_name(f)) else {
            return String::new();
        };
        if result.kind() != "parameter_list" {
            return text::squeezed(self.text(result).trim_start_matches(':'));
        }
        // Go's results may have names, which are nothing to a caller.
        let items = children_at(result, "").into_iter();
        let types = items
            .filter(|item| !item.is_extra())
            .flat_map(|item| vec![self.type_text(item); children_at(item, "name").len().max(1)]);
        types.collect::<Vec<_>>().join(",")
    }

    fn need(&self, item: Node<'a>, written: &str) -> Need {
        let kind = item.kind();
        let has = |token| item.children(&mut item.walk()).any(|c| c.kind() == token);
        let is_rest = ["variadic", "spread", "splat", "forward"].map(|word| kind.contains(word));
        let is_starred = self.language == Language::Python && written.starts_with('*');
        if is_rest.contains(&true) || is_starred || written.starts_with("...") {
            Need::Rest
        } else if kind.starts_with("optional")
            || has("=")
            || item.child_by_field_name("value").is_some()
        {
            Need::Optional
        } else {
            Need::Required
        }
    }

    fn type_text(&self, item: Node<'a>) -> String {
        let field = |name| item.child_by_field_name(name).map(|part| self.text(part));
        let mut written = text::squeezed(field("type").unwrap_or_default().trim_start_matches(':'));
        let declarator = field("declarator").unwrap_or_default();
        written.extend(
            declarator
                .chars()
                .filter(|letter| matches!(letter, '*' | '[')),
        );
        written
    }
}

fn rest(by_name_only: bool) -> Parameter {
    Parameter {
        name: String::new(),
        type_text: String::new(),
        need: Need::Rest,
        by_name_only,
    }
}

/// Receivers, blocks and marks, which stand among the parameters but take no argument.
fn is_not_passed(kind: &str, written: &str) -> bool {
    matches!(
        kind,
        "self_parameter"
            | "receiver_parameter"
            | "block_parameter"
            | "positional_separator"
            | "attribute_item"
    ) || (kind == "parameter" && written.trim_start_matches("mut ").starts_with("self:"))
        || written.starts_with("this:")
        || written.starts_with("this ")
}

/// The part of a C declarator that makes it a function, and not a pointer to one.
pub(super) fn function_declarator(holder: Node<'_>) -> Option<Node<'_>> {
    let found = declarators(holder).find(|node| node.kind() == "function_declarator")?;
    let inner = found.child_by_field_name("declarator")?;
    (inner.kind() != "parenthesized_declarator").then_some(found)
}

/// `Cart` in C++'s `Cart::total`.
pub(super) fn written_owner(holder: Node<'_>) -> Option<Node<'_>> {
    let mut name = declarators(holder).find(|node| node.kind() == "qualified_identifier")?;
    while let Some(inner) = name.child_by_field_name("name")
        && inner.kind() == "qualified_identifier"
    {
        name = inner;
    }
    name.child_by_field_name("scope")
}

fn declarators(holder: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(holder), |node| match node.kind() {
        "reference_declarator" => node.named_child(0),
        _ => node.child_by_field_name("declarator"),
    })
}
