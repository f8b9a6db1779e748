//! Decides the fate of each part, from the file down to wherever the two sides' changes part.

use std::cell::Cell;
use std::rc::Rc;

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Part;
use umpire_syntax::outline::words::squeezed;
use umpire_syntax::{MOST_WORDS, ParseError};

use super::model::{Fate, Placed, Plan, Settings, Versions, Within, is_like};
use super::{align, rows};
use crate::version;

/// The most parts that one plan holds, which bounds its memory.
const MOST_PARTS: usize = MOST_WORDS / 2;

struct Planner {
    settings: Settings,
    parts: Cell<usize>,
}

pub(crate) fn plan<'a>(roots: Sides<Part<'a>>, settings: Settings) -> Result<Plan<'a>, ParseError> {
    let planner = Planner {
        settings,
        parts: Cell::new(0),
    };
    planner.decide(
        roots.map(|part| Some(Rc::new(Placed { part, index: 0 }))),
        0,
    )
}

impl Planner {
    fn decide<'a>(&self, parts: Versions<'a>, depth: usize) -> Result<Plan<'a>, ParseError> {
        if depth > self.settings.nesting {
            return Err(ParseError::TooDeep(self.settings.nesting));
        }
        let present = parts
            .each_ref()
            .map(|placed| placed.as_ref().map(|placed| &placed.part));
        let fate = match present.into_array() {
            [None, Some(_), None] => Fate::Taken(Side::Target),
            [None, None, Some(_)] => Fate::Taken(Side::Source),
            [Some(base), Some(kept), None] | [Some(base), None, Some(kept)]
                if !is_like(base, kept) =>
            {
                Fate::Stuck
            }
            [_, None, _] | [_, _, None] => Fate::Removed,
            [base, Some(target), Some(source)] => self.both_have(base, target, source, depth)?,
        };
        Ok(Plan::new(parts, fate))
    }

    fn both_have<'a>(
        &self,
        base: Option<&Part<'a>>,
        target: &Part<'a>,
        source: &Part<'a>,
        depth: usize,
    ) -> Result<Fate<'a>, ParseError> {
        if agree(
            base.map(Part::tail_text),
            target.tail_text(),
            source.tail_text(),
        )
        .is_none()
        {
            return Ok(Fate::Stuck);
        }
        let kept = |part: &Part<'_>| base.is_some_and(|base| base.text() == part.text());
        match (kept(target), kept(source)) {
            (true, true) => return Ok(Fate::Untouched),
            (true, false) => return Ok(Fate::Taken(Side::Source)),
            (false, true) => return Ok(Fate::Taken(Side::Target)),
            (false, false) if target.is_like(source) => return Ok(Fate::Agreed),
            (false, false) => {}
        }
        let as_a_whole = || {
            let reformats = |part: &Part<'_>| base.is_some_and(|base| base.is_like(part));
            if reformats(target) {
                Some(Fate::Taken(Side::Source))
            } else {
                reformats(source).then_some(Fate::Taken(Side::Target))
            }
        };
        // Within one line, mixing two layouts gives a third that neither side would write. A
        // list's brackets may have lines of their own.
        let is_one_line = |part: &Part<'_>| {
            let brackets = if part.takes_commas() { 2 } else { 0 };
            part.text().lines().nth(1 + brackets).is_none()
        };
        let is_small = base.is_none_or(is_one_line)
            || is_one_line(target)
            || is_one_line(source)
            || !target.is_nested();
        if let Some(fate) = (is_small && depth > 0).then(as_a_whole).flatten() {
            return Ok(fate);
        }
        if let Some(base) = base.filter(|base| !base.is_nested()) {
            let texts = Sides {
                base,
                target,
                source,
            }
            .map(Part::text);
            if let Some(side) = version::higher(
                texts,
                version::lines_around(base.file(), &base.range),
                self.settings.genre,
            ) {
                return Ok(Fate::Higher(side));
            }
        }
        let Some(within) = self.merge_within(base, target, source, depth)? else {
            return Ok(as_a_whole().unwrap_or(Fate::Stuck));
        };
        let is_stuck = within
            .plans
            .iter()
            .any(|plan| matches!(plan.fate, Fate::Stuck));
        Ok(is_stuck
            .then(as_a_whole)
            .flatten()
            .unwrap_or(Fate::Within(within)))
    }

    fn merge_within<'a>(
        &self,
        base: Option<&Part<'a>>,
        target: &Part<'a>,
        source: &Part<'a>,
        depth: usize,
    ) -> Result<Option<Within<'a>>, ParseError> {
        let all = Sides {
            base,
            target: Some(target),
            source: Some(source),
        };
        let present = || all.into_array().into_iter().flatten();
        let is_unwrapped = present().any(Part::has_lead);
        if !is_unwrapped && present().any(|part| part.kind != target.kind) {
            return Ok(None);
        }
        let mut siblings = all.try_map(|part| {
            let divide = if is_unwrapped {
                Part::unwrapped
            } else {
                Part::parts
            };
            let parts = part.map(divide).unwrap_or_default();
            self.parts.set(self.parts.get() + parts.len());
            match self.parts.get() > MOST_PARTS {
                true => Err(ParseError::TooWordy(MOST_WORDS)),
                false => Ok(parts),
            }
        })?;
        if siblings.target.is_empty()
            || siblings.source.is_empty()
            || base.is_some() && siblings.base.is_empty()
        {
            return Ok(None);
        }
        align::detach_headers(&mut siblings);
        let place = |parts: Vec<Part<'a>>| {
            parts
                .into_iter()
                .enumerate()
                .map(|(index, part)| Rc::new(Placed { part, index }))
                .collect()
        };
        let siblings: Sides<Vec<_>> = siblings.map(place);
        let mut plans = Vec::new();
        for row in rows::arrange(&siblings, self.settings) {
            let plan = if row.is_stuck {
                Plan::new(row.parts, Fate::Stuck)
            } else {
                self.decide(row.parts, depth + 1)?
            };
            plans.push(Plan {
                moved_by: row.moved_by,
                is_guess: row.is_guess,
                stack: row.stack,
                ..plan
            });
        }
        let within = Within {
            plans,
            siblings,
            is_unwrapped,
            takes_commas: !is_unwrapped && target.takes_commas(),
        };
        let has_meaning = self.settings.is_flat || target.is_exact();
        Ok((!(has_meaning && spaces_clash(&within, target.is_exact()))).then_some(within))
    }
}

/// The value that keeps both sides' changes, unless they changed it to different words.
pub(crate) fn agree<'a>(
    base: Option<&'a [u8]>,
    target: &'a [u8],
    source: &'a [u8],
) -> Option<&'a [u8]> {
    let base = base.unwrap_or_default();
    if target == base || source != base && squeezed(target) == squeezed(base) {
        Some(source)
    } else {
        (squeezed(source) == squeezed(base) || squeezed(source) == squeezed(target))
            .then_some(target)
    }
}

/// Whether the sides set the space before one part in two ways, where that space has meaning.
fn spaces_clash(within: &Within<'_>, is_exact: bool) -> bool {
    within.plans.iter().any(|plan| {
        let versions = within.siblings.each_ref().zip(plan.parts.each_ref());
        let spaces = versions.map(|(siblings, placed)| {
            let Placed { part, index } = &**placed.as_ref()?;
            let before = &siblings[index.checked_sub(1)?].part;
            match is_exact {
                true => Some(&part.file()[before.end()..part.range.start]),
                false => part.indent(),
            }
        });
        let [base, target, source] = spaces.into_array();
        target.is_some() && source.is_some() && target != source && base != target && base != source
    })
}
