//! Step 5: striking the options that are unsafe, whatever a model might say of them.

mod changelog;
mod dropped;
mod duplicates;
mod kept;
mod near_miss;
mod order;
mod parse;

use umpire_contracts::Side;
use umpire_syntax::ParseError;

use super::drafts::{Draft, Drafts};
use super::options::Offer;

/// For each hunk, why what a draft has in it is unsafe.
type Verdicts = Vec<Option<String>>;

pub(super) fn strike(drafts: &Drafts, offers: &mut [Offer]) -> Result<(), ParseError> {
    let dropped = dropped::items(drafts);
    for (hunk, offer) in offers.iter_mut().enumerate() {
        let sides = &drafts.layout.hunks[hunk];
        for (index, option) in offer.options.iter_mut().enumerate() {
            let is_proven = offer
                .ruling
                .as_ref()
                .is_some_and(|ruling| ruling.option == index);
            let loses_change = |side: Side| {
                dropped[hunk][side as usize]
                    .clone()
                    .or_else(|| kept::base_text(drafts, sides, side))
            };
            option.veto = near_miss::veto(drafts, sides, option, is_proven)
                .or_else(|| {
                    option
                        .side()
                        .filter(|&side| offer.whole != Some(side))
                        .and_then(loses_change)
                })
                .or_else(|| parse::unbalanced(drafts, sides, &option.text));
        }
    }
    // One draft tries an option of every hunk, so the parses do not grow with the hunks.
    let most = offers
        .iter()
        .map(|offer| offer.options.len())
        .max()
        .unwrap_or(0);
    let names = offers
        .iter()
        .find(|offer| offer.options.len() == most)
        .into_iter()
        .flat_map(|offer| &offer.options);
    let mut names: Vec<String> = names.map(|option| option.name.clone()).collect();
    names.sort();
    for name in names {
        let place = |offer: &Offer| {
            offer
                .options
                .iter()
                .position(|option| option.name == name && option.veto.is_none())
        };
        let places: Vec<Option<usize>> = offers.iter().map(place).collect();
        if places.iter().all(Option::is_none) {
            continue;
        }
        let draft = match Side::BOTH.into_iter().find(|side| side.as_str() == name) {
            Some(side) => drafts.sides[side].clone(),
            None => drafts.draft(
                drafts
                    .layout
                    .fill(|hunk| &offers[hunk].options[places[hunk].unwrap_or(0)].text),
            )?,
        };
        let broken = parse::broken_hunks(drafts, &draft, |hunk| places[hunk].is_some())?;
        for (hunk, (broken, veto)) in broken.into_iter().zip(in_file(drafts, &draft)?).enumerate() {
            if let Some(place) = places[hunk] {
                offers[hunk].options[place].veto = broken.or(veto);
            }
        }
    }
    Ok(())
}

/// Why the file as composed is unsafe.
pub(super) fn of_whole(drafts: &Drafts, draft: &Draft) -> Result<Option<String>, ParseError> {
    if parse::is_worse(drafts, &draft.outline)? {
        return Ok(Some(parse::WORSE.into()));
    }
    Ok(in_file(drafts, draft)?.into_iter().flatten().next())
}

fn in_file(drafts: &Drafts, draft: &Draft) -> Result<Verdicts, ParseError> {
    let mut verdicts = vec![None; draft.hunks.len()];
    let mut veto = |hunk: usize, why: String| _ = verdicts[hunk].get_or_insert(why);
    let mut repeats = Vec::new();
    draft.outline.visit(&draft.hunks, |scope, parts| {
        repeats.extend(duplicates::repeats(draft, scope, parts));
        duplicates::numbers(drafts, draft, parts, &mut veto);
        order::invented(drafts, draft, parts, &mut veto);
    });
    duplicates::new_repeats(drafts, repeats, &mut veto)?;
    changelog::misplaced(drafts, draft, &mut veto);
    Ok(verdicts)
}
