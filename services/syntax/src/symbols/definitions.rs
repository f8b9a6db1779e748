//! Definitions.

use std::ops::Range;

use tree_sitter::Node;

use super::found::{Definition, Import};
use super::walk::{Context, Walk};
use crate::profile::nodes::{self, children_at, last_line_of, line_of};
use crate::profile::{Imports, Is, Kind, Rule, Sharing, Trait};

/// Containers deeper than this share the name of the last one, which bounds the cost of a name.
const LONGEST_CONTAINER: usize = 500;

impl<'a> Walk<'a> {
    pub(super) fn define(&mut self, node: Node<'a>, rule: &Rule) {
        if let Some(place) = rule.binds {
            self.bind(node, place);
        }
        if rule.is(Is::Conventional) {
            self.define_by_convention(node);
        }
        let Some((kind, place)) = rule.defines else {
            return;
        };
        // `struct point p;` names a type without defining it.
        if rule.is(Is::NeedsBody) && node.child_by_field_name("body").is_none() {
            return;
        }
        // A type's block whose name only refers to the type extends it.
        let extends =
            kind == Kind::Type && place.starts_with(':') && children_at(node, place).is_empty();
        if kind == Kind::Extension || extends {
            let (kind, place) = (Kind::Extension, if extends { "name" } else { place });
            let written = node.child_by_field_name(place).map(|name| self.text(name));
            let name = written.map(|name| nodes::head_type(&name).unwrap_or(name));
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

    /// Returns whether `node` was an import and nothing more. One that binds a name also uses it.
    pub(super) fn import(&mut self, node: Node<'a>) -> bool {
        let mut read = Imports {
            file: self.file,
            found: Vec::new(),
            mixin: None,
        };
        let is_import = (self.table.names.imports)(node, &mut read).is_some();
        if let Some((mixin, class)) = read.mixin.zip(self.outside().container) {
            self.found.definitions[class].supertypes.push(mixin);
        }
        for binding in read.found {
            if let Some(name) = binding.name {
                let mut definition = self.plain(binding.node, name.clone(), Kind::Import);
                definition.import = Some(self.found.imports.len());
                definition.guard = self.guard(node, node);
                definition.is_declaration = self.is(node, Is::Export);
                self.found.definitions.push(definition);
                self.found.references.push(self.bare(binding.node, name));
            }
            let (module, what) = (binding.module, binding.what);
            self.found.imports.push(Import { module, what });
        }
        is_import
    }

    pub(super) fn value_of(&self, node: Node<'a>) -> Option<Node<'a>> {
        nodes::value_of(node, self.is(node, Is::Declarator))
    }

    /// A definition with nothing but a name and a place.
    fn plain(&self, node: Node<'_>, name: String, kind: Kind) -> Definition {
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
            container: container.unwrap_or_default(),
            is_member,
            is_local: around.is_local || kind == Kind::Parameter,
            lines: line_of(node)..=last_line_of(node),
            scope: around.scope.clone(),
            ..Definition::bare(name, kind, node.byte_range())
        }
    }

    /// The variables of a pattern, in the scope that `node` opens or stands in.
    fn bind(&mut self, node: Node<'a>, place: &str) {
        let is_parameter = self.is(node, Is::Parameters) || place.contains("parameter");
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
        for name in (self.table.names.conventions)(node, self.file) {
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
                let is_whole = rule.is(Is::WholeName);
                if rule.is(Is::Name) || rule.is(Is::MemberName) || is_whole {
                    if !self.is_constant_pattern(node, next) && self.taken.insert(next.id()) {
                        names.push((next, holder));
                    }
                } else if !rule.is(Is::Opaque) {
                    let only = self.table.names.binds_only.iter().find(|(kind, field)| {
                        *kind == next.kind() && next.child_by_field_name(field).is_some()
                    });
                    let place = only.map_or("", |(_, field)| field);
                    pending.extend(children_at(next, place).into_iter().rev());
                }
            }
        }
        names
    }

    /// In a pattern, `None` is a use and `none` is a new variable.
    fn is_constant_pattern(&self, node: Node<'_>, name: Node<'_>) -> bool {
        self.language.has(Trait::CapitalsMatch)
            && node.child_by_field_name("pattern").is_some()
            && nodes::is_capitalised(&nodes::of(self.file, name))
    }

    /// Records `definition` as the container of what the current node holds.
    fn open(&mut self, definition: Definition) {
        let index = self.found.definitions.len();
        let (kind, is_local) = (definition.kind, definition.is_local);
        let is_list = self.here().rule.is(Is::Enum);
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
        let lambda = self
            .value_of(node)
            .filter(|value| self.is(*value, Is::FunctionValue));
        let declarator = self.function_declarator(holder);
        let kind = match kind {
            Kind::Variable | Kind::Field if lambda.is_some() || declarator.is_some() => {
                Kind::Function
            }
            Kind::Variable if self.outside().is_type => Kind::Field,
            kind => kind,
        };
        let whole = match self.is(node, Is::Enum) {
            true => holder,
            false => self.with_wrappers(node),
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
        let body = self.body(callable);
        definition.signature =
            nodes::one_line(self.file, whole, self.header(whole, callable, kind));
        definition.guard = self.guard(whole, node);
        definition.is_declaration = match kind {
            Kind::Function => body.is_none() && !self.language.has(Trait::BareFunctions),
            Kind::Variable => definition.signature.starts_with("extern "),
            // A constant with no value, which each implementation must give.
            Kind::Field => {
                self.is(node, Is::Key)
                    && definition.signature.starts_with("const ")
                    && self.value_of(node).is_none()
            }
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
            None => self.written_owner(holder),
        };
        if let Some(owner) = owner.and_then(|owner| nodes::head_type(&self.text(owner))) {
            definition.container = match definition.container.as_str() {
                "" => owner,
                outer => format!("{outer}.{owner}"),
            };
            definition.is_member = true;
        }
        // A prototype's parameters end with it. A function's go on into its body.
        if definition.kind == Kind::Parameter
            && self.language.sharing() == Sharing::Linker
            && let Some(owner) = self.above(2)
            && self
                .path
                .iter()
                .rev()
                .skip(2)
                .find(|frame| !frame.rule.is(Is::Declarator))
                .is_some_and(|frame| !frame.rule.is(Is::Scope))
        {
            definition.scope = owner.node.byte_range();
        }
        // `var` is in force in the whole function.
        if self
            .above(1)
            .is_some_and(|frame| frame.rule.is(Is::Hoisted))
        {
            let function = self.path.iter().rev().skip(1).find(|frame| {
                frame.rule.is(Is::Lambda) || matches!(frame.rule.defines, Some((Kind::Function, _)))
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
            if !frame.rule.is(Is::Surround) || is_shared() {
                break;
            }
            whole = frame.node;
        }
        whole
    }

    fn body(&self, node: Node<'a>) -> Option<Node<'a>> {
        let places = ["body"].iter().chain(self.table.names.bodies);
        (places.flat_map(|place| children_at(node, place))).next()
    }

    fn header(&self, whole: Node<'a>, node: Node<'a>, kind: Kind) -> Range<usize> {
        let start = match self.is(whole, Is::Decorated) {
            true => node.start_byte(),
            false => whole.start_byte(),
        };
        let field = |name| node.child_by_field_name(name);
        let declared = field("declarator").and_then(|it| self.value_of(it));
        let rest = self
            .body(node)
            .or(field("accessors"))
            .or(self.value_of(node));
        let end = match rest.or(declared) {
            _ if self.is(node, Is::Enum) => whole.end_byte(),
            Some(rest) if kind != Kind::Variant || self.is(rest, Is::Literal) => rest.start_byte(),
            _ if matches!(kind, Kind::Type | Kind::Macro) => {
                let own = &self.file[node.byte_range()];
                let brace = own.iter().position(|&byte| byte == b'{');
                brace.map_or(node.end_byte(), |at| node.start_byte() + at)
            }
            _ => node.end_byte(),
        };
        start..end
    }

    fn guard(&self, whole: Node<'a>, node: Node<'a>) -> String {
        let mut parts = Vec::new();
        if let Some(outer) = self.outside().container {
            let outer = &self.found.definitions[outer];
            if outer.container.len() < LONGEST_CONTAINER {
                parts.push(outer.guard.clone());
            }
        }
        let mut condition = self.outside().condition;
        while let Some(at) = condition.filter(|_| parts.len() < 8) {
            let branch = nodes::of(self.file, self.path[at].node);
            parts.push(branch.lines().next().unwrap_or_default().to_owned());
            condition = at
                .checked_sub(1)
                .and_then(|up| self.path[up].inside.condition);
        }
        let attributes = self.above(1).and_then(|frame| frame.attributes.clone());
        let mark = self.table.profile.words.conditional;
        let written = attributes.map(|range| nodes::between(self.file, range));
        for written in written.iter().filter(|_| !mark.is_empty()) {
            let conditions = written.split(mark).skip(1);
            parts.extend(
                conditions.filter_map(|rest| Some(format!("{mark}{}", rest.split('#').next()?))),
            );
        }
        if self.is(node, Is::Extension) {
            let fields = ["trait", "type"].map(|name| node.child_by_field_name(name));
            parts.extend(fields.into_iter().flatten().map(|part| self.text(part)));
        } else if self.is(node, Is::OfSelf) {
            parts.push("self".to_owned());
        } else if self.is(whole, Is::Decorated) {
            let decorators = whole.start_byte()..node.start_byte();
            parts.push(nodes::between(self.file, decorators).into_owned());
        }
        nodes::squeezed(&parts.concat())
    }
}
