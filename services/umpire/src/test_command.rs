//! Running a project's tests on a candidate.

use std::collections::VecDeque;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Context;
use humantime_serde::re::humantime;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe::Receiver;
use tokio::process::Command;
use umpire_worker::{TestFailure, Tests};

use crate::config::Config;

/// How much of the end of a failed run's output is reported.
const TAIL_BYTES: usize = 2000;
/// How much is scanned for secrets, so that the cut cannot take the start off one.
const KEPT_BYTES: usize = 16 * TAIL_BYTES;
/// How long output is awaited from a process that left the group and kept the pipe.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// How the names of Umpire's own variables start.
const OWN_PREFIXES: [&str; 2] = ["UMPIRE_", "NATS_"];
const PROVIDER_KEYS: [&str; 3] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY"];
/// These would point the tests' git at another repository, or sign it in to one.
const GIT_VARIABLES: [&str; 2] = ["GIT_", "SSH_AUTH_SOCK"];

#[derive(clap::Args)]
pub(crate) struct TestFlags {
    /// How long the tests may run before they count as failed
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
    test_timeout: Duration,
}

pub(crate) struct TestCommand {
    line: String,
    timeout: Duration,
    /// The variables that the configuration names as holding keys.
    key_variables: Vec<String>,
}

/// Ends a process group, and so whatever the tests left running, when it is dropped.
struct Group(Pid);

impl TestCommand {
    pub(crate) fn new(
        line: &str,
        flags: &TestFlags,
        config: &Config,
    ) -> anyhow::Result<TestCommand> {
        anyhow::ensure!(
            !line.trim().is_empty(),
            "--test is empty, which would pass every candidate"
        );
        let named = [&config.model.key_env, &config.second_model.key_env];
        Ok(TestCommand {
            line: line.to_owned(),
            timeout: flags.test_timeout,
            key_variables: named.into_iter().flatten().cloned().collect(),
        })
    }

    /// Runs it in `folder`, with its output on standard error. Returns why it failed, if it did.
    pub(crate) async fn failure_in(&self, folder: &Path) -> anyhow::Result<Option<String>> {
        Ok(self.run(folder).await?.map(|failure| failure.report))
    }

    async fn run(&self, folder: &Path) -> anyhow::Result<Option<TestFailure>> {
        let (reader, writer) = std::io::pipe()?;
        let mut child = Command::new("sh")
            .args(["-c", &self.line])
            .current_dir(folder)
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| !self.withholds(&name.to_string_lossy())))
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .process_group(0)
            .spawn()
            .context("cannot start `sh` to run the tests")?;
        let group = child
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?))
            .map(Group);
        let mut output = Receiver::from_owned_fd(reader.into())?;
        let mut kept = VecDeque::new();
        let status = {
            let mut relay =
                std::pin::pin!(futures::future::maybe_done(relay(&mut output, &mut kept)));
            let status = tokio::select! {
                status = tokio::time::timeout(self.timeout, child.wait()) => status.ok().transpose()?,
                never = async { relay.as_mut().await; std::future::pending().await } => never,
            };
            drop(group);
            let _ = tokio::time::timeout(LAST_WORDS, relay).await;
            status
        };
        let never_started = matches!(status.and_then(|it| it.code()), Some(126 | 127));
        let report = self.failure(status, kept.make_contiguous());
        Ok(report.map(|report| TestFailure {
            report,
            never_started,
        }))
    }

    /// `status` is nothing if the time ran out.
    fn failure(&self, status: Option<ExitStatus>, output: &[u8]) -> Option<String> {
        let what = match status {
            Some(status) if status.success() => return None,
            Some(status) => format!("the tests failed ({status})"),
            None => format!(
                "the tests did not end within {}",
                humantime::format_duration(self.timeout)
            ),
        };
        let tail = String::from_utf8_lossy(&output[output.len().saturating_sub(TAIL_BYTES)..]);
        Some(match (umpire_gate::sensitive(output), tail.trim()) {
            (Some(secret), _) => format!("{what}; their output is withheld, as it holds {secret}"),
            (None, "") => what,
            (None, tail) => format!("{what}:\n{tail}"),
        })
    }

    fn withholds(&self, variable: &str) -> bool {
        let mut prefixes = OWN_PREFIXES.iter().chain(&GIT_VARIABLES);
        prefixes.any(|prefix| variable.starts_with(prefix))
            || PROVIDER_KEYS.contains(&variable)
            || self.key_variables.iter().any(|name| name == variable)
    }
}

#[async_trait::async_trait]
impl Tests for TestCommand {
    async fn run_in(&self, folder: &Path) -> anyhow::Result<Option<TestFailure>> {
        self.run(folder).await
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// Copies the output to standard error, and keeps its end.
async fn relay(output: &mut Receiver, kept: &mut VecDeque<u8>) {
    let (mut buffer, mut stderr) = (vec![0; 8192], tokio::io::stderr());
    while let Ok(count @ 1..) = output.read(&mut buffer).await {
        kept.extend(&buffer[..count]);
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        // The tests have to go on even if nobody reads what Umpire prints.
        let _ = stderr.write_all(&buffer[..count]).await;
        let _ = stderr.flush().await;
    }
}
