//! Messages about the service itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::StoredObject;

/// A message that got no verdict, on `umpire.rejected`. It never repeats the message's content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    pub v: u32,
    /// The subject that the message was sent to.
    pub subject: String,
    /// The message's id, if it could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub cause: RejectionCause,
    pub reason: String,
    /// Where the message is kept, byte for byte.
    pub stored: StoredObject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RejectionCause {
    /// Not JSON, not of this version, or a field is missing or wrong.
    Unreadable,
    /// Larger than the limit on events.
    TooLarge,
    /// An event with other content already has this id.
    IdReused,
    /// A test result for which there is no such candidate.
    UnknownCandidate,
}

/// The reply to a request that was not carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestError {
    pub v: u32,
    /// 400 if the request is at fault, 503 if it is worth sending again.
    pub code: u16,
    pub error: String,
}
