//! One version of a file, read once.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::blocks::Shape;
use super::embedded::{self, Embedded};
use super::nodes;
use super::part::{Inner, Part};
use super::words::loose_words;
use crate::document::Document;
use crate::folds::{self, Which};
use crate::format::Format;
use crate::genre::Genre;
use crate::languages::Language;
use crate::limits::{Limits, ParseError};
use crate::profile::{Heading, Role};

/// One version of a file, read by its grammar or else by the shape of its lines.
#[derive(Clone)]
pub struct Outline {
    format: Format,
    form: Form,
    embedded: Vec<Embedded>,
}

#[derive(Clone)]
enum Form {
    Parsed(Document),
    Shaped(Shape),
}

impl Outline {
    pub fn new(path: &[u8], text: Vec<u8>, limits: Limits) -> Result<Outline, ParseError> {
        Outline::whole(Format::of(path, &text), text, limits)
    }

    pub fn whole(format: Format, text: Vec<u8>, limits: Limits) -> Result<Outline, ParseError> {
        Outline::read(format, text, Vec::new(), limits)
    }

    /// Reads in full only what touches `ranges`, which are sorted. The bodies of other definitions
    /// may stay undivided, here and in each revision that leaves them alone.
    pub fn around(
        format: Format,
        text: Vec<u8>,
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Outline, ParseError> {
        let folds = folds::find(
            format.table.profile.bodies,
            Which::Any,
            &text,
            ranges,
            |_| false,
        );
        Outline::read(format, text, folds, limits)
    }

    /// As [`Outline::around`], but it leaves out only the insides of functions, so that it has
    /// every definition that another file can use.
    pub fn of_definitions(
        format: Format,
        text: Vec<u8>,
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Outline, ParseError> {
        let is_needed = |body: &[u8]| format.may_define_members(body);
        let folds = folds::find(
            format.table.profile.bodies,
            Which::Functions,
            &text,
            ranges,
            is_needed,
        );
        Outline::read(format, text, folds, limits)
    }

    /// As [`Outline::of_definitions`], for the definitions of `names` alone. A type that has one of
    /// them, or is one, is read with its members.
    pub fn of_names(
        format: Format,
        text: Vec<u8>,
        names: &HashSet<&[u8]>,
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Outline, ParseError> {
        let mut functions = format.functions(&text);
        functions.retain(|it| folds::is_apart(ranges, it));
        // A head may go on for some lines before its body opens.
        let head = |at: usize| {
            let rest = text[at..].lines_with_terminator().take(folds::LONGEST_HEAD);
            let open = rest.take_while(|it| {
                !it.contains(&b'{') && !matches!(it.trim_ascii_end(), [.., b':' | b';'])
            });
            at..at + 1 + open.map(<[u8]>::len).sum::<usize>()
        };
        let starts = [0].into_iter().chain(functions.iter().map(|it| it.end));
        let ends = functions.iter().map(|it| it.start).chain([text.len()]);
        let mut kept = Vec::new();
        for (start, end) in starts.zip(ends) {
            let named = loose_words(&text[start..end]).filter(|it| names.contains(it.text));
            kept.extend(named.map(|it| head(start + it.range.start)));
        }
        kept.dedup_by(|next, last| next.end <= last.end);
        let is_needed = |body: &[u8]| format.may_define_members(body);
        let folds = folds::find(
            format.table.profile.bodies,
            Which::FunctionsAndApartFrom(&kept),
            &text,
            ranges,
            is_needed,
        );
        Outline::read(format, text, folds, limits)
    }

    /// Another version of the same file.
    pub fn revised(&self, text: Vec<u8>) -> Result<Outline, ParseError> {
        let form = match &self.form {
            Form::Parsed(document) => Form::Parsed(document.reparse(text)?),
            Form::Shaped(shape) => Form::Shaped(Shape::new(self.format, text, shape.limits)?),
        };
        Outline::of(self.format, form)
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    pub fn genre(&self) -> Genre {
        self.format.genre()
    }

    pub fn language(&self) -> Option<Language> {
        self.format.language()
    }

    pub fn text(&self) -> &[u8] {
        match &self.form {
            Form::Parsed(document) => document.text(),
            Form::Shaped(shape) => &shape.text,
        }
    }

    /// The grammar's own tree, if there is one.
    pub fn document(&self) -> Option<&Document> {
        match &self.form {
            Form::Parsed(document) => Some(document),
            Form::Shaped(_) => None,
        }
    }

    /// Whether any body was left unread.
    pub fn is_partial(&self) -> bool {
        self.document().is_some_and(Document::is_folded)
    }

    /// The whole file.
    pub fn root(&self) -> Part<'_> {
        let inner = match &self.form {
            Form::Parsed(document) => Inner::Root(document.root(), &self.format),
            Form::Shaped(shape) => Inner::Block(shape, 0),
        };
        Part {
            embedded: &self.embedded,
            ..Part::new(
                self.text(),
                0..self.text().len(),
                "file",
                Role::Other,
                inner,
            )
        }
    }

    /// How many places the grammar could not read.
    pub fn errors(&self) -> usize {
        let documents =
            (self.document().into_iter()).chain(self.embedded.iter().map(|it| &it.document));
        documents.map(|it| nodes::errors(it.root()).len()).sum()
    }

    /// Those places, but for any in a block of another language.
    pub fn unread(&self) -> Vec<Range<usize>> {
        (self.document()).map_or(Vec::new(), |it| nodes::errors(it.root()))
    }

    /// Calls `visit` with each list of sibling parts that reaches into one of `ranges`, which are
    /// sorted, and with the keys of the parts around that list, outermost first.
    pub fn visit<'a>(
        &'a self,
        ranges: &[Range<usize>],
        mut visit: impl FnMut(&[String], &[Part<'a>]),
    ) {
        let reaches = |part: &Part| {
            let next = ranges.partition_point(|range| range.end <= part.range.start);
            ranges
                .get(next)
                .is_some_and(|range| range.start < part.range.end)
        };
        let mut pending = vec![(Vec::new(), self.root())];
        while let Some((mut scope, part)) = pending.pop() {
            let parts = if part.has_lead() {
                part.unwrapped()
            } else {
                scope.extend(part.key.clone());
                part.parts()
            };
            visit(&scope, &parts);
            let inner = parts
                .into_iter()
                .filter(|part| part.is_nested() && reaches(part));
            pending.extend(inner.map(|part| (scope.clone(), part)));
        }
    }

    pub(crate) fn embedded(&self) -> &[Embedded] {
        &self.embedded
    }

    /// The sections that the format's own parser found, if it has one and could read the file.
    pub(crate) fn headings(&self) -> Option<&[Heading]> {
        match &self.form {
            Form::Parsed(_) => None,
            Form::Shaped(shape) => shape.headings.as_deref(),
        }
    }

    fn read(
        format: Format,
        text: Vec<u8>,
        folds: Vec<Range<usize>>,
        limits: Limits,
    ) -> Result<Outline, ParseError> {
        let form = match format.language() {
            Some(language) => Form::Parsed(Document::build(language, text, folds, None, limits)?),
            None => Form::Shaped(Shape::new(format, text, limits)?),
        };
        Outline::of(format, form)
    }

    fn of(format: Format, form: Form) -> Result<Outline, ParseError> {
        let embedded = match &form {
            Form::Parsed(document) => embedded::find(document)?,
            Form::Shaped(_) => Vec::new(),
        };
        Ok(Outline {
            format,
            form,
            embedded,
        })
    }
}
