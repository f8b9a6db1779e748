//! Takes an event through steps 1 to 9.

use std::sync::Arc;

use umpire_contracts::{
    Candidate, Cause, ConflictEvent, Escalation, Outcome, Parent, Side, Skipped, Verdict,
};
use umpire_model::Budget;

use crate::ask::Asker;
use crate::docket::Docket;
use crate::off_thread::off_thread;
use crate::reports;
use crate::request::{Repositories, Request};
use crate::settings::Settings;
use crate::steps::{admit, free, model, propose};
use crate::stop::Stop;
use crate::view::{InlineView, RepositoryView, UNCHECKED, View};

pub struct Adjudicator {
    pub settings: Arc<Settings>,
    pub repositories: Arc<dyn Repositories>,
    pub budget: Arc<dyn Budget>,
    /// Without one, rules still decide and the rest escalates.
    pub asker: Option<Asker>,
}

/// A merge that has been through the free steps.
struct Case {
    view: Arc<dyn View>,
    docket: Docket,
}

impl Adjudicator {
    /// Why the event is malformed, in words that quote none of its content.
    pub fn check(event: &ConflictEvent) -> Result<(), String> {
        admit::check(event)
    }

    /// Words an escalation that the caller raises. A detail that holds a secret is withheld.
    pub fn escalation(cause: Cause, detail: String) -> Escalation {
        Stop::new(cause, detail).into()
    }

    /// The verdict on an event. Whatever goes wrong is an escalation that names the cause.
    pub async fn judge(&self, event: &ConflictEvent, request: Request) -> Outcome {
        match self.examine(event, request).await {
            Ok(case) => self.finish(event, case).await,
            Err(verdict) => outcome(event, *verdict),
        }
    }

    /// As [`Adjudicator::judge`], but nothing if it would take the model.
    pub async fn without_model(&self, event: &ConflictEvent, request: Request) -> Option<Outcome> {
        match self.examine(event, request).await {
            Ok(case) if self.asker.is_some() && case.docket.needs_model() => None,
            Ok(case) => Some(self.finish(event, case).await),
            Err(verdict) => Some(outcome(event, *verdict)),
        }
    }

    /// Steps 1 to 6.
    async fn examine(&self, event: &ConflictEvent, request: Request) -> Result<Case, Box<Verdict>> {
        if let Some(reason) = admit::skip(event) {
            let reason = reason.to_owned();
            let skipped = Skipped { reason };
            return Err(Box::new(Verdict::Skipped { skipped }));
        }
        let examined = async {
            admit::no_loop(request, &self.settings.judge)?;
            admit::solvent(&*self.budget, &admit::account(event)).await?;
            let (settings, repositories) = (self.settings.clone(), self.repositories.clone());
            let event = event.clone();
            off_thread(move || {
                let view = view(&event, &settings, &*repositories, request)?;
                let docket = free::decide(&*view, &settings)?;
                Ok(Case { view, docket })
            })
            .await
        };
        examined.await.map_err(|stop| Box::new(verdict(Err(stop))))
    }

    /// Steps 7 to 9.
    async fn finish(&self, event: &ConflictEvent, Case { view, mut docket }: Case) -> Outcome {
        let mut warnings = Vec::new();
        let asked = match docket.unobstructed() {
            Ok(()) => {
                model::ask(
                    self.asker.as_ref(),
                    event,
                    &view,
                    &mut docket,
                    &mut warnings,
                )
                .await
            }
            obstructed => obstructed,
        };
        let hunks = reports::decided(&docket);
        let settings = self.settings.clone();
        let concluded = off_thread(move || {
            let decided = asked.and_then(|()| free::compose(&*view, &mut docket, &settings));
            let open = reports::open(&docket);
            let propose = |()| propose::candidate(&*view, docket, &settings.limits);
            Ok((decided.and_then(propose), open))
        });
        let (candidate, open) = (concluded.await).unwrap_or_else(|stop| (Err(stop), Vec::new()));
        let mut outcome = outcome(event, verdict(candidate));
        hunks.iter().for_each(|hunk| outcome.tokens += hunk.tokens);
        warnings.sort();
        warnings.dedup();
        Outcome {
            hunks,
            open,
            warnings,
            ..outcome
        }
    }
}

/// Step 2: only a merge that passes the gate has a view.
fn view(
    event: &ConflictEvent,
    settings: &Settings,
    repositories: &dyn Repositories,
    request: Request,
) -> Result<Arc<dyn View>, Stop> {
    let gate = settings.gate_for(&event.repo);
    if let (Some(files), Some(changed)) = (&event.files, &event.changed_paths) {
        return Ok(Arc::new(InlineView::open(files, changed, gate, settings)?));
    }
    let unavailable = |detail| Stop::new(Cause::RepositoryUnavailable, detail);
    let commit = |side| admit::commit(event, side).map_err(unavailable);
    let commits = [commit(Side::Target)?, commit(Side::Source)?];
    let repository = (repositories.open(&event.repo, &commits)).map_err(unavailable)?;
    let view = RepositoryView::open(&repository, commits, gate, settings, request)?;
    Ok(Arc::new(view))
}

fn verdict(candidate: Result<Candidate, Stop>) -> Verdict {
    match candidate {
        Ok(candidate) => Verdict::Candidate { candidate },
        Err(stop) => Verdict::Escalation {
            escalation: stop.into(),
        },
    }
}

fn outcome(event: &ConflictEvent, verdict: Verdict) -> Outcome {
    let shown = |intent: &String| match umpire_gate::sensitive(intent.as_bytes()) {
        Some(what) => format!("(withheld, as it holds {what})"),
        None => intent.clone(),
    };
    let echo = |parent: &Parent| Parent {
        intent: parent.intent.as_ref().map(shown),
        ..parent.clone()
    };
    let unchecked = event.files.iter().flat_map(|_| UNCHECKED);
    Outcome {
        target: echo(&event.target),
        source: echo(&event.source),
        unchecked: unchecked.map(str::to_owned).collect(),
        ..Outcome::of(event, verdict)
    }
}
