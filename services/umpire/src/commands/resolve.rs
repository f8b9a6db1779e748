//! `umpire resolve`: the worker's pipeline on two commits, with no queue.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use umpire_adjudicator::{Adjudicator, Delivery, Request};
use umpire_contracts::{ConflictEvent, Parent, VERSION, Verdict};
use umpire_git::{ObjectId, Repository};
use umpire_model::MemoryBudget;

use crate::config::Config;
use crate::model_setup::{self, ModelFlags};
use crate::service::{Format, lines};
use crate::{report, wiring};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repository, which may be bare
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The branch merged into
    #[arg(long, value_name = "REV")]
    target: String,
    /// The merge request
    #[arg(long, value_name = "REV")]
    source: String,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let config = Config::load(config)?;
        let repository = Repository::open(&self.repo)
            .with_context(|| format!("cannot open the repository at {}", self.repo.display()))?;
        let [target, source] = repository.commits([&self.target, &self.source])?;
        let event = ConflictEvent {
            v: VERSION,
            id: format!("{}-{}", target.short(), source.short()),
            repo: wiring::repo_name(&config, &self.repo),
            mr: self.source.clone(),
            status: "conflicted".to_owned(),
            convoy: None,
            target: parent(&target, &self.target),
            source: parent(&source, &self.source),
            files: None,
            changed_paths: None,
        };
        let budget = Arc::new(MemoryBudget::new(config.budget.clone()));
        let adjudicator = Adjudicator {
            settings: Arc::new(wiring::settings(&config)?),
            repositories: Arc::new(repository),
            asker: model_setup::asker(&config, &self.model, budget.clone(), None)?,
            budget,
        };
        let request = Request {
            delivery: Delivery::Objects,
            ..Request::default()
        };
        let outcome = adjudicator.judge(&event, request).await;
        let commit = match &outcome.verdict {
            Verdict::Candidate { candidate } => candidate.commit.as_ref(),
            _ => None,
        };
        match self.format {
            Format::Json => lines::print(&serde_json::to_string(&outcome)?)?,
            Format::Text => {
                report::print(&outcome)?;
                if let Some(commit) = commit {
                    lines::print(&format!(
                        "  It is untested. To check it out: git switch --detach {commit}"
                    ))?;
                }
            }
        }
        Ok(commit.map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS))
    }
}

fn parent(commit: &ObjectId, revision: &str) -> Parent {
    Parent {
        commit: Some(commit.to_string()),
        branch: (!commit.as_str().starts_with(revision)).then(|| revision.to_owned()),
        ..Parent::default()
    }
}
