//! What every command needs in order to print.

use std::io::{self, Write};

pub(crate) use umpire_text::shown::{name, one_line};

/// The exit status of a fault, as against a verdict.
pub(crate) const FAULT: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

/// Writes a line to standard output at once, since the next may be hours away.
pub(crate) fn print(line: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}")?;
    out.flush()
}
