//! Which nodes of each grammar define, use and import names.

mod c_family;
mod scripting;
mod typed;

use std::sync::OnceLock;

use tree_sitter::Node;

use super::{Kind, Relation};
use crate::Language;

/// A language's row. Lists of node kinds are separated by spaces.
pub(super) struct Row {
    /// Node, what it defines, and where its names are: a field, `:kind` for a child of that kind,
    /// or nothing for the whole node.
    defines: &'static [(&'static str, Kind, &'static str)],
    /// Node and field in which a pattern binds variables, whatever the node is.
    binds: &'static [(&'static str, &'static str)],
    /// Node, the field of the owner, the field of the member.
    members: &'static [(&'static str, &'static str, &'static str)],
    /// Node, the field of what is called, the field of the arguments.
    calls: &'static [(&'static str, &'static str, &'static str)],
    /// Node and field, or no field, under which names are supertypes.
    supertypes: &'static [(&'static str, &'static str, Relation)],
    /// Node and field of a name that is only a label.
    labels: &'static [(&'static str, &'static str)],
    /// Leaves that are names.
    names: &'static str,
    /// Leaves that mean something only after an owner.
    member_names: &'static str,
    scopes: &'static str,
    /// Functions without a name.
    lambdas: &'static str,
    /// Nodes around a definition that belong to it.
    wrappers: &'static str,
    /// Nodes between a name and its call, such as type arguments.
    generics: &'static str,
    /// Parts of a pattern that bind nothing.
    opaque: &'static str,
    /// Branches, of which only some are in force.
    conditions: &'static str,
    imports: &'static str,
    packages: &'static str,
}

/// All that a row says about one kind of node.
#[derive(Clone, Default)]
pub(super) struct Rule {
    pub defines: Option<(Kind, &'static str)>,
    pub binds: Option<&'static str>,
    pub member: Option<(&'static str, &'static str)>,
    pub call: Option<(&'static str, &'static str)>,
    pub supertypes: Option<(&'static str, Relation)>,
    pub label: Option<&'static str>,
    pub is_name: bool,
    pub is_member_name: bool,
    pub is_scope: bool,
    pub is_lambda: bool,
    pub is_wrapper: bool,
    pub is_generic: bool,
    pub is_opaque: bool,
    pub is_condition: bool,
    pub is_import: bool,
    pub is_package: bool,
}

/// A row, indexed by the grammar's numbers for its nodes.
pub(super) struct Table {
    rules: Vec<Rule>,
    blank: Rule,
}

impl Table {
    pub(super) fn rule(&self, node: Node<'_>) -> &Rule {
        let found = self.rules.get(usize::from(node.kind_id()));
        found.unwrap_or(&self.blank)
    }
}

pub(super) fn of(language: Language) -> Option<&'static Table> {
    static TABLES: OnceLock<Vec<OnceLock<Table>>> = OnceLock::new();
    let row = row(language)?;
    let tables = TABLES.get_or_init(|| Language::all().map(|_| OnceLock::new()).collect());
    Some(tables[language as usize].get_or_init(|| {
        let grammar = language.grammar();
        let rule = |id| match grammar.node_kind_for_id(id) {
            Some(kind) if grammar.node_kind_is_named(id) => row.rule(kind),
            _ => Rule::default(),
        };
        Table {
            rules: (0..grammar.node_kind_count() as u16).map(rule).collect(),
            blank: Rule::default(),
        }
    }))
}

fn row(language: Language) -> Option<&'static Row> {
    Some(match language {
        Language::Rust => &typed::RUST,
        Language::Go => &typed::GO,
        Language::Java => &typed::JAVA,
        Language::Python => &scripting::PYTHON,
        Language::JavaScript | Language::TypeScript | Language::Tsx => &scripting::SCRIPT,
        Language::Ruby => &scripting::RUBY,
        Language::C | Language::Cpp => &c_family::C,
        Language::CSharp => &c_family::C_SHARP,
        Language::Json | Language::Yaml | Language::Toml | Language::Markdown => return None,
    })
}

impl Row {
    fn rule(&self, kind: &str) -> Rule {
        fn second<A: Copy>(list: &[(&str, A)], kind: &str) -> Option<A> {
            list.iter().find(|row| row.0 == kind).map(|row| row.1)
        }
        fn rest<A: Copy, B: Copy>(list: &[(&str, A, B)], kind: &str) -> Option<(A, B)> {
            let row = list.iter().find(|row| row.0 == kind)?;
            Some((row.1, row.2))
        }
        let is_in = |list: &str| list.split_ascii_whitespace().any(|listed| listed == kind);
        Rule {
            defines: rest(self.defines, kind),
            binds: second(self.binds, kind),
            member: rest(self.members, kind),
            call: rest(self.calls, kind),
            supertypes: rest(self.supertypes, kind),
            label: second(self.labels, kind),
            is_name: is_in(self.names),
            is_member_name: is_in(self.member_names),
            is_scope: is_in(self.scopes) || is_in(self.lambdas),
            is_lambda: is_in(self.lambdas),
            is_wrapper: is_in(self.wrappers),
            is_generic: is_in(self.generics),
            is_opaque: is_in(self.opaque),
            is_condition: is_in(self.conditions),
            is_import: is_in(self.imports),
            is_package: is_in(self.packages),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_node_and_field_in_a_row_exists_in_a_grammar_that_uses_it() {
        let mut unknown = Vec::new();
        for language in Language::all() {
            let Some(own) = row(language) else { continue };
            let grammars: Vec<_> = Language::all()
                .filter(|&other| row(other).is_some_and(|other| std::ptr::eq(other, own)))
                .map(Language::grammar)
                .collect();
            let lists = [
                own.names,
                own.member_names,
                own.scopes,
                own.lambdas,
                own.wrappers,
                own.generics,
                own.opaque,
                own.conditions,
                own.imports,
                own.packages,
            ];
            let kinds = lists.into_iter().flat_map(str::split_ascii_whitespace);
            let pairs = kinds
                .map(|kind| (kind, ""))
                .chain(own.defines.iter().map(|row| (row.0, row.2)))
                .chain(own.supertypes.iter().map(|row| (row.0, row.1)))
                .chain(own.binds.iter().chain(own.labels).copied())
                .chain(
                    (own.members.iter().chain(own.calls))
                        .flat_map(|row| [(row.0, row.1), (row.0, row.2)]),
                );
            for (kind, field) in pairs {
                let known = grammars.iter().any(|grammar| {
                    let has_kind = |kind| grammar.id_for_node_kind(kind, true) != 0;
                    has_kind(kind)
                        && match field.strip_prefix(':') {
                            Some(child) => has_kind(child),
                            None => field.is_empty() || grammar.field_id_for_name(field).is_some(),
                        }
                });
                if !known {
                    unknown.push((language, kind, field));
                }
            }
        }
        assert_eq!(unknown, []);
    }
}
