//! `umpire tested`: reports how a candidate's tests went.

use std::path::Path;
use std::process::ExitCode;

use umpire_contracts::{Tested, VERSION};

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
    /// The commit that was tested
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
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let bus = self.queue.connect(&Config::load(config)?).await?;
        let tested = Tested {
            v: VERSION,
            id: self.id,
            passed: self.result == TestResult::Passed,
            commit: self.commit,
            detail: self.detail,
        };
        bus.report_tests(&self.repo, &tested).await?;
        Ok(ExitCode::SUCCESS)
    }
}
