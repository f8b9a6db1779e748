//! When two changes to siblings cannot interfere.

use umpire_contracts::Side;
use umpire_syntax::outline::{Genre, Role};
use umpire_syntax::{Format, Trait};

use super::change::Change;
use super::signs::{may_compete, only_rewords};

pub(super) fn holds(
    target: &Change<'_, '_>,
    source: &Change<'_, '_>,
    is_item: bool,
    format: &Format,
) -> bool {
    let genre = format.genre();
    let pair = [target, source];
    if is_item {
        let is_comment = |change: &Change| change.plan.part().role == Role::Comment;
        return pair.iter().all(|change| change.is_shared())
            || is_comment(target) != is_comment(source)
                && pair.iter().all(|change| change.by != [true; 2]);
    }
    if pair.iter().any(|change| change.is_shared()) {
        return pair.iter().all(|change| {
            change.is_shared() || change.is_free(genre) || change.differs_in_imports()
        });
    }
    // A side that only rewords a comment has left the code as it was.
    let rewords = |one: &Change, side: Side, other: &Change| {
        !other.is_removed() && one.by != [true; 2] && only_rewords(one.plan, side)
    };
    if format.has(Trait::Code)
        && (rewords(target, Side::Target, source) || rewords(source, Side::Source, target))
    {
        return true;
    }
    let is_remark =
        |change: &Change| change.plan.part().role == Role::Comment && change.stands_alone(genre);
    let are_related =
        || format.holds_code() && (target.mentions(source) || source.mentions(target));
    // What is removed beside the other side's work may be why that work was done. Imports are
    // an exception, as the whole-tree checks follow their uses, and so are dependencies.
    let undercuts = |one: &Change, other: &Change| {
        let is_exempt = matches!(one.plan.part().role, Role::Import | Role::Comment)
            || genre == Genre::Manifest && other.is_added();
        one.is_removed() && !other.is_removed() && !is_exempt
    };
    pair.iter()
        .all(|change| change.is_free(genre) || is_remark(change))
        && pair.iter().any(|change| change.stands_alone(genre))
        && !undercuts(target, source)
        && !undercuts(source, target)
        && !are_related()
        && !(target.is_added()
            && source.is_added()
            && may_compete(target.plan.part(), source.plan.part(), genre))
}
