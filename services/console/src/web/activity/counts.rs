//! Outcomes, added up.

use serde::Serialize;

use crate::web::board::{Event, Kind};

#[derive(Default, Serialize)]
pub(crate) struct Counts {
    pub candidate: usize,
    escalation: usize,
    skipped: usize,
    total: usize,
    /// How many of the candidates and escalations were judged in shadow mode.
    shadow: usize,
    pub shadow_candidate: usize,
    pub tokens: u64,
}

impl<'a> FromIterator<Event<'a>> for Counts {
    fn from_iter<I: IntoIterator<Item = Event<'a>>>(events: I) -> Counts {
        let mut counts = Counts::default();
        for Event {
            of, kind, tokens, ..
        } in events
        {
            *match kind {
                Kind::Candidate => &mut counts.candidate,
                Kind::Escalation => &mut counts.escalation,
                Kind::Skipped => &mut counts.skipped,
            } += 1;
            counts.total += 1;
            counts.shadow += usize::from(of.shadow && kind != Kind::Skipped);
            counts.shadow_candidate += usize::from(of.shadow && kind == Kind::Candidate);
            counts.tokens = counts.tokens.saturating_add(tokens);
        }
        counts
    }
}
