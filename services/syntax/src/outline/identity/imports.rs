//! The names that an import brings in.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::reader::Reader;
use crate::outline::part::Part;
use crate::outline::words::{self, Class, reading};
use crate::profile::{ImportNames, Is};

impl<'a> Reader<'a> {
    pub(super) fn import(&self, part: &mut Part<'a>, node: Node<'a>, parent: Node<'a>) {
        let text = self.text(node);
        let all: Vec<_> = words::words(text).collect();
        let module = all
            .iter()
            .rfind(|word| word.class == Class::Quoted)
            .map(|word| word.text.trim_with(|c| "\"'`".contains(c)));
        let bound = all.iter().enumerate().filter(|(index, word)| {
            let ends = all
                .get(index + 1)
                .is_none_or(|next| matches!(next.text, b"," | b"}" | b")" | b";" | b"from"));
            word.class == Class::Name && ends && !matches!(word.text, b"self" | b"_")
        });
        let whole = || {
            vec![reading(
                text.trim_end_with(|c| c == ';' || c.is_whitespace()),
            )]
        };
        let is_plain = |node: &Node| self.text(*node).starts_with(b"import ");
        part.names = match self.table.profile.import_names {
            // The items of a group have the names.
            ImportNames::Package if text.contains(&b'(') => Vec::new(),
            ImportNames::Package => match (all.iter().rev().nth(1).map(|alias| alias.text), module)
            {
                (Some(b"_" | b"."), _) | (_, None) => whole(),
                (Some(b"import") | None, Some(path)) => path
                    .rsplit_str("/")
                    .find(|name| !matches!(name, [b'v', b'0'..=b'9', ..]))
                    .map(reading)
                    .into_iter()
                    .collect(),
                (Some(alias), _) => vec![reading(alias)],
            },
            ImportNames::Quoted => module.map(reading).into_iter().collect(),
            ImportNames::Whole => whole(),
            // `import os.path` does not bind `path`.
            ImportNames::Paths
                if (is_plain(&node) || self.is(parent, Is::ImportList) && is_plain(&parent))
                    && !text.contains_str(" as ") =>
            {
                text.strip_prefix(b"import ")
                    .unwrap_or(text)
                    .split_str(",")
                    .map(reading)
                    .collect()
            }
            _ => bound.map(|(_, word)| reading(word.text)).collect(),
        };
        if self.is(node, Is::Export) || self.is(parent, Is::Bare) {
            part.names
                .iter_mut()
                .for_each(|name| name.push_str(" (export)"));
        }
        let from = node
            .child_by_field_name("module_name")
            .or(node.child_by_field_name("source"))
            .map(|from| self.unquoted(from));
        let before_list = text.find_byteset(b"{(").map(|at| reading(&text[..at]));
        part.key = from.or(before_list).or_else(|| whole().pop());
    }
}
