//! `umpire tested`: reports how a candidate's tests went.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;
use umpire_contracts::{Tested, VERSION};
use umpire_jetstream::Recorded;

use crate::config::Config;
use crate::service::QueueFlags;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The conflict event's id
    id: String,
    #[arg(value_enum)]
    result: TestResult,
    /// The repository's name, as in the event
    #[arg(long, value_name = "NAME")]
    repo: String,
    /// The candidate's commit, to make sure that the result is about it
    #[arg(long, value_name = "HEX")]
    commit: Option<String>,
    /// What failed, for the agent to read
    #[arg(long, value_name = "TEXT")]
    detail: Option<String>,
    #[command(flatten)]
    queue: QueueFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TestResult {
    Passed,
    Failed,
    /// The tests could not tell. The request escalates, but nothing counts against it
    Untested,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let bus = self.queue.connect(&Config::load(config)?).await?;
        let tested = Tested {
            v: VERSION,
            id: self.id,
            passed: self.result == TestResult::Passed,
            untested: self.result == TestResult::Untested,
            commit: self.commit,
            detail: self.detail,
        };
        let verdict = async { bus.verdicts().await?.verdict(&self.repo, &tested.id).await };
        // An account that may not read verdicts gets no answer, and leaves the check to the worker.
        if let Ok(Ok(verdict)) = tokio::time::timeout(Duration::from_secs(3), verdict).await {
            let verdict = verdict.ok_or(Recorded::NO_CANDIDATE);
            let accepted = verdict.and_then(|it| it.accepts_result(tested.commit.as_deref()));
            accepted.map_err(|why| anyhow!("{:?} of {:?}: {why}", tested.id, self.repo))?;
        }
        bus.report_tests(&self.repo, &tested).await?;
        Ok(ExitCode::SUCCESS)
    }
}
