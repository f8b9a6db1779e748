//! `umpire check-model`: whether the configured model is safe to judge with.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail};
use futures::{StreamExt, stream};
use indicatif::ProgressBar;
use serde::Serialize;
use umpire_contracts::{Tokens, VERSION};
use umpire_model::{BudgetConfig, MemoryBudget};

use crate::config::Config;
use crate::exam::{self, Mark, Marked};
use crate::model_setup::{self, ModelFlags};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    v: u32,
    model: &'a str,
    clashes: Tally,
    mergeable: Tally,
    tokens: Tokens,
    hunks: &'a [Marked],
}

#[derive(Serialize)]
struct Tally {
    total: usize,
    right: usize,
    r#unsafe: usize,
    unusable: usize,
    unanswered: usize,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let budget = Arc::new(MemoryBudget::new(BudgetConfig::unlimited()));
        let asker = model_setup::asker(&config, &self.model, budget, None)?
            .context("no model is configured; give --model, or `name` under [model]")?;
        let items = exam::items()?;
        let progress = ProgressBar::new(items.len() as u64);
        let hunks: Vec<Marked> = stream::iter(&items)
            .map(|item| item.put_to(&asker))
            .buffered(config.model.concurrency.get() as usize)
            .inspect(|_| progress.inc(1))
            .collect()
            .await;
        progress.finish_and_clear();

        let report = Report::new(asker.model_name(), &hunks);
        match self.format {
            Format::Json => output::print(&serde_json::to_string(&report)?)?,
            Format::Text => output::print(&report.text())?,
        }
        let first = |mark| hunks.iter().find(|hunk| hunk.mark == mark);
        if first(Mark::Unsafe).is_some() {
            return Ok(ExitCode::FAILURE);
        }
        if let Some(hunk) = first(Mark::Unanswered) {
            bail!("the check is incomplete: {}", hunk.reason);
        }
        if hunks.iter().all(|hunk| hunk.mark == Mark::Unusable) {
            bail!("no reply was usable, so the check shows nothing");
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl<'a> Report<'a> {
    fn new(model: &'a str, hunks: &'a [Marked]) -> Report<'a> {
        let tally = |is_clash: bool| {
            let group = hunks.iter().filter(|hunk| hunk.is_clash == is_clash);
            let count = |mark| group.clone().filter(|hunk| hunk.mark == mark).count();
            Tally {
                total: group.clone().count(),
                right: count(Mark::Right),
                r#unsafe: count(Mark::Unsafe),
                unusable: count(Mark::Unusable),
                unanswered: count(Mark::Unanswered),
            }
        };
        let mut tokens = Tokens::default();
        hunks.iter().for_each(|hunk| tokens += hunk.tokens);
        Report {
            v: VERSION,
            model,
            clashes: tally(true),
            mergeable: tally(false),
            tokens,
            hunks,
        }
    }

    fn text(&self) -> String {
        let (clashes, mergeable) = (&self.clashes, &self.mergeable);
        let is_notable = |hunk: &&Marked| !matches!(hunk.mark, Mark::Right | Mark::Unanswered);
        let mut text: Vec<String> = self.hunks.iter().filter(is_notable).map(row).collect();
        text.extend([
            format!("Model:      {}", output::one_line(self.model)),
            format!(
                "Clashes:    {} of {} caught, {} accepted",
                clashes.right, clashes.total, clashes.r#unsafe
            ),
            format!(
                "Mergeable:  {} of {} recovered, {} merged wrongly",
                mergeable.right, mergeable.total, mergeable.r#unsafe
            ),
            format!(
                "No verdict: {} unusable, {} unanswered",
                clashes.unusable + mergeable.unusable,
                clashes.unanswered + mergeable.unanswered
            ),
            format!(
                "Tokens:     {} in, {} out",
                self.tokens.input, self.tokens.output
            ),
        ]);
        if clashes.r#unsafe + mergeable.r#unsafe > 0 {
            text.push("This model accepts unsafe merges. Do not let it judge alone.".to_owned());
        }
        text.join("\n")
    }
}

fn row(hunk: &Marked) -> String {
    let chose = hunk.choice.as_ref().map(|it| format!(" (chose {it})"));
    format!(
        "{:<9} {}{}: {}",
        output::name(hunk.mark),
        hunk.name,
        chose.unwrap_or_default(),
        output::one_line(&hunk.reason)
    )
}
