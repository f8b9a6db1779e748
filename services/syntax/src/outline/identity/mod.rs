//! What a node is to its siblings: its role, its key and the names that it defines.

mod cases;
mod definitions;
mod imports;
mod reader;
mod roles;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::part::Part;
use super::words::{self, reading};
use crate::profile::{Role, Table};
use crate::wildcard::has;
use reader::Reader;

pub(super) fn identify<'a>(
    part: &mut Part<'a>,
    node: Node<'a>,
    parent: Node<'a>,
    table: &'static Table,
) {
    let reader = Reader {
        file: part.file,
        table,
        words: &table.profile.words,
    };
    let node = reader.unwrap(node);
    let first = words::words(part.text()).next();
    part.is_final = first.is_some_and(|word| has(reader.words.finals, &word.text.to_str_lossy()));
    let Some(role) = reader.role(node, parent) else {
        return;
    };
    part.role = role;
    if role == Role::Import {
        part.place.taste = -2;
    }
    match role {
        Role::Import => reader.import(part, node, parent),
        Role::Case => reader.case(part, node),
        Role::Section => part.name(part.text().lines().next().map(reading).unwrap_or_default()),
        Role::Entry => part.name_as_entry(),
        Role::Attribute | Role::Decorator => part.name(reading(part.text())),
        Role::Element => {}
        _ => reader.definition(part, node, parent),
    }
}
