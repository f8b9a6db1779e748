//! Whether a use that was written for one shape of a definition still suits another.

use std::collections::HashSet;

use itertools::Itertools;
use umpire_contracts::radar::Accepts;
use umpire_syntax::outline::words::words;
use umpire_syntax::symbols::{Arguments, Definition, Kind, Mark, Need, Parameter, Relation};
use umpire_syntax::{Language, Trait};

use super::file::{Defined, Use};

/// How a definition changed under a use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("it takes other arguments now")]
    Arguments,
    #[error("its parameters are in another order now")]
    Order,
    #[error("a parameter has another type now")]
    Type,
    #[error("it returns something else now")]
    Result,
    #[error("it returns {0} values now")]
    Tuple(usize),
    #[error("it returns one value now")]
    Single,
    #[error("it has a field `{0}` now")]
    Field(String),
    #[error("it requires `{0}` now")]
    Member(String),
}

impl Misfit {
    /// For a result that has so many values now.
    pub fn of_length(length: usize) -> Misfit {
        match length {
            1 => Misfit::Single,
            length => Misfit::Tuple(length),
        }
    }
}

/// Why `used`, which suited `old`, does not suit `new`. Of a use that `is_rewritten` since, only
/// what it passes and takes apart can still be judged.
pub fn misfit(
    used: Use<'_>,
    old: Defined<'_>,
    new: Defined<'_>,
    is_rewritten: bool,
) -> Option<Misfit> {
    let of_call = |arguments: &Arguments| match arguments.is_literal {
        true => unset_field(arguments, old, new).map(Misfit::Field),
        false => (unpassed_field(arguments, old, new).map(Misfit::Field))
            .or_else(|| unsuited(arguments, old, new, is_rewritten))
            .or_else(|| other_tuple(used, old, new)),
    };
    (used.reference.arguments.as_ref().and_then(of_call))
        .or_else(|| unmet_member(used, old, new).map(Misfit::Member))
}

fn unsuited(
    arguments: &Arguments,
    old: Defined<'_>,
    new: Defined<'_>,
    is_rewritten: bool,
) -> Option<Misfit> {
    let language = old.file.language();
    let (before, parameters) = callables(old).find_map(|callable| {
        let parameters = callable.parameters.as_deref()?;
        takes(parameters, arguments, language).then_some((callable, parameters))
    })?;
    let mut reason = None;
    for after in callables(new) {
        let now = after.parameters.as_deref()?;
        let left_out = now.get(arguments.positional..).unwrap_or_default();
        let body = &new.file.text()[after.range.clone()];
        let copes = !left_out.is_empty() && left_out.iter().all(|it| is_tested(it, body));
        let is_required =
            !language.has(Trait::LooseArity) || arguments.positional >= parameters.len() && !copes;
        reason = Some(if !takes(now, arguments, language) && is_required {
            Misfit::Arguments
        } else if is_rewritten {
            return None;
        } else if is_reordered(parameters, now, arguments) {
            Misfit::Order
        } else if is_retyped(parameters, now, arguments, language) {
            Misfit::Type
        } else if language.returns_otherwise(before, after) {
            Misfit::Result
        } else {
            return None;
        });
    }
    reason
}

/// Whether a function asks if it was given a parameter at all.
fn is_tested(parameter: &Parameter, function: &[u8]) -> bool {
    let name = parameter.name.as_bytes();
    let mut runs = words(function).map(|it| it.text).tuple_windows();
    runs.any(|(before, own, next)| {
        own == name
            && (matches!(next, b"||" | b"?" | b"&&") || before == b"!" && next == b")")
            && parameter.type_text.is_empty()
    })
}

/// What `new` returns, if `used` takes them apart as only `old` allowed.
fn other_tuple(used: Use<'_>, old: Defined<'_>, new: Defined<'_>) -> Option<Misfit> {
    let language = used.file.language();
    let taken = language.unpacked(used.reference, used.file.text())?;
    let (before, now) = (old.results(), new.results());
    let may_take = |given: &&Vec<_>| {
        given.len() == taken
            || taken > 1 && given.len() > taken && language.has(Trait::LooseUnpacking)
    };
    let is_unsuited = |was: &Vec<Vec<u8>>, is: &Vec<Vec<u8>>| match is.len() {
        // One expression may be a tuple itself, unless the other version has it as an item.
        1 => was.contains(&is[0]),
        _ if taken == 1 => is.contains(&was[0]) && before.iter().all(|it| it.len() == 1),
        _ if may_take(&is) => (0..taken).any(|at| was[at] != is[at] && is.contains(&was[at])),
        _ => true,
    };
    if now.iter().any(|it| it.len() == taken) {
        return None;
    }
    let mut suited = before
        .iter()
        .filter(may_take)
        .filter(|it| !now.contains(it));
    let found = suited.find_map(|was| {
        now.iter()
            .find(|is| !before.contains(is) && is_unsuited(was, is))
    });
    found.map(|it| Misfit::of_length(it.len()))
}

/// A member that `new` demands of its implementations, `old` did not, and `used` lacks.
fn unmet_member(used: Use<'_>, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    let symbols = &used.file.symbols;
    let implementation = &symbols.definitions[used.reference.within?];
    if !must_implement(used) {
        return None;
    }
    let shape = |member: &Definition| {
        (
            member.name.clone(),
            member.parameters.as_ref().map(Vec::len),
        )
    };
    let is_met = |demand: &Definition| {
        let mut own = symbols.named(&demand.name);
        own.any(|member| {
            implementation.range.contains(&member.range.start)
                && (shape(member) == shape(demand) || symbols.language.has(Trait::LooseMembers))
        })
    };
    let before: HashSet<_> = old.file.members(&old.definition.name).map(shape).collect();
    let mut demands = new.file.members(&new.definition.name).filter(|member| {
        let is_demanded = member.kind == Kind::Function || symbols.language.has(Trait::ExactTypes);
        member.is_declaration && is_demanded && !symbols.language.marks(member, Mark::Optional)
    });
    let unmet = demands.find(|demand| !before.contains(&shape(demand)) && !is_met(demand))?;
    Some(unmet.signature.clone())
}

/// Whether the type that makes this use must itself have every member that the used one demands.
pub(crate) fn must_implement(used: Use<'_>) -> bool {
    let symbols = &used.file.symbols;
    let Some(implementation) = used.reference.within.map(|at| &symbols.definitions[at]) else {
        return false;
    };
    let is_concrete = !symbols.language.marks(implementation, Mark::Abstract);
    // With another supertype, the member may be inherited.
    let implements = used.reference.relation == Relation::Implements
        || (used.reference.relation == Relation::Extends
            && symbols.language.has(Trait::MixedSupertypes));
    implements && is_concrete && implementation.supertypes.len() <= 1
}

/// The calls of `old` that mean the same to `new`, as [`misfit`] judges them. Nothing if none do.
pub(crate) fn accepted(old: &Definition, new: &Definition, language: Language) -> Option<Accepts> {
    let (before, now) = (old.parameters.as_deref()?, new.parameters.as_deref()?);
    let by_place = || now.iter().filter(|it| !it.by_name_only);
    let differs = |positional: &usize| {
        let arguments = Arguments {
            positional: positional + 1,
            ..Arguments::default()
        };
        is_reordered(before, now, &arguments) || is_retyped(before, now, &arguments, language)
    };
    let is_bounded = by_place().all(|it| it.need != Need::Rest);
    let takes_any_name = (now.iter()).any(|it| it.need == Need::Rest && it.by_name_only);
    let required = (now.iter().enumerate()).filter(|(_, it)| it.need == Need::Required);
    let required = required.map(|(at, it)| (it.name.clone(), (!it.by_name_only).then_some(at)));
    (!language.returns_otherwise(old, new)).then(|| Accepts {
        most: (0..before.len())
            .find(differs)
            .or(is_bounded.then(|| by_place().count())),
        names: (!takes_any_name).then(|| now.iter().map(|it| it.name.clone()).collect()),
        required: required.collect(),
        loose_below: match language.has(Trait::LooseArity) {
            true => before.len().max(1),
            false => 0,
        },
    })
}

/// A field that a literal must set, and does not.
fn unset_field(arguments: &Arguments, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    if !old.file.language().has(Trait::CompleteLiterals) || arguments.is_open {
        return None;
    }
    let unset = |of: Defined<'_>| {
        let mut fields = of.file.members(&of.definition.name).filter(|member| {
            member.kind == Kind::Field && of.definition.range.contains(&member.range.start)
        });
        let field = fields.find(|field| !arguments.named.contains(&field.name));
        field.map(|field| field.name.clone())
    };
    unset(new).filter(|_| unset(old).is_none())
}

/// A field with no default, of a class whose constructor is made from its fields, that a call omits.
fn unpassed_field(arguments: &Arguments, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    let unpassed = |of: Defined<'_>| {
        let fields = of.file.members(&of.definition.name);
        let fields =
            fields.filter(|it| of.is(Mark::Record) && of.file.language().marks(it, Mark::Passed));
        let mut required = (fields.skip(arguments.positional))
            .filter(|it| !of.file.text()[it.range.clone()].contains(&b'='));
        let field = required.find(|it| !arguments.named.contains(&it.name));
        field.map(|it| it.name.clone())
    };
    let is_judged = !arguments.is_open && callables(new).next().is_none();
    unpassed(new).filter(|_| is_judged && unpassed(old).is_none())
}

/// What a call of the definition runs: itself, or a type's constructors.
pub(crate) fn callables(of: Defined<'_>) -> impl Iterator<Item = &Definition> {
    let name = of.definition.name.as_str();
    let constructors = of.file.members(name).filter(move |member| {
        of.definition.kind == Kind::Type && of.file.language().marks(member, Mark::Constructor)
    });
    let own = Some(of.definition).filter(|own| own.parameters.is_some());
    own.into_iter().chain(constructors)
}

fn takes(parameters: &[Parameter], arguments: &Arguments, language: Language) -> bool {
    let mut by_place = parameters.iter().filter(|p| !p.by_name_only);
    let has_room =
        by_place.clone().count() >= arguments.positional || by_place.any(|p| p.need == Need::Rest);
    let is_named = |parameter: &Parameter| arguments.named.contains(&parameter.name);
    let takes_any_name = parameters
        .iter()
        .any(|p| p.need == Need::Rest && p.by_name_only);
    let knows_names = takes_any_name
        || (arguments.named.iter()).all(|name| parameters.iter().any(|p| p.name == *name));
    let is_supplied = |(place, parameter): (usize, &Parameter)| {
        parameter.need != Need::Required
            || is_named(parameter)
            || (!parameter.by_name_only && place < arguments.positional)
    };
    // Where a caller may leave out what it likes, only the count that it gives is judged.
    let is_lenient = language.has(Trait::LooseArity) && arguments.positional == 0;
    has_room
        && knows_names
        && (arguments.is_open || is_lenient || parameters.iter().enumerate().all(is_supplied))
}

fn is_reordered(old: &[Parameter], new: &[Parameter], arguments: &Arguments) -> bool {
    let mut passed = old.iter().zip(new).take(arguments.positional);
    passed.any(|(before, after)| {
        before.name != after.name
            && before.need != Need::Rest
            && new.iter().any(|other| other.name == before.name)
    })
}

fn is_retyped(
    old: &[Parameter],
    new: &[Parameter],
    arguments: &Arguments,
    language: Language,
) -> bool {
    let mut passed = old.iter().zip(new).take(arguments.positional);
    // With the name kept, a new type is as often a wider one, or the old one renamed.
    passed.any(|(before, after)| {
        let is_new = before.name != after.name || language.has(Trait::ExactTypes);
        is_new && language.are_unrelated(&before.type_text, &after.type_text)
    })
}

/// Whether `new` takes every use that `old` took.
pub(crate) fn serves(old: &Definition, new: &Definition, language: Language) -> bool {
    let (Some(before), Some(after)) = (&old.parameters, &new.parameters) else {
        let generics = |it: &Definition| it.signature.matches('<').count();
        let is_extended = new.signature.contains(old.signature.trim_end_matches(':'));
        return old.kind == new.kind
            && (old.signature == new.signature
                || old.signature == old.name
                || (old.kind == Kind::Type && is_extended && generics(old) == generics(new)));
    };
    let passes_by_name = language.has(Trait::NamedArguments);
    let is_kept = |(old, new): (&Parameter, &Parameter)| {
        let may_be_renamed =
            !passes_by_name && !old.by_name_only && before.iter().all(|it| it.name != new.name);
        (old.name == new.name || may_be_renamed)
            && (old.type_text.is_empty() || old.type_text == new.type_text)
            && (old.by_name_only || !new.by_name_only)
            && (old.need == new.need || (old.need, new.need) == (Need::Required, Need::Optional))
    };
    let is_annotated = old.result.is_empty() && !language.has(Trait::ExactTypes);
    is_called_alike(old, new, language)
        && (old.result == new.result || is_annotated)
        && after.len() >= before.len()
        && before.iter().zip(after).all(is_kept)
        && (after[before.len()..].iter()).all(|it| it.need != Need::Required)
}

/// Whether a use that only names the definition, or reads it, still holds.
pub(crate) fn is_named_alike(old: &Definition, new: &Definition, language: Language) -> bool {
    let (before, after) = (old.written_type(), new.written_type());
    match old.kind {
        _ if serves(old, new, language) => true,
        Kind::Function | Kind::Type => !loses_reach(old, new, language),
        _ if before.is_empty() || after.is_empty() => !loses_reach(old, new, language),
        _ if language.has(Trait::ExactTypes) => before == after && !loses_reach(old, new, language),
        _ => !language.are_unrelated(&before, &after) && !loses_reach(old, new, language),
    }
}

/// Whether fewer files may name it.
fn loses_reach(old: &Definition, new: &Definition, language: Language) -> bool {
    let only = |one, other, mark| language.marks(one, mark) && !language.marks(other, mark);
    only(old, new, Mark::Public) || only(new, old, Mark::Private)
}

/// Whether the words before a function's name ask nothing new of its callers.
pub(crate) fn is_called_alike(old: &Definition, new: &Definition, language: Language) -> bool {
    let differs = |mark| language.marks(old, mark) != language.marks(new, mark);
    let ways = [Mark::Async, Mark::Static, Mark::Getter, Mark::Setter];
    !(ways.into_iter().any(differs)
        || differs(Mark::Unsafe) && language.marks(new, Mark::Unsafe)
        || loses_reach(old, new, language))
}
