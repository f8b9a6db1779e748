//! A version that is asked for does not stand alone: it has its bounds, its note, and the packages
//! that keep in step with it.

use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{Class, Word, loose_words};
use umpire_syntax::outline::{Part, Role};

use crate::drafts::Drafts;
use crate::plan::{Fate, Plan};
use crate::verdict::{Excerpt, Hazard};
use crate::version::Version;

/// The most changed pins in one list that are compared with each other.
const MOST_PINS: usize = 200;

/// For each hunk, why no option will do for the pins in it.
pub(super) fn of_pins(drafts: &Drafts, plan: &Plan<'_>) -> Vec<Option<Hazard>> {
    let mut found = vec![None; drafts.layout.hunks.len()];
    plan.walk(&mut |plan| {
        let Fate::Within(within) = &plan.fate else {
            return;
        };
        let is_pin =
            |plan: &&Plan| plan.part().is_pin && plan.part().key.is_some() && !plan.is_idle();
        let pins = within
            .plans
            .iter()
            .filter(is_pin)
            .take(MOST_PINS)
            .collect_vec();
        for pin in &pins {
            let hazard =
                disputed(pin).or_else(|| pins.iter().find_map(|other| left_behind(pin, other)));
            for slot in &mut found[pin.hunks(drafts)] {
                *slot = slot.take().or(hazard.clone());
            }
        }
    });
    found
}

/// The versions in a pin, each with the operator before it.
fn bounds<'a>(pin: &Part<'a>) -> Vec<(&'a [u8], &'a [u8])> {
    let pairs = loose_words(pin.bare_text())
        .tuple_windows()
        .filter(|(_, word)| word.class == Class::Number);
    let bound = |(before, word): (Word<'a>, Word<'a>)| {
        (
            if before.class == Class::Operator {
                before.text
            } else {
                b""
            },
            word.text,
        )
    };
    pairs.map(bound).collect()
}

/// Both sides change what is asked for, and not by simply raising it.
fn disputed(pin: &Plan<'_>) -> Option<Hazard> {
    let parts = Sides {
        base: pin.base()?,
        target: pin.of(Side::Target)?,
        source: pin.of(Side::Source)?,
    };
    let asked = parts.map(bounds);
    if asked.target == asked.source {
        return None;
    }
    let operators = |side: Side| {
        asked[side]
            .iter()
            .map(|(operator, _)| *operator)
            .collect_vec()
    };
    if asked.target != asked.base
        && asked.source != asked.base
        && operators(Side::Target) != operators(Side::Source)
    {
        let [target, source] = Side::BOTH.map(|side| Excerpt::of(parts[side].bare_text()));
        return Some(Hazard::RivalPins(target, source));
    }
    let by = Side::BOTH
        .into_iter()
        .min_by_key(|&side| asked[side].first().and_then(|(_, it)| Version::parse(it)))?;
    let notes = |part: &Part<'_>| {
        let lead = part
            .lead()
            .iter()
            .filter(|lead| lead.role == Role::Comment)
            .map(Part::text);
        let own = part.bare_text().splitn(2, |&byte| byte == b'#').skip(1);
        lead.chain(own)
            .chain([part.tail_text()])
            .flatten()
            .copied()
            .collect_vec()
    };
    let note = notes(parts[by]);
    let is_new = !note.is_empty() && note != notes(parts.base) && note != notes(parts[by.other()]);
    (is_new && asked[by.other()] != asked.base).then(|| Hazard::HeldBack {
        pin: Excerpt::of(parts[by].bare_text()),
        by,
    })
}

/// One side sets `pin` to the version that it has for a related package, which the other raises further.
fn left_behind(pin: &Plan<'_>, other: &Plan<'_>) -> Option<Hazard> {
    let Fate::Taken(side) = pin.fate else {
        return None;
    };
    let (own, beside, raised) = (pin.of(side)?, other.of(side)?, other.of(side.other())?);
    let version = |part: &Part<'_>| bounds(part).first().and_then(|(_, it)| Version::parse(it));
    let family = |part: &'_ Part<'_>| {
        part.key
            .as_ref()?
            .split(['-', '_', '/', '('])
            .next()
            .map(str::to_owned)
    };
    let is_behind =
        version(own).is_some() && version(own) == version(beside) && version(raised) > version(own);
    (is_behind && own.key != beside.key && family(own) == family(beside)).then(|| {
        Hazard::OutOfStep {
            pin: Excerpt::of(own.bare_text()),
            raised: Excerpt::of(raised.bare_text()),
        }
    })
}
