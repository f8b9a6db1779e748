//! The review of the resolution that was committed.

use serde::Serialize;
use umpire_contracts::{Finding, Outcome, Verdict};

/// The most findings that are kept of one merge.
const KEPT: usize = 5;

#[derive(Serialize)]
pub(super) struct Committed {
    pub(super) state: State,
    /// The first of those that would have refused it, the broken ones before the lost.
    pub(super) findings: Vec<Finding>,
    pub(super) more: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Broken,
    /// It is not broken, and something that a side did is not in effect.
    Lost,
    Passed,
    /// The gate, the secret scan or a limit stopped the review.
    Unread,
}

/// How many of the committed resolutions are in each state.
#[derive(Serialize)]
pub(super) struct Counts {
    pub(super) broken: usize,
    pub(super) lost: usize,
    pub(super) passed: usize,
    pub(super) unread: usize,
}

impl Committed {
    pub(super) fn of(outcome: Outcome) -> Committed {
        let mut findings = outcome.findings.unwrap_or_default();
        findings.retain(Finding::refuses);
        findings.sort_by_key(|it| !it.kind.is_broken());
        let state = match (&outcome.verdict, findings.first()) {
            (Verdict::Candidate { .. }, _) => State::Passed,
            (_, Some(first)) if first.kind.is_broken() => State::Broken,
            (_, Some(_)) => State::Lost,
            _ => State::Unread,
        };
        let more = findings.len().saturating_sub(KEPT);
        findings.truncate(KEPT);
        Committed {
            state,
            findings,
            more,
        }
    }
}

impl Counts {
    pub(super) fn of(states: &[State]) -> Counts {
        let count = |state| states.iter().filter(|&&it| it == state).count();
        Counts {
            broken: count(State::Broken),
            lost: count(State::Lost),
            passed: count(State::Passed),
            unread: count(State::Unread),
        }
    }
}
