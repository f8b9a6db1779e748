//! A number of a series that runs through a whole file, which both sides give out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::Tie;
use umpire_syntax::outline::words::{loose_words, terms};

use super::duplicates::Strictness;
use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

/// So many words before a number say which series it is of.
const CONTEXT: usize = 3;

/// Vetoes what the format lets only one thing in a file claim.
pub(super) fn claimed_twice(
    parents: &Parents,
    draft: &Draft,
    strictness: Strictness,
    veto: &mut impl FnMut(usize, Hazard),
) {
    let claims = |text| Tie::claims_of_file(draft.outline.format(), text);
    let all = claims(draft.outline.text());
    let hunk_at = |at: &Range<usize>| {
        (draft.hunks.iter()).position(|it| it.start < at.end && at.start < it.end)
    };
    if !all.iter().any(|it| hunk_at(&it.1).is_some()) {
        return;
    }
    let repeated = HashSet::<_>::from_iter(all.iter().map(|it| &it.0).duplicates());
    let held = (parents.blobs.each_ref()).map(|text| claims(text).into_iter().into_group_map());
    let said = |text: &[u8]| HashSet::<_>::from_iter(terms(text).map(<[u8]>::to_ascii_lowercase));
    // The words with which each side newly makes the claim, once.
    let lines = |claim: &Tie| {
        let [target, source] = Side::BOTH.map(|side| {
            let at = held[side].get(claim)?.iter().exactly_one().ok()?;
            Some(said(&parents.blobs[side][at.clone()]))
        });
        target
            .zip(source)
            .filter(|_| !held.base.contains_key(claim))
    };
    // A series that starts afresh under each heading has its first number twice, or had another.
    let restarting = (repeated.iter())
        .filter(|it| lines(it).is_none() || ["1", "a"].contains(&split(&it.name).1));
    let restarting = HashSet::<_>::from_iter(restarting.map(|it| (it.noun, split(&it.name).0)));
    for (claim, at) in &all {
        // With one of two kept, what refers to the other would mean that one.
        let are_rivals = || {
            let kept = said(&draft.outline.text()[at.clone()]);
            lines(claim).is_some_and(|(a, b)| {
                !(a.is_subset(&b) || b.is_subset(&a) || (&a | &b).is_subset(&kept))
            })
        };
        if let Some(hunk) = hunk_at(at)
            && (repeated.contains(claim) || strictness == Strictness::Doubtful && are_rivals())
            && !restarting.contains(&(claim.noun, split(&claim.name).0))
        {
            veto(
                hunk,
                Hazard::ClaimedTwice(claim.noun, Excerpt::of(&claim.name)),
            );
        }
    }
}

/// Vetoes a number that each side takes as the next, where the file counts up and repeats none.
pub(super) fn continued_twice(
    parents: &Parents,
    draft: &Draft,
    veto: &mut impl FnMut(usize, Hazard),
) {
    let text = draft.outline.text();
    let new = draft.hunks.iter().enumerate().flat_map(|(hunk, at)| {
        numbers(&text[at.clone()]).map(move |(number, line)| (number, (hunk, line)))
    });
    let mut new = new.into_group_map();
    new.retain(|_, places| places.len() == 2);
    if new.is_empty() {
        return;
    }
    let held = parents.blobs.each_ref().map(|text| {
        let mut series = HashMap::<_, Vec<_>>::new();
        for ((context, value), _) in numbers(text) {
            series.entry(context).or_default().push(value);
        }
        series
    });
    for ((context, value), places) in new.into_iter().sorted() {
        let goes_on = |side: Side| {
            held[side].get(&context).is_some_and(|all| {
                all.iter().all_unique() && (0..3).all(|back| all.contains(&(value - back)))
            })
        };
        let is_new = held
            .base
            .get(&context)
            .is_some_and(|all| !all.contains(&value));
        if is_new && Side::BOTH.into_iter().all(goes_on) {
            let [one, other] = [0, 1].map(|at| Excerpt::of(places[at].1));
            veto(places[1].0, Hazard::SameNumber(one, other));
        }
    }
}

/// The words before a number, with any letters that it starts with, and its value.
type Numbered<'t> = (([&'t [u8]; CONTEXT], &'t str), i64);

/// Each number, with its line.
fn numbers(text: &[u8]) -> impl Iterator<Item = (Numbered<'_>, &[u8])> {
    let lines = text.lines().filter(|it| it.iter().any(u8::is_ascii_digit));
    lines.flat_map(|line| {
        let words =
            std::iter::repeat_n(&[][..], CONTEXT).chain(loose_words(line).map(|it| it.text));
        words.tuple_windows().filter_map(move |(a, b, c, word)| {
            word.last().filter(|it| it.is_ascii_digit())?;
            let (stem, value) = split(word.to_str().ok()?);
            Some(((([a, b, c], stem), value.parse().ok()?), line))
        })
    })
}

/// What all of a series start with, and the number or letter after that.
fn split(name: &str) -> (&str, &str) {
    let stem = match name.as_bytes() {
        [.., b' ', b'a'..=b'z'] => name.len() - 1,
        _ => name.trim_end_matches(|it: char| it.is_ascii_digit()).len(),
    };
    (&name[..stem], name[stem..].trim_start_matches('0'))
}
