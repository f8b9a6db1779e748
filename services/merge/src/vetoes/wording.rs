//! How two texts differ, word by word.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{Class, Word, loose_words, words};
use umpire_syntax::{Format, Trait};

use crate::diff::{Change, changes};
use crate::verdict::{Difference, Excerpt};
use crate::version;

const OPERATOR_WORDS: &str = "not and or is in if unless";
const LITERAL_WORDS: &str = "true false null nil none nullptr undefined";
/// How far back a line is searched for the mark that starts its value.
const LONGEST_KEY: usize = 500;
/// The most words between two adjustments of one formula.
const LONGEST_FORMULA: usize = 100;

/// A line, or any text, by its words.
pub(super) struct Line<'a> {
    pub text: &'a [u8],
    words: Vec<Word<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'d> {
    format: &'d Format,
    /// Whether what follows a `:` or `=` is taken for a literal, where no grammar says it is code.
    reads_values: bool,
}

impl<'d> Reader<'d> {
    pub(super) fn new(format: &'d Format) -> Self {
        Reader {
            format,
            reads_values: true,
        }
    }

    /// Two lines that have a [`Reader::difference`] share one of these.
    pub(super) fn skeletons<'a>(&self, line: &Line<'a>) -> [Vec<&'a [u8]>; 3] {
        let fixed = |reader: Reader<'_>| {
            let places = (0..line.words.len()).filter(|&at| reader.class(line, at).is_none());
            places.map(|at| line.words[at].text).collect()
        };
        [
            fixed(*self),
            fixed(self.as_code()),
            line.words.iter().map(text).sorted().collect(),
        ]
    }

    fn as_code(&self) -> Self {
        Reader {
            reads_values: false,
            ..*self
        }
    }

    fn is_prose(&self) -> bool {
        self.format.genre().is_prose()
    }

    pub(super) fn line<'a>(&self, text: &'a [u8]) -> Line<'a> {
        let words = if self.is_prose() {
            loose_words(text).collect_vec()
        } else {
            words(text).collect_vec()
        };
        Line {
            text,
            words: words
                .into_iter()
                .filter(|word| !matches!(word.text, b";" | b"\\"))
                .collect(),
        }
    }

    fn class(&self, line: &Line<'_>, at: usize) -> Option<Difference> {
        let word = &line.words[at];
        let is_in = |list: &str| {
            list.split(' ')
                .any(|listed| listed.as_bytes().eq_ignore_ascii_case(word.text))
        };
        // In data and settings, whatever follows the key is a value.
        let is_value = || {
            let mut before = line.text[..word.range.start].iter().rev().take(LONGEST_KEY);
            self.reads_values
                && !self.format.has(Trait::Code)
                && before
                    .find(|byte| b"\n:=>".contains(byte))
                    .is_some_and(|&byte| byte != b'\n')
        };
        match word.class {
            Class::Number => Some(Difference::Literal),
            _ if self.is_prose() => is_in("not never no").then_some(Difference::Operator),
            Class::Quoted => Some(Difference::Literal),
            _ if is_in(LITERAL_WORDS) || is_value() => Some(Difference::Literal),
            Class::Operator => Some(Difference::Operator),
            _ if matches!(word.text, b"(" | b")" | b"{" | b"}") => Some(Difference::Nesting),
            _ => is_in(OPERATOR_WORDS).then_some(Difference::Operator),
        }
    }

    pub(super) fn difference(&self, one: &Line<'_>, other: &Line<'_>) -> Option<Difference> {
        let may_be_code = self.format.language().is_none() && !self.is_prose();
        (self.compare(one, other))
            .or_else(|| may_be_code.then(|| self.as_code().compare(one, other))?)
    }

    fn compare(&self, one: &Line<'_>, other: &Line<'_>) -> Option<Difference> {
        let names = |line: &Line<'_>| {
            (0..line.words.len())
                .filter(|&at| line.words[at].class == Class::Name && self.class(line, at).is_none())
                .count()
        };
        if one.words.is_empty() || other.words.is_empty() || names(one) != names(other) {
            return None;
        }
        let edits = changes(one.words.iter().map(text), other.words.iter().map(text));
        if edits.is_empty() {
            let depths = |line: &Line<'_>| {
                line.text
                    .lines()
                    .filter(|line| !line.trim_ascii().is_empty())
                    .map(|line| line.len() - line.trim_ascii_start().len())
                    .collect_vec()
            };
            let nests_by_indent =
                self.format.has(Trait::NestsByIndent) || self.format.language().is_none();
            let (one, other) = (depths(one), depths(other));
            return (nests_by_indent && one.len() == other.len() && one != other)
                .then_some(Difference::Nesting);
        }
        let changed = edits.iter().flat_map(|edit| {
            edit.old
                .clone()
                .map(|at| (one, at))
                .chain(edit.new.clone().map(|at| (other, at)))
        });
        let classes: Option<Vec<Difference>> =
            changed.map(|(line, at)| self.class(line, at)).collect();
        let is_permuted = || {
            one.words
                .iter()
                .map(text)
                .sorted()
                .eq(other.words.iter().map(text).sorted())
        };
        match classes {
            _ if !self.is_prose() && is_permuted() => Some(Difference::Order),
            Some(classes) => [
                Difference::Literal,
                Difference::Operator,
                Difference::Nesting,
            ]
            .into_iter()
            .find(|how| classes.contains(how)),
            None => None,
        }
    }

    /// Two sides that each adjust one formula, by operators and numbers alone, are likely to be
    /// fixing one fault twice: `<` to `<=`, and `limit` to `limit + 1`.
    pub(super) fn one_formula(&self, sides: &Sides<Vec<u8>>) -> Option<Excerpt> {
        if !self.format.has(Trait::Code) {
            return None;
        }
        let all = sides.each_ref().map(|text| self.line(text));
        let adjusts = |side: Side| {
            let edits = changes(
                all.base.words.iter().map(|word| word.text),
                all[side].words.iter().map(|word| word.text),
            );
            let is_arithmetic = |line: &Line, at: usize| {
                line.words[at].class != Class::Quoted
                    && matches!(
                        self.class(line, at),
                        Some(Difference::Operator | Difference::Literal)
                    )
            };
            let is_adjustment = |edit: &Change| {
                edit.old.clone().all(|at| is_arithmetic(&all.base, at))
                    && edit.new.clone().all(|at| is_arithmetic(&all[side], at))
            };
            let new_text = |edit: &Change| {
                all[side].words[edit.new.clone()]
                    .iter()
                    .map(|word| word.text)
                    .collect_vec()
            };
            edits
                .into_iter()
                .filter(is_adjustment)
                .map(|edit| (new_text(&edit), edit.old))
                .collect_vec()
        };
        let (targets, sources) = (adjusts(Side::Target), adjusts(Side::Source));
        let shared: HashSet<_> = &HashSet::<_>::from_iter(&targets) & &HashSet::from_iter(&sources);
        let [targets, sources] = [&targets, &sources].map(|all| {
            all.iter()
                .filter(|it| !shared.contains(it))
                .map(|(_, old)| old)
                .collect_vec()
        });
        let target = targets.into_iter().find(|target| {
            let next = sources.partition_point(|source| source.start < target.start);
            sources[next.saturating_sub(1)..]
                .iter()
                .take(2)
                .any(|source| {
                    let span =
                        &all.base.words[target.start.min(source.start)..target.end.max(source.end)];
                    let on_one_line = |(first, last): (&Word, &Word)| {
                        !sides.base[first.range.start..last.range.end].contains(&b'\n')
                    };
                    span.len() <= LONGEST_FORMULA
                        && span.first().zip(span.last()).is_none_or(on_one_line)
                        && !span
                            .iter()
                            .any(|word| matches!(word.text, b"," | b"&&" | b"||"))
                })
        })?;
        let at = all.base.words.get(target.start).or(all.base.words.last())?;
        Some(Excerpt::of(version::lines_around(&sides.base, &at.range)))
    }
}

/// A string is the same in either kind of quotes.
fn text<'a>(word: &Word<'a>) -> &'a [u8] {
    match word.class {
        Class::Quoted => &word.text[1..word.text.len() - 1],
        _ => word.text,
    }
}
