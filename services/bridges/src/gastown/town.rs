//! The `gt` and `bd` commands that the bridge runs.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::process::Command;
use umpire_contracts::ConflictEvent;

use super::bead::Bead;

const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Town {
    pub rig: String,
    /// Both programs find the town and the rig's beads from the folder that they run in.
    pub folder: PathBuf,
}

impl Town {
    /// The open ones, blocked or not.
    pub(super) async fn requests(&self) -> anyhow::Result<Vec<Bead>> {
        self.beads("gt", &["mq", "list", &self.rig, "--json"]).await
    }

    /// Nothing if it is gone, as a closed merge request soon is.
    pub(super) async fn bead(&self, id: &str) -> anyhow::Result<Option<Bead>> {
        match self.beads("bd", &["show", checked(id)?, "--json"]).await {
            Err(error) if error.to_string().contains("no issue found") => Ok(None),
            found => Ok(found?.into_iter().next()),
        }
    }

    /// The unclosed tasks that the refinery has filed for conflicts.
    pub(super) async fn conflict_tasks(&self) -> anyhow::Result<Vec<Bead>> {
        let list = [
            "list",
            "--json",
            "--limit=0",
            "--desc-contains=Original MR:",
        ];
        let mut tasks = self.beads("bd", &list).await?;
        tasks.retain(|it| !it.is_closed() && it.title.starts_with("Resolve merge conflicts"));
        Ok(tasks)
    }

    pub(super) async fn describe(&self, id: &str, description: &str) -> anyhow::Result<()> {
        let description = format!("--description={description}");
        self.run("bd", &["update", checked(id)?, &description])
            .await
            .map(drop)
    }

    pub(super) async fn close(&self, id: &str, reason: &str) -> anyhow::Result<()> {
        let reason = format!("--reason={reason}");
        self.run("bd", &["close", checked(id)?, &reason])
            .await
            .map(drop)
    }

    pub(super) async fn comment(&self, id: &str, text: &str) -> anyhow::Result<()> {
        let text = format!("Umpire: {text}");
        self.run("bd", &["comments", "add", checked(id)?, &text])
            .await
            .map(drop)
    }

    pub(super) async fn escalate(&self, event: &ConflictEvent, reason: &str) -> anyhow::Result<()> {
        let title = format!("Merge request {} needs a maintainer", event.mr);
        let (reason, related) = (
            format!("--reason={reason}"),
            format!("--related={}", event.mr),
        );
        let args = [
            "escalate",
            &title,
            &reason,
            "--source=plugin:umpire",
            &related,
        ];
        self.run("gt", &args).await.map(drop)
    }

    /// A refinery that is not running finds the request when it next patrols.
    pub(super) async fn wake_refinery(&self) {
        let refinery = format!("{}/refinery", self.rig);
        let args = [
            "nudge",
            &refinery,
            "MERGE_READY: a conflicted request has a new branch",
        ];
        if let Err(error) = self.run("gt", &args).await {
            tracing::info!(%error, "the refinery was not nudged");
        }
    }

    /// An empty list is printed as `null`, and by some versions of `bd` as a sentence.
    async fn beads(&self, program: &str, args: &[&str]) -> anyhow::Result<Vec<Bead>> {
        let printed = self.run(program, args).await?;
        if printed.starts_with(b"No issues found") {
            return Ok(Vec::new());
        }
        let beads: Option<_> = serde_json::from_slice(&printed)
            .with_context(|| format!("`{program} {}` printed no list of beads", args[0]))?;
        Ok(beads.unwrap_or_default())
    }

    async fn run(&self, program: &str, args: &[&str]) -> anyhow::Result<Vec<u8>> {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.folder);
        let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
        let name = format!("`{program} {}`", args[0]);
        let output = (tokio::time::timeout(PATIENCE, output).await)
            .with_context(|| format!("{name} takes too long"))?
            .with_context(|| format!("cannot run {name}"))?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{name} failed: {}", said.trim());
        Ok(output.stdout)
    }
}

/// An id comes from a description that an agent wrote, and must not be read as an option.
fn checked(id: &str) -> anyhow::Result<&str> {
    ensure!(
        id.starts_with(char::is_alphanumeric),
        "{id:?} is no bead's id"
    );
    Ok(id)
}
