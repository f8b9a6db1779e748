//! Turns the settling of an escalation into rows.

use itertools::Itertools;
use umpire_contracts::ledger::Settle;
use umpire_contracts::{Escalation, HunkReport, Label, Outcome, VERSION, Verdict};

use crate::row::way;
use crate::{Invalid, NEW_TEXT, Row, Situation, admit, tier};

/// What a request calls text that is none of the options.
pub const OTHER: &str = "other";
const PATHS_NAMED: usize = 5;

/// The hunks that Umpire left undecided. The others never tied, so they get no row.
pub fn open_hunks(outcome: &Outcome) -> impl Iterator<Item = &HunkReport> {
    (outcome.hunks.iter()).filter(|hunk| hunk.label == Label::Clash)
}

/// One row for each open hunk, or one for the whole escalation if it has none.
pub fn settle(outcome: &Outcome, request: &Settle, date: &str) -> Result<Vec<Row>, Invalid> {
    let Verdict::Escalation { escalation } = &outcome.verdict else {
        let id = &outcome.id;
        return Err(Invalid(format!(
            "{id:?} did not escalate, so there is nothing to settle"
        )));
    };
    check_hunks(outcome, request)?;
    let row = |Situation { a, b, case }, tier, chose| Row {
        v: VERSION,
        date: date.to_owned(),
        a,
        b,
        tier,
        case,
        chose,
        why: request.why.trim().to_owned(),
        by: request.by.trim().to_owned(),
        met_in: outcome.id.clone(),
        repo: Some(outcome.repo.clone()),
        mr: Some(outcome.mr.clone()),
    };
    let mut rows = Vec::new();
    for hunk in open_hunks(outcome) {
        let sides = hunk.sides.each_ref().map(String::as_str);
        let situation = Situation::of(&hunk.path, hunk.symbol.as_deref(), sides);
        let chose = situation.choice(&option(hunk, request)?);
        let surviving = hunk.options.iter().filter(|option| option.veto.is_none());
        rows.push(row(situation, tier(surviving.count()).to_owned(), chose));
    }
    if rows.is_empty() {
        let chose = request.chose.as_deref().unwrap_or_default().trim();
        let chose = if way(chose) == OTHER { NEW_TEXT } else { chose };
        let (situation, cause) = whole(escalation);
        rows.push(row(situation, cause, chose.to_owned()));
    }
    rows.iter().try_for_each(admit)?;
    Ok(rows)
}

fn check_hunks(outcome: &Outcome, request: &Settle) -> Result<(), Invalid> {
    for (index, named) in request.hunks.iter().enumerate() {
        let place = (&named.path, named.line);
        let problem = if !open_hunks(outcome).any(|hunk| (&hunk.path, hunk.line) == place) {
            let open = open_hunks(outcome).map(|hunk| format!("{}:{}", hunk.path, hunk.line));
            format!("is not one of the open hunks [{}]", open.format(", "))
        } else if (request.hunks[..index].iter()).any(|hunk| (&hunk.path, hunk.line) == place) {
            "is named twice".to_owned()
        } else {
            continue;
        };
        return Err(Invalid(format!(
            "`hunks`: {}:{} {problem}",
            place.0, place.1
        )));
    }
    Ok(())
}

/// A person may take an option that a veto struck: the row records, and decides nothing.
fn option(hunk: &HunkReport, request: &Settle) -> Result<String, Invalid> {
    let own = (request.hunks.iter()).find(|own| own.path == hunk.path && own.line == hunk.line);
    let chose = own.map(|own| &own.chose).or(request.chose.as_ref());
    let names = (hunk.options.iter().map(|option| option.name.as_str()))
        .chain(["target", "source", OTHER])
        .unique();
    match chose.map(|chose| way(chose)) {
        Some(chose) if chose == OTHER => Ok(NEW_TEXT.to_owned()),
        Some(chose) if names.clone().any(|name| name == chose) => Ok(chose),
        _ => Err(Invalid(format!(
            "`chose` for {}:{} must be one of {}",
            hunk.path,
            hunk.line,
            names.format(", ")
        ))),
    }
}

/// The situation and tier of an escalation that no hunk caused. Only paths are named, as the
/// content may be gated.
fn whole(escalation: &Escalation) -> (Situation, String) {
    let cause = serde_json::to_value(escalation.cause).unwrap_or_default();
    let cause = cause.as_str().unwrap_or_default().replace('_', " ");
    let paths = match escalation.paths.as_slice() {
        [] => "the whole merge request".to_owned(),
        paths => paths.iter().take(PATHS_NAMED).join(", "),
    };
    let situation = Situation {
        a: "the target's change".to_owned(),
        b: "the source's change".to_owned(),
        case: format!("{paths}: {cause}"),
    };
    (situation, cause)
}
