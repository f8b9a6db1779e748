//! One merge request's page, and settling it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Form, Query, State};
use axum::response::{IntoResponse, Redirect};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use umpire_contracts::ledger::{Settle, Settled, SettledHunk};
use umpire_contracts::{Outcome, VERSION, Verdict};
use umpire_jetstream::{Recorded, Refusal};

use super::console::Console;
use super::marks;
use super::page::{Answer, Failure, Format};
use super::templates::query;

/// In the query, since an id may be any text, even `..`.
#[derive(Deserialize)]
pub(super) struct Named {
    repo: String,
    id: String,
}

/// An event's standing outcome.
struct Found {
    outcome: Outcome,
    view: Value,
}

pub(super) async fn view(
    State(console): State<Arc<Console>>,
    Extension(format): Extension<Format>,
    Query(named): Query<Named>,
) -> Answer {
    let found = find(&console, &named).await?;
    match format {
        Format::Json => format.show("outcome.html", found.view),
        Format::Html => found.page(&HashMap::new(), None),
    }
}

pub(super) async fn settle_by_json(State(console): State<Arc<Console>>, body: Bytes) -> Answer {
    let request = umpire_jetstream::decode(&body).map_err(Refusal::Invalid)?;
    Ok(Json(settle(&console, &request).await?).into_response())
}

pub(super) async fn settle_by_form(
    State(console): State<Arc<Console>>,
    Query(named): Query<Named>,
    Form(form): Form<HashMap<String, String>>,
) -> Answer {
    let found = find(&console, &named).await?;
    let hunks = (found.outcome.hunks.iter().enumerate()).filter_map(|(index, hunk)| {
        Some(SettledHunk {
            path: hunk.path.clone(),
            line: hunk.line,
            chose: form.get(&format!("hunk{index}"))?.clone(),
        })
    });
    let request = Settle {
        v: VERSION,
        repo: named.repo,
        id: named.id,
        by: form.get("by").cloned().unwrap_or_default(),
        chose: form.get("chose").cloned(),
        why: form.get("why").cloned().unwrap_or_default(),
        hunks: hunks.collect(),
        compose: false,
    };
    match settle(&console, &request).await {
        Ok(_) => {
            let (repo, id) = (query(&request.repo), query(&request.id));
            Ok(Redirect::to(&format!("/outcome?repo={repo}&id={id}#settle")).into_response())
        }
        // The form comes back as it was filled in, so that nothing typed is lost.
        Err(Failure { status, error }) => {
            Ok((status, found.page(&form, Some(error))?).into_response())
        }
    }
}

async fn settle(console: &Console, request: &Settle) -> Result<Settled, Failure> {
    let settled = console.ledger.settle(request).await?;
    console.board.mark_settled(&request.repo, &request.id);
    Ok(settled)
}

async fn find(console: &Console, Named { repo, id }: &Named) -> Result<Found, Failure> {
    let (case, settlement) = tokio::try_join!(
        console.verdicts.case(repo, id),
        console.ledger.settlement(repo, id)
    )?;
    let missing = "There is no such outcome. It may still be in the queue, or have expired.";
    let case = case.ok_or_else(|| Failure::not_found(missing))?;
    let Recorded {
        outcome,
        at,
        shadow,
        ..
    } = case.verdict;
    let mut outcome = console.bus.whole(outcome).await?;
    match (case.failure, &mut outcome.verdict) {
        (Some(failure), verdict) => *verdict = failure.outcome.verdict,
        // The console shows hunks, never whole files.
        (None, Verdict::Candidate { candidate }) => {
            (candidate.bundle, candidate.files) = (None, None)
        }
        (None, _) => {}
    }
    let view = json!({
        "outcome": outcome,
        "at": at,
        "shadow": shadow,
        "passed": case.passed,
        "settlement": settlement,
    });
    Ok(Found { outcome, view })
}

impl Found {
    fn page(mut self, form: &HashMap<String, String>, error: Option<String>) -> Answer {
        let marked = (self.outcome.hunks.iter())
            .map(|hunk| marks::mark(hunk.sides.each_ref().map(String::as_str)));
        self.view["marked"] = json!(marked.collect::<Vec<_>>());
        self.view["open"] = json!(umpire_ledger::open_hunks(&self.outcome).count());
        self.view["form"] = json!(form);
        self.view["error"] = json!(error);
        Format::Html.show("outcome.html", self.view)
    }
}
