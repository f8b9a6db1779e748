//! One side alone must not drop a definition, key, entry, case or attribute that only the other adds.

use std::collections::HashSet;

use bstr::ByteSlice;
use umpire_contracts::Side;
use umpire_syntax::outline::Role;
use umpire_syntax::outline::words::squeezed;

use crate::drafts::{Draft, Drafts};
use crate::quoted;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Item {
    scope: Vec<String>,
    name: String,
}

#[derive(Default)]
struct Items {
    /// Those in each hunk.
    hunks: Vec<Vec<(Role, Item)>>,
    /// Those and their siblings.
    all: HashSet<Item>,
}

/// For each hunk, what taking the target alone would drop, and what taking the source alone would.
pub(super) fn items(drafts: &Drafts) -> Vec<[Option<String>; 2]> {
    let items = drafts.sides.each_ref().map(collect);
    let dropped = |hunk: usize, taken: Side| {
        let other = &items[taken.other()].hunks[hunk];
        let count =
            |items: &[(Role, Item)], role: Role| items.iter().filter(|item| item.0 == role).count();
        // What is named by its whole text gets a new name from any edit.
        let is_edit = |role: Role| {
            matches!(
                role,
                Role::Entry | Role::Element | Role::Attribute | Role::Decorator
            ) && count(other, role) <= count(&items.base.hunks[hunk], role)
        };
        let (_, item) = other.iter().find(|(role, item)| {
            !items.base.all.contains(item) && !items[taken].all.contains(item) && !is_edit(*role)
        })?;
        Some(format!(
            "it would drop {}, which only the {} adds",
            quoted(&item.name),
            taken.other()
        ))
    };
    (0..drafts.layout.hunks.len())
        .map(|hunk| Side::BOTH.map(|taken| dropped(hunk, taken)))
        .collect()
}

fn collect(draft: &Draft) -> Items {
    let mut items = Items {
        hunks: vec![Vec::new(); draft.hunks.len()],
        all: HashSet::new(),
    };
    draft.outline.visit(&draft.hunks, |scope, parts| {
        for part in parts.iter().filter(|part| part.role != Role::Local) {
            let unnamed = (part.role == Role::Element)
                .then(|| squeezed(part.bare_text()).to_str_lossy().into_owned());
            for name in part.names.iter().cloned().chain(unnamed) {
                let item = Item {
                    scope: scope.to_vec(),
                    name,
                };
                if let Some(hunk) = draft.hunk_of(part) {
                    items.hunks[hunk].push((part.role, item.clone()));
                }
                items.all.insert(item);
            }
        }
    });
    items
}
