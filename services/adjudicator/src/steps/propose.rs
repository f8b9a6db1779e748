//! Step 9: all or escalate.

use umpire_contracts::Candidate;

use super::checks;
use crate::docket::Docket;
use crate::settings::Limits;
use crate::stop::Stop;
use crate::view::View;

/// Nothing leaves the view unless every file is resolved and the whole tree passes its checks.
pub(crate) fn candidate(
    view: &dyn View,
    docket: Docket,
    limits: &Limits,
) -> Result<Candidate, Stop> {
    let resolved = view.edited(docket.into_edits()?)?;
    checks::run(&*resolved, limits)?;
    resolved.propose(None)
}
