//! A file as nested parts: the units that a merge keeps whole.
//!
//! Parts are made on demand, so a large file costs only as much as the path to what changed.

mod identity;
mod nodes;
mod part;
mod profile;
mod shape;
mod text;
pub mod words;

use std::ops::Range;

pub use part::{Number, Part, Role};
pub use shape::{Genre, heading};

use crate::{Document, Language, Limits, ParseError};
use shape::Shape;

/// One version of a file, read by its grammar or else by the shape of its lines.
#[derive(Clone)]
pub struct Outline {
    genre: Genre,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Parsed(Document),
    Shaped(Shape),
}

impl Outline {
    pub fn new(path: &[u8], text: Vec<u8>, limits: Limits) -> Result<Outline, ParseError> {
        let genre = Genre::of(path);
        let form = match Language::of(path) {
            Some(language) => Form::Parsed(Document::parse(language, text, limits)?),
            None => Form::Shaped(Shape::new(genre, text, limits)?),
        };
        Ok(Outline { genre, form })
    }

    /// Another version of the same file.
    pub fn revised(&self, text: Vec<u8>) -> Result<Outline, ParseError> {
        let form = match &self.form {
            Form::Parsed(document) => Form::Parsed(document.reparse(text)?),
            Form::Shaped(shape) => Form::Shaped(Shape::new(self.genre, text, shape.limits)?),
        };
        Ok(Outline {
            genre: self.genre,
            form,
        })
    }

    pub fn genre(&self) -> Genre {
        self.genre
    }

    pub fn language(&self) -> Option<Language> {
        match &self.form {
            Form::Parsed(document) => Some(document.language()),
            Form::Shaped(_) => None,
        }
    }

    pub fn text(&self) -> &[u8] {
        match &self.form {
            Form::Parsed(document) => document.text(),
            Form::Shaped(shape) => &shape.text,
        }
    }

    /// The whole file.
    pub fn root(&self) -> Part<'_> {
        match &self.form {
            Form::Parsed(document) => nodes::root(document),
            Form::Shaped(shape) => shape.root(),
        }
    }

    /// How many places the grammar could not read.
    pub fn errors(&self) -> usize {
        match &self.form {
            Form::Parsed(document) => nodes::errors(document),
            Form::Shaped(_) => 0,
        }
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
}

#[cfg(test)]
mod tests;
