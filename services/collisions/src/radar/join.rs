//! Whether one session's move invalidates another's work, and how surely.

use std::collections::{BTreeSet, HashSet};

use umpire_contracts::radar::{
    Change, Dependency, DependencyOrigin, Derived, MoveOrigin, Moved, Relation, Severity,
};

use super::{Lists, Part, Presence};
use crate::names::folder;

/// A path and a symbol in it. A name alone identifies nothing.
pub(super) type Place<'a> = (&'a str, &'a str);

#[derive(Default)]
pub(super) struct Member {
    pub name: String,
    pub presence: Option<Presence>,
    /// By [`Part`].
    pub parts: [Lists; 3],
    pub blast_radius: usize,
    /// The ids of its collisions that are not closed.
    pub unclosed: BTreeSet<String>,
}

pub(super) struct Finding<'a> {
    pub moved: &'a Moved,
    /// What is left of the move, if the affected session has part of it.
    pub change: Change,
    pub change_origin: MoveOrigin,
    pub dependency: &'a Dependency,
    pub dependency_origin: DependencyOrigin,
}

/// Why there is no collision.
#[derive(Clone, Copy)]
pub(super) enum Clear {
    NotMoved,
    NotNeeded,
    HasTheChange,
}

pub(super) fn examine<'a>(
    source: &'a Member,
    affected: &'a Member,
    place: Place<'_>,
) -> Result<Finding<'a>, Clear> {
    let (moved, change_origin) = (source.moved(Part::Derived, place))
        .map(|moved| (moved, MoveOrigin::Derived))
        .or_else(|| Some((source.moved(Part::Claimed, place)?, MoveOrigin::Claimed)))
        .ok_or(Clear::NotMoved)?;
    let inferred = affected.dependency(Part::Derived, place);
    let declared = affected.dependency(Part::Declared, place).or_else(|| {
        let on_owner = affected.dependency(Part::Declared, owner(place)?)?;
        matches!(on_owner.relation, Relation::Implements | Relation::Extends).then_some(on_owner)
    });
    let (dependency, dependency_origin) = (declared.map(|it| (it, DependencyOrigin::Declared)))
        .or(inferred.map(|it| (it, DependencyOrigin::Inferred)))
        .ok_or(Clear::NotNeeded)?;

    let own = affected.moved(Part::Derived, place);
    let held = (inferred.and_then(|it| it.fingerprint))
        .or(own.and_then(|it| it.fingerprint))
        .or(declared.and_then(|it| it.fingerprint));
    let change = match moved.fingerprint.zip(held) {
        Some((new, held)) if new == held => return Err(Clear::HasTheChange),
        Some((new, held)) if new.shape == held.shape => Change::Modified,
        _ if moved.change == Change::Removed && own.is_some_and(|it| it.change == moved.change) => {
            return Err(Clear::HasTheChange);
        }
        _ => moved.change,
    };
    Ok(Finding {
        moved,
        change,
        change_origin,
        dependency,
        dependency_origin,
    })
}

/// The type that a member belongs to.
pub(super) fn owner((path, symbol): Place<'_>) -> Option<Place<'_>> {
    Some((path, symbol.rsplit_once('.')?.0))
}

impl Finding<'_> {
    pub(super) fn severity(&self) -> Severity {
        let breaks_callers = match self.change {
            Change::Removed => true,
            Change::Signature => !self.moved.compatible,
            Change::Modified => false,
        };
        let relation = self.dependency.relation;
        let breaks =
            breaks_callers || (self.change, relation) == (Change::Signature, Relation::Implements);
        match (breaks, self.dependency.uncertain) {
            (true, false) => Severity::High,
            (true, true) => Severity::Medium,
            (false, false) if relation != Relation::Uses => Severity::Medium,
            (false, _) => Severity::Low,
        }
    }
}

impl Member {
    pub(super) fn live(&self) -> Option<&Presence> {
        self.presence.as_ref().filter(|it| it.ending.is_none())
    }

    pub(super) fn label(&self) -> &str {
        self.presence.as_ref().map_or(&self.name, |it| &it.label)
    }

    /// Nothing unless it was reported since the session last started, and the session is live.
    pub(super) fn part(&self, part: Part) -> Option<&Derived> {
        let lists = &self.parts[part as usize];
        (self.live()?.started_at == lists.since).then_some(&lists.content)
    }

    /// With no diff to go by, the only files known are those that the session's reports name.
    pub(super) fn measure_blast_radius(&mut self) {
        let parts = || Part::ALL.into_iter().filter_map(|part| self.part(part));
        let moved = || parts().flat_map(|it| &it.moved).map(|it| it.path.as_str());
        let folders: HashSet<_> = moved().map(folder).collect();
        let stood_on = parts().flat_map(|it| &it.depends_on);
        let named = moved().chain(stood_on.map(|it| it.path.as_str()));
        let near: HashSet<_> = named.filter(|it| folders.contains(folder(it))).collect();
        let counted = self.part(Part::Derived).map(|it| it.blast_radius);
        self.blast_radius = near.len().max(counted.unwrap_or(0));
    }

    fn moved(&self, part: Part, place: Place<'_>) -> Option<&Moved> {
        let list = &self.part(part)?.moved;
        let at = list.binary_search_by(|it| (&*it.path, &*it.symbol).cmp(&place));
        list.get(at.ok()?)
    }

    fn dependency(&self, part: Part, place: Place<'_>) -> Option<&Dependency> {
        let list = &self.part(part)?.depends_on;
        let at = list.binary_search_by(|it| (&*it.path, &*it.symbol).cmp(&place));
        list.get(at.ok()?)
    }
}
