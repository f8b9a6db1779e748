//! The names that an import brings in.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::{Reader, reading};
use crate::Language;
use crate::outline::words::{self, Class};
use crate::outline::{Part, Role};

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
        part.names = match self.language {
            Language::Go if node.kind() == "import_declaration" && text.contains(&b'(') => {
                Vec::new()
            }
            Language::Go => match (all.iter().rev().nth(1).map(|alias| alias.text), module) {
                (Some(b"_" | b"."), _) | (_, None) => whole(),
                (Some(b"import") | None, Some(path)) => path
                    .rsplit_str("/")
                    .find(|name| !matches!(name, [b'v', b'0'..=b'9', ..]))
                    .map(reading)
                    .into_iter()
                    .collect(),
                (Some(alias), _) => vec![reading(alias)],
            },
            Language::Ruby => module.map(reading).into_iter().collect(),
            Language::C | Language::Cpp | Language::CSharp => whole(),
            // `import os.path` does not bind `path`.
            Language::Python
                if [node, parent]
                    .iter()
                    .any(|node| node.kind() == "import_statement")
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
        if node.kind().starts_with("export") {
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
        // What these bring in depends on their order.
        let runs_code = module.is_some() && all.len() <= 3 && self.profile.loose_semicolons;
        if runs_code || self.language == Language::Python && text.ends_with(b"*") {
            part.role = Role::Member;
            part.names = whole();
        }
    }
}
