//! Work sessions and their collisions, which the console asks the radar for like any client.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Form, Query, State};
use axum::response::{IntoResponse, Redirect};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::json;
use umpire_contracts::VERSION;
use umpire_contracts::radar::{Act, ActReply, Action, Look, View};
use umpire_jetstream::{Bus, Refusal};

use super::console::Console;
use super::page::{Answer, Failure, Format, Paged, Paging};
use super::templates::query;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub(super) struct Named {
    repo: String,
    id: String,
}

/// What a button acts on.
#[derive(Deserialize)]
pub(super) struct Subject {
    repo: String,
    collision: Option<String>,
    session: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Pressed {
    action: Action,
}

/// Everything, or one collision.
pub(super) async fn look(bus: &Bus, only: Option<Named>) -> Result<View, Failure> {
    let (repo, collision) = only.map(|named| (named.repo, named.id)).unzip();
    let look = Look {
        v: VERSION,
        repo,
        collision,
    };
    let view = tokio::time::timeout(PATIENCE, bus.ask("radar.view", &look)).await;
    Ok(view.map_err(|_| Refusal::Unavailable("the radar does not answer".to_owned()))??)
}

pub(super) async fn sessions(
    State(console): State<Arc<Console>>,
    Extension(format): Extension<Format>,
    Query(Paging { page }): Query<Paging>,
) -> Answer {
    let view = look(&console.bus, None).await?;
    let view = json!({
        "sessions": view.sessions,
        "collisions": Paged::of(view.collisions, page, |collision| collision),
        "omitted": view.omitted,
    });
    format.show("sessions.html", view)
}

pub(super) async fn collision(
    State(console): State<Arc<Console>>,
    Extension(format): Extension<Format>,
    Query(named): Query<Named>,
) -> Answer {
    let view = look(&console.bus, Some(named)).await?;
    let collision = view.collisions.first();
    let collision = collision.ok_or_else(|| Failure::not_found("There is no such collision."))?;
    let [source, affected] = [&collision.source_session, &collision.affected_session]
        .map(|name| view.sessions.iter().find(|live| live.session == *name));
    let view = json!({"collision": collision, "source": source, "affected": affected});
    format.show("collision.html", view)
}

pub(super) async fn act_by_json(State(console): State<Arc<Console>>, body: Bytes) -> Answer {
    let act: Act = umpire_jetstream::decode(&body).map_err(Refusal::Invalid)?;
    Ok(Json(console.bus.ask::<ActReply>("radar.act", &act).await?).into_response())
}

pub(super) async fn act_by_form(
    State(console): State<Arc<Console>>,
    Query(subject): Query<Subject>,
    Form(Pressed { action }): Form<Pressed>,
) -> Answer {
    let back = match &subject.collision {
        Some(id) => format!("/collision?repo={}&id={}", query(&subject.repo), query(id)),
        None => "/sessions".to_owned(),
    };
    let act = Act {
        v: VERSION,
        repo: subject.repo,
        action,
        collision: subject.collision,
        session: subject.session,
        revision: None,
    };
    console.bus.ask::<ActReply>("radar.act", &act).await?;
    Ok(Redirect::to(&back).into_response())
}
