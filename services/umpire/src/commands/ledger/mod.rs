//! `umpire ledger`: the log of how conflicts were settled.

mod import;
pub(super) mod log;
mod proposals;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jiff::Timestamp;
use jiff::civil::Date;
use umpire_contracts::VERSION;
use umpire_ledger::Row;

use crate::config::Config;
use crate::output::{self, Format};
use crate::service::QueueFlags;
use log::Log;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the ledger in this file, one JSON row a line [default: the queue's ledger]
    #[arg(long, value_name = "FILE", global = true)]
    file: Option<PathBuf>,
    /// Work on this repository's rows alone, and mark new rows as its own
    #[arg(long, value_name = "NAME", global = true)]
    repo_name: Option<String>,
    #[command(flatten)]
    queue: QueueFlags,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Record a choice between two things that collided
    Add(Add),
    /// List the pairs that were chosen the same way on three occasions
    Proposals {
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// List the pairs that were decided differently, whose case is not named finely enough
    Disputes {
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Print every row
    Export {
        #[arg(long, value_enum, default_value = "markdown")]
        format: Export,
    },
    /// Read rows out of a repository's past merges
    Import(import::Args),
    /// Write proposals into .umpire.toml as precedents, for review
    Promote(proposals::Promote),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Export {
    Markdown,
    /// One list
    Json,
    /// One row a line, as in a ledger file
    Jsonl,
}

#[derive(clap::Args)]
struct Add {
    /// One of the two things that collided
    #[arg(long, allow_hyphen_values = true)]
    a: String,
    /// The other
    #[arg(long, allow_hyphen_values = true)]
    b: String,
    /// The tier at which they tied
    #[arg(long)]
    tier: String,
    /// The case, so narrow that someone else can tell whether theirs is in it
    #[arg(long, allow_hyphen_values = true)]
    case: String,
    /// What was chosen
    #[arg(long, allow_hyphen_values = true)]
    chose: String,
    /// What about this case decided it
    #[arg(long, allow_hyphen_values = true)]
    why: String,
    /// Who chose
    #[arg(long, value_name = "WHO")]
    by: String,
    /// The escalation or merge commit where it was met
    #[arg(long, value_name = "ID")]
    met_in: String,
    /// [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let log = Log::open(self.file, self.repo_name, &self.queue, &config).await?;
        match self.action {
            Action::Add(add) => output::print(match log.add(vec![add.row()]).await? {
                0 => "The ledger has this row already.",
                _ => "Added the row.",
            })?,
            Action::Proposals { format } => proposals::list(&log.rows().await?, format)?,
            Action::Disputes { format } => proposals::list_disputes(&log.rows().await?, format)?,
            Action::Export { format } => export(&log.rows().await?, format)?,
            Action::Import(import) => import.run(&log, &config).await?,
            Action::Promote(promote) => promote.run(&log.rows().await?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Add {
    fn row(self) -> Row {
        let today = Timestamp::now().strftime("%F").to_string();
        Row {
            v: VERSION,
            date: self.date.map_or(today, |date| date.to_string()),
            a: self.a,
            b: self.b,
            tier: self.tier,
            case: self.case,
            chose: self.chose,
            why: self.why,
            by: self.by,
            met_in: self.met_in,
            repo: None,
            mr: None,
            kept: None,
        }
    }
}

fn export(rows: &[Row], format: Export) -> anyhow::Result<()> {
    match format {
        Export::Markdown => output::print(umpire_ledger::markdown(rows).trim_end())?,
        Export::Json => output::print(&serde_json::to_string_pretty(rows)?)?,
        Export::Jsonl => {
            for row in rows {
                output::print(&serde_json::to_string(row)?)?;
            }
        }
    }
    Ok(())
}
