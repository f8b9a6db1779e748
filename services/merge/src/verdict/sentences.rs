//! The words for choices, vetoes and proofs. Those for a choice and its making are part of the
//! model's prompt, by whose digest recorded answers are found.

use std::fmt::{self, Display, Formatter};

use super::kinds::{Choice, Deed, Difference, Excerpt, Hazard, Making, Proof, Verb};

/// Follows a proof that is about the changes since [`Proof::SharedPast`]'s version.
pub(crate) const SINCE_SHARED_PAST: &str =
    " This is judged against a later version of the file that both sides once held.";

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Choice::Both(1) => f.write_str("both"),
            Choice::Both(number) => write!(f, "both-{number}"),
            Choice::Alone(side) => side.fmt(f),
        }
    }
}

impl Display for Making {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.alone, self.first) {
            (Some(side), _) if self.has_higher || !self.is_merged => {
                write!(f, "the {side}'s text alone")
            }
            (Some(side), _) => write!(
                f,
                "the {side}'s text alone, which holds the {}'s change too",
                side.other()
            ),
            (None, Some(first)) => write!(f, "both sides' changes, the {first}'s addition first"),
            (None, None) => f.write_str("both sides' changes"),
        }?;
        match self.has_higher {
            true => f.write_str(", with the higher of two raised versions"),
            false => Ok(()),
        }
    }
}

impl Display for Hazard {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Hazard::*;
        f.write_str(&match self {
            ParsesWorse => "the file would parse worse than its parents".into(),
            Unreadable(error) => error.to_string(),
            Unmatched(what) => format!("it would leave a {what} unmatched"),
            Refused(refusal) => format!(
                "its format's own parser would refuse the file, saying {}",
                Excerpt::of(&refusal.why)
            ),
            ClaimedTwice(noun, name) => format!("the {noun} {name} would be claimed twice"),
            Misplaced { part, after } => format!("{part} must not come after {after}"),
            RivalPins(target, source) => {
                format!("{target} and {source} ask different things of one dependency")
            }
            HeldBack { pin, by } => format!("the {by} holds {pin} at a lower version, with a note"),
            OutOfStep { pin, raised } => {
                format!("{pin} would be left behind by {raised}, which it keeps in step with")
            }
            Shifted(call, by) => {
                format!("an argument of the {by}'s {call} would go to another parameter")
            }
            CountsOne(count) => format!("the count {count} would allow for only one side's items"),
            Twice(name) => format!("{name} would appear twice"),
            SameNumber(one, other) => format!("{one} and {other} would have the same number"),
            InventedOrder(one, next) => format!("neither side chose the order of {one} and {next}"),
            Unreached { part, after } => format!("{part} would never be reached after {after}"),
            Released { entry, heading } => {
                format!("the new entry {entry} would land under the released {heading}")
            }
            DropsAdded(text, by) => format!("it would drop {text}, which only the {by} adds"),
            DropsEdited(text, by) => format!(
                "it would drop {text}, which the {by} wrote where the {} only deleted",
                by.other()
            ),
            KeepsChanged(text, by) => format!("it would keep {text}, which the {by} changed"),
            KeepsDeleted(text, by) => format!("it would keep {text}, which the {by} deleted"),
            NearMiss {
                how,
                target,
                source,
            } => format!("{target} and {source} differ just in {how}"),
            OneFormula(line) => format!("both sides adjust the formula in {line}"),
        })
    }
}

impl Display for Proof {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Proof::*;
        f.write_str(&match self {
            Distinct { target, source } => format!(
                "The target {} and the source {}; these are distinct, and neither refers to the other.", list(target), list(source)),
            Contains { shared, side, more } => format!("Each side {}, and the {side} also {}.", list(shared), list(more)),
            OnlyChange { side, deeds } => format!("The {side} {}, and the {} changes only formatting.", list(deeds), side.other()),
            SharedPast => "Both sides once held the same later version of this file, and their changes since then do not meet.".into(),
 Alike => "The two sides differ only in formatting.".into(),
            Raised { side, higher, lower } => format!(
                "Both sides raise one version, and the {side}'s {higher} is above the {}'s {lower}.", side.other()),
        })
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Difference::Operator => "an operator",
            Difference::Literal => "a literal",
            Difference::Order => "order",
            Difference::Nesting => "nesting",
        })
    }
}

impl Display for Deed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Adds => "adds",
            Verb::Removes => "removes",
            Verb::Moves => "moves",
            Verb::Edits => "edits",
        };
        write!(f, "{verb} {}", self.name)
    }
}

impl Display for Excerpt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0)
    }
}

fn list(deeds: &[Deed]) -> String {
    match deeds {
        [] => String::new(),
        [one] => one.to_string(),
        [one, two] => format!("{one} and {two}"),
        [one, rest @ ..] => format!("{one} and makes {} more changes", rest.len()),
    }
}
