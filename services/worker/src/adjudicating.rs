//! The adjudicator, in the shape that the worker asks for.

use async_trait::async_trait;
use umpire_adjudicator::{Adjudicator, Delivery, Request};
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome};

use crate::{Judge, Past, Recording};

pub struct QueueJudge {
    pub adjudicator: Adjudicator,
    pub model_calls: usize,
    pub recording: Option<Recording>,
}

impl QueueJudge {
    fn recorded(&self, event: &ConflictEvent, outcome: Outcome) -> Outcome {
        if let Some(recording) = &self.recording {
            recording.add(event, &outcome);
        }
        outcome
    }
}

#[async_trait]
impl Judge for QueueJudge {
    fn check(&self, event: &ConflictEvent) -> Result<(), String> {
        Adjudicator::check(event)
    }

    async fn without_model(&self, event: &ConflictEvent, past: &Past) -> Option<Outcome> {
        let outcome = self.adjudicator.without_model(event, request(past)).await?;
        Some(self.recorded(event, outcome))
    }

    async fn with_model(&self, event: &ConflictEvent, past: &Past) -> Outcome {
        self.recorded(event, self.adjudicator.judge(event, request(past)).await)
    }

    fn escalation(&self, cause: Cause, detail: String) -> Escalation {
        Adjudicator::escalation(cause, detail)
    }

    fn model_calls(&self) -> usize {
        self.model_calls
    }
}

fn request(past: &Past) -> Request {
    Request {
        picked: false,
        earlier_candidates: past.candidates,
        failed_before: past.failed,
        delivery: Delivery::Bundle,
    }
}
