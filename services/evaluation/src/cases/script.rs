//! A case's answers, and the model that gives them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use umpire_contracts::{Cause, DecidedBy, Label, Outcome, Verdict};
use umpire_model::{Account, Model, ModelError, Prompt, Response};

use super::format::Version;

/// In the order that the model is asked.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Answers {
    v: Version,
    /// Who gave them.
    model: Option<String>,
    #[serde(default, rename = "answer")]
    answers: Vec<Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    reason: String,
    label: Label,
    choice: String,
}

pub(super) struct Script {
    answers: Vec<Answer>,
    questions: Mutex<Vec<String>>,
}

impl Answers {
    /// The replies behind an outcome. One that was of no use is kept as one with no reason.
    pub(super) fn of(outcome: &Outcome) -> Answers {
        let asked = || outcome.hunks.iter().filter(|hunk| hunk.model.is_some());
        let is_uncertain = matches!(&outcome.verdict, Verdict::Escalation { escalation } if escalation.cause == Cause::Uncertain);
        let answered = asked().filter(|hunk| hunk.decided_by == DecidedBy::Model || is_uncertain);
        let answers = answered.map(|hunk| Answer {
            reason: match hunk.decided_by {
                DecidedBy::Model => hunk.reason.clone(),
                _ => String::new(),
            },
            label: hunk.label,
            choice: hunk.choice.clone(),
        });
        Answers {
            v: Version,
            model: asked().find_map(|hunk| hunk.model.clone()),
            answers: answers.collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.answers.is_empty()
    }
}

impl Script {
    pub(super) fn new(answers: &Answers) -> Script {
        Script {
            answers: answers.answers.clone(),
            questions: Mutex::default(),
        }
    }

    pub(super) fn questions(&self) -> Vec<String> {
        self.asked().clone()
    }

    fn asked(&self) -> MutexGuard<'_, Vec<String>> {
        self.questions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Model for Script {
    fn name(&self) -> &str {
        "recorded"
    }

    async fn complete(&self, prompt: &Prompt, _: &Account) -> Response {
        let mut asked = self.asked();
        let next = self.answers.get(asked.len());
        asked.push(prompt.user.clone());
        // Past the last answer the pipeline goes on as it does with no model.
        let answer = next.ok_or(ModelError::Deferred);
        Response::free(answer.map(|answer| serde_json::json!(answer).to_string()))
    }
}
