//! A collision's record through its life, and the sentences in it.

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use umpire_contracts::VERSION;
use umpire_contracts::radar::{
    Change, Collision, DependencyOrigin, MoveOrigin, Relation, Severity, Status,
};

use super::join::{Clear, Finding, Member, Place};

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub repo: &'a str,
    pub source: &'a Member,
    pub affected: &'a Member,
}

/// The record after a person's decision. `None` if it is closed or already says so.
pub fn decided(old: &Collision, status: Status, now: Timestamp) -> Option<Collision> {
    let next = Collision {
        status,
        ..old.clone()
    };
    (!old.status.is_closed() && old.status != status).then(|| revised(advised(next), now))
}

pub(super) fn revised(collision: Collision, now: Timestamp) -> Collision {
    Collision {
        revision: collision.revision + 1,
        updated_at: now,
        ..collision
    }
}

impl Pair<'_> {
    pub(super) fn id(self, (path, symbol): Place<'_>) -> String {
        let mut digest = Sha256::new();
        let (source, affected) = (&*self.source.name, &*self.affected.name);
        for part in [self.repo, source, affected, path, symbol] {
            digest.update((part.len() as u64).to_be_bytes());
            digest.update(part);
        }
        hex::encode(&digest.finalize()[..6])
    }

    /// Equal to `old` if there is nothing new. A person's decision stands until the symbol moves
    /// again or the collision gets worse.
    pub(super) fn detected(
        self,
        id: String,
        found: &Finding<'_>,
        old: Option<&Collision>,
        now: Timestamp,
    ) -> Collision {
        let (symbol, severity) = (&found.moved.symbol, found.severity());
        let what_changed = what_changed(found);
        let unclosed = old.filter(|it| !it.status.is_closed());
        let standing =
            unclosed.filter(|it| it.what_changed == what_changed && it.severity <= severity);
        let basis = match found.dependency_origin {
            DependencyOrigin::Declared => "it declared this dependency",
            DependencyOrigin::Inferred => "Umpire inferred this from its changes",
        };
        advised(Collision {
            v: VERSION,
            id,
            revision: old.map_or(0, |it| it.revision),
            repo: self.repo.to_owned(),
            source_session: self.source.name.clone(),
            source_label: self.source.label().to_owned(),
            affected_session: self.affected.name.clone(),
            affected_label: self.affected.label().to_owned(),
            symbol: symbol.clone(),
            path: found.moved.path.clone(),
            change: found.change,
            change_origin: found.change_origin,
            relation: found.dependency.relation,
            dependency_origin: found.dependency_origin,
            severity,
            status: standing.map_or(Status::Open, |it| it.status),
            detail: format!(
                "{}, and the other session {} — {basis}.",
                what_moved(found.change, symbol),
                relation(found.dependency.relation, "it"),
            ),
            what_changed,
            what_was_expected: what_was_expected(self.affected.label(), found),
            recommended_action: String::new(),
            source_notice: String::new(),
            affected_notice: String::new(),
            closed_because: None,
            blast_radius: self.source.blast_radius,
            raised_at: unclosed.map_or(now, |it| it.raised_at),
            updated_at: old.map_or(now, |it| it.updated_at),
        })
    }

    pub(super) fn closed(self, old: &Collision, clear: Clear) -> Collision {
        let (source, affected, symbol) = (&old.source_label, &old.affected_label, &old.symbol);
        let stale = |label| format!("{label} ended before this was resolved.");
        let (status, why, advice) = if self.affected.live().is_none() {
            let advice = format!("{affected} has ended, so there is nothing live to re-brief.");
            (Status::Stale, stale(affected), advice)
        } else if self.source.live().is_none() {
            let advice =
                format!("If the work of {source} is merged, {affected} must rebase on it.");
            (Status::Stale, stale(source), advice)
        } else {
            let why = match clear {
                Clear::NotMoved => format!("{source} no longer changes {symbol}."),
                Clear::NotNeeded => format!("{affected} no longer depends on {symbol}."),
                Clear::HasTheChange => format!("{affected} has the change to {symbol}."),
            };
            (Status::Resolved, why, "Nothing is left to do.".to_owned())
        };
        Collision {
            status,
            recommended_action: advice,
            source_notice: why.clone(),
            affected_notice: why.clone(),
            closed_because: Some(why),
            ..old.clone()
        }
    }
}

/// Fills in the sentences that depend on the status of a collision that is not closed.
fn advised(collision: Collision) -> Collision {
    let Collision {
        source_label: source,
        affected_label: affected,
        symbol,
        path,
        what_changed,
        ..
    } = &collision;
    let stake = match collision.change {
        Change::Removed => format!("{symbol}, which is gone,"),
        Change::Signature => format!("the previous shape of {symbol}"),
        Change::Modified => format!("the previous behaviour of {symbol}"),
    };
    let recommended_action = match (collision.status, collision.severity) {
        (Status::Accepted, _) => format!("None. {affected} was allowed to continue."),
        (Status::Rebriefed, _) => format!("None. {affected} is re-briefed whenever it reports."),
        (_, Severity::Low) => format!(
            "Let {affected} continue, unless it relies on {stake} in a way that its tests do not check."
        ),
        _ => format!(
            "Re-brief {affected}. It is building against {stake} and nothing in its own work will reveal that."
        ),
    };
    let news = format!("{source} changed {symbol} in {path}, and your work depends on it.");
    let affected_notice = match collision.status {
        Status::Rebriefed => {
            format!("Re-brief: {news} {what_changed} Adapt your work to this before you go on.")
        }
        Status::Accepted => format!("{news} You may continue."),
        _ => format!("{news} {what_changed}"),
    };
    let handling = match collision.status {
        Status::Accepted => "It was allowed to continue",
        Status::Rebriefed => "Umpire is re-briefing it",
        _ => "It is told when it reports",
    };
    Collision {
        recommended_action,
        affected_notice,
        source_notice: format!(
            "Another session is building against {symbol}. {handling}; you do not need to stop."
        ),
        ..collision
    }
}

fn what_moved(change: Change, symbol: &str) -> String {
    match change {
        Change::Removed => format!("{symbol} was removed"),
        Change::Signature => format!("the shape of {symbol} changed"),
        Change::Modified => format!("{symbol} was modified"),
    }
}

fn relation(relation: Relation, object: &str) -> String {
    match relation {
        Relation::Tests => format!("has tests against {object}"),
        Relation::Implements => format!("implements {object}"),
        Relation::Extends => format!("extends {object}"),
        Relation::Uses => format!("is building against {object}"),
    }
}

fn what_changed(found: &Finding<'_>) -> String {
    const THIN: &str = "The symbol change was not recorded in detail — only that it happened.";
    let moved = found.moved;
    match (found.change, &moved.before, &moved.after) {
        (Change::Signature, Some(before), Some(after)) => {
            let note = match moved.compatible {
                true => " Existing calls still fit.",
                false => "",
            };
            format!("The shape changed from `{before}` to `{after}`.{note}")
        }
        (Change::Signature, None, Some(after)) => format!("The shape changed to `{after}`."),
        (Change::Signature, ..) => format!("Its shape changed. {THIN}"),
        (Change::Removed, Some(before), _) => format!("`{before}` was removed, renamed or moved."),
        (Change::Removed, ..) => format!("It was removed. {THIN}"),
        (Change::Modified, ..) if found.change_origin == MoveOrigin::Derived => {
            "Its body changed, and its shape did not.".to_owned()
        }
        (Change::Modified, ..) => format!("It was modified. {THIN}"),
    }
}

fn what_was_expected(affected: &str, found: &Finding<'_>) -> String {
    let object = match &found.moved.before {
        Some(before) if found.change == found.moved.change => format!("`{before}`"),
        _ => found.moved.symbol.clone(),
    };
    let basis = match found.dependency_origin {
        DependencyOrigin::Declared => "It declared this dependency.",
        DependencyOrigin::Inferred => {
            "It did not declare this dependency; Umpire inferred it from what it wrote."
        }
    };
    let doubt = match found.dependency.uncertain {
        true => " The use may mean another symbol of this name.",
        false => "",
    };
    let stance = relation(found.dependency.relation, &object);
    format!("{affected} {stance}. {basis}{doubt}")
}
