//! A number that counts the lines under it, to which both sides add. Each raises it for its own.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::heading;
use umpire_syntax::outline::words::{loose_words, terms};
use umpire_syntax::sketch::indent;

use super::changed::{Changed, finding};
use super::numbers::miscounted;
use crate::trees::{Finding, TreeError};

const SPELLED: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
/// Only so many of the lines that both sides wrote are tried.
const MOST_TRIED: usize = 50;

pub(super) fn outgrown(file: &Changed<'_>) -> Result<Vec<Finding>, TreeError> {
    let Some((texts, merged)) = file.all_texts()? else {
        return Ok(Vec::new());
    };
    let (is_prose, path) = (file.format().genre().is_prose(), file.shown_path());
    let held = texts.map(|text| foldhash::HashSet::<_>::from_iter(text.lines()));
    let is_alike = |line: &[u8]| {
        held.target.contains(line) && held.source.contains(line) && !held.base.contains(line)
    };
    let alike = merged.lines().enumerate().filter(|it| is_alike(it.1));
    let alike = alike.filter_map(|(at, line)| Some((at, line, stated(line)?)));
    let mut found = Vec::new();
    for (at, line, (count, rest)) in alike.take(MOST_TRIED) {
        let mut replaced = texts.base.lines().filter(|it| !held.target.contains(it));
        let Some((old, (was, _))) =
            replaced.find_map(|it| Some((it, stated(it).filter(|it| it.1 == rest)?)))
        else {
            continue;
        };
        let [base, target, source, merged] = [
            (texts.base, old),
            (texts.target, line),
            (texts.source, line),
            (merged, line),
        ]
        .map(|(text, line)| tallies(text, line, is_prose));
        let is_outgrown = |(start, &now): (&Start<'_>, &usize)| {
            now != count
                && [&base, &target, &source].map(|it| it.get(start))
                    == [Some(&was), Some(&count), Some(&count)]
        };
        if merged.iter().any(is_outgrown) {
            let detail = miscounted(line, path);
            found.push(finding(
                detail,
                &[file],
                &line.trim_ascii().to_str_lossy(),
                Some(at + 1),
            ));
        }
    }
    Ok(found)
}

/// The one number on a line, and its other words.
fn stated(line: &[u8]) -> Option<(usize, Vec<&[u8]>)> {
    let value = |word: &[u8]| {
        let spelled = SPELLED
            .iter()
            .position(|it| word.eq_ignore_ascii_case(it.as_bytes()));
        (spelled.map(|at| at + 1)).or_else(|| word.to_str().ok()?.parse().ok())
    };
    let count = terms(line).filter_map(value).exactly_one().ok()?;
    Some((
        count,
        terms(line).filter(|it| value(it).is_none()).collect(),
    ))
}

/// A line's indent and its first word or mark.
type Start<'t> = (usize, &'t [u8]);

/// How many lines start in each way, from under `line` to the end of its block or section.
fn tallies<'t>(text: &'t [u8], line: &[u8], is_prose: bool) -> HashMap<Start<'t>, usize> {
    let below = text.lines().skip_while(|it| *it != line).skip(1);
    let below = below.filter(|it| !it.trim_ascii().is_empty());
    let own = below
        .take_while(|it| indent(it) >= indent(line) && !(is_prose && heading(it, b"").is_some()));
    let first = |it: &'t [u8]| {
        let word = loose_words(it).next()?.text;
        Some((
            indent(it),
            if word[0].is_ascii_digit() {
                &b"0"[..]
            } else {
                word
            },
        ))
    };
    own.filter_map(first).counts()
}
