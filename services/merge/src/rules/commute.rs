//! When two changes to siblings cannot interfere.

use umpire_contracts::Side;
use umpire_syntax::Format;
use umpire_syntax::outline::{Genre, Role, Sort};

use super::change::Change;
use super::records::lacks_a_field;
use super::remarks::{addresses_a_tool, continues_list, only_rewords};
use super::signs::may_compete;
use crate::plan::Plan;

/// The siblings that the sides change in one hunk.
pub(super) struct Siblings<'f, 'a> {
    format: &'f Format,
    /// Whether they are the comments, the attributes and the body of one thing.
    is_item: bool,
    all: &'f [Plan<'a>],
}

/// A side's change, and one of the other side's.
#[derive(Clone, Copy)]
struct Pair<'p, 'a> {
    side: Side,
    one: Change<'p, 'a>,
    other: Change<'p, 'a>,
}

impl<'f, 'a> Siblings<'f, 'a> {
    pub(super) fn new(format: &'f Format, all: &'f [Plan<'a>], is_item: bool) -> Self {
        Siblings {
            format,
            is_item,
            all,
        }
    }

    pub(super) fn commute(&self, target: Change<'_, '_>, source: Change<'_, '_>) -> bool {
        let pairs = [
            (Side::Target, target, source),
            (Side::Source, source, target),
        ];
        let pairs = pairs.map(|(side, one, other)| Pair { side, one, other });
        if self.is_item {
            return pairs.into_iter().any(within_item);
        }
        if pairs.into_iter().any(Pair::only_rewords) {
            return true;
        }
        if let Some(pair) = pairs.iter().find(|pair| pair.one.is_shared()) {
            return self.beside_shared(*pair);
        }
        let bears_on = |pair| self.undercuts(pair) || self.refers(pair) || self.is_outdated(pair);
        let compete = || {
            target.is_added()
                && source.is_added()
                && may_compete(target.plan.part(), source.plan.part(), self.format.genre())
        };
        pairs.into_iter().any(|pair| self.has_no_order(pair))
            && !(pairs.into_iter().any(bears_on) || compete() || target.sets_any_of(&source))
    }

    /// Both sides make `one`, so whoever makes `other` has had the two together. That leaves the
    /// question whether two like additions are one, which only a name or a whole row can answer.
    fn beside_shared(&self, Pair { one, other, .. }: Pair<'_, '_>) -> bool {
        other.is_shared()
            || other.is_free(self.format.genre())
            || other.differs_in_imports()
            || one.commutes_with(&other) && one.plan.part().key.is_some()
            || one.is_row() && other.is_row()
            || !one.is_added() && one.role() != Role::Token
    }

    fn has_no_order(&self, Pair { one, other, .. }: Pair<'_, '_>) -> bool {
        let genre = self.format.genre();
        let is_free =
            |it: &Change| it.is_free(genre) || it.role() == Role::Comment && it.stands_alone(genre);
        // A directive decides whether what follows it is built at all, and a bare string may have
        // to stand first.
        let is_statement = other.role() != Role::Token
            && !matches!(
                other.plan.part().bare_text(),
                [b'#' | b'"' | b'\'', ..] | [b'r', b'"', ..]
            );
        let are_unlike = one.plan.part().kind != other.plan.part().kind;
        is_free(&one) && is_free(&other) && one.stands_alone(genre)
            || one.commutes_with(&other) && (one.stands_alone(genre) || are_unlike)
            || one.is_added() && one.plan.part().place.is_inert && is_statement
            || one.edits_row() && other.edits_row()
    }

    /// What is removed beside the other side's work may be why that work was done. Imports are
    /// an exception, as the whole-tree checks follow their uses, and so are dependencies. A
    /// changelog's entries leave when they are released.
    fn undercuts(&self, Pair { one, other, .. }: Pair<'_, '_>) -> bool {
        let is_exempt = matches!(one.role(), Role::Import | Role::Comment)
            || matches!(self.format.genre(), Genre::Manifest | Genre::Changelog)
                && other.is_added();
        one.is_removed() && !other.is_removed() && !is_exempt
    }

    /// A new record, assertion or registration is modelled on its neighbours, so it may lack what
    /// the other side is doing to those.
    fn is_outdated(&self, Pair { side, one, other }: Pair<'_, '_>) -> bool {
        let part = one.plan.part();
        let others = self.all.iter().filter_map(|plan| plan.of(side.other()));
        match part.place.commutes.filter(|_| one.is_added()) {
            Some(Sort::Record) => edits(other.plan, side.other()) || lacks_a_field(part, others),
            Some(Sort::Registration) => edits(other.plan, side.other()),
            Some(Sort::Assertion) => other.retires_a_word_of(side.other(), part),
            _ => false,
        }
    }

    fn refers(&self, Pair { side, one, other }: Pair<'_, '_>) -> bool {
        self.format.holds_code() && one.mentions(side, &other)
    }
}

impl Pair<'_, '_> {
    /// A side that only rewords a comment has left the code as it was.
    fn only_rewords(self) -> bool {
        !self.other.is_removed()
            && self.one.by != [true; 2]
            && only_rewords(self.one.plan, self.side)
    }
}

fn edits(plan: &Plan<'_>, side: Side) -> bool {
    let versions = plan.base().zip(plan.of(side));
    plan.is_changed_by(side) && versions.is_some_and(|(old, new)| !old.is_like(new))
}

fn within_item(Pair { one, other, .. }: Pair<'_, '_>) -> bool {
    let is_own = |it: &Change| it.by != [true; 2];
    let adds_to_list = |it: &Change| it.is_added() && is_own(it) && continues_list(it.plan.part());
    match [one, other].map(|it| it.role() == Role::Comment) {
        _ if one.is_shared() && other.is_shared() => true,
        [true, false] => {
            let is_prose = !one.versions().any(|it| addresses_a_tool(it.text()));
            is_prose && is_own(&one) && (is_own(&other) || other.is_shared())
        }
        [true, true] => adds_to_list(&one) && adds_to_list(&other),
        _ => false,
    }
}
