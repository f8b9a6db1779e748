//! Whether a use that was written for one shape of a definition still suits another.

use std::collections::HashSet;

use umpire_contracts::radar::Accepts;
use umpire_syntax::symbols::{Arguments, Definition, Kind, Need, Parameter, Relation};
use umpire_syntax::{Language, Trait};

use super::file::{Defined, Use};

/// Why `used`, which suited `old`, does not suit `new`.
pub fn misfit(used: Use<'_>, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    fault(used, old, new, false)
}

/// As [`misfit`], for a use that was rewritten since. Only what it passes can still be judged.
pub fn miscount(used: Use<'_>, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    fault(used, old, new, true)
}

fn fault(used: Use<'_>, old: Defined<'_>, new: Defined<'_>, is_rewritten: bool) -> Option<String> {
    let arguments = used.reference.arguments.as_ref()?;
    if arguments.is_literal {
        return unset_field(arguments, old, new);
    }
    if let Some(reason) = unpassed_field(arguments, old, new) {
        return Some(reason);
    }
    let language = old.file.language();
    let mut suited = callables(old).filter_map(|callable| {
        let parameters = callable.parameters.as_deref()?;
        takes(parameters, arguments, language).then_some((callable, parameters))
    });
    let (before, parameters) = suited.next()?;
    let mut reason = None;
    for after in callables(new) {
        let now = after.parameters.as_deref()?;
        let is_required =
            !language.has(Trait::LooseArity) || arguments.positional >= parameters.len();
        reason = Some(if !takes(now, arguments, language) && is_required {
            "it takes other arguments now"
        } else if is_rewritten {
            return None;
        } else if is_reordered(parameters, now, arguments) {
            "its parameters are in another order now"
        } else if is_retyped(parameters, now, arguments, language) {
            "a parameter has another type now"
        } else if returns_otherwise(before, after, language) {
            "it returns something else now"
        } else {
            return None;
        });
    }
    reason.map(String::from)
}

/// A member that `new` demands of its implementations, `old` did not, and `used` lacks.
pub fn unmet_member(used: Use<'_>, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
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
        member.is_declaration && is_demanded && !member.signature.contains("?(")
    });
    let unmet = demands.find(|demand| !before.contains(&shape(demand)) && !is_met(demand))?;
    Some(format!("it requires `{}` now", unmet.signature))
}

/// Whether the type that makes this use must itself have every member that the used one demands.
pub(crate) fn must_implement(used: Use<'_>) -> bool {
    let symbols = &used.file.symbols;
    let Some(implementation) = used.reference.within.map(|at| &symbols.definitions[at]) else {
        return false;
    };
    let is_concrete = !["abstract ", "interface ", "partial "]
        .iter()
        .any(|word| implementation.signature.contains(word));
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
    (!returns_otherwise(old, new, language)).then(|| Accepts {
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
    let field = unset(new).filter(|_| unset(old).is_none())?;
    Some(format!("it has a field `{field}` now"))
}

/// A field with no default, of a class whose constructor is made from its fields, that a call omits.
fn unpassed_field(arguments: &Arguments, old: Defined<'_>, new: Defined<'_>) -> Option<String> {
    let unpassed = |of: Defined<'_>| {
        let class = of.definition;
        let is_model = |it: &String| matches!(&it[..], "BaseModel" | "NamedTuple");
        let is_made = class.guard.contains("dataclass") && class.supertypes.is_empty()
            || class.supertypes.iter().any(is_model);
        let fields = of.file.members(&class.name).filter(|it| {
            is_made
                && it.kind != Kind::Function
                && it.signature.contains(':')
                && !it.name.starts_with('_')
                && !it.signature.contains("ClassVar")
        });
        let mut required = (fields.skip(arguments.positional))
            .filter(|it| !of.file.text()[it.range.clone()].contains(&b'='));
        let field = required.find(|it| !arguments.named.contains(&it.name));
        field.map(|it| it.name.clone())
    };
    let is_judged = !arguments.is_open && callables(new).next().is_none();
    let field = unpassed(new).filter(|_| is_judged && unpassed(old).is_none())?;
    Some(format!("it has a field `{field}` now"))
}

/// What a call of the definition runs: itself, or a type's constructors.
pub(crate) fn callables(of: Defined<'_>) -> impl Iterator<Item = &Definition> {
    let name = of.definition.name.as_str();
    let constructors = of.file.members(name).filter(move |member| {
        of.definition.kind == Kind::Type
            && ["__init__", "constructor", name].contains(&member.name.as_str())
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
        // What suited `impl Into<String>` need not suit a type that has nothing to do with strings.
        is_new
            && are_unrelated(
                before.type_text.trim_start_matches("impl"),
                &after.type_text,
            )
    })
}

fn returns_otherwise(old: &Definition, new: &Definition, language: Language) -> bool {
    let is_async = |function: &Definition| {
        let header = function.signature.split('(').next().unwrap_or_default();
        header.contains("async ") || function.result.starts_with("Promise<")
    };
    let is_wrapped = |function: &Definition| {
        let head = function.result.split('<').next().unwrap_or_default();
        (head.ends_with("Result"), head == "Option")
    };
    let count = |function: &Definition| function.result.matches(',').count();
    let was_used = !matches!(old.result.as_str(), "" | "void" | "None");
    is_async(new) && !is_async(old)
        || was_used
            && (language.has(Trait::ManyResults) && count(old) != count(new)
                || language.has(Trait::WrappedResults) && is_wrapped(old) != is_wrapped(new)
                || are_unrelated(&old.result, &new.result))
}

/// Whether two written types have no word in common, and the second is not one that takes anything.
pub(crate) fn are_unrelated(old: &str, new: &str) -> bool {
    const OPEN: [&str; 9] = [
        "any",
        "unknown",
        "object",
        "interface",
        "impl",
        "dyn",
        "void",
        "self",
        "auto",
    ];
    const NUMBERS: [&str; 7] = ["int", "long", "short", "size", "signed", "bool", "char"];
    let words = |written: &str| -> Vec<String> {
        let words = written.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let (old, new) = (words(old), words(new));
    let is_open = |word: &String| word.len() == 1 || OPEN.iter().any(|open| word.starts_with(open));
    let is_number = |words: &[String]| words.iter().any(|w| NUMBERS.iter().any(|n| w.contains(n)));
    let overlap = |a: &String| {
        new.iter()
            .any(|b| a.contains(b.as_str()) || b.contains(a.as_str()))
    };
    let is_stated = !old.is_empty() && !new.is_empty() && !new.iter().chain(&old).any(is_open);
    is_stated && !(is_number(&old) && is_number(&new)) && !old.iter().any(overlap)
}
