//! The bodies that a parse can leave unread.
//!
//! A merge needs the heads of a hunk's neighbours and not their insides, which are most of a file.
//! Bodies are found by layout alone, and one is left out only if every bracket, quote and comment
//! that opens in it closes in it, so that what follows reads the same without it.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;

use crate::profile::Bodies;
use crate::wildcard::has;

/// In bytes. A shorter body is as quickly read as skipped.
const SHORTEST: usize = 60;
/// The parser searches the list of folds at each token.
const MOST: usize = 600;
/// Before a brace, these open a list of names and not a body.
const LIST_OPENERS: &str = "import export type const let var";

struct Line<'a> {
    start: usize,
    indent: usize,
    text: &'a [u8],
}

/// Whole lines of `text`, in order, that touch none of the sorted ranges in `kept`.
pub(crate) fn find(bodies: Bodies, text: &[u8], kept: &[Range<usize>]) -> Vec<Range<usize>> {
    let lines = lines(text);
    let mut folds = Vec::new();
    let (mut at, mut in_fence) = (0, false);
    while at < lines.len() {
        let rest = &lines[at..];
        in_fence ^= is_fence(&rest[0]);
        let length = match bodies {
            Bodies::Unknown => break,
            Bodies::Braces => braced(rest),
            Bodies::Indented(heads) => indented(rest, heads, text),
            Bodies::Sections => section(rest).filter(|_| !in_fence),
        };
        let fold = length.map(|length| (length, rest[1].start..rest[length].start));
        let is_apart = |fold: &Range<usize>| {
            let next = kept.partition_point(|range| range.end < rest[0].start);
            kept.get(next).is_none_or(|range| range.start > fold.end)
        };
        let is_whole = |text: &[u8]| match bodies {
            Bodies::Sections => !text.contains_str("<!--") && !text.contains_str("-->"),
            _ => is_closed(text),
        };
        match fold {
            Some((length, fold))
                if fold.len() >= SHORTEST && is_apart(&fold) && is_whole(&text[fold.clone()]) =>
            {
                folds.push(fold);
                at += length;
            }
            _ => at += 1,
        }
    }
    folds.sort_by_key(|fold| Reverse(fold.len()));
    folds.truncate(MOST);
    folds.sort_by_key(|fold| fold.start);
    folds
}

/// Those that are not blank.
fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let mut next = 0;
    let all = text.lines_with_terminator().map(|line| {
        next += line.len();
        Line {
            start: next - line.len(),
            indent: line.len() - line.trim_ascii_start().len(),
            text: line.trim_ascii(),
        }
    });
    all.filter(|line| !line.text.is_empty()).collect()
}

// Each of these takes the lines from a head on, and gives the first one after it that must be read.

fn braced(lines: &[Line<'_>]) -> Option<usize> {
    let head = lines[0].text.strip_suffix(b"{")?.trim_ascii_end();
    let is_opener = |word: &[u8]| has(LIST_OPENERS, &word.to_str_lossy());
    if head.ends_with(b"::")
        || head.starts_with(b"import ")
        || !head.is_empty() && head.fields().all(is_opener)
    {
        return None;
    }
    // Directives, labels and cases may stand as far out as the head.
    let is_inside = |line: &Line| {
        line.indent > lines[0].indent || line.text.starts_with(b"#") || line.text.ends_with(b":")
    };
    let end = 1 + lines[1..].iter().position(|line| !is_inside(line))?;
    lines[end].text.starts_with(b"}").then_some(end)
}

/// The last statement is read, since nothing else shows where the body ends.
fn indented(lines: &[Line<'_>], heads: &str, text: &[u8]) -> Option<usize> {
    let first = |line: &Line| {
        let word = line
            .text
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic());
        String::from_iter(word.map(|&byte| char::from(byte)))
    };
    if !lines[0].text.ends_with(b":") || !has(heads, &first(&lines[0])) {
        return None;
    }
    let body = lines[1..]
        .iter()
        .take_while(|line| line.indent > lines[0].indent);
    let is_statement = |&at: &usize| {
        let word = first(&lines[at]);
        lines[at].indent == lines[1].indent
            && !word.is_empty()
            && !has("else elif except finally", &word)
            && !lines[at - 1].text.ends_with(b"\\")
    };
    let starts = (2..=body.count()).rev().filter(is_statement);
    starts
        .take(2)
        .find(|&at| is_closed(&text[lines[1].start..lines[at].start]))
}

/// The last paragraph or item is read, for the same reason.
fn section(lines: &[Line<'_>]) -> Option<usize> {
    let is_heading = |line: &Line| line.indent == 0 && line.text.starts_with(b"#");
    if !is_heading(&lines[0]) {
        return None;
    }
    let (mut last, mut in_fence) = (None, false);
    for (at, line) in lines.iter().enumerate().skip(1) {
        let is_underline = line.text.iter().all(|byte| b"=-".contains(byte));
        let starts_block =
            matches!(line.text, [b'-' | b'*', b' ', ..]) || line.text[0].is_ascii_alphabetic();
        in_fence ^= is_fence(line);
        if !in_fence && (is_heading(line) || is_underline) {
            break;
        } else if !in_fence && line.indent == 0 && starts_block {
            last = Some(at);
        }
    }
    last
}

fn is_fence(line: &Line<'_>) -> bool {
    line.text.starts_with(b"```") || line.text.starts_with(b"~~~")
}

fn is_closed(text: &[u8]) -> bool {
    let (mut depth, mut quotes, mut ticks, mut is_escaped) = (0_isize, 0_usize, 0_usize, false);
    for &byte in text {
        match byte {
            _ if is_escaped => {}
            b'{' | b'(' | b'[' => depth += 1,
            b'}' | b')' | b']' => depth -= 1,
            b'"' => quotes += 1,
            b'`' => ticks += 1,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    let count = |mark: &str| text.find_iter(mark).count();
    depth == 0
        && [quotes, ticks, count("\"\"\""), count("'''")]
            .iter()
            .all(|count| count % 2 == 0)
        && count("/*") == count("*/")
        && count("#if") == count("#endif")
}
