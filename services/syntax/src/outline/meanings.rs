//! Applies a profile's meanings to a part.

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Captures;

use super::part::Part;
use super::words::reading;
use crate::format::Format;
use crate::profile::{Effect, Spelling};
use crate::wildcard;

/// `by_kind` has a bit for each meaning that selects the part's kind.
pub(super) fn apply(part: &mut Part<'_>, format: &Format, by_kind: u64) {
    let scope = part.scope.clone();
    let is_under = |keys: &str| {
        let scope = scope.as_deref().unwrap_or_default();
        keys.split('|')
            .any(|keys| wildcard::fits(keys.trim(), scope))
    };
    for (meaning, pattern) in format.table.meanings(by_kind & format.meanings) {
        if !meaning.under.is_none_or(is_under) {
            continue;
        }
        let text = part.bare_text();
        if !meaning.pattern.is_empty() && !pattern().is_match(text) {
            continue;
        }
        for effect in meaning.effects {
            match *effect {
                Effect::Plays(role) => part.role = role,
                Effect::Named(spelling) => {
                    let found = pattern().captures(text);
                    part.name(
                        found
                            .map(|found| spelled(&found, spelling))
                            .unwrap_or_default(),
                    );
                }
            }
        }
    }
}

fn spelled(found: &Captures<'_>, spelling: Spelling) -> String {
    let mut groups = found.iter().skip(1).flatten();
    let name = groups
        .by_ref()
        .map(|group| reading(group.as_bytes().trim()))
        .join(" ");
    match spelling {
        Spelling::Exact => name,
    }
}
