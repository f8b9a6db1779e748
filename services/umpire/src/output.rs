//! What every command needs in order to print.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;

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

/// Finds out whether a report's page can be written, before a run that may take hours.
pub(crate) fn reserve_page(file: &Path) -> anyhow::Result<()> {
    let opened = File::options().append(true).create(true).open(file);
    opened.map(drop).with_context(|| unwritable(file))
}

pub(crate) fn write_page(file: &Path, page: String) -> anyhow::Result<()> {
    fs::write(file, page).with_context(|| unwritable(file))
}

fn unwritable(file: &Path) -> String {
    format!("cannot write {}", file.display())
}
