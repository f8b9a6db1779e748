//! `umpire schema`: the JSON Schemas of this version's messages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::PossibleValuesParser;
use umpire_contracts::schemas::ALL;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The message whose schema to print. Without one, list them
    #[arg(value_parser = PossibleValuesParser::new(ALL.iter().map(|(name, _)| *name)))]
    message: Option<String>,
    /// Write every schema into DIR
    #[arg(long, value_name = "DIR", conflicts_with = "message")]
    write: Option<PathBuf>,
}

impl Args {
    pub(crate) async fn run(self, _config: Option<&Path>) -> anyhow::Result<ExitCode> {
        for (name, schema) in ALL {
            let text = || serde_json::to_string_pretty(&schema());
            match (&self.message, &self.write) {
                (Some(wanted), _) if wanted == name => output::print(&text()?)?,
                (Some(_), _) => {}
                (None, Some(folder)) => {
                    let file = folder.join(format!("{name}.schema.json"));
                    let text = text()? + "\n";
                    let written = fs::create_dir_all(folder).and_then(|()| fs::write(&file, text));
                    written.with_context(|| format!("cannot write {}", file.display()))?;
                }
                (None, None) => output::print(name)?,
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
