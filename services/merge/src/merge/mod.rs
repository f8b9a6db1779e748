//! A three-way merge of parts. It makes a plan, which says what became of each part, and writes
//! the plan out in the parents' own bytes.

mod align;
mod joints;
mod rows;
mod write;

use std::rc::Rc;

use umpire_contracts::{Side, Sides};
use umpire_syntax::ParseError;
use umpire_syntax::outline::{Genre, Part, Role};

use super::version;
pub(super) use write::{Written, conflicts_with, write};

/// One part in each version that has it.
pub(super) type Versions<'a> = Sides<Option<Rc<Placed<'a>>>>;

/// A part and its place among its siblings.
pub(super) struct Placed<'a> {
    pub part: Part<'a>,
    pub index: usize,
}

pub(super) struct Plan<'a> {
    pub parts: Versions<'a>,
    pub fate: Fate<'a>,
    /// The side that put it in another place.
    pub moved_by: Option<Side>,
    /// The pairing that led to this fate is a guess, which no rule may rest on.
    pub is_guess: bool,
}

pub(super) enum Fate<'a> {
    Untouched,
    /// One side added, edited or reformatted it, and the other at most reformatted it.
    Taken(Side),
    /// Both added or edited it alike.
    Agreed,
    /// One side removed it, or both.
    Removed,
    /// Both raised a version, and this side raised it further.
    Higher(Side),
    /// Both changed it, in different parts.
    Within(Within<'a>),
    /// Both changed it, and the changes cannot both be applied.
    Stuck,
}

pub(super) struct Within<'a> {
    pub plans: Vec<Plan<'a>>,
    /// The parts of each version.
    siblings: Sides<Vec<Rc<Placed<'a>>>>,
    /// The plans are of its comments and attributes and of the rest of it.
    pub is_unwrapped: bool,
    takes_commas: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub genre: Genre,
    /// Which additions come first where both sides add at one place.
    pub order: Order,
    pub nesting: usize,
    /// The parts are plain lines or words, so only their indentation shows their nesting.
    pub is_flat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// What the file's own order suggests; failing that, the target's first.
    Best,
    Other,
}

pub(super) fn plan<'a>(roots: Sides<Part<'a>>, settings: Settings) -> Result<Plan<'a>, ParseError> {
    decide(
        roots.map(|part| Some(Rc::new(Placed { part, index: 0 }))),
        settings,
        0,
    )
}

impl<'a> Plan<'a> {
    fn new(parts: Versions<'a>, fate: Fate<'a>) -> Self {
        Plan {
            parts,
            fate,
            moved_by: None,
            is_guess: false,
        }
    }

    pub(super) fn base(&self) -> Option<&Part<'a>> {
        self.parts.base.as_ref().map(|placed| &placed.part)
    }

    pub(super) fn of(&self, side: Side) -> Option<&Part<'a>> {
        self.parts[side].as_ref().map(|placed| &placed.part)
    }

    /// The version that it is written from, or would be but for changes within it.
    pub(super) fn part(&self) -> &Part<'a> {
        self.of(self.side())
            .or(self.base())
            .expect("a plan is of a part in some version")
    }

    fn side(&self) -> Side {
        match self.fate {
            Fate::Taken(side) | Fate::Higher(side) => side,
            _ if self.parts.target.is_some() => Side::Target,
            _ => Side::Source,
        }
    }

    /// Whether `side` changed more than its formatting.
    pub(super) fn is_changed_by(&self, side: Side) -> bool {
        self.moved_by == Some(side)
            || match (self.base(), self.of(side)) {
                (Some(base), Some(part)) => !is_like(base, part),
                (base, part) => base.is_some() != part.is_some(),
            }
    }

    /// Whether every version is the same, to the byte.
    pub(super) fn is_idle(&self) -> bool {
        let same_tail =
            |side| self.of(side).map(Part::tail_text) == self.base().map(Part::tail_text);
        matches!(self.fate, Fate::Untouched)
            && self.moved_by.is_none()
            && Side::BOTH.into_iter().all(same_tail)
    }

    fn is_written(&self) -> bool {
        match self.fate {
            Fate::Removed => false,
            Fate::Stuck => self.parts.target.is_some(),
            _ => true,
        }
    }

    /// Calls `visit` on this plan and on all within it.
    pub(super) fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Plan<'a>)) {
        visit(self);
        if let Fate::Within(within) = &self.fate {
            within.plans.iter().for_each(|plan| plan.walk(visit));
        }
    }
}

/// Whether a part may stand anywhere among its siblings.
pub(super) fn is_unordered(part: &Part<'_>) -> bool {
    matches!(
        part.role,
        Role::Import | Role::Declaration | Role::Key | Role::Entry
    )
}

fn is_like(one: &Part<'_>, other: &Part<'_>) -> bool {
    one.is_like(other) && one.tail_text().trim_ascii() == other.tail_text().trim_ascii()
}

fn decide<'a>(
    parts: Versions<'a>,
    settings: Settings,
    depth: usize,
) -> Result<Plan<'a>, ParseError> {
    if depth > settings.nesting {
        return Err(ParseError::TooDeep(settings.nesting));
    }
    let present = parts
        .each_ref()
        .map(|placed| placed.as_ref().map(|placed| &placed.part));
    let fate = match present.into_array() {
        [None, Some(_), None] => Fate::Taken(Side::Target),
        [None, None, Some(_)] => Fate::Taken(Side::Source),
        [Some(base), Some(kept), None] | [Some(base), None, Some(kept)] if !is_like(base, kept) => {
            Fate::Stuck
        }
        [_, None, _] | [_, _, None] => Fate::Removed,
        [base, Some(target), Some(source)] => both_have(base, target, source, settings, depth)?,
    };
    Ok(Plan::new(parts, fate))
}

fn both_have<'a>(
    base: Option<&Part<'a>>,
    target: &Part<'a>,
    source: &Part<'a>,
    settings: Settings,
    depth: usize,
) -> Result<Fate<'a>, ParseError> {
    if joints::agree(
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
    // Within one line, mixing two layouts gives a third that neither side would write.
    let is_small = base.is_none_or(|base| !base.text().contains(&b'\n')) || !target.is_nested();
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
            settings.genre,
        ) {
            return Ok(Fate::Higher(side));
        }
    }
    let Some(within) = merge_within(base, target, source, settings, depth)? else {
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
    base: Option<&Part<'a>>,
    target: &Part<'a>,
    source: &Part<'a>,
    settings: Settings,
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
    let mut siblings = all.map(|part| {
        part.map(|part| {
            if is_unwrapped {
                part.unwrapped()
            } else {
                part.parts()
            }
        })
        .unwrap_or_default()
    });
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
    for row in rows::arrange(&siblings, settings) {
        let plan = if row.is_stuck {
            Plan::new(row.parts, Fate::Stuck)
        } else {
            decide(row.parts, settings, depth + 1)?
        };
        plans.push(Plan {
            moved_by: row.moved_by,
            is_guess: row.is_guess,
            ..plan
        });
    }
    let within = Within {
        plans,
        siblings,
        is_unwrapped,
        takes_commas: !is_unwrapped && target.takes_commas(),
    };
    let spaces_clash = || joints::spaces_clash(&within, target.is_exact());
    Ok((!((settings.is_flat || target.is_exact()) && spaces_clash())).then_some(within))
}
