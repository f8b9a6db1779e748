//! `umpire verify`: a test gate for queues that have none.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use futures::{StreamExt, TryStreamExt};
use umpire_git::Workplace;
use umpire_worker::{ScratchFolder, Verifier};

use crate::config::Config;
use crate::output;
use crate::service::repositories::{RepoFlags, check_folders};
use crate::service::{QueueFlags, signals};
use crate::test_command::{TestCommand, TestFlags};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell command that a candidate has to pass, run at the top of its checkout
    #[arg(long, value_name = "CMD")]
    test: String,
    #[command(flatten)]
    test_flags: TestFlags,
    /// Run the tests up to N more times on a candidate that fails them, as flaky tests need
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: usize,
    #[command(flatten)]
    repos: RepoFlags,
    /// Stop after reporting this many results
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    #[command(flatten)]
    queue: QueueFlags,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let mirrors = self.queue.mirrors(&config);
        let places = self.repos.places(&config, mirrors.as_deref())?;
        check_folders(&places)?;
        ensure!(
            places.iter().next().is_some(),
            "there is no repository to test; name one with --repo NAME=PATH"
        );
        let scratch =
            ScratchFolder::new(&std::env::temp_dir()).context("cannot make a scratch folder")?;
        let verifier = Verifier {
            tests: Box::new(TestCommand::new(&self.test, &self.test_flags, &config)?),
            retries: self.retries,
            bus: self.queue.connect(&config).await?,
            places,
            workplace: Workplace {
                folder: scratch.path().to_owned(),
                timeout: config.limits.git_time,
            },
            stop: signals::stop_on_signal()?,
        };
        let mut results = verifier
            .results()
            .await?
            .take(self.count.unwrap_or(usize::MAX));
        for (repo, _) in verifier.places.iter() {
            eprintln!("testing the candidates of {repo}");
        }
        while let Some(line) = results.try_next().await? {
            output::print(&output::one_line(&line))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
