//! Step 9: all or escalate.

use umpire_contracts::{Candidate, Resolution};

use super::checks;
use crate::docket::Docket;
use crate::settings::Limits;
use crate::stop::Stop;
use crate::view::View;

/// Nothing leaves the view unless every file is resolved and the whole tree passes its checks.
pub(crate) fn candidate(
    view: &dyn View,
    docket: Docket,
    resolution: Option<&Resolution>,
    limits: &Limits,
) -> Result<Candidate, Stop> {
    let resolved = view.edited(docket.into_edits()?)?;
    checks::run(&*resolved, limits)?;
    as_resolved(&*resolved, resolution)
}

/// The view's merged tree, marked as the work of whoever had a hand in it.
pub(crate) fn as_resolved(
    view: &dyn View,
    resolution: Option<&Resolution>,
) -> Result<Candidate, Stop> {
    let by = resolution.map(|resolution| resolution.by.trim());
    Ok(Candidate {
        resolved_by: by.map(str::to_owned),
        why: resolution.and_then(|it| it.reason(None)).map(str::to_owned),
        ..view.propose(by)?
    })
}
