//! The ways to fill each hunk, all made of the parents' own bytes.
//!
//! They are cut from the plan of the whole file. A hunk where that plan is stuck is divided anew,
//! into lines and then into words, which know too little for a rule to rest on.

mod by_parts;
mod by_text;
mod combined;
mod offer;

use umpire_syntax::ParseError;

use crate::drafts::Drafts;
use crate::plan::{Plan, Settings};
pub(crate) use offer::{Offer, Offered};

/// Hunks that merge only together are joined in `drafts`.
pub(crate) fn build(
    drafts: &mut Drafts,
    plan: &Plan<'_>,
    settings: Settings,
) -> Result<Vec<Offer>, ParseError> {
    let planned = by_parts::cut(drafts, plan)?;
    let offer = |(sides, [best, other]): (_, [Option<_>; 2])| {
        let is_planned = best.is_some();
        let mut combined: Vec<_> = best.into_iter().chain(other).collect();
        if combined.is_empty() {
            combined = by_text::combine(sides, settings)?;
        }
        Ok(Offer::new(sides, combined, is_planned))
    };
    drafts.layout.hunks.iter().zip(planned).map(offer).collect()
}
