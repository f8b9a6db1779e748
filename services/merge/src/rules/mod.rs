//! What syntax proves. A rule holds for a hunk when, wherever the two sides change different
//! siblings, those are named things whose order means nothing and that do not mention each other.

mod change;
mod commute;
mod findings;
mod records;
pub(crate) mod remarks;
mod signs;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::drafts::Drafts;
use crate::options::Offer;
use crate::plan::{Fate, Plan};
use change::Change;
use commute::Siblings;
use findings::Findings;

/// Past this many pairs of changes in one hunk, no rule is tried.
const MOST_PAIRS: usize = 40_000;

/// Gives each offer the proof that the plan is right in its hunk, if there is one.
pub(crate) fn prove(drafts: &Drafts, plan: &Plan<'_>, offers: &mut [Offer]) {
    let mut findings = offers
        .iter()
        .map(|offer| Findings::new(offer.is_planned))
        .collect_vec();
    examine(drafts, std::slice::from_ref(plan), false, &mut findings);
    let sweeps = LazyCell::new(|| signs::Sweeps::of(drafts));
    for ((offer, found), sides) in offers.iter_mut().zip(findings).zip(&drafts.layout.hunks) {
        offer.proof = found
            .proof(drafts.format())
            .filter(|_| !sweeps.are_missed_in(sides));
    }
}

/// `is_item` says that the siblings are the comments, the attributes and the body of one thing.
fn examine(drafts: &Drafts, siblings: &[Plan<'_>], is_item: bool, findings: &mut [Findings]) {
    let mut by_hunk: BTreeMap<usize, Vec<Change>> = BTreeMap::new();
    for plan in siblings.iter().filter(|plan| !plan.is_idle()) {
        let hunks = plan
            .hunks(drafts)
            .filter(|&hunk| !findings[hunk].is_open)
            .collect_vec();
        if hunks.is_empty() {
            continue;
        }
        let change = Change::of(plan);
        hunks
            .into_iter()
            .for_each(|hunk| by_hunk.entry(hunk).or_default().push(change));
        if let Fate::Within(within) = &plan.fate {
            examine(drafts, &within.plans, within.is_unwrapped, findings);
        }
    }
    let neighbours = Siblings::new(drafts.format(), siblings, is_item);
    for (hunk, changes) in by_hunk {
        let found = &mut findings[hunk];
        changes
            .iter()
            .for_each(|change| found.record(change, drafts.format()));
        let [targets, sources] = [0, 1].map(|side| {
            changes
                .iter()
                .filter(|change| change.by[side])
                .collect_vec()
        });
        let holds = |(target, source): (&&Change, &&Change)| {
            std::ptr::eq(*target, *source) || neighbours.commute(**target, **source)
        };
        found.is_open = found.is_open
            || targets.len() * sources.len() > MOST_PAIRS
            || !targets.iter().cartesian_product(&sources).all(holds);
    }
}
