//! Sessions' edits of one file, and how they go together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a session did to one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// Before any rename.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// A digest of the text. Left out where there is no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// What turns the one into the other. Left out if it holds a secret or does not fit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<Vec<Splice>>,
}

/// The first line that is replaced, from 0, how many are, and the text that takes their place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Splice(pub usize, pub usize, pub String);

/// Another session's edits of files that this one edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Peer {
    pub session: String,
    pub fork: String,
    pub head: String,
    pub edits: Vec<Edit>,
}

/// How this session's edit of a file goes with a peer's. It holds until either edit changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overlap {
    pub path: String,
    /// The peer's `before` and `after`, joined by a colon.
    pub theirs: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Git or a rule merges them.
    Merges,
    /// This session has all of the peer's edit, and more.
    Ahead,
    Behind,
    /// With the first line that is in dispute, if it may be shown.
    Conflict(Option<String>),
    /// The peer's text is not to be had.
    Unknown,
}

/// A file in which no rule can merge the session's edit with the base branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub path: String,
    /// The first line that is in dispute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
}

impl Edit {
    /// As an [`Overlap`] names it.
    pub fn version(&self) -> String {
        let [before, after] = [&self.before, &self.after].map(|it| it.as_deref().unwrap_or(""));
        format!("{before}:{after}")
    }
}
