//! Where the rows are kept: a file, or the queue's JetStream.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use umpire_jetstream::Ledger;
use umpire_ledger::{Row, admit, identity, read_lines};
use umpire_text::text_file;

use crate::config::Config;
use crate::service::QueueFlags;

pub(super) struct Log {
    place: Place,
    /// The repository whose rows are read and written.
    repo: Option<String>,
}

enum Place {
    File(PathBuf),
    Queue(Box<Ledger>),
}

impl Log {
    pub(super) async fn open(
        file: Option<PathBuf>,
        repo: Option<String>,
        queue: &QueueFlags,
        config: &Config,
    ) -> anyhow::Result<Log> {
        let place = match file {
            Some(file) => Place::File(file),
            None => {
                let bus = queue.connect(config).await;
                let bus = bus.context("without --file, the ledger is the queue's")?;
                Place::Queue(Box::new(bus.ledger().await?))
            }
        };
        Ok(Log { place, repo })
    }

    pub(super) fn repo(&self) -> Option<&str> {
        self.repo.as_deref()
    }

    /// Whether rows of many repositories meet here, so that each needs its name.
    pub(super) fn is_shared(&self) -> bool {
        matches!(self.place, Place::Queue(_))
    }

    pub(super) async fn rows(&self) -> anyhow::Result<Vec<Row>> {
        let mut rows = match &self.place {
            Place::File(path) => read_lines(&text_file::read(path)?)
                .with_context(|| format!("cannot read {}", text_file::name(path)))?,
            Place::Queue(ledger) => ledger.rows().await?,
        };
        rows.retain(|row| self.repo.is_none() || row.repo == self.repo);
        Ok(rows)
    }

    /// Appends the rows that the ledger lacks, and says how many those were.
    pub(super) async fn add(&self, mut rows: Vec<Row>) -> anyhow::Result<usize> {
        for row in &mut rows {
            row.repo = row.repo.take().or_else(|| self.repo.clone());
            admit(row)?;
        }
        match &self.place {
            Place::File(path) => {
                append(path, &rows).with_context(|| format!("cannot add to {}", path.display()))
            }
            Place::Queue(ledger) => {
                let mut added = 0;
                for row in rows {
                    added += usize::from(ledger.add(row).await?);
                }
                Ok(added)
            }
        }
    }
}

pub(crate) fn append(path: &Path, rows: &[Row]) -> anyhow::Result<usize> {
    let mut file = (File::options().read(true).append(true).create(true)).open(path)?;
    file.lock()?;
    // Only UTF-8 will do here, since that is what gets appended.
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let text = text.trim_start_matches('\u{feff}');
    let mut known: HashSet<_> = read_lines(text)?.iter().map(identity).collect();
    let new = rows.iter().filter(|row| known.insert(identity(row)));
    let lines: Vec<_> = new.map(serde_json::to_string).collect::<Result<_, _>>()?;
    if !lines.is_empty() {
        let is_open = !text.is_empty() && !text.ends_with('\n');
        let start = if is_open { "\n" } else { "" };
        file.write_all(format!("{start}{}\n", lines.join("\n")).as_bytes())?;
        file.sync_all()?;
    }
    Ok(lines.len())
}
