//! The bodies that a parse can leave unread.
//!
//! A merge needs the heads of a hunk's neighbours and not their insides, which are most of a file.
//! Bodies are found by layout alone, and one is left out only if every bracket, quote and comment
//! that opens in it closes in it, so that what follows reads the same without it.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;
use memchr::memchr_iter;

use crate::genre::heading;
use crate::outline::words::terms;
use crate::profile::Bodies;
use crate::wildcard::{has, lists};

/// In bytes. A shorter body is as quickly read as skipped.
const SHORTEST: usize = 60;
/// The parser searches the list of folds at each token.
const MOST: usize = 600;
/// Before a brace, these open a list of names and not a body.
const LIST_OPENERS: &str = "import export type const let var";

const TYPE_WORDS: &str = "class struct enum union impl trait interface record object extension mod";
/// In lines.
pub(crate) const LONGEST_HEAD: usize = 40;

struct Line<'a> {
    start: usize,
    indent: usize,
    text: &'a [u8],
}

/// Which bodies may be left unread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Which<'r> {
    Any,
    Functions,
    /// All of those, and the others that touch none of these sorted ranges.
    FunctionsAndApartFrom(&'r [Range<usize>]),
}

/// A body, by lines counted from its head.
struct Body {
    /// The first line that must be read.
    unread: usize,
    last: usize,
}

/// Whole lines of `text`, in order, in bodies that touch none of the sorted ranges in `kept`, and
/// that are not `is_needed`.
pub(crate) fn find(
    bodies: Bodies,
    which: Which<'_>,
    text: &[u8],
    kept: &[Range<usize>],
    is_needed: impl Fn(&[u8]) -> bool,
) -> Vec<Range<usize>> {
    let mut folds = Vec::new();
    each_body(bodies, which, text, |whole, fold| {
        let is_whole = |text: &[u8]| match bodies {
            Bodies::Sections => !text.contains_str("<!--") && !text.contains_str("-->"),
            _ => is_closed(text),
        };
        let folds_here = fold.len() >= SHORTEST
            && is_apart(kept, &whole)
            && !is_needed(&text[fold.clone()])
            && is_whole(&text[fold.clone()]);
        folds.extend(folds_here.then_some(fold));
        folds_here
    });
    folds.sort_by_key(|fold| Reverse(fold.len()));
    folds.truncate(MOST);
    folds.sort_by_key(|fold| fold.start);
    folds
}

pub(crate) fn is_apart(sorted: &[Range<usize>], from: &Range<usize>) -> bool {
    let next = sorted.get(sorted.partition_point(|range| range.end < from.start));
    next.is_none_or(|range| range.start > from.end)
}

/// What lies under the head of each outermost function, in order.
pub(crate) fn functions(bodies: Bodies, text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    each_body(bodies, Which::Functions, text, |whole, fold| {
        if found.last().is_none_or(|last| last.end <= fold.start) {
            found.push(fold.start..whole.end);
        }
        true
    });
    found
}

/// Gives `take` each body with its head, and the lines of it that could go unread. Those that it
/// takes are not searched further.
fn each_body(
    bodies: Bodies,
    which: Which<'_>,
    text: &[u8],
    mut take: impl FnMut(Range<usize>, Range<usize>) -> bool,
) {
    let lines = lines(text);
    let (mut at, mut in_fence) = (0, false);
    while at < lines.len() {
        let rest = &lines[at..];
        in_fence ^= is_fence(&rest[0]);
        let is_wanted = || which != Which::Functions || is_function(&lines[..=at]);
        let body = match bodies {
            Bodies::Braces if rest[0].text.ends_with(b"{") && is_wanted() => braced(rest),
            Bodies::Indented(heads) if rest[0].text.ends_with(b":") && is_wanted() => {
                indented(rest, heads, text)
            }
            Bodies::Sections if !in_fence && which != Which::Functions => section(rest),
            _ => None,
        };
        at += body
            .filter(|body| {
                let last = &rest[body.last];
                let whole = rest[0].start..last.start + last.indent + last.text.len();
                let is_kept = matches!(which, Which::FunctionsAndApartFrom(kept)
                    if !is_apart(kept, &whole) && !is_function(&lines[..=at]));
                !is_kept && take(whole, rest[1].start..rest[body.unread].start)
            })
            .map_or(1, |body| body.unread);
    }
}

/// The line on which the head that ends `lines` starts.
fn head<'l, 'a>(lines: &'l [Line<'a>]) -> Option<&'l Line<'a>> {
    let indent = lines.last()?.indent;
    let goes_on = |line: &Line| {
        line.indent > indent
            || matches!(
                line.text,
                b"{" | b"where" | [b')', ..] | [b'}', b')' | b':' | b',', ..]
            )
    };
    lines
        .iter()
        .rev()
        .take(LONGEST_HEAD)
        .find(|line| !goes_on(line))
}

/// Whether the head that ends `lines` has parameters, and is not a type's.
fn is_function(lines: &[Line<'_>]) -> bool {
    head(lines).is_some_and(|head| {
        let text = head.text.strip_prefix(b"pub(").unwrap_or(head.text);
        let name = text.split_once_str("(").map(|(name, _)| name);
        name.is_some_and(|name| !opens_a_type(name))
    })
}

/// Whether the start of a head, before any bracket, is a type's.
pub(crate) fn opens_a_type(start: &[u8]) -> bool {
    terms(start).any(|word| lists(TYPE_WORDS, word))
}

/// Those that are not blank.
fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let mut next = 0;
    let all = memchr_iter(b'\n', text).chain([text.len()]).map(|end| {
        let start = std::mem::replace(&mut next, end + 1);
        let rest = text[start..end].trim_ascii_start();
        Line {
            start,
            indent: end - start - rest.len(),
            text: rest.trim_ascii_end(),
        }
    });
    all.filter(|line| !line.text.is_empty()).collect()
}

// Each of these takes the lines from a head on.

fn braced(lines: &[Line<'_>]) -> Option<Body> {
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
    // What a body follows is a pattern among the parameters, and binds names for that body.
    let is_pattern = matches!(head, [.., b'(' | b','])
        && matches!(lines[end].text, [b'}', .., b'{' | b'(' | b'>']);
    (lines[end].text.starts_with(b"}") && !is_pattern).then_some(Body {
        unread: end,
        last: end,
    })
}

/// The last statement is read, since nothing else shows where the body ends.
fn indented(lines: &[Line<'_>], heads: &str, text: &[u8]) -> Option<Body> {
    let first = |line: &Line| {
        let word = line
            .text
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic());
        String::from_iter(word.map(|&byte| char::from(byte)))
    };
    if !has(heads, &first(&lines[0])) && !lines[0].text.starts_with(b")") {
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
    let last = body.count();
    // The lines of a long string may stand further out, and the body goes on after them.
    let whole = &text[lines[0].start..lines.get(last + 1).map_or(text.len(), |it| it.start)];
    if ["\"\"\"", "'''"]
        .iter()
        .any(|it| whole.find_iter(it).count() % 2 == 1)
    {
        return None;
    }
    let mut starts = (2..=last).rev().filter(is_statement).take(2);
    let unread = starts.find(|&at| is_closed(&text[lines[1].start..lines[at].start]))?;
    Some(Body { unread, last })
}

/// The last paragraph or item is read, for the same reason.
fn section(lines: &[Line<'_>]) -> Option<Body> {
    let is_heading =
        |line: &Line| line.indent == 0 && line.text[0] == b'#' && heading(line.text, b"").is_some();
    if !is_heading(&lines[0]) {
        return None;
    }
    let rank = |line: &Line| line.text.iter().take_while(|&&byte| byte == b'#').count();
    let (mut unread, mut last, mut is_own, mut in_fence) = (None, 0, true, false);
    for (at, line) in lines.iter().enumerate().skip(1) {
        in_fence ^= is_fence(line);
        if !in_fence && is_heading(line) && rank(line) <= rank(&lines[0]) {
            break;
        }
        let is_underline = line.text.iter().all(|byte| b"=-".contains(byte));
        let starts_block =
            matches!(line.text, [b'-' | b'*', b' ', ..]) || line.text[0].is_ascii_alphabetic();
        is_own &= in_fence || !is_heading(line) && !is_underline;
        if is_own && !in_fence && line.indent == 0 && starts_block {
            unread = Some(at);
        }
        last = at;
    }
    Some(Body {
        unread: unread?,
        last,
    })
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
