//! Definitions.

mod parameters;
mod types;

use std::ops::Range;

use tree_sitter::Node;

use super::table::Rule;
use super::walk::{Context, Walk, children_at};
use super::{Definition, Kind, text};
use crate::Language;

/// Containers deeper than this share the name of the last one, which bounds the cost of a name.
const LONGEST_CONTAINER: usize = 500;

impl<'a> Walk<'a> {
    pub(super) fn define(&mut self, node: Node<'a>, rule: &Rule) {
        if let Some(place) = rule.binds {
            self.bind(node, place);
        }
        self.define_by_convention(node);
        let Some((kind, place)) = rule.defines else {
            return;
        };
        // `struct point p;` names a type without defining it.
        if node.kind().ends_with("_specifier") && node.child_by_field_name("body").is_none() {
            return;
        }
        if kind == Kind::Extension {
            let written = node.child_by_field_name(place).map(|name| self.text(name));
            let name = written.map(|name| text::head_type(&name).unwrap_or(name));
            let definition = self.describe(node, node, name.unwrap_or_default(), kind);
            return self.open(definition);
        }
        let mut names = self.names(node, place);
        let last = names.pop();
        for (name, holder) in names {
            let definition = self.describe(node, holder, self.text(name), kind);
            self.found.definitions.push(definition);
        }
        match last {
            Some((name, holder)) => {
                let definition = self.describe(node, holder, self.text(name), kind);
                self.open(definition);
            }
            // The body of an operator, which has no name, is still private.
            None if kind == Kind::Function => {
                self.inside().is_local = true;
                self.inside().is_type = false;
            }
            None => {}
        }
    }

    /// A definition with nothing but a name and a place.
    pub(super) fn plain(&self, node: Node<'_>, name: String, kind: Kind) -> Definition {
        self.plain_in(self.outside(), node, name, kind)
    }

    fn plain_in(&self, around: &Context, node: Node<'_>, name: String, kind: Kind) -> Definition {
        let container = around.container.map(|index| &self.found.definitions[index]);
        let container = container.map(|outer| match outer.container.len() < LONGEST_CONTAINER {
            true => outer.qualified_name(),
            false => outer.container.clone(),
        });
        let is_member = around.is_type && !matches!(kind, Kind::Parameter | Kind::Import);
        Definition {
            name,
            container: container.unwrap_or_default(),
            kind,
            is_member,
            is_local: around.is_local || kind == Kind::Parameter,
            is_declaration: false,
            signature: String::new(),
            parameters: None,
            result: String::new(),
            type_name: None,
            guard: String::new(),
            supertypes: Vec::new(),
            import: None,
            range: node.byte_range(),
            lines: line_of(node)..=last_line_of(node),
            scope: around.scope.clone(),
        }
    }

    /// The variables of a pattern, in the scope that `node` opens or stands in.
    fn bind(&mut self, node: Node<'a>, place: &str) {
        let is_parameter = node.kind().contains("param") || place.contains("parameter");
        let kind = match is_parameter {
            true => Kind::Parameter,
            false => Kind::Variable,
        };
        for (name, _) in self.names(node, place) {
            let mut definition = self.plain_in(&self.here().inside, name, self.text(name), kind);
            definition.is_local = true;
            definition.is_member = false;
            self.found.definitions.push(definition);
        }
    }

    /// Members that a language defines with ordinary statements: `self.total = 0`, `attr_reader`.
    fn define_by_convention(&mut self, node: Node<'a>) {
        use Language::{JavaScript, Python, Ruby, Tsx, TypeScript};
        if !matches!(self.language, Python | JavaScript | TypeScript | Tsx | Ruby) {
            return;
        }
        let field = |name| node.child_by_field_name(name);
        let names: Vec<String> = match node.kind() {
            "assignment" | "assignment_expression" => field("left")
                .and_then(|left| text::path(&text::of(self.file, left)))
                .and_then(|path| match &path[..] {
                    [this, name] if this == "self" || this == "this" => Some(vec![name.clone()]),
                    [name] if name.starts_with('@') => Some(path),
                    _ => None,
                })
                .unwrap_or_default(),
            "required_parameter" | "optional_parameter"
                if field("pattern").is_some_and(|name| name.start_byte() > node.start_byte()) =>
            {
                field("pattern").map(|n| self.text(n)).into_iter().collect()
            }
            "call" if field("method").is_some_and(|m| self.text(m).starts_with("attr_")) => {
                let listed = field("arguments").map(|list| children_at(list, ""));
                let name = |symbol| self.text(symbol).trim_matches([':', '"', '\'']).to_owned();
                listed.into_iter().flatten().map(name).collect()
            }
            _ => return,
        };
        for name in names {
            let Some(class) = self.path.iter().rev().find(|frame| frame.inside.is_type) else {
                return;
            };
            let mut definition = self.plain_in(&class.inside, node, name, Kind::Field);
            definition.type_name = self.type_of(node, node);
            definition.is_declaration = true;
            self.found.definitions.push(definition);
        }
    }

    /// The names at `place`, each with the child of `node` that holds it.
    fn names(&mut self, node: Node<'a>, place: &str) -> Vec<(Node<'a>, Node<'a>)> {
        let mut names = Vec::new();
        for holder in children_at(node, place) {
            let mut pending = vec![holder];
            while let Some(next) = pending.pop() {
                let rule = self.table.rule(next);
                let is_whole =
                    matches!(next.kind(), "destructor_name" | "operator_name" | "setter");
                if rule.is_name || rule.is_member_name || is_whole {
                    if !self.is_constant_pattern(node, next) && self.taken.insert(next.id()) {
                        names.push((next, holder));
                    }
                } else if !rule.is_opaque {
                    pending.extend(children_at(next, "").into_iter().rev());
                }
            }
        }
        names
    }

    /// In a Rust pattern, `None` is a use and `none` is a new variable.
    fn is_constant_pattern(&self, node: Node<'_>, name: Node<'_>) -> bool {
        self.language == Language::Rust
            && node.child_by_field_name("pattern").is_some()
            && text::is_capitalised(&text::of(self.file, name))
    }

    /// Records `definition` as the container of what the current node holds.
    fn open(&mut self, definition: Definition) {
        let index = self.found.definitions.len();
        let (kind, is_local) = (definition.kind, definition.is_local);
        let is_list = self.here().node.kind() == "enum_body";
        self.found.definitions.push(definition);
        let inside = self.inside();
        if is_list || (is_local && matches!(kind, Kind::Variable | Kind::Parameter)) {
            return;
        }
        inside.container = Some(index);
        if !is_local {
            inside.within = Some(index);
        }
        inside.is_type = matches!(kind, Kind::Type | Kind::Extension | Kind::Variant);
        inside.is_local |= matches!(kind, Kind::Function | Kind::Macro);
    }

    fn describe(&self, node: Node<'a>, holder: Node<'a>, name: String, kind: Kind) -> Definition {
        let lambda = value_of(node)
            .filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"));
        let declarator = parameters::function_declarator(holder);
        let kind = match kind {
            Kind::Variable | Kind::Field if lambda.is_some() || declarator.is_some() => {
                Kind::Function
            }
            Kind::Variable if self.outside().is_type => Kind::Field,
            kind => kind,
        };
        let whole = match node.kind() {
            "enum_body" => holder,
            _ => self.with_wrappers(node),
        };
        let mut definition = self.plain(whole, name, kind);
        self.place(&mut definition, node, holder);
        if matches!(kind, Kind::Variable | Kind::Field | Kind::Parameter) {
            definition.type_name = self.type_of(node, whole);
            if definition.is_local && kind != Kind::Field {
                return definition;
            }
        }
        let callable = lambda.unwrap_or(node);
        let body = callable.child_by_field_name("body");
        definition.signature = text::one_line(self.file, whole, self.header(whole, callable, kind));
        definition.guard = self.guard(whole, node);
        definition.is_declaration = match kind {
            Kind::Function => body.is_none() && self.language != Language::Ruby,
            Kind::Variable => definition.signature.starts_with("extern "),
            _ => false,
        };
        if matches!(kind, Kind::Function | Kind::Macro | Kind::Type) {
            definition.parameters = self.parameters(declarator.unwrap_or(callable), &definition);
        }
        if kind == Kind::Function {
            definition.result = self.result(callable);
        }
        if let Some(attributes) = self.above(1).and_then(|frame| frame.attributes.as_ref()) {
            let above = &self.file[attributes.start..definition.range.start];
            let lines = above.iter().filter(|&&byte| byte == b'\n').count() as u32;
            definition.range.start = attributes.start;
            definition.lines = definition.lines.start() - lines..=*definition.lines.end();
        }
        definition
    }

    /// Corrects the container and scope of a definition that is not where it belongs.
    fn place(&self, definition: &mut Definition, node: Node<'a>, holder: Node<'a>) {
        let receiver = node.child_by_field_name("receiver");
        let owner = match receiver.and_then(|list| list.named_child(0)) {
            Some(receiver) => receiver.child_by_field_name("type"),
            None => parameters::written_owner(holder),
        };
        if let Some(owner) = owner.and_then(|owner| text::head_type(&self.text(owner))) {
            definition.container = match definition.container.as_str() {
                "" => owner,
                outer => format!("{outer}.{owner}"),
            };
            definition.is_member = true;
        }
        // A prototype's parameters end with it. A function's go on into its body.
        if definition.kind == Kind::Parameter
            && matches!(self.language, Language::C | Language::Cpp)
            && let Some(owner) = self.above(2)
            && self
                .path
                .iter()
                .rev()
                .skip(2)
                .find(|frame| !frame.node.kind().ends_with("declarator"))
                .is_some_and(|frame| !frame.rule.is_scope)
        {
            definition.scope = owner.node.byte_range();
        }
        // `var` is in force in the whole function.
        if self
            .above(1)
            .is_some_and(|frame| frame.node.kind() == "variable_declaration")
            && self.language != Language::CSharp
        {
            let function = self.path.iter().rev().skip(1).find(|frame| {
                frame.rule.is_lambda || matches!(frame.rule.defines, Some((Kind::Function, _)))
            });
            definition.scope = function.unwrap_or(&self.path[0]).inside.scope.clone();
        }
        // A variable in a block at the top of a file is as private as one in a function.
        if definition.kind == Kind::Variable && definition.container.is_empty() {
            definition.is_local |= definition.scope != self.path[0].inside.scope;
        }
    }

    /// `node` with its decorators, `export` and keyword, unless it shares them with another.
    fn with_wrappers(&self, node: Node<'a>) -> Node<'a> {
        let mut whole = node;
        for frame in self.path.iter().rev().skip(1) {
            let is_shared = || {
                let mut cursor = frame.node.walk();
                let children = frame.node.named_children(&mut cursor);
                let mut alike = children.filter(|child| child.kind_id() == whole.kind_id());
                alike.nth(1).is_some()
            };
            if !frame.rule.is_wrapper || is_shared() {
                break;
            }
            whole = frame.node;
        }
        whole
    }

    fn header(&self, whole: Node<'a>, node: Node<'a>, kind: Kind) -> Range<usize> {
        let start = match whole.kind() {
            "decorated_definition" => node.start_byte(),
            _ => whole.start_byte(),
        };
        let field = |name| node.child_by_field_name(name);
        let declared = field("declarator").and_then(value_of);
        let rest = field("body").or(field("accessors")).or(value_of(node));
        let end = match rest.or(declared) {
            _ if node.kind() == "enum_body" => whole.end_byte(),
            Some(rest) if kind != Kind::Variant || rest.kind().contains("literal") => {
                rest.start_byte()
            }
            _ if matches!(kind, Kind::Type | Kind::Macro) => {
                let own = &self.file[node.byte_range()];
                let brace = own.iter().position(|&byte| byte == b'{');
                brace.map_or(node.end_byte(), |at| node.start_byte() + at)
            }
            _ => node.end_byte(),
        };
        start..end
    }

    pub(super) fn guard(&self, whole: Node<'a>, node: Node<'a>) -> String {
        let mut parts = Vec::new();
        if let Some(outer) = self.outside().container {
            let outer = &self.found.definitions[outer];
            if outer.container.len() < LONGEST_CONTAINER {
                parts.push(outer.guard.clone());
            }
        }
        let mut condition = self.outside().condition;
        while let Some(at) = condition.filter(|_| parts.len() < 8) {
            let branch = text::of(self.file, self.path[at].node);
            parts.push(branch.lines().next().unwrap_or_default().to_owned());
            condition = at
                .checked_sub(1)
                .and_then(|up| self.path[up].inside.condition);
        }
        let attributes = self.above(1).and_then(|frame| frame.attributes.clone());
        let conditional = attributes.map(|range| text::between(self.file, range));
        let conditional = conditional.iter().flat_map(|text| text.split('#'));
        parts.extend(
            conditional
                .filter(|a| a.starts_with("[cfg("))
                .map(String::from),
        );
        match node.kind() {
            "impl_item" => {
                let fields = ["trait", "type"].map(|name| node.child_by_field_name(name));
                parts.extend(fields.into_iter().flatten().map(|part| self.text(part)));
            }
            "singleton_method" => parts.push("self".to_owned()),
            _ if whole.kind() == "decorated_definition" => {
                let decorators = whole.start_byte()..node.start_byte();
                parts.push(text::between(self.file, decorators).into_owned());
            }
            _ => {}
        }
        text::squeezed(&parts.concat())
    }
}

fn value_of(node: Node<'_>) -> Option<Node<'_>> {
    let field = |name| node.child_by_field_name(name);
    // C# gives a variable's value no field.
    let unnamed = || {
        let last = node.named_children(&mut node.walk()).last()?;
        (last.prev_sibling()?.kind() == "=").then_some(last)
    };
    let named = field("value").or(field("right"));
    named.or_else(|| (node.kind() == "variable_declarator").then(unnamed)?)
}

pub(super) fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node that takes in its line's end does not reach the next line.
fn last_line_of(node: Node<'_>) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(line_of(node))
}
