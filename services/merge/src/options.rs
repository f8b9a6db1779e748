//! Step 4: the ways to fill each hunk, all made of the parents' own bytes.
//!
//! Keeping both sides is tried on the file's parts first, then on the hunk's lines, then on its
//! words. Only the first knows enough for a rule to rest on.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Label, Side, Sides};
use umpire_syntax::outline::Part;
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::{Limits, ParseError};

use super::drafts::Drafts;
use super::layout::{Layout, hunks_at};
use super::merge::{self, Fate, Order, Plan, Settings, Written};
use super::{ConflictedFile, Resolution, Ruling, moved, rules};

/// Hunks are joined across at most this many bytes of merged text.
const LONGEST_JOIN: usize = 2000;
/// The most moves that are followed in one file, each at the cost of parsing it again.
const MOST_MOVES: usize = 4;

/// One hunk's options, before any veto.
pub(super) struct Offer {
    pub options: Vec<Resolution>,
    pub ruling: Option<Ruling>,
    /// The side that is just what applying both sides' changes gives.
    pub whole: Option<Side>,
}

/// A way to apply both sides' changes to one hunk.
#[derive(Clone)]
struct Combined {
    text: Vec<u8>,
    summary: String,
    /// Why it is certainly right, if it is.
    proof: Option<String>,
}

/// The result of merging the whole file by its parts.
struct ByParts {
    hunks: Vec<Option<Combined>>,
    /// The hunks that merge only together with the next.
    entwined: Vec<usize>,
    /// Whether some order was chosen for two additions at one place.
    has_order: bool,
}

pub(super) fn build(
    file: &ConflictedFile,
    layout: Layout,
    limits: Limits,
) -> Result<(Drafts, Vec<Offer>), ParseError> {
    let mut drafts = Drafts::new(file, layout, limits)?;
    let mut best = by_parts(&drafts, Order::Best)?;
    for _ in 0..MOST_MOVES {
        let is_stuck = best.hunks.iter().any(Option::is_none);
        let Some(layout) = is_stuck.then(|| moved::follow(&drafts)).flatten() else {
            break;
        };
        drafts = Drafts::new(file, layout, limits)?;
        best = by_parts(&drafts, Order::Best)?;
    }
    if !best.entwined.is_empty() {
        best.entwined
            .iter()
            .rev()
            .for_each(|&first| drafts.layout.join(first));
        drafts = Drafts::new(file, drafts.layout, limits)?;
        best = by_parts(&drafts, Order::Best)?;
    }
    let other = if best.has_order {
        by_parts(&drafts, Order::Other)?.hunks
    } else {
        vec![None; best.hunks.len()]
    };
    let mut offers = Vec::new();
    for (sides, (best, other)) in drafts
        .layout
        .hunks
        .iter()
        .zip(best.hunks.into_iter().zip(other))
    {
        let mut combined = best
            .into_iter()
            .chain(other.map(|other| Combined {
                proof: None,
                ..other
            }))
            .collect_vec();
        if combined.is_empty() {
            combined = by_text(&drafts, sides)?;
        }
        offers.push(offer(sides, combined));
    }
    Ok((drafts, offers))
}

fn offer(sides: &Sides<Vec<u8>>, combined: Vec<Combined>) -> Offer {
    let side_of = |combined: &Combined| {
        Side::BOTH
            .into_iter()
            .find(|&side| sides[side] == combined.text)
    };
    let whole = combined.first().and_then(side_of);
    let ruling = combined
        .first()
        .and_then(|best| best.proof.clone())
        .map(|reason| Ruling { option: 0, reason });
    let alone = |side| Resolution::of_side(side, sides);
    let mut options = Vec::from_iter(whole.map(|side| Resolution {
        summary: combined[0].summary.clone(),
        ..alone(side)
    }));
    let both = combined
        .into_iter()
        .filter(|combined| side_of(combined).is_none())
        .unique_by(|combined| combined.text.clone());
    options.extend(
        both.zip(1..)
            .map(|(Combined { text, summary, .. }, number)| Resolution {
                name: if number == 1 {
                    "both".into()
                } else {
                    format!("both-{number}")
                },
                label: Label::Independent,
                text,
                summary,
                veto: None,
            }),
    );
    options.extend(
        Side::BOTH
            .into_iter()
            .filter(|&side| Some(side) != whole)
            .map(alone),
    );
    Offer {
        options,
        ruling,
        whole,
    }
}

fn by_parts(drafts: &Drafts, order: Order) -> Result<ByParts, ParseError> {
    let settings = Settings {
        genre: drafts.genre(),
        order,
        nesting: drafts.limits.nesting,
        is_flat: !drafts.has_grammar(),
    };
    let plan = merge::plan(
        drafts.sides.each_ref().map(|draft| draft.outline.root()),
        settings,
    )?;
    let count = drafts.layout.hunks.len();
    let (mut is_sound, mut notes) = (vec![true; count], vec![Notes::default(); count]);
    plan.walk(&mut |plan| {
        if matches!(plan.fate, Fate::Stuck) {
            is_sound[hunks_of(drafts, plan)].fill(false);
        }
        Notes::take(plan, |plan, note| {
            notes[hunks_of(drafts, plan)].iter_mut().for_each(note)
        });
    });
    if !is_sound.contains(&true) {
        return Ok(ByParts {
            hunks: vec![None; count],
            entwined: Vec::new(),
            has_order: false,
        });
    }
    let written = merge::write(&plan);
    let outline = drafts.outline(written.text.clone())?;
    for failed in merge::conflicts_with(&plan, &written, &outline.root()) {
        is_sound[hunks_of(drafts, failed)].fill(false);
    }
    let between = locate(drafts, &written);
    let is_entwined = |&first: &usize| {
        between[first + 1].is_none()
            && is_sound[first]
            && is_sound[first + 1]
            && drafts.layout.between[first + 1].len() <= LONGEST_JOIN
    };
    let proofs = if order == Order::Best {
        rules::prove(drafts, &plan)
    } else {
        vec![None; count]
    };
    let combined = |(index, proof): (usize, Option<String>)| {
        let (before, after) = (between[index].as_ref()?, between[index + 1].as_ref()?);
        let text = written
            .text
            .get(before.end..after.start)
            .filter(|text| is_sound[index] && keeps_deletions(&drafts.layout.hunks[index], text))?
            .to_vec();
        Some(Combined {
            summary: notes[index].summary(&text, &drafts.layout.hunks[index]),
            text,
            proof,
        })
    };
    Ok(ByParts {
        hunks: proofs.into_iter().enumerate().map(combined).collect(),
        entwined: (0..count.saturating_sub(1)).filter(is_entwined).collect(),
        has_order: notes.iter().any(|notes| notes.first.is_some()),
    })
}

fn by_text(drafts: &Drafts, sides: &Sides<Vec<u8>>) -> Result<Vec<Combined>, ParseError> {
    let genre = drafts.genre();
    for cut in [Part::of_lines, Part::of_words] {
        let mut found = Vec::new();
        for order in [Order::Best, Order::Other] {
            let settings = Settings {
                genre,
                order,
                nesting: drafts.limits.nesting,
                is_flat: true,
            };
            let plan = merge::plan(
                sides.each_ref().map(|text| cut(text, genre.is_prose())),
                settings,
            )?;
            let (mut is_sound, mut notes) = (true, Notes::default());
            plan.walk(&mut |plan| {
                is_sound &= !matches!(plan.fate, Fate::Stuck);
                Notes::take(plan, |_, note| note(&mut notes));
            });
            if !is_sound {
                break;
            }
            let text = merge::write(&plan).text;
            if !keeps_deletions(sides, &text) {
                break;
            }
            found.push(Combined {
                summary: notes.summary(&text, sides),
                text,
                proof: None,
            });
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// Whether every line that a side removed or changed is gone from `text`. A merge of parts misses
/// one that the other side has wrapped in a new parent.
fn keeps_deletions(sides: &Sides<Vec<u8>>, text: &[u8]) -> bool {
    let lines = |text: &[u8]| {
        let lines = text.lines().filter(|line| terms(line).next().is_some());
        lines
            .map(|line| squeezed(line.trim_end_with(|c| ", \t\\".contains(c))))
            .counts()
    };
    let (counts, kept) = (sides.each_ref().map(|text| lines(text)), lines(text));
    counts.base.iter().all(|(line, &before)| {
        let [target, source] = Side::BOTH.map(|side| counts[side].get(line).copied().unwrap_or(0));
        let (fewer, more) = (target.min(source), target.max(source));
        let most = fewer + more.saturating_sub(before);
        fewer >= before || kept.get(line).is_none_or(|&kept| kept <= most)
    })
}

/// The hunks that a plan's part reaches into, in any version.
pub(super) fn hunks_of(drafts: &Drafts, plan: &Plan<'_>) -> Range<usize> {
    let versions = drafts
        .sides
        .each_ref()
        .zip(plan.parts.each_ref())
        .into_array();
    let spans = versions.into_iter().filter_map(|(draft, placed)| {
        placed
            .as_ref()
            .map(|placed| hunks_at(&draft.hunks, &(placed.part.range.start..placed.part.end())))
    });
    spans
        .reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
        .unwrap_or_default()
}

/// Where each stretch of merged text is in what was written, if it came through unchanged.
fn locate(drafts: &Drafts, written: &Written) -> Vec<Option<Range<usize>>> {
    let copies = Side::BOTH.map(|side| {
        written
            .copies
            .iter()
            .filter(|copy| copy.side == side)
            .sorted_by_key(|copy| copy.from.start)
            .collect_vec()
    });
    let between = &drafts.layout.between;
    let mut reached = 0;
    let find = |(index, text): (usize, &Vec<u8>)| {
        let guesses = match index {
            0 => vec![0],
            _ if index + 1 == between.len() => {
                Vec::from_iter(written.text.len().checked_sub(text.len()))
            }
            // It lies as far from a part that was copied from in or around it as it did before.
            _ => Side::BOTH
                .into_iter()
                .flat_map(|side| {
                    let (start, copies) = (
                        drafts.sides[side].hunks[index - 1].end,
                        &copies[side as usize],
                    );
                    let next = copies.partition_point(|copy| copy.from.end <= start);
                    let near = [next, next + 1, next.saturating_sub(1)]
                        .into_iter()
                        .filter_map(|at| copies.get(at));
                    near.filter_map(move |copy| (copy.to + start).checked_sub(copy.from.start))
                })
                .collect(),
        };
        let fits = |&at: &usize| {
            at >= reached
                && written
                    .text
                    .get(at..)
                    .is_some_and(|rest| rest.starts_with(text))
        };
        let at = guesses.into_iter().find(fits)?;
        reached = at + text.len();
        Some(at..reached)
    };
    between.iter().enumerate().map(find).collect()
}

/// What a reader of an option should know about how it was made.
#[derive(Clone, Default)]
struct Notes {
    /// The side whose addition comes first where both add.
    first: Option<Side>,
    has_higher: bool,
}

impl Notes {
    /// Hands `record` each plan that is worth a note, with the note.
    fn take<'a>(plan: &Plan<'a>, mut record: impl FnMut(&Plan<'a>, &mut dyn FnMut(&mut Notes))) {
        let adder = |plan: &Plan| match plan.fate {
            Fate::Taken(side) if plan.base().is_none() => Some(side),
            _ => plan.moved_by,
        };
        match &plan.fate {
            Fate::Higher(_) => record(plan, &mut |notes| notes.has_higher = true),
            Fate::Within(within) => {
                for (one, next) in within.plans.iter().tuple_windows() {
                    if let Some((first, _)) = adder(one)
                        .zip(adder(next))
                        .filter(|(one, next)| one != next)
                    {
                        record(next, &mut |notes| notes.first = notes.first.or(Some(first)));
                    }
                }
            }
            _ => {}
        }
    }

    fn summary(&self, text: &[u8], sides: &Sides<Vec<u8>>) -> String {
        let mut summary = match (
            Side::BOTH.into_iter().find(|&side| sides[side] == text),
            self.first,
        ) {
            (Some(side), _) if self.has_higher => format!("the {side}'s text alone"),
            (Some(side), _) => format!(
                "the {side}'s text alone, which holds the {}'s change too",
                side.other()
            ),
            (None, Some(first)) => format!("both sides' changes, the {first}'s addition first"),
            (None, None) => "both sides' changes".into(),
        };
        if self.has_higher {
            summary.push_str(", with the higher of two raised versions");
        }
        summary
    }
}
