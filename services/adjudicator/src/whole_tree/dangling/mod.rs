//! One side uses what the other took away.
//!
//! Each module here finds one sort of thing that a side took from a file, and the uses that the
//! merge leaves without it. [`Report`] makes the same of them all.

mod bindings;
mod calls;
mod definitions;
mod imports;
mod report;
mod scene;
mod suspects;
mod ties;
mod variants;

use super::changed::Changed;
use crate::trees::{Finding, TreeError};
use report::Report;
pub(super) use scene::Scene;

/// The user's new uses of all that the other side took from `home`.
pub(super) fn from(scene: &Scene<'_, '_>, home: &Changed<'_>) -> Result<Vec<Finding>, TreeError> {
    let mut report = Report::new(home, scene.user);
    if home.is_changed_by_both() {
        bindings::lost(scene, home, &mut report)?;
        bindings::reshaped(scene, home, &mut report)?;
        bindings::lost_words(scene, home, &mut report)?;
    }
    definitions::moved(scene, home, &mut report)?;
    calls::reshaped(scene, home, &mut report)?;
    variants::unmatched(scene, home, &mut report)?;
    imports::withdrawn(scene, home, &mut report)?;
    imports::lost_file(scene, home, &mut report)?;
    ties::withdrawn(scene, home, &mut report)?;
    Ok(report.findings)
}
