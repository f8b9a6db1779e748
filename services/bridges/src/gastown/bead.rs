//! Gas Town's one kind of record. A merge request, an issue and a task are each a bead.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Bead {
    pub id: String,
    pub title: String,
    pub description: String,
    pub status: String,
    pub assignee: String,
    pub notes: String,
    pub close_reason: String,
}

impl Bead {
    /// The value of a `key: value` line of the description. Gas Town writes `null` for none.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        let mut fields = self.description.lines().filter_map(field);
        let (_, value) = fields.rfind(|(key, _)| *key == plain(name))?;
        Some(value).filter(|it| !["", "null"].contains(it))
    }

    pub(super) fn is_open(&self) -> bool {
        self.status == "open"
    }

    pub(super) fn is_closed(&self) -> bool {
        self.status == "closed"
    }

    /// Whether an agent has been given this task.
    pub(super) fn is_taken(&self) -> bool {
        !self.is_open() || !self.assignee.is_empty()
    }

    /// A merge request's description for another branch. The `pre_verified` fields would let the
    /// refinery skip its tests.
    pub(super) fn moved_to(&self, branch: &str, commit: &str) -> String {
        let is_outdated = |line: &&str| {
            field(line).is_some_and(|(key, _)| {
                ["branch", "commitsha"].contains(&&*key) || key.starts_with("preverified")
            })
        };
        let kept: Vec<_> = self
            .description
            .lines()
            .filter(|it| !is_outdated(it))
            .collect();
        format!(
            "branch: {branch}\ncommit_sha: {commit}\n{}",
            kept.join("\n")
        )
    }
}

fn field(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once(':')?;
    Some((plain(key), value.trim()))
}

/// Gas Town reads `source_issue`, `source-issue` and `SourceIssue` alike. A task's fields are the
/// items of a list.
fn plain(key: &str) -> String {
    key.replace(['_', '-', ' '], "").to_lowercase()
}
