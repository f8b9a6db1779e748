//! Nothing that identifies may appear twice: a name, a key, a case label, a tag or a flag bit.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;

use umpire_syntax::ParseError;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Number, Part};

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

/// So many siblings with one number show that it identifies nothing.
const MOST_RIVALS: usize = 16;

/// A name that several siblings define, one of them in a hunk.
pub(super) struct Repeat {
    hunk: usize,
    scope: Vec<String>,
    name: String,
    count: usize,
}

pub(super) fn repeats(draft: &Draft, scope: &[String], parts: &[Part<'_>]) -> Vec<Repeat> {
    let counts = name_counts(parts);
    let in_hunks = parts
        .iter()
        .filter_map(|part| Some((draft.hunk_of(part)?, part)));
    let named = in_hunks.flat_map(|(hunk, part)| part.names.iter().map(move |name| (hunk, name)));
    let repeat = |(hunk, name): (usize, &String)| Repeat {
        hunk,
        scope: scope.to_vec(),
        name: name.clone(),
        count: counts[name],
    };
    named
        .filter(|(_, name)| counts[name] > 1)
        .map(repeat)
        .collect()
}

/// Vetoes the repeats that neither parent has, so that overloads and variants pass.
pub(super) fn new_repeats(
    parents: &Parents,
    repeats: Vec<Repeat>,
    veto: &mut impl FnMut(usize, Hazard),
) -> Result<(), ParseError> {
    if repeats.is_empty() {
        return Ok(());
    }
    let mut inherited: HashMap<(Vec<String>, String), usize> = repeats
        .iter()
        .map(|repeat| ((repeat.scope.clone(), repeat.name.clone()), 0))
        .collect();
    for parent in parents.outlines()? {
        let clues = repeats
            .iter()
            .map(|repeat| {
                terms(repeat.name.as_bytes())
                    .max_by_key(|term| term.len())
                    .unwrap_or_default()
            })
            .unique();
        let places = clues
            .flat_map(|clue| parent.text().find_iter(clue))
            .sorted()
            .map(|at| at..at + 1)
            .collect_vec();
        parent.visit(&places, |scope, parts| {
            for (name, count) in name_counts(parts)
                .into_iter()
                .filter(|(_, count)| *count > 1)
            {
                inherited
                    .entry((scope.to_vec(), name.clone()))
                    .and_modify(|most| *most = count.max(*most));
            }
        });
    }
    for Repeat {
        hunk,
        scope,
        name,
        count,
    } in repeats
    {
        if count > inherited[&(scope, name.clone())] {
            veto(hunk, Hazard::Twice(Excerpt::of(name)));
        }
    }
    Ok(())
}

/// Vetoes one identifying number that each side gave to another name.
pub(super) fn numbers(
    parents: &Parents,
    draft: &Draft,
    parts: &[Part<'_>],
    veto: &mut impl FnMut(usize, Hazard),
) {
    let numbered = parts
        .iter()
        .filter_map(|part| Some((part.number?.value, part)))
        .into_group_map();
    let only_in = |part: &Part| draft.author(part, parents);
    for part in parts {
        let (Some(hunk), Some(Number { value, identifies })) = (draft.hunk_of(part), part.number)
        else {
            continue;
        };
        // Constants that count up, or that double, are a series of codes or flags.
        let continues = |earlier: u128| value > 1 && numbered.contains_key(&earlier);
        if numbered[&value].len() < 2
            || !(identifies
                || continues(value.saturating_sub(1))
                || value.is_power_of_two() && continues(value / 2))
        {
            continue;
        }
        let Some(side) = only_in(part) else { continue };
        if let Some(rival) = numbered[&value]
            .iter()
            .take(MOST_RIVALS)
            .find(|rival| only_in(rival) == Some(side.other()))
        {
            let [one, other] = [part, *rival].map(|it| Excerpt::of(it.bare_text()));
            veto(hunk, Hazard::SameNumber(one, other));
        }
    }
}

fn name_counts<'p>(parts: &'p [Part<'_>]) -> HashMap<&'p String, usize> {
    parts
        .iter()
        .flat_map(|part| part.names.iter().unique())
        .counts()
}
