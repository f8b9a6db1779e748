//! Splitting any text into lines and words, without a grammar.

use std::ops::Range;

use bstr::ByteSlice;

/// A word, a number, a quoted string, an operator or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a [u8],
    pub range: Range<usize>,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    /// A number or a version, whole: merging `1.3.0` and `1.2.1` digit by digit invents a third.
    Number,
    Quoted,
    Operator,
    Mark,
}

/// The words of `text`. A string that closes on its own line is one word.
pub fn words(text: &[u8]) -> impl Iterator<Item = Word<'_>> {
    split(text, true)
}

/// The words of `text`, those inside quotes too.
pub fn loose_words(text: &[u8]) -> impl Iterator<Item = Word<'_>> {
    split(text, false)
}

/// The names and numbers in `text`.
pub fn terms(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    loose_words(text)
        .filter(|word| matches!(word.class, Class::Name | Class::Number))
        .map(|word| word.text)
}

/// Where `name` stands in `text`, and is not the inside of a longer one.
pub fn places_of<'a>(name: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
    let goes_on = |at: usize| text.get(at).is_some_and(|&it| it != b'$' && is_letter(it));
    let places = text.find_iter(name).map(|at| at..at + name.len());
    places
        .filter(move |it| !it.is_empty() && !goes_on(it.start.wrapping_sub(1)) && !goes_on(it.end))
}

/// `text` without any white space.
pub fn squeezed(text: &[u8]) -> Vec<u8> {
    text.iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect()
}

fn split(text: &[u8], quotes: bool) -> impl Iterator<Item = Word<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        at += run(&text[at..], |byte| byte.is_ascii_whitespace());
        let rest = &text[at..];
        let first = *rest.first()?;
        // An apostrophe follows a letter; so does the quote of `b"…"`, but not with `'`, mostly.
        let apostrophe = first == b'\'' && at > 0 && is_letter(text[at - 1]);
        let (length, class) =
            if let Some(length) = (quotes && !apostrophe).then(|| quoted(rest)).flatten() {
                (length, Class::Quoted)
            } else if matches!(rest, [b'0'..=b'9', ..] | [b'v', b'0'..=b'9', b'.', ..]) {
                (number(rest), Class::Number)
            } else if is_letter(first) {
                (run(rest, is_letter), Class::Name)
            } else if is_operator(first) {
                (run(rest, is_operator), Class::Operator)
            } else {
                (1, Class::Mark)
            };
        at += length;
        Some(Word {
            text: &rest[..length],
            range: at - length..at,
            class,
        })
    })
}

fn quoted(text: &[u8]) -> Option<usize> {
    let quote = *text.first().filter(|first| b"\"'`".contains(first))?;
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            // The second of two Rust lifetimes does not close the first.
            byte if byte == quote => {
                return (quote != b'\'' || !text.get(at + 1).is_some_and(|&next| is_letter(next)))
                    .then_some(at + 1);
            }
            _ => at += 1,
        }
    }
}

fn number(text: &[u8]) -> usize {
    let mut at = run(text, is_letter);
    while matches!(text[at..], [b'.' | b'-', next, ..] if next.is_ascii_alphanumeric()) {
        at += 1 + run(&text[at + 1..], is_letter);
    }
    at
}

fn run(text: &[u8], holds: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| holds(byte)).count()
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_operator(byte: u8) -> bool {
    b"+-*/%=<>!&|^~".contains(&byte)
}

/// `text` on one line with single spaces.
pub(crate) fn reading(text: &[u8]) -> String {
    bstr::join(" ", text.fields()).to_str_lossy().into_owned()
}

/// The lines in `range` that are not blank, trimmed.
pub(crate) fn lines(file: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = range.start;
    let all = file[range].lines_with_terminator().map(move |line| {
        at += line.len();
        trimmed(file, at - line.len()..at)
    });
    all.filter(|line| !line.is_empty())
}

/// `range` without the white space at its ends.
pub(crate) fn trimmed(file: &[u8], range: Range<usize>) -> Range<usize> {
    let text = file[range.clone()].trim_ascii_start();
    let start = range.end - text.len();
    start..start + text.trim_ascii_end().len()
}
