//! A file as the review compares it: lines and words, apart from formatting.

use std::cell::OnceCell;
use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::words::{Class, Word, loose_words};

use crate::diff::{Change, changes};

/// What formatters add and take away, besides white space.
const FORMATTING: &[u8] = b",;'\"`\\";

pub(super) struct Text<'a> {
    /// Those that are not blank.
    pub lines: Vec<Line<'a>>,
    line_counts: OnceCell<HashMap<Vec<u8>, isize>>,
    word_counts: OnceCell<HashMap<&'a [u8], isize>>,
}

pub(super) struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub raw: &'a [u8],
    /// Lines with the same key differ only in formatting.
    pub key: Vec<u8>,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a [u8]) -> Text<'a> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let lines = (1..).zip(text.lines()).map(|(number, raw)| {
            let kept = |byte: &&u8| !byte.is_ascii_whitespace() && !FORMATTING.contains(byte);
            let key = raw.iter().filter(kept).copied().collect();
            Line { number, raw, key }
        });
        Text {
            lines: lines.filter(|line| !line.key.is_empty()).collect(),
            line_counts: OnceCell::new(),
            word_counts: OnceCell::new(),
        }
    }

    /// The runs of lines that differ in `newer`.
    pub(super) fn changes_to(&self, newer: &Text<'_>) -> Vec<Change> {
        changes(
            self.lines.iter().map(|line| &line.key),
            newer.lines.iter().map(|line| &line.key),
        )
    }

    pub(super) fn count_line(&self, line: &Line<'_>) -> isize {
        let counts = (self.line_counts)
            .get_or_init(|| count(self.lines.iter().map(|line| line.key.clone())));
        counts.get(&line.key).copied().unwrap_or(0)
    }

    pub(super) fn count_word(&self, word: &[u8]) -> isize {
        let counts = self.word_counts.get_or_init(|| {
            count((self.lines.iter()).flat_map(|line| words(line.raw).map(|word| word.text)))
        });
        counts.get(word).copied().unwrap_or(0)
    }

    /// The number of the line at `index`, or of the last.
    pub(super) fn number_at(&self, index: usize) -> usize {
        let line = self.lines.get(index).or(self.lines.last());
        line.map_or(1, |line| line.number)
    }
}

/// Some lines, in which to look for what became of another.
#[derive(Default)]
pub(super) struct Pool<'a> {
    lines: Vec<Vec<&'a [u8]>>,
    holding: HashMap<&'a [u8], Vec<usize>>,
}

impl<'a> Pool<'a> {
    /// A word that is in more lines than this says little about which of them is meant.
    const MOST_TRIED: usize = 200;

    pub(super) fn of(lines: impl Iterator<Item = &'a [u8]>) -> Pool<'a> {
        let mut pool = Pool::default();
        for line in lines {
            for word in words(line).map(|word| word.text).unique() {
                pool.holding.entry(word).or_default().push(pool.lines.len());
            }
            pool.lines.push(terms(line));
        }
        pool
    }

    /// The terms of each line that holds `word`.
    pub(super) fn holding(&self, word: &[u8]) -> impl Iterator<Item = &[&'a [u8]]> {
        let places = self.holding.get(word).into_iter().flatten();
        places.take(Self::MOST_TRIED).map(|&at| &self.lines[at][..])
    }

    /// Whether `word` stands in a line that is much like the one with these terms, or is a piece of
    /// it, or has it as a piece.
    pub(super) fn traces(&self, word: &[u8], terms: &[&[u8]]) -> bool {
        self.holding(word).any(|other| {
            2 * shared(terms, other) > terms.len().min(other.len()) || other.is_empty()
        })
    }
}

/// A line's words, without formatting or the signs that continue a comment.
pub(super) fn words(line: &[u8]) -> impl Iterator<Item = Word<'_>> {
    let words = loose_words(line).enumerate().filter(move |(at, word)| {
        let is_lead = *at == 0
            && matches!(
                word.text,
                b"//" | b"///" | b"*" | b"#" | b">" | b"-" | b"--"
            )
            && line.get(word.range.end).is_none_or(u8::is_ascii_whitespace);
        !is_lead && !matches!(word.text, [mark] if FORMATTING.contains(mark))
    });
    words.map(|(_, word)| word)
}

pub(super) fn is_term(word: &Word<'_>) -> bool {
    matches!(word.class, Class::Name | Class::Number)
}

/// A line's names and numbers, sorted and each once.
pub(super) fn terms(line: &[u8]) -> Vec<&[u8]> {
    let terms = words(line).filter(is_term).map(|word| word.text);
    terms.sorted_unstable().dedup().collect()
}

/// How many terms two lines have in common.
pub(super) fn shared(one: &[&[u8]], other: &[&[u8]]) -> usize {
    let (few, many) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    few.iter()
        .filter(|it| many.binary_search(it).is_ok())
        .count()
}

fn count<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, isize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
