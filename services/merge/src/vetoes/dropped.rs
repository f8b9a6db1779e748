//! One side alone must not drop a definition, key, entry, case or attribute that only the other adds.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::outline::{Bond, Part, Role};

use crate::drafts::{Draft, Drafts};
use crate::plan::{Fate, Placed, Plan};
use crate::verdict::{Excerpt, Hazard};

/// The keys around it, and its name.
type Item = (Rc<str>, String);

/// The items of one version.
struct Items<'d> {
    draft: &'d Draft,
    /// Those in each hunk.
    hunks: Vec<Vec<(Role, Item)>>,
    /// Those and their siblings, with the text of each that is nothing apart from its text.
    all: HashMap<Item, Option<Vec<u8>>>,
    /// Of those that give a name its value or its type on one line: the words, in lower case.
    said: HashMap<Item, HashSet<Vec<u8>>>,
}

/// For each hunk, what taking the target alone would drop, and what taking the source alone would.
pub(super) fn items(drafts: &Drafts, plan: &Plan<'_>) -> Vec<[Option<Hazard>; 2]> {
    let items = Sides {
        base: Items::of(&drafts.sides.base, plan, |parts| &parts.base),
        target: Items::of(&drafts.sides.target, plan, |parts| &parts.target),
        source: Items::of(&drafts.sides.source, plan, |parts| &parts.source),
    };
    let dropped = |hunk: usize, taken: Side| {
        let other = &items[taken.other()].hunks[hunk];
        let count =
            |items: &[(Role, Item)], role: Role| items.iter().filter(|item| item.0 == role).count();
        // What is named by its whole text gets a new name from any edit.
        let edited = [Role::Entry, Role::Element, Role::Attribute, Role::Decorator].map(|role| {
            (count(other, role) <= count(&items.base.hunks[hunk], role)).then_some(role)
        });
        let are_rivals = |item| {
            let [own, others] = Side::BOTH.map(|side| items[side].said.get(item));
            (own.zip(others)).is_some_and(|(a, b)| !a.is_subset(b) && !b.is_subset(a))
        };
        let (_, (_, name)) = other.iter().find(|(role, item)| {
            !edited.contains(&Some(*role))
                && !items.base.all.contains_key(item)
                && (items[taken].all.get(item) != items[taken.other()].all.get(item)
                    || are_rivals(item))
        })?;
        Some(Hazard::DropsAdded(Excerpt::of(name), taken.other()))
    };
    (0..drafts.layout.hunks.len())
        .map(|hunk| Side::BOTH.map(|taken| dropped(hunk, taken)))
        .collect()
}

type Version = for<'p, 'a> fn(&'p Sides<Option<Rc<Placed<'a>>>>) -> &'p Option<Rc<Placed<'a>>>;

impl<'d> Items<'d> {
    fn of(draft: &'d Draft, plan: &Plan<'_>, version: Version) -> Items<'d> {
        let mut items = Items {
            draft,
            hunks: vec![Vec::new(); draft.hunks.len()],
            all: HashMap::new(),
            said: HashMap::new(),
        };
        items.planned(plan, version, &"".into());
        items
    }

    fn planned(&mut self, plan: &Plan<'_>, version: Version, scope: &Rc<str>) {
        let Some(Placed { part, .. }) = version(&plan.parts).as_deref() else {
            return;
        };
        match &plan.fate {
            Fate::Within(within) if within.is_unwrapped => within
                .plans
                .iter()
                .for_each(|plan| self.planned(plan, version, scope)),
            Fate::Within(within) => {
                self.add(part, scope);
                let scope = inside(scope, part);
                within
                    .plans
                    .iter()
                    .for_each(|plan| self.planned(plan, version, &scope));
            }
            _ => self.undivided(part, scope),
        }
    }

    fn undivided(&mut self, part: &Part<'_>, scope: &Rc<str>) {
        let mut pending = vec![(part.clone(), scope.clone())];
        while let Some((part, scope)) = pending.pop() {
            let hunks = &self.draft.hunks;
            let next = hunks.get(hunks.partition_point(|hunk| hunk.end <= part.range.start));
            let is_reached =
                part.is_nested() && next.is_some_and(|hunk| hunk.start < part.range.end);
            let (parts, scope) = match part.has_lead() {
                true if is_reached => (part.unwrapped(), scope),
                _ => {
                    self.add(&part, &scope);
                    if !is_reached {
                        continue;
                    }
                    (part.parts(), inside(&scope, &part))
                }
            };
            pending.extend(parts.into_iter().rev().map(|part| (part, scope.clone())));
        }
    }

    fn add(&mut self, part: &Part<'_>, scope: &Rc<str>) {
        // A record with no name of its own, as a pattern or a row, goes by its text.
        let is_record =
            part.names.is_empty() && matches!(part.role, Role::Element | Role::Entry | Role::Key);
        let unnamed = is_record.then(|| squeezed(part.bare_text()).to_str_lossy().into_owned());
        // A claim is made for one owner, and a line with no grammar has only its value.
        let is_line = matches!(part.role, Role::Key | Role::Declaration)
            && self.draft.outline.language().is_none()
            && !part.bare_text().contains(&b'\n');
        let names = part
            .names
            .iter()
            .cloned()
            .chain(unnamed)
            .map(|name| (name, is_line));
        let claims = part
            .ties
            .iter()
            .filter(|tie| tie.bond == Bond::Claims)
            .map(|tie| {
                (
                    format!("{} {}", tie.noun, tie.name),
                    !part.bare_text().contains(&b'\n'),
                )
            });
        for (name, is_exact) in names.chain(claims).filter(|_| part.role != Role::Local) {
            let item = (scope.clone(), name);
            if let Some(hunk) = self.draft.hunk_of(part) {
                self.hunks[hunk].push((part.role, item.clone()));
                let text = part.bare_text().to_ascii_lowercase();
                if matches!(part.role, Role::Key | Role::Member)
                    && !part.is_pin
                    && !text.contains(&b'\n')
                {
                    self.said
                        .insert(item.clone(), terms(&text).map(<[u8]>::to_vec).collect());
                }
            }
            self.all
                .insert(item, is_exact.then(|| squeezed(part.bare_text())));
        }
    }
}

fn inside(scope: &Rc<str>, part: &Part<'_>) -> Rc<str> {
    match &part.key {
        Some(key) => format!("{scope}\n{key}").into(),
        None => scope.clone(),
    }
}
