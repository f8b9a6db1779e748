//! One set of data, sent as a page or as JSON.

use axum::Json;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;
use umpire_contracts::VERSION;
use umpire_contracts::service::RequestError;
use umpire_jetstream::Refusal;

use super::templates;

const PER_PAGE: usize = 50;

pub(super) type Answer = Result<Response, Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Html,
    Json,
}

/// Why a request was not served, in a sentence for the person who made it.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub status: StatusCode,
    pub error: String,
}

#[derive(Deserialize)]
pub(super) struct Paging {
    pub page: Option<usize>,
}

/// One page of a long list.
#[derive(Serialize)]
pub(super) struct Paged<T> {
    #[serde(flatten)]
    place: Place,
    items: Vec<T>,
}

#[derive(Serialize)]
pub(super) struct Place {
    total: usize,
    /// From 1.
    page: usize,
    pages: usize,
}

#[derive(Serialize)]
struct Versioned<T> {
    v: u32,
    #[serde(flatten)]
    view: T,
}

impl Format {
    pub(super) fn show(self, template: &str, view: impl Serialize) -> Answer {
        let view = Versioned { v: VERSION, view };
        if self == Format::Json {
            return Ok(Json(view).into_response());
        }
        let html = templates::render(template, &view).map_err(|error| {
            tracing::error!(?error, template, "cannot make a page");
            Failure {
                status: StatusCode::INTERNAL_SERVER_ERROR,
                error: "The page could not be made; the worker's log says why.".to_owned(),
            }
        })?;
        Ok(Html(html).into_response())
    }
}

impl<T> Paged<T> {
    /// Only the items on the page are turned into what is shown.
    pub(super) fn of<S>(all: Vec<S>, page: Option<usize>, show: impl FnMut(S) -> T) -> Paged<T> {
        let total = all.len();
        let pages = total.div_ceil(PER_PAGE).max(1);
        let page = page.unwrap_or(1).clamp(1, pages);
        let items = all.into_iter().skip((page - 1) * PER_PAGE).take(PER_PAGE);
        Paged {
            place: Place { total, page, pages },
            items: items.map(show).collect(),
        }
    }

    pub(super) fn split(self) -> (Vec<T>, Place) {
        (self.items, self.place)
    }
}

impl Failure {
    pub(super) fn not_found(error: &str) -> Failure {
        Failure {
            status: StatusCode::NOT_FOUND,
            error: error.to_owned(),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        let (status, error) = match refusal {
            Refusal::Invalid(error) => (StatusCode::BAD_REQUEST, error),
            Refusal::Unavailable(error) => (StatusCode::SERVICE_UNAVAILABLE, error),
        };
        Failure { status, error }
    }
}

impl From<umpire_jetstream::Error> for Failure {
    fn from(error: umpire_jetstream::Error) -> Failure {
        Refusal::from(error).into()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let body = Json(RequestError {
            v: VERSION,
            code: self.status.as_u16(),
            error: self.error.clone(),
        });
        (self.status, axum::Extension(self), body).into_response()
    }
}

/// Gives every failure one shape: JSON under `/api`, and a page elsewhere.
pub(super) async fn explain_failure(request: Request, next: Next) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let mut response = next.run(request).await;
    let status = response.status();
    let is_plain = (response.headers().get(CONTENT_TYPE))
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/plain"));
    let error = match response.extensions_mut().remove::<Failure>() {
        Some(failure) => failure.error,
        // This is how axum refuses a query or a form that it cannot read.
        None if status.is_client_error() && is_plain => {
            let text = axum::body::to_bytes(response.into_body(), usize::MAX).await;
            String::from_utf8_lossy(&text.unwrap_or_default()).into_owned()
        }
        None => return response,
    };
    if is_api {
        return Failure { status, error }.into_response();
    }
    let view = json!({"title": status.canonical_reason(), "error": error});
    (status, Format::Html.show("failure.html", view)).into_response()
}
