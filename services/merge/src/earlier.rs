//! Judging against a later base than the merge's own.
//!
//! When a branch is stacked on another that is then squashed, the target holds an earlier version of
//! the source's own work under a commit that the source does not have. Git sees two rival edits.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::{Limits, ParseError};

use crate::diff::{Change, changes};
use crate::examine::{Examined, examine};
use crate::hunk::{ConflictedFile, Hunk, Resolution, Ruling};
use crate::lines::{merge_lines, without_conflict};
use crate::verdict::{Choice, Making, Proof, SINCE_SHARED_PAST};

impl Examined {
    /// The same file, given a version of it that each side held after the base.
    pub fn since(
        mut self,
        path: &[u8],
        shared: &[u8],
        limits: Limits,
    ) -> Result<Examined, ParseError> {
        let blobs = Sides {
            base: shared.to_vec(),
            ..self.drafts.parents.blobs.clone()
        };
        let segments = merge_lines(blobs.each_ref().map(Vec::as_slice));
        if let Some(merged) = without_conflict(&segments) {
            let texts = fillings(self.between(), merged).into_iter().flatten();
            texts
                .zip(&mut self.hunks)
                .for_each(|(text, hunk)| settle(hunk, text));
            return Ok(self);
        }
        drop(self);
        let mut examined = examine(
            &ConflictedFile {
                path: path.into(),
                blobs,
                segments,
            },
            limits,
        )?;
        let rulings = examined
            .hunks
            .iter_mut()
            .filter_map(|hunk| hunk.ruling.as_mut());
        rulings.for_each(|ruling| ruling.reason.push_str(SINCE_SHARED_PAST));
        Ok(examined)
    }
}

/// What must stand in each hunk for the file to be `merged`, if anything can.
fn fillings<'a>(between: &[Vec<u8>], merged: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let [first, middle @ .., last] = between else {
        return None;
    };
    let mut rest = merged.strip_prefix(&first[..])?.strip_suffix(&last[..])?;
    let mut found = Vec::new();
    for text in middle {
        let start = rest
            .find_iter(text)
            .find(|&at| at == 0 || rest[at - 1] == b'\n')?;
        found.push(&rest[..start]);
        rest = &rest[start + text.len()..];
    }
    found.push(rest);
    Some(found)
}

/// The hunk's vetoes were of changes from the old base, which history has shown to be no rivals.
fn settle(hunk: &mut Hunk, text: &[u8]) {
    let alone = Side::BOTH
        .into_iter()
        .find(|&side| hunk.sides[side] == text);
    let making = Making {
        alone,
        is_merged: true,
        ..Making::default()
    };
    let option = Resolution::new(
        alone.map_or(Choice::Both(1), Choice::Alone),
        text.to_vec(),
        making,
        None,
    );
    hunk.options.retain(|other| other.name != option.name);
    hunk.options.insert(0, option);
    hunk.ruling = (!takes_back(&hunk.sides, text)).then(|| Ruling::new(0, &Proof::SharedPast));
}

/// Whether `text` undoes part of a side's change, and does not revise it. That may be a revert of
/// work which the side is bringing in again, and which its other files need.
fn takes_back(sides: &Sides<Vec<u8>>, text: &[u8]) -> bool {
    let lines = |text| {
        let telling = <[u8]>::lines(text).filter(|line| terms(line).next().is_some());
        telling.map(squeezed).collect_vec()
    };
    let (old, kept) = (HashSet::<_>::from_iter(lines(&sides.base)), lines(text));
    let is_new = |line: &Vec<u8>| !old.contains(line);
    Side::BOTH.into_iter().any(|side| {
        let own = lines(&sides[side]);
        let edits = changes(own.iter(), kept.iter());
        let is_undone = |edit: &Change| !kept[edit.new.clone()].iter().any(is_new);
        !edits.is_empty()
            && edits.iter().all(is_undone)
            && edits
                .iter()
                .any(|edit| own[edit.old.clone()].iter().any(is_new))
    })
}
