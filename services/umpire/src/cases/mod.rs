//! Recorded merges. A case is a folder that holds an event, the model's answers and the outcome
//! to expect. It holds no prompt and no rule's sentence, so that rewording them breaks no case.

mod expected;
mod files;
mod record;
mod recording;
mod script;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use umpire_adjudicator::ask::{Asker, Prompts};
use umpire_adjudicator::{Adjudicator, Delivery, Request, Settings};
use umpire_contracts::{ConflictEvent, Outcome};
use umpire_git::Temporary;
use umpire_model::{BudgetConfig, MemoryBudget};

pub(crate) use expected::Expected;
pub(crate) use record::Recorder;
pub(crate) use recording::Recording;

use crate::config::{Config, parse_toml};
use crate::{model_setup, text_file, wiring};
use files::Files;
use script::{Answers, Script};

pub(crate) const EVENT: &str = "event.json";
pub(crate) const REPOSITORY: &str = "repository.toml";
const ANSWERS: &str = "answers.toml";
pub(crate) const EXPECTED: &str = "expected.toml";

/// What goes into a replay.
pub(crate) struct Case {
    event: ConflictEvent,
    /// Nothing for an inline event, which carries its own.
    files: Option<Files>,
    answers: Answers,
}

/// Runs cases under the configured gate, limits and prompts, and never the configured model.
pub(crate) struct Player {
    settings: Arc<Settings>,
    prompts: Prompts,
}

/// What came out of a replay.
pub(crate) struct Played {
    pub(crate) outcome: Outcome,
    /// The part of the outcome that a case can expect.
    pub(crate) found: Expected,
    /// What the model was shown.
    questions: Vec<String>,
}

/// The version of a case's files. Only 1 can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl Case {
    pub(crate) fn read(folder: &Path) -> anyhow::Result<Case> {
        let path = folder.join(EVENT);
        let event = match path.exists() {
            true => umpire_bus::decode(text_file::read(&path)?.as_bytes())
                .map_err(|why| anyhow!("{}: {why}", path.display()))?,
            false => wiring::event("local", "case"),
        };
        let files = event
            .files
            .is_none()
            .then(|| read_toml(&folder.join(REPOSITORY)));
        let answers = folder.join(ANSWERS);
        let answers = answers.exists().then(|| read_toml(&answers));
        Ok(Case {
            files: files.transpose()?,
            answers: answers.transpose()?.unwrap_or_default(),
            event,
        })
    }
}

impl Player {
    pub(crate) fn new(config: &Config, settings: Arc<Settings>) -> anyhow::Result<Player> {
        Ok(Player {
            settings,
            prompts: model_setup::prompts(config)?,
        })
    }

    pub(crate) async fn play(&self, case: &Case) -> anyhow::Result<Played> {
        let workplace = self.settings.workplace();
        let trees = case.files.as_ref().map(Files::trees).transpose()?;
        let (repository, commits) = tokio::task::spawn_blocking(move || {
            let repository = Temporary::empty(&workplace)?;
            let commits = trees
                .map(|trees| repository.commit_sides(trees))
                .transpose();
            anyhow::Ok((repository, commits.context(REPOSITORY)?))
        })
        .await??;
        let mut event = case.event.clone();
        if let Some(commits) = commits {
            event.target.commit = Some(commits.target.to_string());
            event.source.commit = Some(commits.source.to_string());
        }
        Adjudicator::check(&event).map_err(|why| anyhow!("{EVENT}: {why}"))?;
        let script = Arc::new(Script::new(&case.answers));
        let adjudicator = Adjudicator {
            settings: self.settings.clone(),
            repositories: Arc::new(repository.repository().clone()),
            budget: Arc::new(MemoryBudget::new(BudgetConfig::default())),
            asker: Some(Asker::new(self.prompts.clone(), script.clone())),
        };
        let request = Request {
            delivery: Delivery::Objects,
            ..Request::default()
        };
        let outcome = adjudicator.judge(&event, request).await;
        let settings = self.settings.clone();
        tokio::task::spawn_blocking(move || {
            let found = Expected::of(&outcome, repository.repository(), &settings)?;
            Ok(Played {
                outcome,
                found,
                questions: script.questions(),
            })
        })
        .await?
    }
}

impl TryFrom<u32> for Version {
    type Error = anyhow::Error;

    fn try_from(v: u32) -> anyhow::Result<Version> {
        ensure!(v == 1, "it is {v}, and only 1 is known");
        Ok(Version)
    }
}

impl From<Version> for u32 {
    fn from(Version: Version) -> u32 {
        1
    }
}

fn read_toml<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    // A case's own carriage returns are escaped, so these come from an editor or a checkout.
    let text = text_file::read(path)?.replace("\r\n", "\n");
    parse_toml(&text, &text_file::name(path))
}
