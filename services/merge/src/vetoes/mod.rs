//! Striking the options that are unsafe, whatever a model might say of them.

mod changelog;
mod coupling;
mod dropped;
mod duplicates;
mod in_file;
mod in_line;
mod kept;
mod near_miss;
mod order;
mod parse;
mod series;
mod slots;
mod wording;

use itertools::Itertools;
use umpire_syntax::ParseError;

use crate::drafts::{Draft, Drafts};
use crate::options::{Offer, Offered};
use crate::plan::Plan;
use crate::verdict::{Choice, Hazard};
use duplicates::Strictness;
pub(crate) use in_file::faults_in;
pub use in_file::{Fault, faults};
use near_miss::NearMisses;

pub(crate) fn strike(
    drafts: &Drafts,
    plan: &Plan<'_>,
    offers: &mut [Offer],
) -> Result<(), ParseError> {
    let dropped = dropped::items(drafts, plan);
    let coupled = coupling::of_pins(drafts, plan);
    for (hunk, (offer, sides)) in offers.iter_mut().zip(&drafts.layout.hunks).enumerate() {
        let near = NearMisses::of(drafts.format(), sides);
        let items = offer
            .proof
            .is_none()
            .then(|| in_line::Items::of(drafts.format(), sides));
        for (index, option) in offer.options.iter_mut().enumerate() {
            let loses_change = || {
                let side = option.making.alone.filter(|_| !option.making.is_merged)?;
                dropped[hunk][side as usize]
                    .clone()
                    .or_else(|| kept::base_text(drafts, sides, side))
            };
            option.hazard = (near.veto(option, index == 0 && offer.proof.is_some()))
                .or_else(loses_change)
                .or_else(|| items.as_ref()?.veto(option))
                .or_else(|| coupled[hunk].clone())
                .or_else(|| parse::unbalanced(drafts.format(), sides, &option.text));
        }
    }
    let surviving = offers
        .iter()
        .flat_map(|offer| &offer.options)
        .filter(|it| it.hazard.is_none());
    let choices = surviving.map(|option| option.choice).unique().collect_vec();
    choices
        .into_iter()
        .try_for_each(|choice| strike_in_file(drafts, offers, choice))
}

/// Why the file as composed is unsafe.
pub(crate) fn of_whole(drafts: &Drafts, draft: &Draft) -> Result<Option<Hazard>, ParseError> {
    if let Some(hazard) = parse::worse(drafts, &draft.outline)? {
        return Ok(Some(hazard));
    }
    Ok(
        in_file::hazards(&drafts.parents, draft, Strictness::Doubtful)?
            .into_iter()
            .flatten()
            .next(),
    )
}

/// One draft tries a choice in every hunk, so that the parses do not grow with the hunks.
fn strike_in_file(drafts: &Drafts, offers: &mut [Offer], choice: Choice) -> Result<(), ParseError> {
    let is_tried = |option: &Offered| option.choice == choice && option.hazard.is_none();
    let places = offers
        .iter()
        .map(|offer| offer.options.iter().position(is_tried))
        .collect_vec();
    let filling = |hunk: usize| &offers[hunk].options[places[hunk].unwrap_or(0)];
    let draft = match choice {
        Choice::Alone(side) => drafts.sides[side].clone(),
        Choice::Both(_) => {
            let mut draft = drafts.draft(drafts.layout.fill(|hunk| &filling(hunk).text))?;
            for (hunk, at) in draft.hunks.iter().enumerate() {
                let moved = |(it, side): &(std::ops::Range<usize>, _)| {
                    (at.start + it.start..at.start + it.end, *side)
                };
                draft
                    .authors
                    .extend(filling(hunk).authors.iter().map(moved));
            }
            draft
        }
    };
    let broken = parse::broken_hunks(drafts, &draft, |hunk| places[hunk].is_some())?;
    for (hunk, found) in in_file::hazards(&drafts.parents, &draft, Strictness::Doubtful)?
        .into_iter()
        .enumerate()
    {
        if let Some(place) = places[hunk] {
            offers[hunk].options[place].hazard = broken[hunk].clone().or(found);
        }
    }
    Ok(())
}
