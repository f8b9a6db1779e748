//! Questions about names that several checks ask.

use umpire_collisions::names::{self, Defined, Use};
use umpire_contracts::Side;
use umpire_syntax::Language;

use super::changed::Changed;
use crate::trees::{TreeError, Version};

/// The merged tree's definitions of `name` in the files where `mover` seems to have written one.
pub(super) fn successors<'f>(
    files: &'f [Changed<'_>],
    mover: Side,
    name: &str,
    language: Language,
) -> Result<Vec<Defined<'f>>, TreeError> {
    let mut found = Vec::new();
    for file in files
        .iter()
        .filter(|file| file.family() == Some(names::family(language)))
    {
        let word = name.trim_start_matches(['@', '#']).as_bytes();
        let is_written = |edit: &super::clues::Edit| {
            edit.defined.contains(word) || edit.disturbed.contains(word)
        };
        if file.edit(mover)?.is_some_and(is_written) {
            found.extend(
                file.definitions(Version::Merged)?
                    .into_iter()
                    .flat_map(|file| file.defining(name)),
            );
        }
    }
    Ok(found)
}

pub(super) fn is_unread(used: Use<'_>) -> bool {
    let symbols = &used.file.symbols;
    let at = used.reference.offset;
    let around = used
        .reference
        .within
        .map(|index| symbols.definitions[index].range.clone());
    let around = around.unwrap_or(at..at + 1);
    (symbols.unread.iter()).any(|unread| unread.start < around.end && around.start <= unread.end)
}

pub(super) fn is_always_built(defined: Defined<'_>) -> bool {
    let file = defined.file;
    !file.language().is_optional(&file.path, file.text())
}
