//! Rows for what someone chose or dropped in a resolution of their own.

use itertools::Itertools;
use umpire_contracts::{DecidedBy, FindingKind, Outcome, Resolution, Side, VERSION};

use crate::Row;
use crate::row::kept_by;
use crate::settle::recorded;
use crate::situation::{Situation, tier};

/// The tier of a row that a review asked for.
const REVIEW: &str = "review";

/// A row for each hunk that was chosen with a reason, and for each file in which a side's change
/// was dropped with one.
pub fn decisions(outcome: &Outcome, resolution: &Resolution, date: &str) -> Vec<Row> {
    let row = |Situation { a, b, case }, tier: &str, chose, why: &str| Row {
        v: VERSION,
        date: date.to_owned(),
        a,
        b,
        tier: tier.to_owned(),
        case,
        chose,
        why: why.to_owned(),
        by: resolution.by.trim().to_owned(),
        met_in: outcome.id.clone(),
        repo: Some(outcome.repo.clone()),
        mr: Some(outcome.mr.clone()),
        kept: None,
    };
    let own = || resolution.choices.iter().filter(|it| it.model.is_none());
    let chosen = own().filter_map(|choice| {
        let mut hunks = outcome.hunks.iter();
        let hunk = hunks.find(|it| (&it.path, it.line) == (&choice.path, choice.line))?;
        let why =
            (resolution.reason(Some(choice))).filter(|_| hunk.decided_by == DecidedBy::Choice)?;
        let sides = hunk.sides.each_ref().map(String::as_str);
        let situation = Situation::of(&hunk.path, hunk.symbol.as_deref(), sides);
        let chose = situation.choice(recorded(&hunk.choice));
        let surviving = hunk.options.iter().filter(|option| option.veto.is_none());
        Some(Row {
            kept: kept_by(&hunk.choice, &hunk.options),
            ..row(situation, tier(surviving.count()), chose, why)
        })
    });
    let lost = (outcome.findings.iter().flatten()).filter(|it| it.kind == FindingKind::Lost);
    let lost = lost.filter_map(|it| Some((&it.path, it.side?))).unique();
    // A hunk's own row already tells of a side that was dropped by name.
    let is_named =
        |path: &String, kept: Side| own().any(|it| it.path == *path && it.option == kept.as_str());
    let lost = lost.filter(|(path, side)| !is_named(path, side.other()));
    let dropped = lost.filter_map(|(path, side)| {
        let situation = Situation::whole(format!("{path}: lost in a resolution"));
        let chose = format!("without the {side}'s change");
        Some(row(situation, REVIEW, chose, resolution.reason(None)?))
    });
    chosen.chain(dropped).collect()
}
