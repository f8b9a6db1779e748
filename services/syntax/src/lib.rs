//! Bytes to one tree of parts, of which symbols and scenarios are views. All of tree-sitter is
//! here, and all that is known of any language: one file each, under `languages/`.

pub mod calls;
mod document;
mod folds;
mod format;
mod genre;
mod language;
mod languages;
mod limits;
mod loaders;
pub mod outline;
mod profile;
pub mod scenarios;
pub mod sketch;
pub mod symbols;
mod wildcard;

pub use document::Document;
pub use format::Format;
pub use languages::Language;
pub use limits::{Limits, MOST_WORDS, ParseError};
pub use loaders::Refusal;
pub use profile::modules::Reach;
pub use profile::{Sharing, Trait};
