//! The four versions of a file as statements. Only what differs between them is divided.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Index, Range};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Sides;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Outline, Role, Sign, Statement, Token, Voice, statements};
use umpire_syntax::{Format, Limits, ParseError};

use super::loss::{How, Lead, Remark};
use super::tokens::{Counts, occurrences, word};
use crate::diff::{Change, changes};

/// One version's text, as it lines up with the result's.
pub(super) struct Lines<'t> {
    pub text: &'t [u8],
    /// Where each line starts, and then where the last ends.
    starts: Vec<usize>,
    to_result: Vec<Change>,
    /// The lines that some version lacks, and their neighbours.
    unsettled: Vec<Range<usize>>,
}

/// The base, the target, the source and the result, parsed.
pub(super) struct Parsed<'t> {
    pub format: Format,
    /// The result by its grammar, however badly that reads it.
    result: Outline,
    lines: [Lines<'t>; 4],
    outlines: [Outline; 4],
    nesting: usize,
}

pub(super) struct Version<'a, 't> {
    pub lines: &'a Lines<'t>,
    pub all: Vec<Statement<'a>>,
    /// A digest of each statement's own tokens, and one of those and all that is inside it.
    pub own: Vec<u64>,
    pub whole: Vec<u64>,
    /// How many statements have each digest of the second sort.
    copies: HashMap<u64, usize>,
    /// The tokens that are in effect.
    pub counts: Counts<'a>,
}

impl<'t> Parsed<'t> {
    pub(super) fn of(
        format: Format,
        sides: Sides<&'t [u8]>,
        result: &'t [u8],
        limits: Limits,
    ) -> Result<Parsed<'t>, ParseError> {
        let [base, target, source] = sides.into_array();
        let mut lines = [base, target, source, result].map(|text| Lines::of(text, result));
        unsettle(&mut lines);
        let all = |format| {
            let last = Outline::around(format, result.to_vec(), &lines[3].unsettled, limits)?;
            let [base, target, source] =
                sides.try_map(|it| last.revised(it.to_vec()))?.into_array();
            Ok([base, target, source, last])
        };
        let mut outlines = all(format)?;
        // Around an error, the trees of two versions have nothing to do with each other.
        let errors = outlines.iter().map(Outline::errors).collect_vec();
        let result = outlines[3].clone();
        let is_misread = |at: usize| {
            let mut is_misread = false;
            outlines[at].visit(&lines[at].unsettled, |_, parts| {
                let unread = parts.iter().filter(|part| part.is_unread());
                is_misread |= unread.into_iter().any(|it| it.text().contains(&b'\n'));
            });
            is_misread
        };
        if errors[3] > errors[1] + errors[2] || (0..4).any(|at| errors[at] > 0 && is_misread(at)) {
            outlines = all(Format::of(b"", b""))?;
        }
        Ok(Parsed {
            format,
            result,
            lines,
            outlines,
            nesting: limits.nesting,
        })
    }

    pub(super) fn into_result(self) -> Outline {
        self.result
    }

    pub(super) fn versions(&self) -> (Sides<Version<'_, 't>>, Version<'_, 't>) {
        let [base, target, source, result] = [0, 1, 2, 3].map(|at| {
            let (lines, root) = (&self.lines[at], self.outlines[at].root());
            let all = statements(root, &self.format, &lines.unsettled, self.nesting);
            Version::of(lines, all)
        });
        let sides = Sides {
            base,
            target,
            source,
        };
        (sides, result)
    }
}

impl<'t> Lines<'t> {
    fn of(text: &'t [u8], result: &[u8]) -> Lines<'t> {
        let ends = text.lines_with_terminator().scan(0, |at, line| {
            *at += line.len();
            Some(*at)
        });
        Lines {
            text,
            starts: std::iter::once(0).chain(ends).collect(),
            to_result: match text == result {
                true => Vec::new(),
                false => changes(text.lines(), result.lines()),
            },
            unsettled: Vec::new(),
        }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of the line that holds a byte, from 1.
    pub(super) fn number(&self, at: usize) -> usize {
        let passed = self.starts.partition_point(|&start| start <= at);
        passed.min(self.count()).max(1)
    }

    pub(super) fn line(&self, number: usize) -> &'t [u8] {
        let end = self.starts.get(number).copied().unwrap_or(0);
        self.text[self.starts[number - 1]..end].trim_end_with(|c| matches!(c, '\r' | '\n'))
    }

    /// The result's line that a line is, or else the first that stands in its place.
    pub(super) fn in_result(&self, number: usize) -> Result<usize, usize> {
        let passed = self.to_result.partition_point(|it| it.old.start < number);
        match passed.checked_sub(1).map(|last| &self.to_result[last]) {
            Some(change) if number <= change.old.end => Err(change.new.start + 1),
            Some(change) => Ok(number - change.old.end + change.new.end),
            None => Ok(number),
        }
    }

    /// The nearest line that there is.
    pub(super) fn within(&self, number: usize) -> usize {
        number.min(self.count()).max(1)
    }
}

/// The same lines are left settled in every version, so that a statement is divided in all or in
/// none. A change's neighbours are unsettled, since it may have lengthened their statement.
fn unsettle(versions: &mut [Lines<'_>; 4]) {
    let result = &versions[3];
    let mut is_unsettled = vec![false; result.count()];
    let has_text = |at: &usize| !result.line(at + 1).trim_ascii().is_empty();
    for change in versions.iter().flat_map(|it| &it.to_result) {
        let from = (0..change.new.start).rev().find(has_text).unwrap_or(0);
        let to = (change.new.end..result.count()).find(has_text);
        is_unsettled[from..to.map_or(result.count(), |to| to + 1)].fill(true);
    }
    for lines in versions {
        let differs = |&number: &usize| match lines.in_result(number) {
            Ok(number) => is_unsettled[number - 1],
            Err(_) => true,
        };
        let own = (1..=lines.count()).filter(differs);
        let own = own.map(|number| lines.starts[number - 1]..lines.starts[number]);
        let joined = own.coalesce(|one, next| match one.end == next.start {
            true => Ok(one.start..next.end),
            false => Err((one, next)),
        });
        lines.unsettled = joined.collect();
    }
}

impl<'a, 't> Version<'a, 't> {
    fn of(lines: &'a Lines<'t>, all: Vec<Statement<'a>>) -> Self {
        let own = all.iter().map(|it| digest(it.tokens.iter().map(word)));
        let own = own.collect_vec();
        let mut whole = own.clone();
        for (at, statement) in all.iter().enumerate().rev() {
            let inner = statement.children.iter();
            let inner = inner.filter(|&&child| all[child].voice != Voice::Comment);
            whole[at] = digest(inner.map(|&child| whole[child]).chain([own[at]]));
        }
        let mut counts = Counts::default();
        for statement in all.iter().filter(|it| !it.is_dead) {
            counts.add(&statement.tokens, 1);
        }
        Version {
            copies: whole.iter().copied().counts(),
            lines,
            all,
            own,
            whole,
            counts,
        }
    }

    pub(super) fn copies(&self, whole: u64) -> usize {
        self.copies.get(&whole).copied().unwrap_or(0)
    }

    /// All but the first, which is the file.
    pub(super) fn each(&self) -> Range<usize> {
        1..self.all.len()
    }

    /// The statements around one, from its parent to the file.
    pub(super) fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| (at > 0).then(|| self[at].parent)).skip(1)
    }

    /// The sibling before a statement, comments aside.
    pub(super) fn before(&self, at: usize) -> Option<usize> {
        let siblings = &self[self[at].parent].children;
        let earlier = siblings[..siblings.partition_point(|&it| it < at)].iter();
        earlier
            .copied()
            .rfind(|&it| self[it].voice != Voice::Comment)
    }

    /// The definition that a statement stands in, or else the file.
    pub(super) fn home(&self, at: usize) -> usize {
        let mut around = self.around(at);
        let home = around.find(|&it| self[it].part.role == Role::Declaration);
        home.unwrap_or(0)
    }

    pub(super) fn is_in_test(&self, at: usize) -> bool {
        let mut own = self.around(at).chain([at]);
        own.any(|it| self[it].is_test(&self.all))
    }

    /// Whether its place among its siblings has a meaning.
    pub(super) fn has_order(&self, at: usize) -> bool {
        let Statement { part, is_line, .. } = &self[at];
        let is_step = matches!(part.role, Role::Other | Role::Local | Role::Decorator);
        is_step && !is_line && !part.place.is_inert && part.place.commutes.is_none()
    }

    /// A remark that quotes a statement, and blames no side.
    pub(super) fn remark(&self, at: usize, how: How, line: usize) -> Remark<'t> {
        let lines = self.own_lines(at).into_iter();
        Remark {
            how,
            side: None,
            line,
            lines: lines.map(|it| (it, self.lines.line(it))).collect(),
            is_kept_test: false,
            lead: Lead::default(),
        }
    }

    /// Digests of a statement's names and values, and of its operators. Nothing if it has too few
    /// names to be known by them.
    pub(super) fn logic(&self, at: usize) -> Option<(u64, u64)> {
        let those = |is_one: fn(&Token<'a>) -> bool| {
            self[at]
                .tokens
                .iter()
                .filter(move |it| is_one(it))
                .map(word)
        };
        those(Token::is_term).nth(1)?;
        let operators = those(|it| it.sign == Sign::Operator);
        Some((digest(those(Token::is_term)), digest(operators)))
    }

    pub(super) fn first_line(&self, at: usize) -> usize {
        self.lines.number(self[at].part.range.start)
    }

    /// The numbers of the lines that hold a statement's own tokens.
    pub(super) fn own_lines(&self, at: usize) -> Vec<usize> {
        let numbers = self[at].tokens.iter().map(|it| self.lines.number(it.at));
        let numbers = numbers.chain([self.first_line(at)]);
        numbers.sorted_unstable().dedup().collect()
    }
}

impl<'a> Index<usize> for Version<'a, '_> {
    type Output = Statement<'a>;

    fn index(&self, at: usize) -> &Statement<'a> {
        &self.all[at]
    }
}

/// The names that an import, or a piece of one, binds.
pub(super) fn imported<'v>(version: &'v Version<'_, '_>, at: usize) -> Vec<&'v [u8]> {
    let inside = version.all[at..version[at].end].iter();
    let names = inside.flat_map(|it| &it.part.names);
    names
        .filter_map(|name| terms(name.as_bytes()).last())
        .collect()
}

/// How often a file has a name, in any part of it.
pub(super) fn uses(version: &Version<'_, '_>, name: &[u8]) -> usize {
    occurrences(version.lines.text, name)
}

fn digest(items: impl Iterator<Item = impl Hash>) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    items.for_each(|item| item.hash(&mut hasher));
    hasher.finish()
}
