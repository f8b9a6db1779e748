//! Two different steps of an upgrade that have one version.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_merge::Excerpt;
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::sketch::{indent, is_comment, states_version};

use super::changed::Changed;
use crate::trees::{TreeError, Version};

/// Where a constant goes up by one, or to another dotted version: how a line starts with which both
/// sides bring in the old number or the new, and after which they do different things. It is in a
/// file that names the constant. A version's steps may be in any files, and unless the sides share a
/// step, it is enough that each adds its own lines to the files that name it.
pub(super) fn rival_step(
    file: &Changed<'_>,
    [old, new]: [&[u8]; 2],
    files: &[Changed<'_>],
) -> Result<Option<Excerpt>, TreeError> {
    let changed = terms(old).zip(terms(new)).filter(|(old, new)| old != new);
    let numbers = changed.exactly_one().ok().map(<[&[u8]; 2]>::from);
    let value = |text: &[u8]| text.to_str().ok()?.parse::<u32>().ok();
    let is_next =
        |[old, new]: &[&[u8]; 2]| value(new).is_some_and(|it| it.checked_sub(1) == value(old));
    let is_dotted = |it: &[&[u8]; 2]| {
        it[1].contains(&b'.') && states_version(new) && file.format().holds_code()
    };
    let numbers = numbers.filter(|it| is_next(it) || is_dotted(it));
    let Some(numbers) = numbers.filter(|_| !file.format().genre().is_prose()) else {
        return Ok(None);
    };
    let name = file.format().defined(new).pop().unwrap_or(new);
    let mut added = [HashSet::new(), HashSet::new()];
    let mut pooled = [Vec::new(), Vec::new()];
    let differs = |one: &Step<'_>, all: &[Step<'_>]| {
        let rivals = || all.iter().filter(|it| it.start == one.start);
        rivals().next().is_some()
            && !rivals().any(|it| it.text.is_subset(&one.text) || one.text.is_subset(&it.text))
    };
    for other in files.iter().filter(|it| {
        (it.is_changed_by_both()
            || states_version(new) && is_next(&numbers) && file.format().holds_code())
            && (it.format().holds_code() || std::ptr::eq(*it, file))
    }) {
        let texts = Version::PARENTS
            .try_map(|it| other.text(it))?
            .map(Option::unwrap_or_default);
        let is_named = other.is_changed_by_both() && texts.target.contains_str(name);
        if !is_named && !states_version(new) {
            continue;
        }
        let kept = HashSet::<_>::from_iter(texts.base.lines().map(<[u8]>::trim_ascii));
        let [targets, sources] = Side::BOTH.map(|side| {
            let mut own = steps(texts[side], numbers);
            let lines = texts[side].lines().map(<[u8]>::trim_ascii);
            let lines = lines.filter(|it| is_named && !kept.contains(it) && !is_comment(it));
            added[side as usize].extend(lines);
            own.retain(|step| !kept.contains(step.line) && step.line != new);
            own
        });
        // Away from the constant, only a block that tests for the number is a step.
        let mut steps = targets.iter().filter(|it| is_named || it.text.len() > 1);
        if let Some(step) = steps.find(|it| differs(it, &sources)) {
            return Ok(Some(Excerpt::of(step.start)));
        }
        let is_guard =
            |it: &Step<'_>| it.start.starts_with(b"if") && it.start.ends_with(numbers[1]);
        for (pool, own) in pooled.iter_mut().zip([targets, sources]) {
            pool.extend(own.into_iter().filter(is_guard));
        }
    }
    if let Some(step) = pooled[0].iter().find(|it| differs(it, &pooled[1])) {
        return Ok(Some(Excerpt::of(step.start)));
    }
    if pooled[0]
        .iter()
        .any(|it| pooled[1].iter().any(|other| other.text == it.text))
    {
        return Ok(None);
    }
    let [targets, sources] = &added;
    let is_frame = |line: &&[u8]| {
        terms(line).next().is_none()
            || line.contains_str(name)
            || terms(line).any(|it| numbers.contains(&it))
    };
    let are_apart = states_version(new)
        && is_next(&numbers)
        && targets.intersection(sources).all(is_frame)
        && !targets.is_subset(sources)
        && !sources.is_subset(targets);
    Ok(are_apart.then(|| Excerpt::of(numbers[1])))
}

/// A line with a number in it.
struct Step<'t> {
    line: &'t [u8],
    /// The line, or the condition in it, as far as the number.
    start: &'t [u8],
    /// The line and those indented under it, without their spaces.
    text: HashSet<Vec<u8>>,
}

fn steps<'t>(text: &'t [u8], numbers: [&[u8]; 2]) -> Vec<Step<'t>> {
    let lines = text
        .lines()
        .filter(|it| !it.trim_ascii().is_empty() && !is_comment(it));
    let lines = lines.collect_vec();
    let step = |(at, whole): (usize, &&'t [u8])| {
        let line = whole.trim_ascii();
        let is_digit = |at: usize| line.get(at).is_some_and(u8::is_ascii_digit);
        let places = numbers
            .iter()
            .flat_map(|it| line.find_iter(it).map(|at| (at, at + it.len())));
        let ends = places.filter(|&(at, end)| !is_digit(at.wrapping_sub(1)) && !is_digit(end));
        let start = &line[..ends.map(|it| it.1).min()?];
        // A condition may follow its statement.
        let start = &start[start.rfind(" if ").map_or(0, |at| at + 1)..];
        let under = lines[at + 1..]
            .iter()
            .take_while(|it| indent(it) > indent(whole) || it.trim_ascii() == b"{");
        let text = [whole]
            .into_iter()
            .chain(under)
            .map(|it| squeezed(it))
            .collect();
        Some(Step { line, start, text })
    };
    lines.iter().enumerate().filter_map(step).collect()
}
