//! What a worker and its judge say to each other, as lines of JSON. Both are the same program, so
//! nothing here needs a version.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use umpire_adjudicator::{Beyond, Rung};
use umpire_contracts::radar::{Collision, Edit, Peer};
use umpire_contracts::{ConflictEvent, Outcome};
use umpire_jetstream::Past;
use umpire_model::{BudgetError, Prompt};

/// The first line that a judge reads.
#[derive(Serialize, Deserialize)]
pub(super) struct Briefing {
    /// What the program makes its settings and prompts from.
    pub(super) configuration: serde_json::Value,
    pub(super) scratch: OsString,
    /// Each model's name and identity.
    pub(super) models: Vec<(String, Option<String>)>,
}

/// A repository's folder, or why there is none.
pub(super) type Folder = Result<OsString, String>;

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    /// Ends in a [`Judged`].
    Judge(Box<Case>),
    /// Ends in the case's folder, or why there is none.
    Record {
        event: Box<ConflictEvent>,
        outcome: Box<Outcome>,
        repository: Folder,
        cases: OsString,
    },
    /// Ends in a radar session's lists and warnings, or why there are none.
    Derive(Commits, String, Vec<Collision>),
    /// Ends in how its edits go with its peers', or why that is not known.
    Compare(Commits, Vec<Edit>, Vec<Peer>),
}

/// A radar session's work.
#[derive(Serialize, Deserialize)]
pub(super) struct Commits {
    pub(super) repo: String,
    pub(super) repository: OsString,
    pub(super) base: String,
    pub(super) head: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Case {
    pub(super) event: ConflictEvent,
    pub(super) past: Past,
    pub(super) repository: Folder,
    pub(super) solvency: Result<(), BudgetError>,
    pub(super) top: Rung,
    /// For the log.
    pub(super) delivery: u64,
    pub(super) traceparent: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Judged {
    pub(super) outcome: Result<Outcome, Beyond>,
    /// The event got as far as needing its repository.
    pub(super) wanted_repository: bool,
}

/// A line from a judge.
#[derive(Serialize, Deserialize)]
pub(super) enum Said<T> {
    /// Answered with that model's response.
    Ask {
        model: usize,
        prompt: Prompt,
    },
    /// Answered with what the cache holds.
    Recall {
        key: String,
    },
    Keep {
        key: String,
        value: String,
    },
    Done(T),
}
