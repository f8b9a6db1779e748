//! `umpire claims`: do two owners claim one path?

mod folder;
mod output;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use umpire_collisions::claims::{self, Layout};
use umpire_gate::POLICY_FILE;
use umpire_text::text_file;

use crate::output::Format;
use folder::Folder;
use output::Findings;

/// Either one skips the check. The second is the name that Red Bear OS builds already set.
const BYPASSES: [&str; 2] = ["UMPIRE_SKIP_CLAIMS", "REDBEAR_SKIP_COLLISION_CHECK"];

#[derive(clap::Args)]
#[command(after_help = "UMPIRE_SKIP_CLAIMS=1 skips the check.")]
pub(crate) struct Args {
    /// The folder to check; `[claims]` in its .umpire.toml says where the claims are
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Exit 1 on a collision, and 2 if a manifest cannot be read
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Args {
    pub(crate) async fn run(self, _config: Option<&Path>) -> anyhow::Result<ExitCode> {
        if let Some(variable) = BYPASSES.into_iter().find(|name| is_on(name)) {
            match self.format {
                Format::Text => println!("Skipped the check of path claims: {variable} is set."),
                Format::Json => output::print_skipped(variable)?,
            }
            return Ok(ExitCode::SUCCESS);
        }
        let folder = Folder::open(&self.root)?;
        let layout = layout(&self.root.join(POLICY_FILE))?;
        let gathered = claims::gather(&layout, &folder);
        let report = claims::check(&layout, &gathered.claims);
        let findings = Findings {
            layout: &layout,
            gathered: &gathered,
            report: &report,
            strict: self.strict,
        };
        match self.format {
            Format::Text => findings.print_text()?,
            Format::Json => findings.print_json()?,
        }
        findings.print_gaps();
        if !self.strict {
            return Ok(ExitCode::SUCCESS);
        }
        if !report.collisions.is_empty() {
            return Ok(ExitCode::FAILURE);
        }
        ensure!(
            gathered.problems.is_empty() && !report.truncated,
            "some claims were not checked, so a collision may be hidden"
        );
        Ok(ExitCode::SUCCESS)
    }
}

fn layout(file: &Path) -> anyhow::Result<Layout> {
    if !file.exists() {
        return Ok(Layout::default());
    }
    let layout = Layout::parse(&text_file::read(file)?);
    let layout = layout.with_context(|| format!("cannot use {}", file.display()))?;
    Ok(layout.unwrap_or_default())
}

fn is_on(variable: &str) -> bool {
    let value = std::env::var(variable).unwrap_or_default().to_lowercase();
    matches!(value.trim(), "1" | "true" | "yes" | "on")
}
