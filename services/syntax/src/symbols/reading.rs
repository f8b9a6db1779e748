//! Which reader a file's symbols come from.

use super::found::Symbols;
use super::markup;
use super::walk::walk;
use crate::document::Document;
use crate::outline::Outline;
use crate::outline::embedded::{self, Embedded};

impl Outline {
    /// `None` for data and prose.
    pub fn symbols(&self) -> Option<Symbols> {
        Symbols::with_blocks(self.document()?, self.embedded())
    }
}

impl Symbols {
    /// `None` for data and prose, and for a page whose scripts are past the limits.
    pub fn of(document: &Document) -> Option<Symbols> {
        Symbols::with_blocks(document, &embedded::find(document).ok()?)
    }

    fn with_blocks(document: &Document, blocks: &[Embedded]) -> Option<Symbols> {
        if let Some(markup) = document.language().profile().names?.markup {
            return Some(markup::read(document, blocks, markup));
        }
        let mut symbols = walk(document);
        symbols.index();
        Some(symbols)
    }
}
