//! What a part is made of.

use std::sync::Arc;

use super::embedded::Embedded;
use super::part::{Cut, Inner, Part, Scope};
use super::{lines, meanings, nodes, text};
use crate::format::Format;
use crate::profile::Role;

impl<'a> Part<'a> {
    /// Any text as its lines, each made of words.
    pub fn of_lines(text: &'a [u8], prose: bool) -> Self {
        text::root(text, Cut::AllLines, prose)
    }

    /// Any text as its words, wherever its lines break.
    pub fn of_words(text: &'a [u8], prose: bool) -> Self {
        text::root(text, Cut::AllWords, prose)
    }

    /// What it is made of, apart from its lead. The parts of a whole text start and end with an
    /// empty token, so that all space lies between two parts.
    pub fn parts(&self) -> Vec<Part<'a>> {
        let range = self.start..self.range.end;
        let mut parts = match self.inner {
            Inner::Leaf => Vec::new(),
            Inner::Root(node, format) | Inner::Node(node, format) => {
                nodes::parts(self.file, node, format, &self.inside(format))
            }
            Inner::Block(shape, block) => {
                // A block under one with no name is still not at the top.
                let scope = self
                    .inside(&shape.format)
                    .or_else(|| (block > 0 && shape.format.is_scoped).then(|| "?".into()));
                lines::parts(shape, block, range.end, &scope)
            }
            Inner::Text(cut, texture) => text::parts(self.file, range, cut, texture),
        };
        for part in &mut parts {
            part.is_pin |= self.is_pin;
            part.embedded = self.embedded;
            if !self.gathers.is_empty() {
                meanings::in_set(part, self.gathers);
            }
        }
        if let Inner::Root(_, host) | Inner::Node(_, host) = self.inner
            && host.table.profile.embeds.is_some()
        {
            parts.iter_mut().for_each(Part::enter_embedded);
        }
        match self.inner {
            Inner::Root(..)
            | Inner::Block(_, 0)
            | Inner::Text(Cut::AllLines | Cut::AllWords, _) => self.enclosed(parts),
            _ => parts,
        }
    }

    /// A block in another language is divided by that language's grammar.
    fn enter_embedded(&mut self) {
        let holds = |it: &&Embedded| it.range.start <= self.start && self.range.end <= it.range.end;
        if let Some(block) = self.embedded.iter().find(holds) {
            self.inner = Inner::Node(block.document.root(), &block.format);
            self.scope = None;
        }
    }

    fn inside(&self, format: &Format) -> Scope {
        match (
            &self.scope,
            self.key.as_deref().filter(|_| format.is_scoped),
        ) {
            (scope, None) => scope.clone(),
            (None, Some(key)) => Some(Arc::from(key)),
            (Some(scope), Some(key)) => Some(format!("{scope} > {key}").into()),
        }
    }

    fn enclosed(&self, mut parts: Vec<Part<'a>>) -> Vec<Part<'a>> {
        let edge = |at: usize, kind| Part::new(self.file, at..at, kind, Role::Token, Inner::Leaf);
        parts.insert(0, edge(0, Part::START));
        parts.push(edge(self.file.len(), "end of text"));
        parts
    }
}
