//! Whether the two sides held one version of a file after their base, as they do when a branch is
//! stacked on another that has since been squashed.

use std::collections::HashSet;

use bstr::ByteSlice;

use umpire_merge::ConflictedFile;

use crate::view::View;

/// In bytes. Two sides write a shorter line alike by chance.
const SHORTEST_LINE: usize = 9;

/// The source's newest version of the file that the target held too. Reading history is costly.
pub(crate) fn shared_version(view: &dyn View, file: &ConflictedFile) -> Option<Vec<u8>> {
    let shared = view.shared_version(file.path.as_bstr());
    shared.filter(|version| *version != file.blobs.base)
}

/// Without this, history can only show that a side has removed all that the two once shared.
pub(crate) fn share_a_new_line(file: &ConflictedFile) -> bool {
    let lines = |text| <[u8]>::lines(text).filter(|line| line.trim_ascii().len() >= SHORTEST_LINE);
    let old: HashSet<&[u8]> = lines(&file.blobs.base).collect();
    let new: HashSet<&[u8]> = lines(&file.blobs.target)
        .filter(|line| !old.contains(line))
        .collect();
    lines(&file.blobs.source).any(|line| new.contains(line))
}
