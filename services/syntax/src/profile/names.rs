//! How a language defines, uses and imports names.

use tree_sitter::Node;

use super::markup::Markup;
use super::modules::{Imported, Lookup, Reach};
use super::traits::Sharing;

/// A place in a node is a field, `:kind` for a child of that kind, or nothing for all of it.
pub(crate) struct Names {
    /// The name of the first of the languages that can use each other's names.
    pub family: &'static str,
    pub sharing: Sharing,
    /// Node, what it defines, and the place of its names.
    pub defines: &'static [(&'static str, Kind, &'static str)],
    /// Node, and the place in which a pattern binds variables.
    pub binds: &'static [(&'static str, &'static str)],
    /// Node of a pattern, and the only field of it that binds, if it has that field.
    pub binds_only: &'static [(&'static str, &'static str)],
    /// Node, the field of the owner, the field of the member.
    pub members: &'static [(&'static str, &'static str, &'static str)],
    /// The places of a body, besides the field `body`.
    pub bodies: &'static [&'static str],
    /// The place of a function's parameters, where that is no field `parameters`.
    pub parameters: Option<&'static str>,
    /// Node, the field of what is called, the field of the arguments. With no field, the first
    /// child is called, and the arguments may lie within the last.
    pub calls: &'static [(&'static str, &'static str, &'static str)],
    /// Node and field, or no field, under which names are supertypes.
    pub supertypes: &'static [(&'static str, &'static str, Relation)],
    /// Node and field of a name that is only a label.
    pub labels: &'static [(&'static str, &'static str)],
    /// Node of an argument that is passed by name, and the place of the name.
    pub named_arguments: &'static [(&'static str, &'static str)],
    /// For a field's name in a literal: the node around it, the field that it or that node is in,
    /// how many levels up the literal is, and the field of the literal's type.
    pub literal_fields: &'static [(&'static str, &'static str, usize, &'static str)],
    /// What comes before a type's name in the name of the function that makes one.
    pub maker: Option<&'static str>,
    /// The list of parameters that says that there are none.
    pub no_parameters: &'static str,
    /// Reads an [`Is::Importer`](super::Is).
    pub imports: for<'a> fn(Node<'a>, &mut Imports<'a>) -> Option<()>,
    /// The members that an ordinary statement defines, as `self.total = 0` does.
    pub conventions: fn(Node<'_>, &[u8]) -> Vec<String>,
    /// The names in what the grammar leaves as text, given whether that is among a macro's tokens.
    pub in_text: fn(&str, bool) -> Vec<String>,
    /// The steps of the name by which the file at a path is imported.
    pub module: fn(&str) -> Vec<&str>,
    pub resolve: fn(Lookup<'_>) -> Reach,
    /// Whether the file with this path and text is built for only some platforms.
    pub is_optional: fn(&str, &[u8]) -> bool,
    /// Where the names are those of the scripts in the file.
    pub markup: Option<&'static Markup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Module,
    Type,
    /// A block that adds members to a type defined elsewhere, such as Rust's `impl`.
    Extension,
    Function,
    Macro,
    Variable,
    Field,
    Variant,
    Parameter,
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Uses,
    Extends,
    Implements,
}

/// What one node imports.
pub(crate) struct Imports<'a> {
    pub file: &'a [u8],
    pub found: Vec<Binding<'a>>,
    /// A module whose members the type around the node takes on.
    pub mixin: Option<String>,
}

pub(crate) struct Binding<'a> {
    pub node: Node<'a>,
    pub module: String,
    pub what: Imported,
    pub name: Option<String>,
}

impl Names {
    pub(crate) const NONE: Names = Names {
        family: "",
        sharing: Sharing::Imports,
        defines: &[],
        binds: &[],
        binds_only: &[],
        members: &[],
        bodies: &[],
        parameters: None,
        calls: &[],
        supertypes: &[],
        labels: &[],
        named_arguments: &[],
        literal_fields: &[],
        maker: None,
        no_parameters: "",
        imports: |_, _| None,
        conventions: |_, _| Vec::new(),
        in_text: |_, _| Vec::new(),
        module: super::modules::without_ending,
        resolve: super::modules::by_package,
        is_optional: |_, _| false,
        markup: None,
    };
}

impl<'a> Imports<'a> {
    pub(crate) fn add(&mut self, node: Node<'a>, module: &str, what: Imported, name: Option<&str>) {
        self.found.push(Binding {
            node,
            module: module.to_owned(),
            what,
            name: name
                .filter(|name| !matches!(*name, "_" | ""))
                .map(Into::into),
        });
    }

    /// Imports the last name of `path` from the module before it.
    pub(crate) fn add_last(&mut self, node: Node<'a>, path: &str, step: &str, alias: Option<&str>) {
        match path.rsplit_once(step) {
            Some((module, "*")) => self.add(node, module, Imported::All, None),
            Some((module, "self")) => self.add_last(node, module, step, alias),
            Some((module, name)) => {
                self.add(
                    node,
                    module,
                    Imported::Name(name.into()),
                    alias.or(Some(name)),
                );
            }
            None => self.add(node, path, Imported::Module, alias.or(Some(path))),
        }
    }

    pub(crate) fn text(&self, node: Node<'_>) -> String {
        super::nodes::of(self.file, node).into_owned()
    }

    /// The text of `node` without spaces or quotes.
    pub(crate) fn bare(&self, node: Node<'_>) -> String {
        let written = super::nodes::squeezed(&self.text(node));
        written.trim_matches(['"', '\'', '`', '<', '>']).to_owned()
    }

    pub(crate) fn field(&self, node: Node<'_>, name: &str) -> Option<String> {
        Some(self.bare(node.child_by_field_name(name)?))
    }
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Module => "module",
            Kind::Type => "type",
            Kind::Extension => "implementation",
            Kind::Function => "function",
            Kind::Macro => "macro",
            Kind::Variable => "variable",
            Kind::Field => "field",
            Kind::Variant => "variant",
            Kind::Parameter => "parameter",
            Kind::Import => "import",
        }
    }
}
