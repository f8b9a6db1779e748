//! Both sides raise one number alike, for different things. Git takes the two raises for one change,
//! so a count is one short, or two steps of an upgrade have one version.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use itertools::Itertools;
use once_cell::unsync::Lazy;
use umpire_contracts::Side;
use umpire_merge::Excerpt;
use umpire_syntax::Format;
use umpire_syntax::outline::words::{Class, squeezed, terms, words};
use umpire_syntax::sketch::{indent, is_comment, states_count, states_version};

use super::changed::{Changed, finding};
use crate::trees::{Finding, TreeError, Version};

pub(super) fn raised_alike(
    file: &Changed<'_>,
    files: &[Changed<'_>],
) -> Result<Vec<Finding>, TreeError> {
    let texts = Version::PARENTS.try_map(|it| file.text(it))?;
    let (Ok(texts), Some(merged)) = (
        texts.try_map(|it| it.ok_or(())),
        file.text(Version::Merged)?,
    ) else {
        return Ok(Vec::new());
    };
    let [base, target, source] = texts.into_array().map(numbered_lines);
    let is_replaced = |line: &[u8]| !target.contains(line) && !source.contains(line);
    // A script of upgrades keeps each earlier version, and adds the next below it.
    let replaced: HashMap<_, _> = (base.iter())
        .filter(|line| is_replaced(line) || states_version(line))
        .sorted_by_key(|line| (is_replaced(line), line.len(), **line))
        .map(|line| (shape(line), *line))
        .collect();
    // A resolution has given one of the steps a number that neither side has.
    let renumbered = Lazy::new(|| {
        let own = numbered_lines(merged).into_iter();
        HashSet::<_>::from_iter(
            own.filter(|it| !base.contains(it) && is_replaced(it))
                .map(shape),
        )
    });
    let (path, mut found) = (file.shown_path(), Vec::new());
    let lines = merged.lines().take_while(|_| !replaced.is_empty());
    for (at, line) in lines.map(<[u8]>::trim_ascii).enumerate() {
        let is_alike = target.contains(line) && source.contains(line) && !base.contains(line);
        let Some(old) = is_alike.then(|| replaced.get(&shape(line))).flatten() else {
            continue;
        };
        let shown = Excerpt::of(line);
        let detail = if is_replaced(old)
            && states_count(line)
            && !falls_for_one_reason([old, line], files)
            && !counts_one_change(line, files)?
        {
            format!(
                "both sides change the count in {shown} in {path} alike, so it would allow for only one side's items"
            )
        } else if !renumbered.contains(&shape(line))
            && let Some(step) = rival_step(file, [old, line], files)?
        {
            format!(
                "both sides raise {shown} in {path} alike, and each has a different step under {step}"
            )
        } else {
            continue;
        };
        found.push(finding(detail, &[file], &line.to_str_lossy(), Some(at + 1)));
    }
    Ok(found)
}

/// Where a constant goes up by one, or to another dotted version: how a line starts with which both sides bring in the old number
/// or the new, and after which they do different things. It is in a file that names the constant.
/// That of a version may be in any file, and it is enough that each side adds its own lines to the
/// files that name it, and shares no other.
fn rival_step(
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

/// Whether a number is lowered that is only a bound, or where both sides delete the same file.
fn falls_for_one_reason([old, new]: [&[u8]; 2], files: &[Changed<'_>]) -> bool {
    let mut changed = terms(old).zip(terms(new)).filter(|(old, new)| old != new);
    let is_deleted = |file: &Changed<'_>| {
        Side::BOTH
            .iter()
            .all(|&side| file.path(side.into()).is_none())
    };
    changed.all(|(old, new)| (new.len(), new) < (old.len(), old))
        && (words(new).any(|it| matches!(it.text, b"<=" | b">=")) || files.iter().any(is_deleted))
}

/// Whether something that `line` names has grown or shrunk on both sides, and is in the merge as on one.
fn counts_one_change(line: &[u8], files: &[Changed<'_>]) -> Result<bool, TreeError> {
    let mut is_shared = false;
    for file in files.iter().filter(|file| file.is_changed_by_both()) {
        for name in words(line).filter(|word| word.class == Class::Name) {
            let of = |version| {
                Ok::<_, TreeError>(
                    file.text(version)?
                        .and_then(|text| definition(file.format(), text, name.text)),
                )
            };
            let Some(merged) = of(Version::Merged)? else {
                continue;
            };
            let sides = [of(Version::Target)?, of(Version::Source)?];
            if !sides.iter().flatten().any(|side| *side == merged) {
                return Ok(false);
            }
            is_shared |= of(Version::Base)?.is_some_and(|base| {
                (sides.iter()).all(|side| side.as_ref().is_some_and(|it| it.len() != base.len()))
            });
        }
    }
    // Sides that differ in no file that both changed have made one change.
    let is_same = |file: &Changed<'_>| matches!((file.text(Version::Target), file.text(Version::Source)), (Ok(one), Ok(other)) if one == other);
    Ok(is_shared
        || files
            .iter()
            .filter(|file| file.is_changed_by_both())
            .all(is_same))
}

/// The words of the first line that seems to define `name`, and of the lines indented under it.
fn definition<'a>(format: Format, text: &'a [u8], name: &[u8]) -> Option<Vec<&'a [u8]>> {
    let mut lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
    let head = lines.find(|line| {
        line.contains_str(name) && !format.is_import(line) && format.defined(line).contains(&name)
    })?;
    let body = lines.take_while(|line| indent(line) > indent(head));
    Some(
        std::iter::once(head)
            .chain(body)
            .flat_map(words)
            .map(|word| word.text)
            .collect(),
    )
}

fn numbered_lines(text: &[u8]) -> HashSet<&[u8]> {
    let lines = text
        .lines()
        .filter(|line| line.iter().any(u8::is_ascii_digit));
    lines.map(<[u8]>::trim_ascii).collect()
}

fn shape(line: &[u8]) -> Vec<u8> {
    line.iter()
        .copied()
        .filter(|byte| !byte.is_ascii_digit())
        .collect()
}
