//! A part of a file: a node with the comments and attributes that belong to it.

use std::ops::Range;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::nodes;
use super::shape::Shape;
use super::text::{self, Texture};
use crate::Language;

#[derive(Clone)]
pub struct Part<'a> {
    /// From its first comment or attribute to its last token.
    pub range: Range<usize>,
    /// The grammar's name for it.
    pub kind: &'a str,
    pub role: Role,
    /// What tells it from its siblings in every version of the file.
    pub key: Option<String>,
    /// What it defines. No two siblings should define the same.
    pub names: Vec<String>,
    /// Its value, if that is a whole number.
    pub number: Option<Number>,
    /// The comma or line continuation after it.
    pub separator: Option<Range<usize>>,
    /// The comment that ends its last line, with the space before it.
    pub tail: Option<Range<usize>>,
    /// Nothing after it among its siblings is reached: a `return`, or an arm that takes all.
    pub is_final: bool,
    pub(super) file: &'a [u8],
    /// The comments and attributes before it.
    pub(super) lead: Vec<Part<'a>>,
    /// Where it starts without them.
    pub(super) start: usize,
    pub(super) inner: Inner<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Punctuation or a keyword.
    Token,
    Comment,
    Attribute,
    /// An attribute that wraps what follows it, so that order has meaning.
    Decorator,
    Import,
    /// A function, type or other definition that may stand anywhere among its siblings.
    Declaration,
    /// A named value: a constant, or a key with its value.
    Key,
    /// A definition whose position is part of its value, such as an implicitly numbered variant.
    Member,
    /// A variable of a function.
    Local,
    /// A `case` or a match arm.
    Case,
    /// An item of a bulleted list or of a list of people.
    Entry,
    /// An element of an array or an item of a numbered list.
    Element,
    /// A heading with all that is under it.
    Section,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub value: u128,
    /// It is a tag, a discriminant or a flag bit, as against a quantity that may be one.
    pub identifies: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Inner<'a> {
    Leaf,
    Root(Node<'a>, Language),
    Node(Node<'a>, Language),
    Block(&'a Shape, usize),
    Text(text::Cut, Texture),
}

impl<'a> Part<'a> {
    pub(super) fn new(
        file: &'a [u8],
        range: Range<usize>,
        kind: &'a str,
        role: Role,
        inner: Inner<'a>,
    ) -> Self {
        Part {
            start: range.start,
            range,
            kind,
            role,
            key: None,
            names: Vec::new(),
            number: None,
            separator: None,
            tail: None,
            is_final: false,
            file,
            lead: Vec::new(),
            inner,
        }
    }

    /// Any text as its lines, each made of words.
    pub fn of_lines(text: &'a [u8], prose: bool) -> Self {
        text::root(text, text::Cut::AllLines, prose)
    }

    /// Any text as its words, wherever its lines break.
    pub fn of_words(text: &'a [u8], prose: bool) -> Self {
        text::root(text, text::Cut::AllWords, prose)
    }

    /// The whole file that it is a part of.
    pub fn file(&self) -> &'a [u8] {
        self.file
    }

    pub fn text(&self) -> &'a [u8] {
        &self.file[self.range.clone()]
    }

    /// Its text without the comments and attributes before it.
    pub fn bare_text(&self) -> &'a [u8] {
        &self.file[self.start..self.range.end]
    }

    pub fn tail_text(&self) -> &'a [u8] {
        &self.file[self.tail.clone().unwrap_or_default()]
    }

    /// Where it ends with its separator and tail.
    pub fn end(&self) -> usize {
        self.tail
            .as_ref()
            .or(self.separator.as_ref())
            .unwrap_or(&self.range)
            .end
    }

    /// The space before it, if it starts a line.
    pub fn indent(&self) -> Option<&'a [u8]> {
        let before = &self.file[..self.range.start];
        let space = before
            .iter()
            .rev()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        let (rest, indent) = before.split_at(before.len() - space);
        (rest.is_empty() || rest.ends_with(b"\n")).then_some(indent)
    }

    pub fn has_lead(&self) -> bool {
        !self.lead.is_empty()
    }

    pub fn lead(&self) -> &[Part<'a>] {
        &self.lead
    }

    /// Its comments and attributes, then itself without them.
    pub fn unwrapped(&self) -> Vec<Part<'a>> {
        let bare = Part {
            range: self.start..self.range.end,
            lead: Vec::new(),
            separator: None,
            tail: None,
            ..self.clone()
        };
        self.lead.iter().cloned().chain([bare]).collect()
    }

    /// Gives up the first of its comments and attributes.
    pub fn detach_first(&mut self) -> Option<Part<'a>> {
        let first = self.has_lead().then(|| self.lead.remove(0))?;
        self.range.start = self
            .lead
            .first()
            .map_or(self.start, |next| next.range.start);
        Some(first)
    }

    /// What it is made of, apart from its lead. The parts of a whole text start and end with an
    /// empty token, so that all space lies between two parts.
    pub fn parts(&self) -> Vec<Part<'a>> {
        let range = self.start..self.range.end;
        match self.inner {
            Inner::Leaf => Vec::new(),
            Inner::Root(node, language) => self.enclosed(nodes::parts(self.file, node, language)),
            Inner::Node(node, language) => nodes::parts(self.file, node, language),
            Inner::Block(shape, 0) => self.enclosed(shape.parts(0, range.end)),
            Inner::Block(shape, block) => shape.parts(block, range.end),
            Inner::Text(cut, texture) if cut.is_whole() => {
                self.enclosed(text::parts(self.file, range, cut, texture))
            }
            Inner::Text(cut, texture) => text::parts(self.file, range, cut, texture),
        }
    }

    /// Whether its parts are more than lines and words.
    pub fn is_nested(&self) -> bool {
        self.has_lead()
            || matches!(
                self.inner,
                Inner::Root(..) | Inner::Node(..) | Inner::Block(..)
            )
    }

    /// Whether its parts are a list with commas, even when it has too few to show one.
    pub fn takes_commas(&self) -> bool {
        matches!(self.inner, Inner::Node(node, language) if nodes::takes_commas(node, language))
    }

    /// Whether the space inside it is content, as in a string.
    pub fn is_exact(&self) -> bool {
        matches!(self.inner, Inner::Text(_, Texture::Exact))
    }

    /// Whether the grammar failed anywhere in it.
    pub fn is_broken(&self) -> bool {
        matches!(self.inner, Inner::Node(node, _) if node.has_error())
    }

    /// Whether the two differ in nothing but formatting.
    pub fn is_like(&self, other: &Part<'_>) -> bool {
        // No formatting changes a letter or a digit, and this is far quicker than the walk below.
        let [one, two] = [self, other].map(|part| {
            part.text()
                .iter()
                .filter(|byte| byte.is_ascii_alphanumeric())
        });
        if !one.eq(two) {
            return false;
        }
        let mut pending = vec![(self.clone(), other.clone())];
        while let Some((one, other)) = pending.pop() {
            if one.kind != other.kind {
                return false;
            }
            if one.text() == other.text() {
                continue;
            }
            let (ones, others) = if one.has_lead() || other.has_lead() {
                (one.unwrapped(), other.unwrapped())
            } else if one.is_nested() && other.is_nested() {
                (one.significant_parts(), other.significant_parts())
            } else if one.reads_as(&other) {
                continue;
            } else {
                return false;
            };
            let trims = |(one, other): (&Part, &Part)| {
                text::same_words(one.tail_text(), other.tail_text())
                    && (ones.len() > 1 && one.is_listed()
                        || one.separator.is_some() == other.separator.is_some())
            };
            if ones.len() != others.len() || !ones.iter().zip(&others).all(trims) {
                return false;
            }
            pending.extend(ones.into_iter().zip(others));
        }
        true
    }

    /// Whether a comma after it could be left out or put in with no change of meaning. The parent
    /// decides for the last element only; between two elements the grammar demands one.
    fn is_listed(&self) -> bool {
        let after = self.file[self.end()..].trim_ascii_start();
        // In Python `table[key,]` looks up a tuple.
        !(after.starts_with(b"]")
            && self.file[..self.range.start]
                .trim_ascii_end()
                .ends_with(b"["))
    }

    fn significant_parts(&self) -> Vec<Part<'a>> {
        let mut parts = self.parts();
        if matches!(self.inner, Inner::Node(node, language) if nodes::ends_at_will(node, language))
        {
            parts.pop_if(|last| last.kind == ";" && last.tail.is_none());
        }
        parts
    }

    fn reads_as(&self, other: &Part<'_>) -> bool {
        match self.inner {
            Inner::Text(_, Texture::Prose) => text::same_words(self.text(), other.text()),
            Inner::Text(text::Cut::Quoted, _) => text::unquoted(self.text())
                .is_some_and(|inside| Some(inside) == text::unquoted(other.text())),
            _ => self.text().lines().eq(other.text().lines()),
        }
    }

    fn enclosed(&self, mut parts: Vec<Part<'a>>) -> Vec<Part<'a>> {
        let edge = |at: usize, kind| Part::new(self.file, at..at, kind, Role::Token, Inner::Leaf);
        parts.insert(0, edge(0, "start of text"));
        parts.push(edge(self.file.len(), "end of text"));
        parts
    }
}

/// `range` without the white space at its ends.
pub(super) fn trimmed(file: &[u8], range: Range<usize>) -> Range<usize> {
    let text = file[range.clone()].trim_ascii_start();
    let start = range.end - text.len();
    start..start + text.trim_ascii_end().len()
}
