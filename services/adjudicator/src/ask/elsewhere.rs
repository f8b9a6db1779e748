//! What else a side changed in the file: a short extract, the most telling lines first.

use std::cmp::Reverse;
use std::collections::HashSet;

use bstr::ByteSlice;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{squeezed, terms};

use super::question::Question;
use super::show::{self, Edit};

/// The room for each side's extract, in bytes.
const ROOM: usize = 420;
const LONGEST_LINE: usize = 110;
/// A change this many lines from the hunk, or fewer, is probably part of the same work.
const NEAR: usize = 25;

/// One changed line outside the hunk.
struct Line<'a> {
    sign: char,
    text: &'a [u8],
    /// Where its edit starts in the side's file, from 0.
    place: usize,
    /// Whether it adds or removes a name that the hunk uses.
    touches_hunk: bool,
}

/// The target's extract and the source's.
pub(super) fn extracts(question: Question<'_>) -> [String; 2] {
    let blobs = question.blobs;
    let [target, source] = Side::BOTH.map(|side| show::edits(&blobs.base, &blobs[side]));
    [
        extract(question, Side::Target, &not_shared(&target, &source)),
        extract(question, Side::Source, &not_shared(&source, &target)),
    ]
}

/// An edit that both sides make cannot set them against each other.
fn not_shared<'e, 'a>(own: &'e [Edit<'a>], other: &[Edit<'a>]) -> Vec<&'e Edit<'a>> {
    let is_shared = |edit: &Edit| {
        let twin = other.binary_search_by_key(&edit.old_start, |twin| twin.old_start);
        twin.is_ok_and(|at| other[at].removed == edit.removed && other[at].added == edit.added)
    };
    own.iter().filter(|edit| !is_shared(edit)).collect()
}

fn extract(question: Question<'_>, side: Side, edits: &[&Edit<'_>]) -> String {
    let (blobs, hunk) = (question.blobs, question.hunk);
    let names = hunk.sides.each_ref().into_array().into_iter();
    let names: HashSet<&[u8]> = names.flat_map(|text| terms(text)).collect();
    let [old, new] = [&hunk.sides.base, &hunk.sides[side]].map(|text| text.lines().collect());
    let lines: Vec<Line> = edits
        .iter()
        .flat_map(|edit| lines_outside(edit, [&old, &new], &names))
        .collect();
    // A line of a key or a marked record does not look like one, so the whole files are scanned.
    let is_sensitive = |blob: &Vec<u8>| umpire_gate::sensitive(blob).is_some();
    if !lines.is_empty() && (is_sensitive(&blobs.base) || is_sensitive(&blobs[side])) {
        return format!("[{} changed lines, withheld]", lines.len());
    }

    let start = start_of_hunk(question, side);
    let end = start + hunk.sides[side].lines().count();
    let distance = |line: &Line| line.place.abs_diff(start).min(line.place.abs_diff(end));
    let mut ranked: Vec<_> = lines.iter().enumerate().collect();
    ranked.retain(|(_, line)| line.touches_hunk || distance(line) <= NEAR);
    ranked.sort_by_key(|(_, line)| (Reverse(line.touches_hunk), distance(line)));
    let mut used = 0;
    let mut shown: Vec<(usize, String)> = ranked
        .into_iter()
        .map(|(order, line)| {
            let text = show::cut(line.text.trim_ascii(), LONGEST_LINE);
            (order, format!("{}{text}", line.sign))
        })
        .take_while(|(_, text)| {
            used += text.len();
            used <= ROOM
        })
        .collect();
    shown.sort();
    let left_out = lines.len() - shown.len();
    let note = (left_out > 0 && !shown.is_empty()).then(|| format!("[and {left_out} more lines]"));
    let shown = shown.into_iter().map(|(_, text)| text).chain(note);
    shown.collect::<Vec<_>>().join("\n")
}

/// The lines of `edit` that say something and are not among the hunk's `old` or `new` ones.
fn lines_outside<'a>(
    edit: &Edit<'a>,
    [old, new]: [&HashSet<&[u8]>; 2],
    names: &HashSet<&[u8]>,
) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for (sign, changed, opposite, in_hunk) in [
        ('-', &edit.removed, &edit.added, old),
        ('+', &edit.added, &edit.removed, new),
    ] {
        let unchanged: HashSet<&[u8]> = opposite.iter().flat_map(|line| terms(line)).collect();
        let is_telling = |name: &[u8]| {
            names.contains(name) && !unchanged.contains(name) && super::reason::is_name(name)
        };
        let respaced: HashSet<Vec<u8>> = opposite.iter().map(|line| squeezed(line)).collect();
        let outside = changed.iter().filter(|line| !in_hunk.contains(*line));
        let outside = outside.filter(|line| !respaced.contains(&squeezed(line)));
        let worded = outside.filter(|line| terms(line).next().is_some());
        lines.extend(worded.map(|&text| Line {
            sign,
            text,
            place: edit.new_start,
            touches_hunk: terms(text).any(is_telling),
        }));
    }
    // Half of a replacement would read as a deletion or an addition.
    if edit.removed.len().max(edit.added.len()) <= 2 && lines.iter().any(|line| line.touches_hunk) {
        lines.iter_mut().for_each(|line| line.touches_hunk = true);
    }
    lines
}

/// The hunk's line in a side's file, from 0. Only the target's is known exactly.
fn start_of_hunk(question: Question<'_>, side: Side) -> usize {
    let (blob, hunk) = (&question.blobs[side], question.hunk);
    let found = [&hunk.sides[side], &hunk.before, &hunk.after]
        .into_iter()
        .filter(|text| side == Side::Source && terms(text).next().is_some())
        .find_map(|text| blob.find(text));
    found.map_or(hunk.line.saturating_sub(1), |at| blob[..at].lines().count())
}
