//! What a person filled in, and what they are asked when it will not do.

use axum::http::StatusCode;
use serde::Serialize;
use umpire_ledger::OTHER;

use super::found::{Fields, Found};
use super::hunks::Hunk;
use crate::web::page::Failure;

/// Why a form came back.
#[derive(Serialize)]
pub(super) struct Prompt {
    #[serde(skip)]
    pub status: StatusCode,
    /// The field at fault, if one is.
    field: Option<String>,
    text: String,
}

impl Prompt {
    pub(super) fn at(field: &str, text: impl Into<String>) -> Prompt {
        Prompt {
            field: Some(field.to_owned()),
            ..Prompt::whole(text)
        }
    }

    pub(super) fn whole(text: impl Into<String>) -> Prompt {
        Prompt {
            status: StatusCode::BAD_REQUEST,
            field: None,
            text: text.into(),
        }
    }
}

impl From<Failure> for Prompt {
    fn from(Failure { status, error }: Failure) -> Prompt {
        Prompt {
            status,
            ..Prompt::whole(error)
        }
    }
}

/// The form as it first stands. After a refusal, that is as it was sent.
pub(super) fn initial(found: &Found, hunks: &[Hunk<'_>]) -> Fields {
    let mut fields = Fields::new();
    for hunk in hunks {
        let Some(taken) = hunk.taken() else { continue };
        fields.insert(hunk.field.clone(), taken.name.clone());
        if taken.name == OTHER {
            fields.insert(hunk.text_field(), taken.text.clone());
        }
    }
    if let Some(report) = hunks
        .iter()
        .find(|it| it.is_chosen)
        .and_then(|it| it.report)
    {
        let by = found
            .case
            .verdict
            .origin
            .as_ref()
            .and_then(|it| it.resolved_by.clone());
        fields.extend(by.map(|by| ("by".to_owned(), by)));
        fields.insert("why".to_owned(), report.reason.clone());
    }
    fields
}

/// The option picked for a hunk. Writing its text is a pick too.
pub(super) fn pick<'a>(form: &'a Fields, hunk: &Hunk<'_>) -> Result<Option<&'a str>, Prompt> {
    let has_text = form
        .get(&hunk.text_field())
        .is_some_and(|it| !it.is_empty());
    match form
        .get(&hunk.field)
        .map(String::as_str)
        .or(has_text.then_some(OTHER))
    {
        None if hunk.is_open && !hunk.options.is_empty() => {
            let names = hunk
                .options
                .iter()
                .map(|it| &*it.name)
                .filter(|&it| it != OTHER);
            let names = Vec::from_iter(names).join(", ");
            let or = if hunk.whole_file { "" } else { ", or new text" };
            let text = format!("This conflict needs a choice. It must be one of {names}{or}.");
            Err(Prompt::at(&hunk.field, text))
        }
        picked => Ok(picked),
    }
}
