//! Both sides raise one number alike, for different things. Git takes the two raises for one change,
//! so a count is one short, or two steps of an upgrade have one version.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use once_cell::unsync::Lazy;
use umpire_contracts::Side;
use umpire_merge::Excerpt;
use umpire_syntax::Format;
use umpire_syntax::outline::words::{Class, terms, words};
use umpire_syntax::sketch::{indent, states_count, states_version};

use super::changed::{Changed, finding};
use super::upgrades::rival_step;
use crate::trees::{Finding, TreeError, Version};

pub(super) fn raised_alike(
    file: &Changed<'_>,
    files: &[Changed<'_>],
) -> Result<Vec<Finding>, TreeError> {
    let Some((texts, merged)) = file.all_texts()? else {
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
            miscounted(line, path)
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

pub(super) fn miscounted(line: &[u8], path: &BString) -> String {
    let shown = Excerpt::of(line);
    format!(
        "both sides change the count in {shown} in {path} alike, so it would allow for only one side's items"
    )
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
