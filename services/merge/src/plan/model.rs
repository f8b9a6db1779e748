//! What a plan is made of.

use std::rc::Rc;

use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::{Genre, Part};

/// One part in each version that has it.
pub(crate) type Versions<'a> = Sides<Option<Rc<Placed<'a>>>>;

/// A part and its place among its siblings.
pub(crate) struct Placed<'a> {
    pub part: Part<'a>,
    pub index: usize,
}

pub(crate) struct Plan<'a> {
    pub parts: Versions<'a>,
    pub fate: Fate<'a>,
    /// The side that put it in another place.
    pub moved_by: Option<Side>,
    /// The pairing that led to this fate is a guess, which no rule may rest on.
    pub is_guess: bool,
    pub stack: Option<Stack>,
}

/// Marks the parts that the two sides put at one place, in the best order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stack {
    /// Tells it from the other stacks among its siblings.
    pub number: usize,
    /// The side whose parts come first in the other order.
    pub other_first: Side,
}

pub(crate) enum Fate<'a> {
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

pub(crate) struct Within<'a> {
    pub plans: Vec<Plan<'a>>,
    /// The parts of each version.
    pub siblings: Sides<Vec<Rc<Placed<'a>>>>,
    /// The plans are of its comments and attributes and of the rest of it.
    pub is_unwrapped: bool,
    pub takes_commas: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub genre: Genre,

    pub nesting: usize,
    /// The parts are plain lines or words, so only their indentation shows their nesting.
    pub is_flat: bool,
}

/// Which additions come first where both sides add at one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// What the file's own order suggests; failing that, the target's first.
    Best,
    Other,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(parts: Versions<'a>, fate: Fate<'a>) -> Self {
        Plan {
            parts,
            fate,
            moved_by: None,
            is_guess: false,
            stack: None,
        }
    }

    pub(crate) fn base(&self) -> Option<&Part<'a>> {
        self.parts.base.as_ref().map(|placed| &placed.part)
    }

    pub(crate) fn of(&self, side: Side) -> Option<&Part<'a>> {
        self.parts[side].as_ref().map(|placed| &placed.part)
    }

    /// The version that it is written from, or would be but for changes within it.
    pub(crate) fn part(&self) -> &Part<'a> {
        self.of(self.side())
            .or(self.base())
            .expect("a plan is of a part in some version")
    }

    pub(crate) fn side(&self) -> Side {
        match self.fate {
            Fate::Taken(side) | Fate::Higher(side) => side,
            _ if self.parts.target.is_some() => Side::Target,
            _ => Side::Source,
        }
    }

    /// Whether `side` changed more than its formatting.
    pub(crate) fn is_changed_by(&self, side: Side) -> bool {
        self.moved_by == Some(side)
            || match (self.base(), self.of(side)) {
                (Some(base), Some(part)) => !is_like(base, part),
                (base, part) => base.is_some() != part.is_some(),
            }
    }

    /// The side that alone put it where it is.
    pub(crate) fn placed_by(&self) -> Option<Side> {
        match self.fate {
            Fate::Taken(side) if self.base().is_none() => Some(side),
            _ => self.moved_by,
        }
    }

    /// Whether every version is the same, to the byte.
    pub(crate) fn is_idle(&self) -> bool {
        let same_tail =
            |side| self.of(side).map(Part::tail_text) == self.base().map(Part::tail_text);
        matches!(self.fate, Fate::Untouched)
            && self.moved_by.is_none()
            && Side::BOTH.into_iter().all(same_tail)
    }

    pub(crate) fn is_written(&self) -> bool {
        match self.fate {
            Fate::Removed => false,
            Fate::Stuck => self.parts.target.is_some(),
            _ => true,
        }
    }

    /// Calls `visit` on this plan and on all within it.
    pub(crate) fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Plan<'a>)) {
        visit(self);
        if let Fate::Within(within) = &self.fate {
            within.plans.iter().for_each(|plan| plan.walk(visit));
        }
    }
}

impl<'a> Within<'a> {
    pub(crate) fn ordered(&self, order: Order) -> Vec<&Plan<'a>> {
        let mut plans = self.plans.iter().collect_vec();
        if order == Order::Other {
            for stacked in plans.chunk_by_mut(|one, next| one.stack == next.stack) {
                if let Some(Stack { other_first, .. }) = stacked[0].stack {
                    stacked.sort_by_key(|plan| {
                        plan.placed_by().unwrap_or(Side::Target) != other_first
                    });
                }
            }
        }
        plans
    }

    pub(crate) fn written(&self, order: Order) -> Vec<&Plan<'a>> {
        let mut plans = self.ordered(order);
        plans.retain(|plan| plan.is_written());
        plans
    }
}

pub(crate) fn is_like(one: &Part<'_>, other: &Part<'_>) -> bool {
    one.is_like(other) && one.tail_text().trim_ascii() == other.tail_text().trim_ascii()
}
