//! The one pass over a syntax tree. It keeps its own stack, so no depth of nesting can overflow.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::table::{Rule, Table};
use super::{Relation, Symbols, text};
use crate::{Document, Language};

pub(super) struct Walk<'a> {
    pub file: &'a [u8],
    pub language: Language,
    pub table: &'static Table,
    /// From the root to the current node.
    pub path: Vec<Frame<'a>>,
    /// The nodes that a definition has taken as its name.
    pub taken: HashSet<usize>,
    pub found: Symbols,
}

#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub node: Node<'a>,
    pub rule: &'static Rule,
    /// The node's field in its parent.
    pub field: Option<&'a str>,
    /// What holds for the nodes inside it.
    pub inside: Context,
    /// The last child visited that is not a comment.
    pub last_child: Option<Node<'a>>,
    /// The attributes among its children that still wait for their item.
    pub attributes: Option<Range<usize>>,
}

#[derive(Clone)]
pub(super) struct Context {
    pub scope: Range<usize>,
    /// The innermost definition.
    pub container: Option<usize>,
    /// The innermost definition that is not local.
    pub within: Option<usize>,
    pub is_local: bool,
    /// Directly in a type.
    pub is_type: bool,
    /// Where the innermost condition is in the path.
    pub condition: Option<usize>,
    pub relation: Relation,
}

pub(super) fn walk(document: &Document, table: &'static Table) -> Symbols {
    let mut walk = Walk {
        file: document.text(),
        language: document.language(),
        table,
        path: Vec::new(),
        taken: HashSet::new(),
        found: Symbols {
            language: document.language(),
            package: None,
            definitions: Vec::new(),
            references: Vec::new(),
            imports: Vec::new(),
            unread: Vec::new(),
            by_name: HashMap::new(),
        },
    };
    let mut cursor = document.root().walk();
    loop {
        let node = cursor.node();
        let field = node.is_named().then(|| cursor.field_name()).flatten();
        if walk.enter(node, field) && cursor.goto_first_child() {
            continue;
        }
        walk.leave();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walk.found;
            }
            walk.leave();
        }
    }
}

impl<'a> Walk<'a> {
    /// The frame `up` levels above the current node.
    pub(super) fn above(&self, up: usize) -> Option<&Frame<'a>> {
        self.path.get(self.path.len().checked_sub(up + 1)?)
    }

    pub(super) fn here(&self) -> &Frame<'a> {
        &self.path[self.path.len() - 1]
    }

    /// What holds where the current node stands.
    pub(super) fn outside(&self) -> &Context {
        &self.above(1).unwrap_or(self.here()).inside
    }

    pub(super) fn inside(&mut self) -> &mut Context {
        let last = self.path.len() - 1;
        &mut self.path[last].inside
    }

    pub(super) fn text(&self, node: Node<'_>) -> String {
        text::of(self.file, node).into_owned()
    }

    /// Returns whether to visit the children.
    fn enter(&mut self, node: Node<'a>, field: Option<&'a str>) -> bool {
        let rule = self.table.rule(node);
        let inside = self.context(node, rule, field);
        self.path.push(Frame {
            node,
            rule,
            field,
            inside,
            last_child: None,
            attributes: None,
        });
        if node.is_error() || node.is_missing() {
            self.found.unread.push(node.byte_range());
        }
        if !node.is_named() {
            return false;
        }
        if rule.is_package {
            let name = node.child_by_field_name("name");
            let name = name.or(node.named_children(&mut node.walk()).last());
            self.taken.extend(name.map(|name| name.id()));
            let name = name.map(|name| self.text(name));
            self.found.package = self.found.package.take().or(name);
            return self.language == Language::CSharp;
        }
        if rule.is_import && self.import(node) {
            return false;
        }
        self.define(node, rule);
        self.refer(node, rule);
        true
    }

    fn leave(&mut self) {
        let left = self.path.pop().map(|frame| frame.node);
        let (Some(node), Some(parent)) = (left, self.path.last_mut()) else {
            return;
        };
        if node.is_extra() {
            return;
        }
        parent.last_child = Some(node);
        if self.language == Language::Rust {
            let start = parent.attributes.take().map(|earlier| earlier.start);
            if node.is_named() && node.kind() == "attribute_item" {
                parent.attributes = Some(start.unwrap_or(node.start_byte())..node.end_byte());
            }
        }
    }

    fn context(&self, node: Node<'a>, rule: &Rule, field: Option<&str>) -> Context {
        let Some(parent) = self.path.last() else {
            return Context {
                scope: 0..self.file.len() + 1,
                container: None,
                within: None,
                is_local: false,
                is_type: false,
                condition: None,
                relation: Relation::Uses,
            };
        };
        let mut inside = parent.inside.clone();
        if rule.is_scope {
            inside.scope = node.byte_range();
        }
        if rule.is_lambda {
            inside.is_local = true;
            inside.is_type = false;
        }
        if rule.is_condition {
            inside.condition = Some(self.path.len());
        }
        if let Some((place, relation)) = parent.rule.supertypes
            && (place.is_empty() || field == Some(place))
        {
            inside.relation = relation;
        } else if inside.relation != Relation::Uses && node.kind().contains("argument") {
            inside.relation = Relation::Uses;
        }
        inside
    }
}

/// The children of `node` at `place`: a field, `:kind`, or nothing for all that are not a type.
pub(super) fn children_at<'a>(node: Node<'a>, place: &str) -> Vec<Node<'a>> {
    const NOT_BINDING: [&str; 9] = [
        "type",
        "value",
        "right",
        "key",
        "size",
        "parameters",
        "condition",
        "scope",
        "arguments",
    ];
    let mut cursor = node.walk();
    if let Some(kind) = place.strip_prefix(':') {
        let mut children = node.named_children(&mut cursor);
        return children.find(|c| c.kind() == kind).into_iter().collect();
    }
    if !place.is_empty() {
        return node.children_by_field_name(place, &mut cursor).collect();
    }
    // In `{key: name}` the value is what is bound. In `Point { x: name }` the name is not.
    let only = match node.kind() {
        "pair_pattern" => Some("value"),
        "field_pattern" if node.child_by_field_name("pattern").is_some() => Some("pattern"),
        "function_declarator" => Some("declarator"),
        _ => None,
    };
    if let Some(field) = only {
        return children_at(node, field);
    }
    let mut children = Vec::new();
    let mut more = cursor.goto_first_child();
    while more {
        let binds = !cursor
            .field_name()
            .is_some_and(|f| NOT_BINDING.contains(&f));
        if binds && cursor.node().is_named() {
            children.push(cursor.node());
        }
        more = cursor.goto_next_sibling();
    }
    children
}
