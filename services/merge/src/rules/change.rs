//! What the sides did to one part.

use std::collections::HashSet;

use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{Class, terms, words};
use umpire_syntax::outline::{Bond, Genre, Part, Role, Sort};

use super::signs::only_asks;
use crate::plan::{Fate, Plan};
use crate::verdict::{Deed, Excerpt, Verb};

/// An element with fewer words than this is one value.
const ROW: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Change<'p, 'a> {
    pub plan: &'p Plan<'a>,
    /// Whether the target changed it, and whether the source did.
    pub by: [bool; 2],
}

impl<'p, 'a> Change<'p, 'a> {
    pub(super) fn of(plan: &'p Plan<'a>) -> Self {
        Change {
            plan,
            by: Side::BOTH.map(|side| plan.is_changed_by(side)),
        }
    }

    pub(super) fn role(&self) -> Role {
        self.plan.part().role
    }

    pub(super) fn is_added(&self) -> bool {
        self.plan.base().is_none()
    }

    pub(super) fn is_removed(&self) -> bool {
        matches!(self.plan.fate, Fate::Removed)
    }

    pub(super) fn is_shared(&self) -> bool {
        self.by == [true, true] && matches!(self.plan.fate, Fate::Agreed | Fate::Removed)
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &Part<'a>> {
        [
            self.plan.base(),
            self.plan.of(Side::Target),
            self.plan.of(Side::Source),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether both sides add it, the same but for the names that it imports.
    pub(super) fn differs_in_imports(&self) -> bool {
        let mut holds = self.is_added() && self.by == [true; 2];
        self.plan.walk(&mut |plan| {
            holds &= matches!(plan.fate, Fate::Agreed | Fate::Within(_))
                || plan.part().role == Role::Import;
        });
        holds
    }

    /// Whether neither its place nor its neighbours matter to it.
    pub(super) fn is_free(&self, genre: Genre) -> bool {
        let is_log = matches!(genre, Genre::Changelog | Genre::People);
        self.versions().all(|part| match part.role {
            Role::Import | Role::Declaration | Role::Key => true,
            _ if part.place.is_inert => self.is_added(),
            Role::Entry => true,
            // A number in a heading makes it a step or a chapter, whose place matters.
            Role::Section => {
                let is_numbered = |title: &String| title.contains(|c: char| c.is_ascii_digit());
                is_log || !part.key.as_ref().is_none_or(is_numbered)
            }
            _ => false,
        })
    }

    /// Whether what it says cannot bear on a neighbour without naming it.
    pub(super) fn stands_alone(&self, genre: Genre) -> bool {
        let role = self.plan.part().role;
        self.is_added()
            || self.is_removed()
            || matches!(
                role,
                Role::Import | Role::Entry | Role::Section | Role::Declaration
            )
            || role == Role::Key && (genre == Genre::Manifest || self.plan.part().is_pin)
    }

    /// Whether the profile says that the two, as they were and as they are, may change places.
    pub(super) fn commutes_with(&self, other: &Change<'_, '_>) -> bool {
        let sorts = self.versions().chain(other.versions());
        let sort = sorts.map(|part| part.place.commutes).all_equal_value();
        match sort {
            Ok(Some(Sort::Assertion)) => self.versions().chain(other.versions()).all(only_asks),
            sort => matches!(sort, Ok(Some(_))),
        }
    }

    /// Whether it is a record or a table's row.
    pub(super) fn is_row(&self) -> bool {
        self.versions().all(|part| {
            matches!(part.role, Role::Element | Role::Entry)
                && part.is_nested()
                && terms(part.bare_text()).nth(ROW - 1).is_some()
        })
    }

    /// Whether it is a row that is edited where it stands.
    pub(super) fn edits_row(&self) -> bool {
        !self.is_added() && !self.is_removed() && self.plan.moved_by.is_none() && self.is_row()
    }

    /// Whether the two give a value to one thing.
    pub(super) fn sets_any_of(&self, other: &Change<'_, '_>) -> bool {
        let [own, others] = [self, other].map(|change| {
            let ties = change.versions().flat_map(|part| part.ties.clone());
            ties.filter(|tie| tie.bond == Bond::Sets)
                .collect::<HashSet<_>>()
        });
        !own.is_disjoint(&others)
    }

    /// Whether `side` has it mention a name that `other` defines, anew if it did before.
    pub(super) fn mentions(&self, side: Side, other: &Change<'_, '_>) -> bool {
        let is_name =
            |part: &&Part| !matches!(part.role, Role::Entry | Role::Section | Role::Comment);
        let plain = |name: &'_ String| {
            terms(name.split([' ', '(']).next().unwrap_or_default().as_bytes())
                .last()
                .map(<[u8]>::to_vec)
        };
        let is_titled = |name: &&String| name.contains(' ') && name.contains(['"', '<']);
        let names: HashSet<Vec<u8>> = other
            .versions()
            .filter(is_name)
            .flat_map(|part| &part.names)
            .filter(|name| !is_titled(name))
            .filter_map(plain)
            .collect();
        let own: HashSet<Vec<u8>> = self
            .versions()
            .flat_map(|part| &part.names)
            .filter_map(plain)
            .collect();
        let uses = |part: &Part| {
            words(part.bare_text())
                .filter(|word| {
                    word.class == Class::Name
                        && names.contains(word.text)
                        && !own.contains(word.text)
                })
                .count()
        };
        let before = self.plan.base().map_or(0, uses);
        self.plan.part().role != Role::Import
            && self.plan.of(side).is_some_and(|part| uses(part) > before)
    }

    /// Whether `side` takes a word out of it that `other` has.
    pub(super) fn retires_a_word_of(&self, side: Side, other: &Part<'_>) -> bool {
        let [old, new] = [self.plan.base(), self.plan.of(side)].map(|part| {
            HashSet::<_>::from_iter(part.into_iter().flat_map(|it| terms(it.bare_text())))
        });
        terms(other.bare_text()).any(|term| old.contains(term) && !new.contains(term))
    }

    pub(super) fn deed(&self) -> Deed {
        let part = self.plan.part();
        let verb = match () {
            () if self.is_added() => Verb::Adds,
            () if self.is_removed() => Verb::Removes,
            () if self.plan.moved_by.is_some() => Verb::Moves,
            () => Verb::Edits,
        };
        let name = part
            .names
            .first()
            .or(part.key.as_ref())
            .map_or(part.bare_text(), |name| name.as_bytes());
        Deed {
            verb,
            name: Excerpt::of(name),
        }
    }
}
