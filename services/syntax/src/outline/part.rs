//! A part of a file: a node with the comments and attributes that belong to it.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::blocks::Shape;
use super::embedded::Embedded;
use super::number::Number;
use super::words::reading;
use crate::format::Format;
use crate::profile::{Bond, Is, Role, Sort, Trait};

/// The keys around a part, with ` > ` between them, where a meaning asks for them.
pub(super) type Scope = Option<Arc<str>>;

#[derive(Clone)]
pub struct Part<'a> {
    /// From its first comment or attribute to its last token.
    pub range: Range<usize>,
    /// The grammar's name for it, which is only for comparing with another part's.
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
    /// It is a case that may run on into the next.
    pub falls_through: bool,
    pub place: Place,
    /// What it claims, provides and needs.
    pub ties: Vec<Tie>,
    /// It is, or is inside, a version that is asked for.
    pub is_pin: bool,
    pub(super) file: &'a [u8],
    /// The comments and attributes before it.
    pub(super) lead: Vec<Part<'a>>,
    /// Where it starts without them.
    pub(super) start: usize,
    pub(super) inner: Inner<'a>,
    /// The file's blocks in other languages.
    pub(super) embedded: &'a [Embedded],
    pub(super) scope: Scope,
    /// It belongs to the part after it.
    pub(super) is_prefix: bool,
    /// The kinds of its children that are a set.
    pub(super) gathers: &'static str,
}

/// Where a part belongs among its siblings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub(super) leads: u8,
    pub(super) trails: u8,
    pub(super) rank: Option<i8>,
    pub(super) taste: i8,
    /// It does the same wherever it stands, though its role does not say so.
    pub is_inert: bool,
    /// The sort of sibling that it may change places with.
    pub commutes: Option<Sort>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tie {
    pub bond: Bond,
    /// What sort of name it is, such as `host port`.
    pub noun: &'static str,
    pub name: String,
}

#[derive(Clone, Copy)]
pub(super) enum Inner<'a> {
    Leaf,
    Root(Node<'a>, &'a Format),
    Node(Node<'a>, &'a Format),
    Block(&'a Shape, usize),
    Text(Cut, Texture),
}

/// How a text divides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    AllLines,
    AllWords,
    Lines,
    Words,
    /// Into lines; a string that means the same in single and double quotes.
    Quoted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Texture {
    /// Where lines break means nothing.
    Prose,
    /// It has strings, and its lines may end in separators.
    Code,
    /// Every byte counts.
    Exact,
}

impl Place {
    /// Whether some order is wrong for it.
    pub fn binds(self) -> bool {
        self.leads > 0 || self.trails > 0 || self.rank.is_some()
    }

    pub fn must_precede(self, other: Place) -> bool {
        self.leads > other.leads
            || self.trails < other.trails
            || self
                .rank
                .zip(other.rank)
                .is_some_and(|(own, other)| own < other)
    }

    /// Lower goes first.
    pub fn order(self) -> impl Ord {
        (
            std::cmp::Reverse(self.leads),
            self.trails,
            self.rank.unwrap_or(0),
            self.taste,
        )
    }
}

impl<'a> Part<'a> {
    pub(super) const START: &'static str = "start of text";
    pub(super) const WORD: &'static str = "word";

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
            falls_through: false,
            place: Place::default(),
            ties: Vec::new(),
            is_pin: false,
            file,
            lead: Vec::new(),
            inner,
            embedded: &[],
            scope: None,
            is_prefix: false,
            gathers: "",
        }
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
        matches!(self.inner, Inner::Node(node, format) if format.table.is(node, Is::List))
    }

    /// Whether the space inside it is content, as in a string.
    pub fn is_exact(&self) -> bool {
        matches!(self.inner, Inner::Text(_, Texture::Exact))
    }

    /// Whether the grammar failed anywhere in it.
    pub fn is_broken(&self) -> bool {
        matches!(self.inner, Inner::Node(node, _) if node.has_error())
    }

    /// Whether it is text that the grammar could not read at all.
    pub fn is_unread(&self) -> bool {
        self.kind == "ERROR"
    }

    /// Whether it is one word of a line that no grammar divides.
    pub fn is_word(&self) -> bool {
        self.kind == Part::WORD
    }

    /// Whether it is the empty token that starts a whole text.
    pub fn is_start(&self) -> bool {
        self.kind == Part::START
    }

    /// Whether it is a whole named thing, which is the same wherever it stands among its siblings.
    pub fn is_item(&self) -> bool {
        matches!(
            self.role,
            Role::Import | Role::Declaration | Role::Key | Role::Entry
        )
    }

    /// Whether a sibling with one of its names is an error, as against only needless or unusual.
    pub fn must_be_unique(&self, format: &Format) -> bool {
        match self.role {
            _ if self.is_conditional() || format.genre().is_prose() => false,
            Role::Declaration | Role::Key | Role::Member | Role::Case => true,
            Role::Import => format.has(Trait::UniqueImports),
            Role::Local => format.has(Trait::UniqueLocals),
            _ => false,
        }
    }

    /// Whether an attribute has it built only sometimes, so that a sibling may define the same.
    fn is_conditional(&self) -> bool {
        let Inner::Node(_, format) = self.inner else {
            return false;
        };
        let mark = format.table.profile.words.conditional;
        !mark.is_empty()
            && self
                .lead
                .iter()
                .any(|lead| lead.text().starts_with_str(mark))
    }

    pub(super) fn name(&mut self, name: String) {
        self.key = Some(name.clone());
        self.names = vec![name];
    }

    /// Names an entry by its words, or by the link that it starts with.
    pub(super) fn name_as_entry(&mut self) {
        let text = self.text().trim_start_with(|c| "-*+ \t".contains(c));
        let link = text
            .starts_with(b"[")
            .then(|| text.find("]("))
            .flatten()
            .and_then(|at| Some(&text[..=at + text[at..].find_byte(b')')?]));
        self.name(reading(text));
        self.key = link.map(reading).or(self.key.take());
    }
}
