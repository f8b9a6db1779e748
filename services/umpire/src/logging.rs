//! Logs, on standard error. `RUST_LOG` sets the level.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use tracing::level_filters::LevelFilter;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

/// The format that [`service`] chose, if it was called.
static SERVICE: OnceLock<LogFormat> = OnceLock::new();

#[derive(Clone, Copy, Serialize, Deserialize, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Json,
    Text,
}

/// For commands that end: only what goes wrong, as text.
pub(crate) fn warnings() {
    init(LogFormat::Text, LevelFilter::WARN);
}

/// For the worker: JSON, unless a person is watching.
pub(crate) fn service(format: Option<LogFormat>) {
    let usual = if io::stderr().is_terminal() {
        LogFormat::Text
    } else {
        LogFormat::Json
    };
    init(
        *SERVICE.get_or_init(|| format.unwrap_or(usual)),
        LevelFilter::INFO,
    );
    // A panic's message can quote the text that was being judged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(ToString::to_string), "panicked");
    }));
}

pub(crate) fn service_format() -> Option<LogFormat> {
    SERVICE.get().copied()
}

fn init(format: LogFormat, level: LevelFilter) {
    let levels = EnvFilter::builder()
        .with_default_directive(level.into())
        .from_env_lossy();
    let output = fmt::layer().with_writer(io::stderr);
    let output = match format {
        LogFormat::Json => output
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .boxed(),
        LogFormat::Text => output
            .with_ansi(io::stderr().is_terminal())
            .with_target(false)
            .boxed(),
    };
    let logger = tracing_subscriber::registry()
        .with(levels)
        .with(filter_fn(is_safe));
    // Only the first call counts.
    let _ = logger.with(output).try_init();
}

/// At their finer levels, libraries print whole messages and headers, so no setting turns those on.
fn is_safe(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("umpire") || *metadata.level() <= Level::WARN
}
