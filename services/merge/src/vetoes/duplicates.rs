//! Nothing that identifies may appear twice: a name, a key, a case label, a claim, a tag or a flag bit.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::ParseError;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Bond, Number, Part, Role};

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

/// So many siblings with one number show that it identifies nothing.
const MOST_RIVALS: usize = 16;

/// How much must be wrong before it counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// For an option, of which there may be a better one.
    Doubtful,
    /// For a file that git or a person has merged.
    Broken,
}

/// A name, and its noun if it is a claim.
type Name = (Option<&'static str>, String);

/// A name that several siblings have, one of them in a hunk.
pub(super) struct Repeat {
    hunk: usize,
    scope: Vec<String>,
    name: Name,
    count: usize,
    /// A word, in lower case, that any part with this name has.
    clue: Vec<u8>,
}

pub(super) fn repeats(
    draft: &Draft,
    scope: &[String],
    parts: &[Part<'_>],
    strictness: Strictness,
) -> Vec<Repeat> {
    let counted = || {
        let counts = |part: &&Part| {
            strictness == Strictness::Doubtful || part.must_be_unique(draft.outline.format())
        };
        let defined = parts
            .iter()
            .filter(counts)
            .flat_map(|part| defined(part).map(move |name| (name, draft.hunk_of(part), part)));
        // A claim may lie anywhere in its part.
        defined.chain(
            parts
                .iter()
                .flat_map(|part| claimed(part).map(move |name| (name, draft.hunk_in(part), part))),
        )
    };
    let counts = counted().map(|(name, ..)| name).counts();
    let repeat = |(name, hunk, part): ((_, &String), Option<usize>, &Part)| {
        Some(Repeat {
            hunk: hunk?,
            clue: clue(name.1, part),
            scope: scope.to_vec(),
            count: counts[&name],
            name: (name.0, name.1.clone()),
        })
    };
    counted()
        .filter(|(name, ..)| counts[name] > 1)
        .filter_map(repeat)
        .collect()
}

/// A name may have words that its part does not, as `case` before a match arm's label.
fn clue(name: &str, part: &Part<'_>) -> Vec<u8> {
    let (name, text) = (name.to_ascii_lowercase(), part.text().to_ascii_lowercase());
    let written = terms(name.as_bytes()).filter(|term| text.contains_str(term));
    let longest = written.max_by_key(|term| term.len());
    longest.unwrap_or_default().to_vec()
}

/// Vetoes the repeats that neither parent has, so that overloads and variants pass.
pub(super) fn new_repeats(
    parents: &Parents,
    repeats: Vec<Repeat>,
    strictness: Strictness,
    veto: &mut impl FnMut(usize, Hazard),
) -> Result<(), ParseError> {
    if repeats.is_empty() {
        return Ok(());
    }
    let mut inherited: HashMap<(Vec<String>, Name), usize> = HashMap::new();
    for parent in parents.outlines()? {
        let text = parent.text().to_ascii_lowercase();
        let clues = repeats.iter().map(|repeat| &repeat.clue).unique();
        let places = clues.flat_map(|clue| text.find_iter(clue));
        parent.visit(
            &places.sorted().map(|at| at..at + 1).collect_vec(),
            |scope, parts| {
                let counts = parts
                    .iter()
                    .flat_map(|part| defined(part).chain(claimed(part)))
                    .counts();
                for ((noun, name), count) in counts.into_iter().filter(|(_, count)| *count > 1) {
                    let most = inherited
                        .entry((scope.to_vec(), (noun, name.clone())))
                        .or_default();
                    *most = count.max(*most);
                }
            },
        );
    }
    for Repeat {
        hunk,
        scope,
        name,
        count,
        ..
    } in repeats
    {
        let is_inherited = match strictness {
            Strictness::Doubtful => inherited
                .get(&(scope, name.clone()))
                .is_some_and(|&most| count <= most),
            // Whatever made the repeats legal in a parent, such as overloading, may cover one more.
            Strictness::Broken => inherited.keys().any(|(_, known)| *known == name),
        };
        match name {
            _ if is_inherited => {}
            (None, name) => veto(hunk, Hazard::Twice(Excerpt::of(name))),
            (Some(noun), name) => veto(hunk, Hazard::ClaimedTwice(noun, Excerpt::of(name))),
        }
    }
    Ok(())
}

/// Vetoes one identifying number that each side gave to another name.
pub(super) fn numbers(
    parents: &Parents,
    draft: &Draft,
    parts: &[Part<'_>],
    strictness: Strictness,
    veto: &mut impl FnMut(usize, Hazard),
) {
    let numbered = parts
        .iter()
        .filter_map(|part| Some((part.number?.value, part)))
        .into_group_map();
    for part in parts {
        let (Some(hunk), Some(Number { value, identifies })) = (draft.hunk_of(part), part.number)
        else {
            continue;
        };
        // Constants that count away from zero, or that double, are a series of codes or flags.
        let size = value.cast_signed().unsigned_abs();
        let step = value.wrapping_sub(value.cast_signed().signum().cast_unsigned());
        let earlier = [Some(step), value.is_power_of_two().then_some(value / 2)];
        let mut before = earlier
            .iter()
            .filter_map(|earlier| numbered.get(&(*earlier)?))
            .flatten();
        let is_akin = |other: &Part| {
            strictness == Strictness::Doubtful || stem(other).is_some() && stem(other) == stem(part)
        };
        if numbered[&value].len() < 2
            || !(identifies || size > 1 && before.any(|other| is_akin(other)))
        {
            continue;
        }
        let Some(side) = draft.author(part, parents) else {
            continue;
        };
        let mut rivals = numbered[&value]
            .iter()
            .take(MOST_RIVALS)
            .filter(|rival| identifies || is_akin(rival));
        if let Some(rival) = rivals.find(|rival| draft.author(rival, parents) == Some(side.other()))
        {
            let [one, other] = [part, *rival].map(|it| Excerpt::of(it.bare_text()));
            veto(hunk, Hazard::SameNumber(one, other));
        }
    }
}

/// Vetoes two sides' keys that differ only in case and in what joins their words. Many a reader of
/// settings and of headers takes those for one.
pub(super) fn spellings(
    parents: &Parents,
    draft: &Draft,
    parts: &[Part<'_>],
    veto: &mut impl FnMut(usize, Hazard),
) {
    let is_data = !draft.outline.format().holds_code();
    let keys = parts
        .iter()
        .filter(|it| it.role == Role::Key)
        .filter_map(|part| {
            let (hunk, key) = (draft.hunk_of(part)?, part.key.as_ref()?);
            (is_data || key.contains('-')).then(|| {
                (
                    key.to_lowercase().replace(['-', '_'], ""),
                    (hunk, key, part),
                )
            })
        });
    for (_, alike) in keys
        .into_group_map()
        .into_iter()
        .sorted_by(|a, b| a.0.cmp(&b.0))
    {
        if let [(_, one, first), (hunk, other, second)] = alike[..]
            && one != other
            && draft.author(first, parents).map(Side::other) == draft.author(second, parents)
        {
            veto(hunk, Hazard::Twice(Excerpt::of(other)));
        }
    }
}

/// `ERR` for `ERR_DENIED`.
fn stem<'p>(part: &'p Part<'_>) -> Option<&'p str> {
    let (stem, _) = part.key.as_ref()?.split_once('_')?;
    Some(stem).filter(|stem| !["MAX", "MIN", "DEFAULT", "NUM"].contains(stem))
}

fn defined<'p>(part: &'p Part<'_>) -> impl Iterator<Item = (Option<&'static str>, &'p String)> {
    let is_first = |&(at, name): &(usize, &String)| !part.names[..at].contains(name);
    part.names
        .iter()
        .enumerate()
        .filter(is_first)
        .map(|(_, name)| (None, name))
}

fn claimed<'p>(part: &'p Part<'_>) -> impl Iterator<Item = (Option<&'static str>, &'p String)> {
    let claims = part.ties.iter().filter(|tie| tie.bond == Bond::Claims);
    claims.map(|tie| (Some(tie.noun), &tie.name)).unique()
}
