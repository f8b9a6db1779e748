//! The chipset's own records. Fields that Umpire does not know are kept as they are.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::files;

/// The sender of Umpire's mail.
const SENDER: &str = "umpire";

/// A `.chipset/state` folder.
pub(super) struct State(pub PathBuf);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MergeRequest {
    pub id: String,
    pub source_branch: String,
    pub target_branch: String,
    status: String,
    pub bead_id: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct WorkItem {
    pub title: Option<String>,
    pub assignee: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Convoy {
    id: String,
    bead_ids: Vec<String>,
}

pub(super) struct Mail<'a> {
    pub to: &'a str,
    pub subject: String,
    pub body: String,
    pub is_urgent: bool,
    /// When the thing reported happened. It names the file, so a repeat is not delivered.
    pub at: Timestamp,
}

impl State {
    pub(super) fn queue(&self) -> PathBuf {
        self.0.join("merge-queue")
    }

    pub(super) fn work_item(&self, bead: &str) -> anyhow::Result<WorkItem> {
        let file = files::find(&self.0.join("work"), bead);
        file.map_or_else(|| Ok(WorkItem::default()), |file| files::read(&file))
    }

    /// The convoy that lists `bead`. One that cannot be read might, so it matters only if no other
    /// does: the request would otherwise escape its budget.
    pub(super) fn convoy_of(&self, bead: &str) -> anyhow::Result<Option<String>> {
        let mut none = Ok(None);
        for file in files::list(&self.0.join("convoys"))? {
            match files::read::<Convoy>(&file) {
                Ok(convoy) if convoy.bead_ids.iter().any(|id| id == bead) => {
                    return Ok(Some(convoy.id));
                }
                Ok(_) => {}
                Err(error) => none = Err(error),
            }
        }
        none
    }

    pub(super) fn budget_file(&self, convoy: &str) -> Option<PathBuf> {
        files::find(&self.0.join("budgets"), convoy)
    }

    pub(super) fn send(&self, mail: Mail<'_>) -> anyhow::Result<()> {
        let timestamp = format!("{:.9}", mail.at);
        let name = format!("{}-{SENDER}.json", timestamp.replace(':', "-"));
        let mailbox = self.0.join("mail").join(mail.to);
        let file = mailbox.join(&name);
        if file.exists() || mailbox.join("archive").join(&name).exists() {
            return Ok(());
        }
        // The chipset's code reads `payload`, and its mail skill reads `subject` and `body`.
        let message = json!({
            "from": SENDER,
            "to": mail.to,
            "channel": "mail",
            "payload": format!("{}. {}", mail.subject, mail.body),
            "timestamp": timestamp,
            "durable": true,
            "type": "merge_notification",
            "subject": mail.subject,
            "body": mail.body,
            "priority": if mail.is_urgent { "urgent" } else { "normal" },
            "read": false,
        });
        files::write(&file, &message)
    }
}

impl MergeRequest {
    /// Nothing if the refinery has removed the file.
    pub(super) fn read(file: &Path) -> anyhow::Result<Option<MergeRequest>> {
        file.exists().then(|| files::read(file)).transpose()
    }

    /// The refinery also says this of failed tests and failed pushes.
    pub(super) fn is_conflicted(&self) -> bool {
        self.status.eq_ignore_ascii_case("conflicted")
    }

    pub(super) fn is_merged(&self) -> bool {
        self.status.eq_ignore_ascii_case("merged")
    }

    /// The same request, to be checked out, rebased and tested from `branch`.
    pub(super) fn requeued(self, branch: String) -> MergeRequest {
        MergeRequest {
            source_branch: branch,
            status: "pending".to_owned(),
            ..self
        }
    }
}
