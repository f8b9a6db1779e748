//! Imports, which every language writes its own way.

use tree_sitter::Node;

use super::walk::{Walk, children_at};
use super::{Import, Imported, Kind, text};
use crate::Language;

impl<'a> Walk<'a> {
    /// Returns whether `node` was an import and nothing more.
    pub(super) fn import(&mut self, node: Node<'a>) -> bool {
        match self.language {
            Language::Rust => self.rust(node),
            Language::Python => self.python(node),
            Language::Go => self.go(node),
            Language::Java => self.java(node),
            Language::C | Language::Cpp | Language::CSharp => self.c_family(node),
            Language::Ruby => self.ruby(node),
            _ => self.script(node),
        }
        .is_some()
    }

    /// An import that binds a name also uses what it names.
    fn add(&mut self, node: Node<'a>, module: &str, what: Imported, binding: Option<&str>) {
        let import = Import {
            module: module.to_owned(),
            what,
        };
        if let Some(binding) = binding.filter(|name| !matches!(*name, "_" | "")) {
            let mut definition = self.plain(node, binding.to_owned(), Kind::Import);
            definition.import = Some(self.found.imports.len());
            definition.guard = self.guard(self.here().node, self.here().node);
            definition.is_declaration = self.here().node.kind() == "export_statement";
            self.found.definitions.push(definition);
            let reference = self.bare(node, binding.to_owned());
            self.found.references.push(reference);
        }
        self.found.imports.push(import);
    }

    /// Imports the last name of `path` from the module before it.
    fn add_last(&mut self, node: Node<'a>, path: &str, separator: &str, alias: Option<&str>) {
        match path.rsplit_once(separator) {
            Some((module, "*")) => self.add(node, module, Imported::All, None),
            Some((module, "self")) => self.add_last(node, module, separator, alias),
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

    fn field(&self, node: Node<'a>, name: &str) -> Option<String> {
        let written = text::squeezed(&self.text(node.child_by_field_name(name)?));
        Some(unquoted(&written).to_owned())
    }

    fn rust(&mut self, node: Node<'a>) -> Option<()> {
        let mut pending = vec![(String::new(), node.child_by_field_name("argument")?)];
        while let Some((prefix, tree)) = pending.pop() {
            match tree.kind() {
                "use_list" => {
                    let items = children_at(tree, "").into_iter().rev();
                    pending.extend(items.map(|item| (prefix.clone(), item)));
                }
                "scoped_use_list" if prefix.len() < 500 => {
                    let path = self.field(tree, "path").unwrap_or_default();
                    pending.push((
                        format!("{prefix}{path}::"),
                        tree.child_by_field_name("list")?,
                    ));
                }
                "use_as_clause" => {
                    let path = prefix + &self.field(tree, "path")?;
                    self.add_last(tree, &path, "::", self.field(tree, "alias").as_deref());
                }
                _ if tree.is_extra() => {}
                _ => self.add_last(
                    tree,
                    &(prefix + &text::squeezed(&self.text(tree))),
                    "::",
                    None,
                ),
            }
        }
        Some(())
    }

    fn python(&mut self, node: Node<'a>) -> Option<()> {
        let from = self.field(node, "module_name");
        let names = children_at(node, "name");
        if names.is_empty() {
            self.add(node, from.as_deref()?, Imported::All, None);
        }
        for item in names {
            let alias = self.field(item, "alias");
            let name = self.field(item, "name").unwrap_or_else(|| self.text(item));
            match (&from, &alias) {
                (Some(from), _) => {
                    let binding = alias.as_deref().unwrap_or(&name);
                    self.add(item, from, Imported::Name(name.clone()), Some(binding));
                }
                (None, Some(alias)) => self.add(item, &name, Imported::Module, Some(alias)),
                // `import a.b` binds `a`.
                (None, None) => {
                    let first = name.split('.').next()?;
                    self.add(item, first, Imported::Module, Some(first));
                }
            }
        }
        Some(())
    }

    fn go(&mut self, node: Node<'a>) -> Option<()> {
        let path = self.field(node, "path")?;
        let is_version = |part: &str| {
            part.strip_prefix('v')
                .is_some_and(|n| n.parse::<u32>().is_ok())
        };
        let last = path.rsplit(['/', '.']).find(|part| !is_version(part));
        let usual = last.map(|name| name.trim_start_matches("go-").trim_end_matches("-go"));
        match self.field(node, "name").as_deref() {
            Some(".") => self.add(node, &path, Imported::All, None),
            alias => self.add(node, &path, Imported::Module, alias.or(usual)),
        }
        Some(())
    }

    fn java(&mut self, node: Node<'a>) -> Option<()> {
        let parts = children_at(node, "")
            .into_iter()
            .filter(|part| !part.is_extra());
        let path: Vec<String> = parts.map(|part| self.text(part)).collect();
        self.add_last(node, &path.join("."), ".", None);
        Some(())
    }

    fn c_family(&mut self, node: Node<'a>) -> Option<()> {
        if let Some(header) = self.field(node, "path") {
            self.add(node, &header, Imported::All, None);
            return Some(());
        }
        let path = self.text(node.named_children(&mut node.walk()).last()?);
        match self.field(node, "name") {
            Some(alias) if alias != path => self.add_last(node, &path, ".", Some(&alias)),
            _ if self.language == Language::Cpp && !self.text(node).contains("namespace ") => {
                self.add_last(node, &path, "::", None);
            }
            _ => self.add(node, &path, Imported::All, None),
        }
        Some(())
    }

    fn ruby(&mut self, node: Node<'a>) -> Option<()> {
        let method = self.field(node, "method")?;
        let argument = node.child_by_field_name("arguments")?.named_child(0)?;
        let module = match method.as_str() {
            "require" => unquoted(&self.text(argument)).to_owned(),
            "require_relative" => format!("./{}", unquoted(&self.text(argument))),
            "include" | "extend" | "prepend" => {
                let mixin = text::head_type(&self.text(argument))?;
                let class = self.outside().container?;
                self.found.definitions[class].supertypes.push(mixin);
                return None;
            }
            _ => return None,
        };
        self.add(node, &module, Imported::All, None);
        Some(())
    }

    fn script(&mut self, node: Node<'a>) -> Option<()> {
        let (module, mut pending) = match node.kind() {
            "variable_declarator" => (self.required(node)?, children_at(node, "name")),
            _ => (self.field(node, "source")?, children_at(node, "")),
        };
        if node.kind() == "export_statement" && pending.len() == 1 {
            self.add(node, &module, Imported::All, None);
        }
        pending.reverse();
        while let Some(part) = pending.pop() {
            let written = self.text(part);
            let (name, alias) = match part.kind() {
                "identifier" => {
                    self.add(part, &module, Imported::Module, Some(&written));
                    continue;
                }
                "import_specifier" | "export_specifier" => {
                    (self.field(part, "name")?, self.field(part, "alias"))
                }
                "pair_pattern" => (self.field(part, "key")?, self.field(part, "value")),
                "shorthand_property_identifier_pattern" => (written, None),
                _ => {
                    pending.extend(children_at(part, "").into_iter().rev());
                    continue;
                }
            };
            let binding = alias.unwrap_or_else(|| name.clone());
            self.add(part, &module, Imported::Name(name), Some(&binding));
        }
        Some(())
    }

    /// The module of `… = require("module")`.
    fn required(&self, declarator: Node<'a>) -> Option<String> {
        let call = declarator.child_by_field_name("value")?;
        let function = call.child_by_field_name("function")?;
        let argument = call.child_by_field_name("arguments")?.named_child(0)?;
        (&self.file[function.byte_range()] == b"require" && argument.kind() == "string")
            .then(|| unquoted(&self.text(argument)).to_owned())
    }
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`', '<', '>'])
}
