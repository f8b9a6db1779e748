//! Finishing a merge: a person's picks and texts become a hand-back, which a worker reviews.

use std::sync::Arc;

use axum::extract::{Form, Query, State};
use axum::response::{IntoResponse, Redirect};
use umpire_contracts::{DecidedBy, HunkChoice, Resolution};
use umpire_jetstream::Refusal;
use umpire_ledger::OTHER;

use super::answers::{Prompt, pick};
use super::found::{Fields, Found, Named};
use super::hunks::{Hunk, hunks};
use super::view::{obstacle, returned, unreachable_page};
use crate::web::console::Console;
use crate::web::page::{Answer, Failure};
use crate::web::templates::survives;

/// What the ledger keeps of a name or a reason.
const LONGEST_CELL: usize = 4_000;

pub(crate) async fn finish(
    State(console): State<Arc<Console>>,
    Query(named): Query<Named>,
    Form(form): Form<Fields>,
) -> Answer {
    let found = match Found::of(&console, &named).await {
        Ok(found) => found,
        Err(failure) => return unreachable_page(failure, &form),
    };
    match hand_back(&console, &found, &form).await {
        Ok(id) => Ok(Redirect::to(&Named { id, ..named }.address()).into_response()),
        Err(prompt) => returned(&found, &form, prompt),
    }
}

/// The id of the new try.
async fn hand_back(console: &Console, found: &Found, form: &Fields) -> Result<String, Prompt> {
    let hunks = hunks(&found.outcome);
    if let Some(why) = found.closed().or_else(|| obstacle(found, &hunks)) {
        return Err(Prompt::whole(format!("Nothing was sent, as {why}.")));
    }
    let resolution = resolution(&hunks, form)?;
    let sent = (console.bus).hand_back(&console.verdicts, &found.case.verdict, resolution);
    let late = "It is sent, and no worker has reviewed it yet. Sending it again makes no new try.";
    let id = console.write(sent).await?;
    Ok(id.ok_or_else(|| Failure::from(Refusal::Unavailable(late.to_owned())))?)
}

fn resolution(hunks: &[Hunk<'_>], form: &Fields) -> Result<Resolution, Prompt> {
    let mut choices = Vec::new();
    for hunk in hunks {
        choices.extend(choice(hunk, form)?);
    }
    if choices.iter().all(|it| it.model.is_some()) {
        let text = "Every hunk stands as it did. Change one, or the result would be the same.";
        return Err(Prompt::whole(text));
    }
    let (why, by) = (cell(form, "why")?, cell(form, "by")?);
    for choice in &mut choices {
        choice.why.get_or_insert_with(|| why.clone());
    }
    // The resolution's own reason excuses whatever is lost. Picking a side drops the other in plain
    // sight, but written text can drop it by a slip, so there the person sees the findings first.
    let is_meant = form.contains_key("drop") || choices.iter().all(|it| it.text.is_none());
    Ok(Resolution {
        by,
        why: is_meant.then_some(why),
        choices,
        review: true,
        ..Resolution::default()
    })
}

/// Nothing where a rule will decide as it did.
fn choice(hunk: &Hunk<'_>, form: &Fields) -> Result<Option<HunkChoice>, Prompt> {
    let taken = hunk.taken().map(|option| option.name.as_str());
    let Some(name) = pick(form, hunk)?.or(taken) else {
        return Ok(None);
    };
    let mut choice = HunkChoice {
        path: hunk.path.to_owned(),
        line: hunk.line,
        option: name.to_owned(),
        ..HunkChoice::default()
    };
    let stands = Some(name) == taken && !hunk.is_open && !hunk.is_chosen;
    if let Some(report) = hunk.report.filter(|_| stands) {
        if !matches!(report.decided_by, DecidedBy::Model | DecidedBy::Choice) {
            return Ok(None);
        }
        choice.why = Some(report.reason.clone());
        choice.model = Some(report.model.clone().unwrap_or_default());
    } else if name == OTHER && !hunk.whole_file {
        choice.text = Some(written(hunk, form)?);
    } else {
        let option = hunk.options.iter().find(|option| option.name == name);
        let option = option.ok_or_else(|| Prompt::at(&hunk.field, "There is no such option."))?;
        if option.veto.is_some() && name.starts_with("both") {
            let text = format!("`{name}` is struck. Mend it as new text, and the review decides.");
            return Err(Prompt::at(&hunk.field, text));
        }
    }
    Ok(Some(choice))
}

fn written(hunk: &Hunk<'_>, form: &Fields) -> Result<String, Prompt> {
    let text = hunk.fitted(form.get(&hunk.text_field()).map_or("", String::as_str));
    if !survives(&text) {
        let text = "The text has a control character, or a � for bytes that are not UTF-8, and a form cannot carry those. Pick an option, or resolve it in a checkout.";
        return Err(Prompt::at(&hunk.field, text));
    }
    unless_secret(&hunk.field, text)
}

fn cell(form: &Fields, field: &str) -> Result<String, Prompt> {
    match form.get(field).map_or("", |text| text.trim()) {
        "" => Err(Prompt::at(field, "This cannot be left empty.")),
        text if text.len() > LONGEST_CELL => Err(Prompt::at(
            field,
            format!("This is over {LONGEST_CELL} bytes."),
        )),
        text => unless_secret(field, text.to_owned()),
    }
}

fn unless_secret(field: &str, text: String) -> Result<String, Prompt> {
    match umpire_gate::sensitive(text.as_bytes()) {
        Some(what) => Err(Prompt::at(
            field,
            format!("This holds {what}, so it was not sent."),
        )),
        None => Ok(text),
    }
}
