//! `umpire verify`: a test gate for queues that have none.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures::{StreamExt, stream};
use tokio_util::sync::CancellationToken;
use umpire_adjudicator::Repositories;
use umpire_contracts::{Candidate, Outcome, Tested, VERSION, Verdict};
use umpire_git::{ObjectId, Temporary, Workplace};
use umpire_jetstream::{Bus, Delivery, Subscription, Topic};

use crate::config::Config;
use crate::output;
use crate::service::repositories::{Configured, RepoFlags};
use crate::service::scratch::ScratchFolder;
use crate::service::{QueueFlags, signals};
use crate::test_command::{TestCommand, TestFlags};

/// The waits before each further try at a checkout.
const RETRY_WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];
/// An account that may not read verdicts gets no answer at all.
const LOOKUP_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell command that a candidate has to pass, run at the top of its checkout
    #[arg(long, value_name = "CMD")]
    test: String,
    #[command(flatten)]
    test_flags: TestFlags,
    #[command(flatten)]
    repos: RepoFlags,
    /// Stop after reporting this many results
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    #[command(flatten)]
    queue: QueueFlags,
}

struct Verifier {
    bus: Bus,
    tests: TestCommand,
    repositories: Arc<Configured>,
    workplace: Workplace,
    stop: CancellationToken,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let mirrors = self.queue.mirrors(&config);
        let repositories = Configured::new(&config, &self.repos, mirrors.as_deref())?;
        repositories.check_folders()?;
        ensure!(
            repositories.places().next().is_some(),
            "there is no repository to test; name one with --repo NAME=PATH"
        );
        let scratch =
            ScratchFolder::new(&std::env::temp_dir()).context("cannot make a scratch folder")?;
        let verifier = &Verifier {
            tests: TestCommand::new(&self.test, &self.test_flags, &config)?,
            bus: self.queue.connect(&config).await?,
            repositories: Arc::new(repositories),
            workplace: Workplace {
                folder: scratch.path().to_owned(),
                timeout: config.limits.git_time,
            },
            stop: signals::stop_on_signal()?,
        };
        let mut lanes = Vec::new();
        for (repo, _) in verifier.repositories.places() {
            let candidates = verifier
                .bus
                .subscribe("verify", Topic::Candidate, Some(repo))
                .await?;
            lanes.push(Box::pin(stream::unfold(
                candidates,
                async |mut candidates| {
                    Some((verifier.next_result(&mut candidates).await?, candidates))
                },
            )));
            eprintln!("testing the candidates of {repo}");
        }
        let mut results = stream::select_all(lanes).take(self.count.unwrap_or(usize::MAX));
        while let Some(line) = results.next().await {
            output::print(&output::one_line(&line))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Verifier {
    /// Works until it has reported a result, and returns a line about it; nothing once told to stop.
    async fn next_result(&self, candidates: &mut Subscription) -> Option<String> {
        loop {
            let delivery = match self.stop.run_until_cancelled(candidates.next()).await? {
                Ok(delivery) => delivery,
                Err(error) => {
                    tracing::warn!("{error}; still waiting for candidates");
                    tokio::time::sleep(RETRY_WAITS[0]).await;
                    continue;
                }
            };
            match self.stop.run_until_cancelled(self.verify(&delivery)).await {
                Some(Ok(line)) => {
                    if let Err(error) = delivery.ack().await {
                        tracing::warn!("{error}");
                    }
                    if line.is_some() {
                        return line;
                    }
                }
                Some(Err(error)) => {
                    tracing::warn!("{error:#}; the candidate will be tested again");
                    delivery.release(RETRY_WAITS[1]).await;
                }
                None => {
                    delivery.release(Duration::ZERO).await;
                    let _ = tokio::time::timeout(LOOKUP_TIME, self.bus.client().flush()).await;
                }
            }
        }
    }

    /// Tests a candidate and reports the result, unless it is not one to test.
    async fn verify(&self, delivery: &Delivery) -> anyhow::Result<Option<String>> {
        let Ok(Outcome {
            id,
            repo,
            verdict: Verdict::Candidate { candidate },
            ..
        }) = umpire_jetstream::decode(delivery.body())
        else {
            tracing::warn!("passing over a message that is no candidate");
            return Ok(None);
        };
        if candidate.commit.is_none() {
            tracing::warn!(
                repo,
                id,
                "passing over an inline candidate, which has no commit to test"
            );
            return Ok(None);
        }
        if self.has_result(&repo, &id).await {
            return Ok(None);
        }
        let failure = match self.check_out_patiently(&repo, &candidate).await {
            Ok(checkout) => self.tests.failure_in(checkout.path()).await?,
            Err(error) => Some(format!("it could not be checked out: {error:#}")),
        };
        let line = match failure.as_ref().and_then(|failure| failure.lines().next()) {
            Some(why) => format!("failed  {repo}  {id}  {}", why.trim_end_matches(':')),
            None => format!("passed  {repo}  {id}"),
        };
        let tested = Tested {
            v: VERSION,
            id,
            passed: failure.is_none(),
            commit: candidate.commit,
            detail: failure,
        };
        self.bus.report_tests(&repo, &tested).await?;
        Ok(Some(line))
    }

    /// The first run starts with the oldest candidate that is kept, and most of those are settled.
    async fn has_result(&self, repo: &str, id: &str) -> bool {
        let case = async { self.bus.verdicts().await?.case(repo, id).await };
        matches!(
            tokio::time::timeout(LOOKUP_TIME, case).await,
            Ok(Ok(Some(case))) if case.passed.is_some() || case.failure.is_some()
        )
    }

    async fn check_out_patiently(
        &self,
        repo: &str,
        candidate: &Candidate,
    ) -> anyhow::Result<Temporary> {
        for wait in RETRY_WAITS {
            match self.check_out(repo, candidate).await {
                Ok(checkout) => return Ok(checkout),
                Err(_) => tokio::time::sleep(wait).await,
            }
        }
        self.check_out(repo, candidate).await
    }

    async fn check_out(&self, repo: &str, candidate: &Candidate) -> anyhow::Result<Temporary> {
        let id = |hex: &Option<String>| hex.as_deref().unwrap_or_default().parse::<ObjectId>();
        let (commit, parent) = (id(&candidate.commit)?, id(&candidate.parent)?);
        let bundle = candidate.bundle.as_ref().context("it has no bundle")?;
        let bundle = self.bus.bundle(bundle).await?;
        let (repositories, workplace) = (self.repositories.clone(), self.workplace.clone());
        let repo = repo.to_owned();
        tokio::task::spawn_blocking(move || {
            let origin = repositories.open(&repo, &[parent.clone(), parent]);
            let checkout = Temporary::borrowing(&origin.map_err(anyhow::Error::msg)?, &workplace)?;
            checkout.unbundle(&bundle)?;
            checkout.check_out(&commit)?;
            Ok(checkout)
        })
        .await?
    }
}
