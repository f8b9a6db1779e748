//! Running `umpire` as a person at a terminal does.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What a finished command showed.
#[derive(Debug)]
pub(crate) struct Shown {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// `umpire` in `folder`, with none of this machine's settings.
pub(crate) fn umpire_in(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_umpire"));
    command
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

pub(crate) fn run(command: &mut Command) -> Shown {
    let output = command.output().expect("umpire starts");
    Shown {
        code: output.status.code().expect("umpire ends by itself"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Shown {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    /// Asserts the exit status, and that one of the two streams holds `words`.
    #[track_caller]
    pub(crate) fn ends(&self, code: i32, words: &str) -> &Shown {
        assert!(
            self.code == code && (self.stdout.contains(words) || self.stderr.contains(words)),
            "expected {code} and {words:?}, got {}:\n{}\n{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}
