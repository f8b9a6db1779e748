//! `umpire submit`: publishes a conflict event, and can wait for its verdict.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use umpire_contracts::{ConflictEvent, Verdict};
use umpire_text::text_file;

use crate::config::Config;
use crate::output::{self, Format};
use crate::report;
use crate::service::QueueFlags;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A conflict event as JSON, or `-` for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Print the verdict; exit 0 with a candidate, and 1 with an escalation or a skip
    #[arg(long)]
    wait: bool,
    /// Give up waiting after this many seconds; the event stays in the queue
    #[arg(long, value_name = "SECONDS", requires = "wait")]
    timeout: Option<u64>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    queue: QueueFlags,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let event: ConflictEvent =
            umpire_jetstream::decode(text_file::read(&self.file)?.as_bytes())
                .map_err(|why| anyhow!("{}: {why}", text_file::name(&self.file)))?;
        let bus = self.queue.connect(&config).await?;
        if !self.wait {
            bus.submit(&event).await?;
            let (id, repo) = (&event.id, &event.repo);
            output::print(&match self.format {
                Format::Text => output::one_line(&format!("Submitted {id} for {repo}.")),
                Format::Json => serde_json::json!({"id": id, "repo": repo}).to_string(),
            })?;
            return Ok(ExitCode::SUCCESS);
        }
        let limit = self.timeout.map_or(Duration::MAX, Duration::from_secs);
        let outcome = tokio::time::timeout(limit, bus.adjudicate(&event)).await;
        let outcome = outcome
            .ok()
            .context("no verdict came in time; is `umpire serve` running?")??;
        match self.format {
            Format::Text => report::print(&outcome)?,
            Format::Json => output::print(&serde_json::to_string(&outcome)?)?,
        }
        let is_candidate = matches!(outcome.verdict, Verdict::Candidate { .. });
        Ok(ExitCode::from(u8::from(!is_candidate)))
    }
}
