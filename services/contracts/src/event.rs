//! What a merge queue sends. Unknown fields are ignored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resolution::Resolution;

use crate::VERSION;
use crate::shape::Shape;

/// A merge request that the queue could not merge, on `umpire.conflicted.<repo>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConflictEvent {
    pub v: u32,
    /// Unique within the repository. Each id gets one verdict.
    pub id: String,
    /// A name from the worker's configuration, never a path or URL.
    pub repo: String,
    /// The queue's own name for the merge request, the same on every try.
    pub mr: String,
    /// The merge request's page, for people to follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Anything but `conflicted` is skipped.
    pub status: String,
    /// The history that a candidate is to have.
    #[serde(default, skip_serializing_if = "Shape::is_squash")]
    pub shape: Shape,
    /// The source is a stranger's, as from a fork, so no command is run on its files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    /// The group of agents whose token budget pays for this event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub convoy: Option<String>,
    /// The branch merged into.
    #[serde(default)]
    pub target: Parent,
    /// The merge request.
    #[serde(default)]
    pub source: Parent,
    /// The conflicted files, from a queue that shares no repository. Needs `changed_paths`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<InlineFile>>,
    /// Every path that the source changes, both ends of renames included. Needs `files`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_paths: Option<Vec<String>>,
    /// What the sender has resolved, for Umpire to review or to finish.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
}

/// One side of the merge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parent {
    /// A full commit id in hex. Only inline events may leave it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// What the change is for, in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
}

/// The three versions of a file; null where it is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InlineFile {
    pub path: String,
    pub base: Option<String>,
    pub target: Option<String>,
    pub source: Option<String>,
}

/// The result of the queue's tests on a candidate, on `umpire.tested.<repo>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tested {
    pub v: u32,
    /// The conflict event's id.
    pub id: String,
    pub passed: bool,
    /// With `passed` false: the tests could not tell, as when they cannot run or the target fails
    /// them too. The request escalates, but nothing counts against it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untested: bool,
    /// The candidate's commit. A result that names another is rejected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl ConflictEvent {
    /// A conflict that no queue sent, with neither sides nor files yet.
    pub fn bare(repo: &str, id: &str) -> ConflictEvent {
        ConflictEvent {
            v: VERSION,
            id: id.to_owned(),
            repo: repo.to_owned(),
            mr: id.to_owned(),
            url: None,
            shape: Shape::Squash,
            untrusted: false,
            status: "conflicted".to_owned(),
            convoy: None,
            target: Parent::default(),
            source: Parent::default(),
            files: None,
            changed_paths: None,
            resolution: None,
        }
    }
}
