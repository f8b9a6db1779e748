//! What a function takes.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::found::{Definition, Need, Parameter};
use super::walk::Walk;
use crate::profile::nodes::{self, children_at};
use crate::profile::{Is, Kind, Trait};

impl<'a> Walk<'a> {
    pub(super) fn parameters(&self, node: Node<'a>, of: &Definition) -> Option<Vec<Parameter>> {
        if let Some(primary) = children_at(node, ":primary_constructor").pop() {
            // A call may mean any other constructor instead.
            let is_sole =
                !self.file[primary.end_byte()..node.end_byte()].contains_str("constructor(");
            let list = children_at(primary, ":class_parameters").pop();
            return list.filter(|_| is_sole).map(|it| self.among_others(it));
        } else if let Some(place) = self.table.names.parameters {
            let list = match place {
                "" => Some(node),
                place => children_at(node, place).pop(),
            };
            return list
                .filter(|_| of.kind == Kind::Function)
                .map(|it| self.among_others(it));
        }
        let Some(list) = node.child_by_field_name("parameters") else {
            return (of.kind == Kind::Function
                && self.language.has(Trait::BareFunctions)
                && self.is(node, Is::Scope))
            .then(Vec::new);
        };
        match &*nodes::squeezed(&self.text(list)) {
            "()" if self.language.has(Trait::OpenEmptyLists) => return None,
            written if written == self.table.names.no_parameters => return Some(Vec::new()),
            _ => {}
        }
        let mut parameters = Vec::new();
        let mut by_name_only = false;
        for item in list.children(&mut list.walk()) {
            let written = self.text(item);
            if self.is(item, Is::RestMark) {
                parameters.push(rest(false));
                break;
            }
            if !item.is_named()
                || item.is_extra()
                || self.is(item, Is::NotPassed)
                || self.is_receiver(&written)
            {
                continue;
            }
            if self.is(item, Is::KeywordMark) {
                by_name_only = true;
                continue;
            }
            let need = self.need(item, &written);
            let type_text = self.type_text(item);
            let mut names = children_at(item, "name");
            if names.is_empty() {
                let first = ["pattern", "declarator", "left"].map(|f| item.child_by_field_name(f));
                let first = first.into_iter().flatten().next();
                let own = item.named_child(0).filter(|_| self.is(item, Is::NameFirst));
                names.push(first.or(own).unwrap_or(item));
            }
            parameters.extend(names.into_iter().map(|name| Parameter {
                name: self.text(name).trim_matches(['*', '&', '.', ' ']).into(),
                type_text: type_text.clone(),
                need,
                by_name_only: by_name_only
                    || written.starts_with("**")
                    || self.is(item, Is::KeywordParameter),
            }));
            by_name_only |= self.language.has(Trait::StarredParameters) && need == Need::Rest;
        }
        let takes_receiver = self.language.has(Trait::ExplicitReceiver)
            && of.is_member
            && !of.guard.contains("@staticmethod")
            && parameters.first().is_some_and(|p| p.need == Need::Required);
        if takes_receiver {
            parameters.remove(0);
        }
        Some(parameters)
    }

    /// Parameters written `name: Type`, whose defaults and modifiers stand beside them in `list`.
    fn among_others(&self, list: Node<'a>) -> Vec<Parameter> {
        let has_labels = self.language.has(Trait::ArgumentLabels);
        let is_parameter = |it: &Node<'a>| {
            matches!(
                self.table.rule(*it).defines,
                Some((Kind::Parameter | Kind::Field, _))
            )
        };
        let parameter = |item: Node<'a>| {
            let written = self.text(item);
            let (names, type_text) = written.split_once(':').unwrap_or((&written, ""));
            let (type_text, default) = type_text.split_once(" = ").unwrap_or((type_text, ""));
            let mut words = names.split_whitespace();
            let label = words.next().unwrap_or_default();
            let name = words
                .last()
                .filter(|_| label == "_" || !has_labels)
                .unwrap_or(label);
            let before = item.prev_sibling().map(|it| self.text(it));
            let need = match item.next_sibling().map(|it| self.text(it)).as_deref() {
                _ if written.ends_with("...")
                    || [before.as_deref(), Some(label)].contains(&Some("vararg")) =>
                {
                    Need::Rest
                }
                next if next == Some("=") || !default.is_empty() => Need::Optional,
                _ => Need::Required,
            };
            Parameter {
                name: name.to_owned(),
                type_text: nodes::squeezed(type_text),
                need,
                by_name_only: has_labels && label != "_",
            }
        };
        let items = children_at(list, "").into_iter().filter(is_parameter);
        let mut parameters: Vec<_> = items.map(parameter).collect();
        // Only those that have no label count for a place.
        parameters.sort_by_key(|it| it.by_name_only);
        parameters
    }

    pub(super) fn result(&self, function: Node<'a>) -> String {
        let fields = ["return_type", "result", "returns", "type"];
        let Some(result) = fields.iter().find_map(|f| function.child_by_field_name(f)) else {
            return String::new();
        };
        if !self.is(result, Is::ResultList) {
            return nodes::squeezed(self.text(result).trim_start_matches(':'));
        }
        // Results may have names, which are nothing to a caller.
        let items = children_at(result, "").into_iter();
        let types = items
            .filter(|item| !item.is_extra())
            .flat_map(|item| vec![self.type_text(item); children_at(item, "name").len().max(1)]);
        types.collect::<Vec<_>>().join(",")
    }

    /// Whether it is a receiver that only the call's owner supplies, written with its type.
    fn is_receiver(&self, written: &str) -> bool {
        let written = written.trim_start_matches("mut ");
        !self.language.has(Trait::ExplicitReceiver)
            && ["self:", "this:", "this "]
                .iter()
                .any(|start| written.starts_with(start))
    }

    fn need(&self, item: Node<'a>, written: &str) -> Need {
        let has = |token| item.children(&mut item.walk()).any(|c| c.kind() == token);

        let is_starred = self.language.has(Trait::StarredParameters) && written.starts_with('*');
        if self.is(item, Is::Spread) || is_starred || written.starts_with("...") {
            Need::Rest
        } else if self.is(item, Is::Optional)
            || has("=")
            || item.child_by_field_name("value").is_some()
        {
            Need::Optional
        } else {
            Need::Required
        }
    }

    /// The part of a declarator that makes it a function, and not a pointer to one.
    pub(super) fn function_declarator(&self, holder: Node<'a>) -> Option<Node<'a>> {
        let found = self.declarator(holder, Is::FunctionDeclarator)?;
        let inner = found.child_by_field_name("declarator")?;
        (!self.is(inner, Is::Parenthesized)).then_some(found)
    }

    /// `Cart` in `Cart::total`.
    pub(super) fn written_owner(&self, holder: Node<'a>) -> Option<Node<'a>> {
        let mut name = self.declarator(holder, Is::Qualified)?;
        while let Some(inner) = name.child_by_field_name("name")
            && self.is(inner, Is::Qualified)
        {
            name = inner;
        }
        name.child_by_field_name("scope")
    }

    fn declarator(&self, holder: Node<'a>, wanted: Is) -> Option<Node<'a>> {
        let inner = |node: &Node<'a>| match self.is(*node, Is::Reference) {
            true => node.named_child(0),
            false => node.child_by_field_name("declarator"),
        };
        std::iter::successors(Some(holder), inner).find(|node| self.is(*node, wanted))
    }

    fn type_text(&self, item: Node<'a>) -> String {
        let field = |name| item.child_by_field_name(name).map(|part| self.text(part));
        let mut written =
            nodes::squeezed(field("type").unwrap_or_default().trim_start_matches(':'));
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
