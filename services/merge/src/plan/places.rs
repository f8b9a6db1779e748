//! Where a plan's parts are among the hunks.

use std::ops::Range;

use bstr::ByteSlice;
use umpire_contracts::Side;
use umpire_syntax::outline::{Part, Role};

use super::model::{Fate, Plan};
use crate::drafts::Drafts;
use crate::layout::hunks_at;

impl Plan<'_> {
    /// The hunks that its part reaches into, in any version.
    pub(crate) fn hunks(&self, drafts: &Drafts) -> Range<usize> {
        let versions = drafts
            .sides
            .each_ref()
            .zip(self.parts.each_ref())
            .into_array();
        let spans = versions.into_iter().filter_map(|(draft, placed)| {
            let part = &placed.as_ref()?.part;
            Some(hunks_at(&draft.hunks, &(part.range.start..part.end())))
        });
        let whole = spans.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end));
        whole.unwrap_or_default()
    }

    /// The innermost definitions or sections around each of the target's `hunks`.
    pub(crate) fn enclosing(&self, hunks: &[Range<usize>]) -> Vec<Option<String>> {
        let mut paths = vec![Vec::new(); hunks.len()];
        self.walk(&mut |plan| {
            let Some(part) = plan.of(Side::Target) else {
                return;
            };
            match &plan.fate {
                Fate::Within(within) if within.is_unwrapped => {}
                Fate::Within(_) => note(part, hunks, &mut paths),
                _ => descend(part, hunks, &mut paths),
            }
        });
        let last_two = |path: Vec<String>| {
            (!path.is_empty()).then(|| path[path.len().saturating_sub(2)..].join(" > "))
        };
        paths.into_iter().map(last_two).collect()
    }
}

/// For a part that the plan has not divided.
fn descend(part: &Part<'_>, hunks: &[Range<usize>], paths: &mut [Vec<String>]) {
    let mut pending = vec![part.clone()];
    while let Some(part) = pending.pop() {
        let next = hunks.get(hunks.partition_point(|hunk| hunk.end <= part.range.start));
        let is_reached = part.is_nested() && next.is_some_and(|hunk| hunk.start < part.range.end);
        if !part.has_lead() {
            note(&part, hunks, paths);
        }
        match part.has_lead() {
            true if is_reached => pending.extend(part.unwrapped()),
            false if is_reached => pending.extend(part.parts()),
            _ => {}
        }
    }
}

fn note(part: &Part<'_>, hunks: &[Range<usize>], paths: &mut [Vec<String>]) {
    let Some(key) = part
        .key
        .as_ref()
        .filter(|_| !matches!(part.role, Role::Local | Role::Entry | Role::Import))
    else {
        return;
    };
    let first = hunks.partition_point(|hunk| hunk.start <= part.range.start);
    // A section runs on to the next heading, past its last word.
    let line_end = part.file()[part.end()..].find_byte(b'\n');
    let end = part.end() + line_end.map_or(0, |at| at + usize::from(part.role == Role::Section));
    let inside = hunks[first..]
        .iter()
        .take_while(|hunk| hunk.start <= end)
        .count();
    paths[first..first + inside]
        .iter_mut()
        .for_each(|path| path.push(key.clone()));
}
