//! All that Umpire asks of a forge. It has no way to merge, approve or set a status.

use async_trait::async_trait;
use umpire_git::ObjectId;

use super::http::Result;

#[async_trait]
pub(crate) trait Forge: Send + Sync {
    /// The name under which the token comments.
    async fn user(&self) -> Result<String>;
    async fn default_branch(&self) -> Result<String>;
    async fn is_protected(&self, branch: &str) -> Result<bool>;
    /// Oldest first.
    async fn open_requests(&self) -> Result<Vec<Request>>;
    async fn request(&self, number: u64) -> Result<Request>;
    /// Oldest first.
    async fn comments(&self, number: u64) -> Result<Vec<Comment>>;
    async fn add_comment(&self, number: u64, body: &str) -> Result<Comment>;
    async fn edit_comment(&self, number: u64, comment: u64, body: &str) -> Result<()>;
    /// The latest word of each of CI's checks on a commit, which may be the head of `request`.
    async fn checks(&self, commit: &ObjectId, request: Option<u64>) -> Result<Vec<Check>>;
}

/// A pull request or merge request.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub author: Option<String>,
    pub is_open: bool,
    pub is_draft: bool,
    pub is_fork: bool,
    pub target_branch: String,
    pub source_branch: String,
    /// As the forge last noted it, which can lag behind the branch.
    pub head: Option<ObjectId>,
    /// False only if the forge says that it has none.
    pub may_have_comments: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub id: u64,
    pub author: Option<String>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub name: String,
    pub state: CheckState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckState {
    /// It is running, waiting or cancelled.
    Open,
    Passed,
    Failed,
    /// It says nothing either way.
    Skipped,
}

impl Check {
    /// The forges share most of their words, and give none of them two meanings.
    pub(super) fn new(name: String, word: &str) -> Check {
        let state = match word {
            "success" => CheckState::Passed,
            "failure" | "failed" | "error" | "timed_out" => CheckState::Failed,
            "skipped" | "neutral" | "warning" => CheckState::Skipped,
            _ => CheckState::Open,
        };
        Check { name, state }
    }
}
