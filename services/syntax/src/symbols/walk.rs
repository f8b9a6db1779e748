//! The one pass over a syntax tree. It keeps its own stack, so no depth of nesting can overflow.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::found::Symbols;
use crate::document::Document;
use crate::languages::Language;
use crate::profile::{Is, Relation, Rule, Table, nodes};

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

pub(super) fn walk(document: &Document) -> Symbols {
    let mut walk = Walk {
        file: document.text(),
        language: document.language(),
        table: document.language().table(),
        path: Vec::new(),
        taken: HashSet::new(),
        found: Symbols::empty(document.language()),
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
        nodes::of(self.file, node).into_owned()
    }

    pub(super) fn is(&self, node: Node<'_>, what: Is) -> bool {
        self.table.is(node, what)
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
        if rule.is(Is::Namespace) {
            let name = node.child_by_field_name("name");
            let name = name.or(node.named_children(&mut node.walk()).last());
            self.taken.extend(name.map(|name| name.id()));
            let name = name.map(|name| self.text(name));
            self.found.package = self.found.package.take().or(name);
            // It may hold the rest of the file.
            return node.named_child_count() > 1;
        }
        if rule.is(Is::Importer) && self.import(node) {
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
        let start = parent.attributes.take().map(|earlier| earlier.start);
        if self.table.is(node, Is::Prefix) && self.table.is(node, Is::Attribute) {
            parent.attributes = Some(start.unwrap_or(node.start_byte())..node.end_byte());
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
        if rule.is(Is::Scope) {
            inside.scope = node.byte_range();
        }
        if rule.is(Is::Lambda) {
            inside.is_local = true;
            inside.is_type = false;
        }
        if rule.is(Is::Condition) {
            inside.condition = Some(self.path.len());
        }
        if let Some((place, relation)) = parent.rule.supertypes
            && (place.is_empty() || field == Some(place))
        {
            inside.relation = relation;
        } else if inside.relation != Relation::Uses && rule.is(Is::Arguments) {
            inside.relation = Relation::Uses;
        }
        inside
    }
}
