//! Sides that differ just in an operator, a literal, operand order or nesting disagree. They are
//! neither the same change nor two separate ones.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::Language;
use umpire_syntax::outline::words::{Class, Word, loose_words, squeezed, words};

use crate::diff::{Change, changes};
use crate::drafts::Drafts;
use crate::{Resolution, quoted, version};

const OPERATOR_WORDS: &str = "not and or is in if unless";
const LITERAL_WORDS: &str = "true false null nil none nullptr undefined";
/// Past this many pairs of new lines, only the sides as a whole are compared.
const MOST_PAIRS: usize = 250_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Difference {
    Operator,
    Literal,
    Order,
    Nesting,
}

/// A line that only one side has.
struct Line<'a> {
    text: &'a [u8],
    words: Vec<Word<'a>>,
}

pub(super) fn veto(
    drafts: &Drafts,
    sides: &Sides<Vec<u8>>,
    option: &Resolution,
    is_proven: bool,
) -> Option<String> {
    let reader = Reader {
        drafts,
        reads_values: true,
    };
    let differ = |how: Difference, target: &[u8], source: &[u8]| {
        let how = match how {
            Difference::Operator => "an operator",
            Difference::Literal => "a literal",
            Difference::Order => "order",
            Difference::Nesting => "nesting",
        };
        format!(
            "{} and {} differ just in {how}",
            quoted(target),
            quoted(source)
        )
    };
    let whole = Side::BOTH.map(|side| reader.line(&sides[side]));
    let is_twice = || {
        whole
            .iter()
            .all(|side| squeezed(&option.text).contains_str(squeezed(side.text)))
    };
    match reader.difference(&whole[0], &whole[1]) {
        // One key under two parents is distinct by its syntax, but one of them is likely a slip.
        Some(how @ Difference::Nesting) if option.side().is_none() && is_twice() => {
            return Some(differ(how, &sides.target, &sides.source));
        }
        _ if is_proven => return None,
        // Two calls or cases with different literals may well be two things.
        None | Some(Difference::Literal) => {}
        Some(how) if option.side().is_some() || is_twice() => {
            return Some(differ(how, &sides.target, &sides.source));
        }
        Some(_) => {}
    }

    let present = sides
        .each_ref()
        .map(|text| text.lines().map(content).collect::<HashSet<_>>());
    let kept: HashSet<Vec<u8>> = option.text.lines().map(content).collect();
    let own = |side: Side, is_kept: bool| {
        let is_own = |line: &Vec<u8>| {
            !present.base.contains(line)
                && !present[side.other()].contains(line)
                && kept.contains(line) == is_kept
        };
        sides[side]
            .lines()
            .filter(|line| is_own(&content(line)))
            .map(|line| reader.line(line))
            .collect_vec()
    };
    for side in Side::BOTH {
        let (winners, losers) = (own(side, true), own(side.other(), false));
        let mut pairs = winners.iter().cartesian_product(&losers).take(MOST_PAIRS);
        let is_raised = |winner: &Line, loser: &Line| {
            let higher = |base| {
                version::higher(
                    Sides {
                        base,
                        target: winner.text,
                        source: loser.text,
                    },
                    base,
                    drafts.genre(),
                )
            };
            sides
                .base
                .lines()
                .any(|base| higher(base) == Some(Side::Target))
        };
        let found = pairs.find_map(|(winner, loser)| {
            Some((
                reader
                    .difference(winner, loser)
                    .filter(|_| !is_raised(winner, loser))?,
                winner,
                loser,
            ))
        });
        if let Some((how, winner, loser)) = found {
            // In one order for both options, so that an escalation says it once.
            return Some(match side {
                Side::Target => differ(how, winner.text, loser.text),
                Side::Source => differ(how, loser.text, winner.text),
            });
        }
    }
    if option.side().is_some()
        && whole.iter().all(|side| side.text.lines().count() > 1)
        && reader.difference(&whole[0], &whole[1]).is_some()
        && sides.base.trim_ascii().is_empty()
    {
        return Some(differ(Difference::Literal, &sides.target, &sides.source));
    }
    option
        .side()
        .is_none()
        .then(|| reader.one_formula(sides))
        .flatten()
}

/// A line without its last comma, and without the white space outside its strings.
fn content(line: &[u8]) -> Vec<u8> {
    let line = line.trim_end_with(|c| c == ',' || c.is_whitespace());
    words(line).flat_map(|word| word.text).copied().collect()
}

#[derive(Clone, Copy)]
struct Reader<'d> {
    drafts: &'d Drafts,
    /// Whether what follows a `:` or `=` is taken for a literal, where no grammar says it is code.
    reads_values: bool,
}

impl Reader<'_> {
    fn language(&self) -> Option<Language> {
        self.drafts.sides.target.outline.language()
    }

    fn is_prose(&self) -> bool {
        self.drafts.genre().is_prose()
    }

    fn line<'a>(&self, text: &'a [u8]) -> Line<'a> {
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
            let start = line.text[..word.range.start]
                .rfind_byte(b'\n')
                .map_or(0, |at| at + 1);
            self.reads_values
                && !self.language().is_some_and(Language::is_code)
                && line.text[start..word.range.start]
                    .find_byteset(b":=>")
                    .is_some()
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

    fn difference(&self, one: &Line<'_>, other: &Line<'_>) -> Option<Difference> {
        let as_code = Reader {
            reads_values: false,
            ..*self
        };
        let may_be_code = self.language().is_none() && !self.is_prose();
        (self.compare(one, other)).or_else(|| may_be_code.then(|| as_code.compare(one, other))?)
    }

    fn compare(&self, one: &Line<'_>, other: &Line<'_>) -> Option<Difference> {
        fn text<'a>(word: &Word<'a>) -> &'a [u8] {
            if word.class == Class::Quoted {
                &word.text[1..word.text.len() - 1]
            } else {
                word.text
            }
        }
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
            let nests_by_indent = matches!(
                self.language(),
                Some(Language::Python | Language::Yaml) | None
            );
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
    fn one_formula(&self, sides: &Sides<Vec<u8>>) -> Option<String> {
        if !self.language().is_some_and(Language::is_code) {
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
        let (target, _) = targets
            .iter()
            .cartesian_product(&sources)
            .take(MOST_PAIRS)
            .find(|(target, source)| {
                let span = &all.base.words
                    [target.1.start.min(source.1.start)..target.1.end.max(source.1.end)];
                let on_one_line = span.first().zip(span.last()).is_none_or(|(first, last)| {
                    !sides.base[first.range.start..last.range.end].contains(&b'\n')
                });
                !sources.contains(target)
                    && !targets.contains(source)
                    && on_one_line
                    && !span
                        .iter()
                        .any(|word| matches!(word.text, b"," | b"&&" | b"||"))
            })?;
        let at = all
            .base
            .words
            .get(target.1.start)
            .or(all.base.words.last())?;
        Some(format!(
            "both sides adjust the formula in {}",
            quoted(version::lines_around(&sides.base, &at.range))
        ))
    }
}
