//! Settling an escalation, and the rows that it writes to the ledger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;

/// How an escalation was settled, as a request on `umpire.settle`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settle {
    pub v: u32,
    pub repo: String,
    /// The conflict event's id.
    pub id: String,
    /// Who chose.
    pub by: String,
    /// The choice for every open hunk that `hunks` leaves out: an option's name, or `other` for
    /// new text. For an escalation with no open hunk, what was done, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chose: Option<String>,
    /// What about this case decided it.
    pub why: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<SettledHunk>,
    /// Also judge the merge again with these choices made. Every open hunk then needs an option.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compose: bool,
}

/// The choice for one hunk, named as in the outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SettledHunk {
    pub path: String,
    pub line: usize,
    pub chose: String,
}

/// The reply to a [`Settle`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settled {
    pub v: u32,
    pub rows: Vec<Row>,
    /// With `compose`, the id under which the new outcome is published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub composed: Option<String>,
    /// That outcome, unless it took over 45 seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

/// One choice that someone made on one day. It is a record, and decides nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub v: u32,
    /// `YYYY-MM-DD`, or `not recorded`.
    pub date: String,
    /// The two things that collided. From a hunk, `a` is the target's kind of change.
    pub a: String,
    pub b: String,
    /// The step at which they tied.
    pub tier: String,
    /// Narrow enough that someone else can tell whether their conflict is in it.
    pub case: String,
    pub chose: String,
    pub why: String,
    pub by: String,
    /// The escalation or the merge commit.
    pub met_in: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
    /// All tries of one merge request are one occasion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mr: Option<String>,
    /// A digest of the text that was kept, which stays the same when the sides swap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
}
