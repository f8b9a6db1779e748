//! How markup uses the names of the scripts in it.

use std::ops::Range;

use tree_sitter::Node;

use super::modules::Imported;

pub(crate) struct Markup {
    /// Whether other files import the file as one thing, which has its name.
    pub is_component: bool,
    /// What one node holds, apart from what its children do.
    pub pieces: fn(Node<'_>, &[u8]) -> Vec<Piece>,
    /// The names that a node of a script gives to the markup, though it declares no such variable.
    pub exposed: fn(Node<'_>, &[u8]) -> Vec<String>,
    /// The names that a written word may stand for, as `cart-item` does for `CartItem`.
    pub meant: fn(&str) -> Vec<String>,
}

pub(crate) enum Piece {
    /// An expression, or statements.
    Code(Range<usize>),
    /// What reads as a list of parameters, and the bytes in which those are in force.
    Binds(Range<usize>, Range<usize>),
    /// A use, in the script's spelling.
    Uses(String),
    Imports(String, Imported),
}
