//! The adjudicator, in the shape that the worker asks for.

use async_trait::async_trait;
use umpire_adjudicator::{Adjudicator, Delivery, Request};
use umpire_bus::{Judge, Past};
use umpire_contracts::{Cause, ConflictEvent, Escalation, Outcome};

pub(crate) struct QueueJudge {
    pub(crate) adjudicator: Adjudicator,
    pub(crate) model_calls: usize,
}

#[async_trait]
impl Judge for QueueJudge {
    fn check(&self, event: &ConflictEvent) -> Result<(), String> {
        Adjudicator::check(event)
    }

    async fn without_model(&self, event: &ConflictEvent, past: &Past) -> Option<Outcome> {
        self.adjudicator.without_model(event, request(past)).await
    }

    async fn with_model(&self, event: &ConflictEvent, past: &Past) -> Outcome {
        self.adjudicator.judge(event, request(past)).await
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
