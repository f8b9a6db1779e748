//! Questions about names that several checks ask.

use std::collections::HashSet;

use bstr::ByteSlice;
use umpire_collisions::names::{self, Defined, Use};
use umpire_contracts::Side;
use umpire_syntax::Language;
use umpire_syntax::outline::words::words;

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

/// Whether a resolution has a line of its own in a call or right after it, where it may have
/// fitted the call to a new shape.
pub(super) fn is_rewritten(file: &Changed<'_>, used: Use<'_>) -> Result<bool, TreeError> {
    /// For `.await`, an opening brace and the first line that takes the result.
    const LINES_AFTER: usize = 3;
    if !file.trees.is_written() {
        return Ok(false);
    }
    let mut known = HashSet::new();
    for side in Side::BOTH {
        let lines = file.text(side.into())?.unwrap_or_default().lines();
        known.extend(lines.map(<[u8]>::trim_ascii));
    }
    let rest = &used.file.text()[used.reference.offset..];
    let mut depth = 0;
    let close = words(rest).find(|word| {
        depth += i32::from(word.text == b"(") - i32::from(word.text == b")");
        depth <= 0 && word.text == b")"
    });
    let length = rest[..close.map_or(0, |word| word.range.end)]
        .lines()
        .count();
    let lines = used.file.text().lines();
    let mut near = (lines.skip(used.reference.line as usize - 1)).take(length + LINES_AFTER);
    Ok(near.any(|line| !known.contains(line.trim_ascii())))
}

pub(super) fn is_always_built(defined: Defined<'_>) -> bool {
    let file = defined.file;
    !file.language().is_optional(&file.path, file.text())
}
