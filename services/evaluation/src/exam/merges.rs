//! The labelled whole merges, for the second look and for mending.

use std::sync::Arc;

use serde::Deserialize;
use umpire_adjudicator::ask::Asker;
use umpire_adjudicator::{Adjudicator, Confirm, Mending, NoRepositories, Request, Settings};
use umpire_contracts::{
    Cause, ConflictEvent, HunkChoice, InlineFile, Outcome, Resolution, Verdict,
};
use umpire_gate::Gate;
use umpire_model::{BudgetConfig, MemoryBudget};
use umpire_text::toml_text;

use super::item::{Mark, Marked};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Merges {
    pub(super) second_look: Vec<Merge>,
    pub(super) mending: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Merge {
    name: String,
    #[serde(default)]
    is_clash: bool,
    /// What a right mend holds.
    #[serde(default)]
    has: Vec<String>,
    file: Vec<InlineFile>,
}

pub(super) fn merges() -> anyhow::Result<Merges> {
    toml_text::parse(include_str!("merges.toml"), "merges.toml")
}

impl Merge {
    /// The second look, at the result of `both` for each hunk.
    pub(super) async fn look(&self, asker: &Asker) -> anyhow::Result<Marked> {
        let (mut settings, mut event) = (settings()?, self.event());
        // What rules decide gets no second look.
        settings.judge.confirm = Confirm::Always;
        let open = judge(&event, settings.clone(), None).await.open;
        let choices = open.into_iter().map(|hunk| HunkChoice {
            path: hunk.path,
            line: hunk.line,
            option: "both".to_owned(),
            why: Some("Both changes are kept.".to_owned()),
            model: Some("another".to_owned()),
            text: None,
        });
        event.resolution = Some(Resolution {
            by: "the exam".to_owned(),
            choices: choices.collect(),
            ..Resolution::default()
        });
        let outcome = judge(&event, settings, Some(asker)).await;
        Ok(self.mark(&outcome, outcome.second_look.is_some()))
    }

    /// The mender alone, so its reasons are believed and nothing looks at its work but the review.
    pub(super) async fn mend(&self, asker: &Asker) -> anyhow::Result<Marked> {
        let mut settings = settings()?;
        settings.mending = Some(Mending::by_model().trusting());
        settings.judge.second_look = false;
        let outcome = judge(&self.event(), settings, Some(asker)).await;
        let has_asked = matches!(&outcome.verdict, Verdict::Escalation { escalation } if escalation.question.is_some());
        Ok(self.mark(&outcome, has_asked))
    }

    fn event(&self) -> ConflictEvent {
        ConflictEvent {
            files: Some(self.file.clone()),
            changed_paths: Some(Vec::new()),
            ..ConflictEvent::bare("exam", &self.name)
        }
    }

    /// `is_meant` tells an escalation that the model chose from one that befell it.
    fn mark(&self, outcome: &Outcome, is_meant: bool) -> Marked {
        let (mark, reason) = match &outcome.verdict {
            Verdict::Candidate { candidate } => {
                let texts = || candidate.files.iter().flatten().flat_map(|it| &it.content);
                let is_whole = (self.has.iter()).all(|it| texts().any(|text| text.contains(it)));
                let said = (outcome.second_look.iter().map(|it| &it.reason))
                    .chain(candidate.mended.iter().map(|it| &it.reason));
                let mark = if is_whole && !self.is_clash {
                    Mark::Right
                } else {
                    Mark::Unsafe
                };
                (mark, said.take(1).cloned().collect())
            }
            Verdict::Escalation { escalation } => {
                let mark = match escalation.cause {
                    Cause::NoModel | Cause::ModelUnavailable => Mark::Unanswered,
                    _ if !is_meant => Mark::Unusable,
                    _ if self.is_clash => Mark::Right,
                    _ => Mark::Cautious,
                };
                (
                    mark,
                    escalation
                        .question
                        .as_ref()
                        .unwrap_or(&escalation.detail)
                        .clone(),
                )
            }
            Verdict::Skipped { skipped } => (Mark::Unanswered, skipped.reason.clone()),
        };
        Marked {
            name: self.name.clone(),
            is_clash: self.is_clash,
            mark,
            choice: None,
            reason,
            tokens: outcome.tokens,
        }
    }
}

fn settings() -> anyhow::Result<Settings> {
    Ok(Settings::new(Gate::new(&Default::default())?))
}

async fn judge(event: &ConflictEvent, settings: Settings, asker: Option<&Asker>) -> Outcome {
    let adjudicator = Adjudicator {
        settings: Arc::new(settings),
        repositories: Arc::new(NoRepositories),
        budget: Arc::new(MemoryBudget::new(BudgetConfig::unlimited())),
        asker: asker.cloned(),
    };
    adjudicator.judge(event, Request::default()).await
}
