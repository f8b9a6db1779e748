//! Bytes to syntax trees, definitions, references and scenarios. All of tree-sitter is here.

mod document;
mod language;
pub mod outline;
pub mod scenarios;
pub mod symbols;

pub use document::{Document, Limits, ParseError};
pub use language::Language;
