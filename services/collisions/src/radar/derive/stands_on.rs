//! The definitions that a diff's new lines use.

use std::collections::{HashMap, HashSet};

use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use umpire_contracts::radar::{Dependency, Relation};
use umpire_syntax::symbols::{self, Kind};

use super::moves::symbols;
use super::reader::Edited;
use crate::names::{Defined, File, Link, Use, callables};

/// The uses on added lines. An older use is there for the other session to see and mend.
pub(super) fn new_uses(edit: &Edited) -> Vec<Use<'_>> {
    let Some(after) = &edit.after else {
        return Vec::new();
    };
    let before = edit.before.as_ref().map(File::text).unwrap_or_default();
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(before, after.text()));
    let added: HashSet<u32> = diff.hunks().flat_map(|hunk| hunk.after).collect();
    let is_added = |used: &Use<'_>| added.contains(&(used.reference.line - 1));
    after.uses().filter(is_added).collect()
}

pub(super) fn of(edits: &[Edited], unchanged: &[File]) -> Vec<Dependency> {
    let mut known = HashMap::new();
    for file in unchanged {
        known.insert(&file.path, symbols(Some(file)));
    }
    for edit in edits {
        // What the session added itself, no other can move.
        let (before, mut after) = (symbols(edit.before.as_ref()), symbols(edit.after.as_ref()));
        after.retain(|name, _| before.contains_key(name));
        known.extend(edit.after.as_ref().map(|file| (&file.path, after)));
    }
    let mut by_name: HashMap<&str, Vec<Defined<'_>>> = HashMap::new();
    for file in (edits.iter().filter_map(|it| it.after.as_ref())).chain(unchanged) {
        let shared = file.symbols.definitions.iter().filter(|it| !it.is_local);
        for definition in shared.filter(|it| !matches!(it.kind, Kind::Import | Kind::Extension)) {
            let namesakes = by_name.entry(&definition.name).or_default();
            namesakes.push(Defined { file, definition });
        }
    }

    let mut found = Vec::new();
    for used in edits.iter().flat_map(new_uses) {
        let namesakes = by_name.get(used.original_name()).into_iter().flatten();
        let links = namesakes.map(|&home| (used.link(home), home));
        let best = (links.filter(|(link, _)| *link > Link::None)).max_set_by_key(|(link, _)| *link);
        for (link, home) in best {
            let (path, relation) = (&home.file.path, relation(used));
            let names = needed(used, home).into_iter();
            found.extend(names.map(|name| (path, name, link == Link::Likely, relation)));
        }
    }
    found.sort();
    found.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
    let dependency = |(path, symbol, uncertain, relation): (&String, String, _, _)| {
        Some(Dependency {
            fingerprint: Some(known.get(path)?.get(&symbol)?.fingerprint()),
            path: path.clone(),
            symbol,
            relation,
            uncertain,
        })
    };
    found.into_iter().filter_map(dependency).collect()
}

/// The definition, and the members of it that the use needs without naming them.
fn needed(used: Use<'_>, home: Defined<'_>) -> Vec<String> {
    let reference = used.reference;
    let mut needed = vec![home.definition];
    if reference.relation != symbols::Relation::Uses {
        let heir = (reference.within).map(|at| &used.file.symbols.definitions[at].range);
        needed.extend(home.file.members(&home.definition.name).filter(|member| {
            let mut own = used.file.symbols.named(&member.name);
            own.any(|it| it.is_member && heir.is_some_and(|heir| heir.contains(&it.range.start)))
        }));
    } else if let Some(arguments) = &reference.arguments {
        needed.extend(callables(home));
        let fields = home.file.members(&home.definition.name);
        needed.extend(
            fields.filter(|it| it.kind == Kind::Field && arguments.named.contains(&it.name)),
        );
    }
    needed.iter().map(|it| it.qualified_name()).collect()
}

fn relation(used: Use<'_>) -> Relation {
    match used.reference.relation {
        symbols::Relation::Implements => Relation::Implements,
        symbols::Relation::Extends => Relation::Extends,
        symbols::Relation::Uses if is_in_a_test(used) => Relation::Tests,
        symbols::Relation::Uses => Relation::Uses,
    }
}

fn is_in_a_test(used: Use<'_>) -> bool {
    let says_test = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric()).any(|word| {
            ["test", "tests", "spec"].contains(&word)
                || word.ends_with("Test")
                || word.ends_with("Tests")
        })
    };
    let within = (used.reference.within).map(|at| &used.file.symbols.definitions[at]);
    says_test(&used.file.path) || within.is_some_and(|it| says_test(&it.guard))
}
