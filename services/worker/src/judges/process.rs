//! One judge, from the worker's side.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};

use crate::ScratchFolder;

const WEIGH_EVERY: Duration = Duration::from_millis(100);

/// Dropping it kills it, with every git that it started, and removes its files.
pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    pub(super) scratch: ScratchFolder,
}

/// Why a task has no result.
#[derive(Debug, thiserror::Error)]
pub(super) enum Mishap {
    #[error("cannot start a judge: {0}")]
    Start(io::Error),
    #[error("the judge crashed")]
    Crashed,
    #[error("judging takes more than {0} bytes of memory (worker.judge_memory)")]
    TooHeavy(u64),
}

impl Process {
    pub(super) fn start(command: Command) -> io::Result<Process> {
        let folder = std::env::temp_dir();
        let scratch = ScratchFolder::new(&folder).map_err(|error| {
            io::Error::other(format!("cannot write in {}: {error}", folder.display()))
        })?;
        let mut command = tokio::process::Command::from(command);
        // Its own group keeps Ctrl-C from reaching it before the worker has drained.
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0);
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let output = BufReader::with_capacity(64 << 10, output);
        Ok(Process {
            child,
            input,
            output,
            scratch,
        })
    }

    pub(super) async fn tell(&mut self, message: &impl Serialize) -> Result<(), Mishap> {
        let mut line = serde_json::to_vec(message).map_err(|_| Mishap::Crashed)?;
        line.push(b'\n');
        self.input
            .write_all(&line)
            .await
            .map_err(|_| Mishap::Crashed)
    }

    /// Its next line, unless it first grows past `memory` bytes.
    pub(super) async fn hear<T: DeserializeOwned>(&mut self, memory: u64) -> Result<T, Mishap> {
        let mut line = Vec::new();
        // What was read before a timeout stays in `line`.
        while tokio::time::timeout(WEIGH_EVERY, self.output.read_until(b'\n', &mut line))
            .await
            .is_err()
        {
            if self.memory() > Some(memory) {
                return Err(Mishap::TooHeavy(memory));
            }
        }
        serde_json::from_slice(&line).map_err(|_| Mishap::Crashed)
    }

    /// Its resident bytes, without its program's, which all judges share.
    pub(super) fn memory(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()?)).ok()?;
        let kibibytes = status.split_once("RssAnon:")?.1.split_whitespace().next()?;
        Some(kibibytes.parse::<u64>().ok()? << 10)
    }

    pub(super) fn is_usable(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None)) && self.scratch.path().exists()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It has an id only until it is reaped, so the id cannot be another's.
        if let Some(group) = self
            .child
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?))
        {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
