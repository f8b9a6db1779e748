//! Choices, vetoes and proofs.

use bstr::ByteSlice;
use umpire_contracts::Side;
use umpire_syntax::{ParseError, Refusal};

/// Which of a hunk's options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Both sides' changes. The best such option is number 1.
    Both(usize),
    Alone(Side),
}

/// How an option was made.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Making {
    /// The side whose text it is.
    pub alone: Option<Side>,
    /// Whether it came of applying both sides' changes.
    pub is_merged: bool,
    /// The side whose addition comes first where both add.
    pub first: Option<Side>,
    pub has_higher: bool,
}

/// Why an option is struck.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hazard {
    ParsesWorse,
    Unreadable(ParseError),
    /// The format's own parser refuses it.
    Refused(Refusal),
    /// Holds what it is that comes in pairs.
    Unmatched(&'static str),
    Twice(Excerpt),
    /// Holds what sort of name two parts would both claim.
    ClaimedTwice(&'static str, Excerpt),
    SameNumber(Excerpt, Excerpt),
    Misplaced {
        part: Excerpt,
        after: Excerpt,
    },
    /// Holds a call, and the side that wrote it.
    Shifted(Excerpt, Side),
    /// Holds a number that both sides raised alike, each for an item of its own.
    CountsOne(Excerpt),
    InventedOrder(Excerpt, Excerpt),
    Unreached {
        part: Excerpt,
        after: Excerpt,
    },
    Released {
        entry: Excerpt,
        heading: Excerpt,
    },
    /// Each of these four holds the text, and the side whose change would be lost.
    DropsAdded(Excerpt, Side),
    DropsEdited(Excerpt, Side),
    KeepsChanged(Excerpt, Side),
    KeepsDeleted(Excerpt, Side),
    NearMiss {
        how: Difference,
        target: Excerpt,
        source: Excerpt,
    },
    OneFormula(Excerpt),
    /// The sides ask different things of one dependency.
    RivalPins(Excerpt, Excerpt),
    HeldBack {
        pin: Excerpt,
        by: Side,
    },
    OutOfStep {
        pin: Excerpt,
        raised: Excerpt,
    },
}

impl Hazard {
    /// The text in a merged file that it is about, unless that is the whole file.
    pub fn subject(&self) -> Option<&str> {
        use Hazard::*;
        match self {
            Twice(it)
            | ClaimedTwice(_, it)
            | SameNumber(it, _)
            | InventedOrder(_, it)
            | Misplaced { part: it, .. }
            | Unreached { part: it, .. }
            | Released { entry: it, .. } => Some(&it.0),
            _ => None,
        }
    }
}

/// All that sets two texts apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Difference {
    Operator,
    Literal,
    Order,
    Nesting,
}

/// Why an option is certainly right.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    Distinct {
        target: Vec<Deed>,
        source: Vec<Deed>,
    },
    /// One side does all that the other does, and more.
    Contains {
        shared: Vec<Deed>,
        side: Side,
        more: Vec<Deed>,
    },
    /// The other side changes only formatting.
    OnlyChange {
        side: Side,
        deeds: Vec<Deed>,
    },
    Alike,
    /// Both sides once held one version of the file, and from there their changes do not meet.
    SharedPast,
    Raised {
        side: Side,
        higher: Excerpt,
        lower: Excerpt,
    },
}

/// What a side did to one part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deed {
    pub verb: Verb,
    pub name: Excerpt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Adds,
    Removes,
    Moves,
    Edits,
}

/// A text for a sentence: on one line, with no backtick, and cut if it is long.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt(pub(super) String);

impl Excerpt {
    pub fn of(text: impl AsRef<[u8]>) -> Excerpt {
        const LONGEST: usize = 60;
        let line = bstr::join(" ", text.as_ref().fields().take(LONGEST));
        let short = line.chars().filter(|&c| c != '`').take(LONGEST);
        Excerpt(
            short
                .chain(line.chars().nth(LONGEST).map(|_| '…'))
                .collect(),
        )
    }

    /// The part of `text` in which it first differs from `other`, if its start does not show that.
    pub(crate) fn apart_from(text: &[u8], other: &[u8]) -> Excerpt {
        const WORDS_BEFORE: usize = 2;
        if Excerpt::of(text) != Excerpt::of(other) || text.fields().eq(other.fields()) {
            return Excerpt::of(text);
        }
        let shared = (text.fields().zip(other.fields())).take_while(|(one, other)| one == other);
        match shared.count().saturating_sub(WORDS_BEFORE) {
            0 => Excerpt::of(text),
            skipped => Excerpt::of(format!(
                "…{}",
                bstr::join(" ", text.fields().skip(skipped)).as_bstr()
            )),
        }
    }
}
