//! Where both sides add parts: which of them are one, and in what order the rest go.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::outline::{Genre, Part, Role, Sort};

use super::align::identities;
use super::model::{Placed, Stack, is_like};
use super::table::{Parts, Row, Table};
use crate::diff::changes;
use crate::version::Version;

/// This many imports in order show that the file keeps them sorted.
const SORTED: usize = 3;
/// No more pairs of additions are compared for their order.
const MOST_PAIRS: usize = 400;

impl<'a> Table<'_, 'a> {
    /// Both sides add at one place. What both add is shared if it is a whole named item, or if one
    /// side adds nothing else; a mere line that both add belongs to each.
    pub(super) fn both_add(&self, target: Vec<Row<'a>>, source: Vec<Row<'a>>) -> Vec<Row<'a>> {
        let placed = |rows: &[Row<'a>], side: Side| {
            rows.iter()
                .filter_map(|row| row.parts[side].clone())
                .collect_vec()
        };
        let (targets, sources) = (placed(&target, Side::Target), placed(&source, Side::Source));
        let mut twins = twins(&targets, &sources);
        twins.retain(|&(t, s)| target[t].parts.base.is_none() && source[s].parts.base.is_none());
        let is_new_parent = self.siblings.base.is_empty();
        let alike = |&(t, s): &(usize, usize)| is_like(&targets[t].part, &sources[s].part);
        let same_indent = |&(t, s): &(usize, usize)| {
            !self.settings.is_flat || targets[t].part.indent() == sources[s].part.indent()
        };
        let one_holds_all = twins.len() == targets.len().min(sources.len())
            && twins.iter().all(|twin| alike(twin) && same_indent(twin));
        let is_whole = |placed: &Rc<Placed>| {
            placed.part.role != Role::Token
                && (placed.part.indent().is_some() || placed.part.role != Role::Other)
        };
        let absorbs = one_holds_all
            && (targets.len() == sources.len() || targets.iter().chain(&sources).all(is_whole));
        // Two insertions in one line that have a word in common would say it twice, unless each is
        // an item of a list, and they start differently.
        let [one, other] = [&targets, &sources].map(|run| item(run));
        let are_items = one.is_some() && other.is_some() && one != other;
        let shares_word = !are_items
            && twins.iter().any(|&(t, s)| {
                let (one, other) = (&targets[t].part, &sources[s].part);
                one.is_word()
                    && terms(one.text()).next().is_some()
                    && compound(one) == compound(other)
            });
        let is_import = |placed: &Rc<Placed>| placed.part.role == Role::Import;
        let is_import_list = is_new_parent && targets.iter().any(is_import);
        let is_near =
            (one_holds_all && !is_import_list || shares_word && !is_new_parent) && !absorbs;
        if !is_new_parent && !absorbs {
            twins.retain(|&(t, s)| {
                let (one, other) = (&targets[t].part, &sources[s].part);
                let overlaps = one.names.iter().any(|name| other.names.contains(name));
                let is_item = one.key.is_some()
                    && !matches!(one.role, Role::Local | Role::Import | Role::Element)
                    || one.role == Role::Import && (overlaps || one.names.is_empty());
                // Both sides have put a list in brackets.
                let is_last = (t + 1, s + 1) == (targets.len(), sources.len());
                let closes =
                    is_last && one.role == Role::Token && !one.is_word() && one.text() == b")";
                is_item || closes || one.role == Role::Element && one.is_nested() && alike(&(t, s))
            });
        }
        let (mut target, mut source) = (target.into_iter(), source.into_iter());
        let (mut rows, mut next) = (Vec::new(), (0, 0));
        for (t, s) in twins.into_iter().chain([(targets.len(), sources.len())]) {
            let own = [
                target.by_ref().take(t - next.0).collect_vec(),
                source.by_ref().take(s - next.1).collect_vec(),
            ];
            rows.extend(self.stack(own));
            if target.next().zip(source.next()).is_some() {
                rows.push(Row::new(Sides {
                    base: None,
                    target: Some(targets[t].clone()),
                    source: Some(sources[s].clone()),
                }));
            }
            next = (t + 1, s + 1);
        }
        rows.iter_mut().for_each(|row| row.is_stuck |= is_near);
        rows
    }

    /// Each side's own additions at one place, one after the other.
    fn stack(&self, [target, source]: [Vec<Row<'a>>; 2]) -> Vec<Row<'a>> {
        let all = || target.iter().chain(&source).map(Row::part);
        if self.siblings.base.is_empty() {
            // With no base, a part that one side lacks is an addition only if it is a whole item.
            // Otherwise the sides have written two different things.
            let is_item = |part: &Part| {
                part.is_item() || matches!(part.role, Role::Section | Role::Comment | Role::Case)
            };
            if let ([one], [other]) = (&target[..], &source[..])
                && one.part().kind == other.part().kind
                && one.part().key.is_none()
                && other.part().key.is_none()
            {
                return vec![Row::new(Sides {
                    base: None,
                    target: one.parts.target.clone(),
                    source: other.parts.source.clone(),
                })];
            }
            if !all().all(is_item) {
                return target
                    .into_iter()
                    .chain(source)
                    .map(|row| Row {
                        is_stuck: true,
                        ..row
                    })
                    .collect();
            }
        }
        if target.is_empty() || source.is_empty() {
            return target.into_iter().chain(source).collect();
        }
        let sort_key = |row: &Row| row.part().bare_text().to_ascii_lowercase();
        let is_sorted = (all().all(|part| part.place.commutes == Some(Sort::Row))
            || all().all(|part| part.role == Role::Import)
                && *(self.has_sorted_imports).get_or_init(|| self.keeps_imports_sorted()))
            && [&target, &source].iter().all(|run| {
                is_one_group(run)
                    && run.is_sorted_by_key(|row| (row.part().place.order(), sort_key(row)))
            });
        let source_first = self.goes_first(&source, &target);
        // A comment that opens a file may be a shebang, a licence or a directive.
        let place = |row: &Row| (!opens_file(row), row.part().place.order());
        let rows =
            target
                .into_iter()
                .merge_by(source, |one, other| match place(one).cmp(&place(other)) {
                    Ordering::Equal if is_sorted => sort_key(one) <= sort_key(other),
                    Ordering::Equal => !source_first,
                    order => order.is_lt(),
                });
        let rows = rows.collect_vec();
        let leads_with_target =
            is_sorted || rows[0].parts.source.is_none() || rows[0].moved_by == Some(Side::Target);
        let stack = Some(Stack {
            number: self.stacks.replace(self.stacks.get() + 1),
            other_first: if leads_with_target {
                Side::Source
            } else {
                Side::Target
            },
        });
        rows.into_iter().map(|row| Row { stack, ..row }).collect()
    }

    /// Whether the source's run belongs before the target's.
    fn goes_first(&self, source: &[Row<'a>], target: &[Row<'a>]) -> bool {
        let release = |run: &[Row]| {
            let section = run
                .first()
                .map(Row::part)
                .filter(|part| part.role == Role::Section)?;
            Some(
                section
                    .key
                    .as_ref()
                    .and_then(|key| Version::find(key.as_bytes())),
            )
        };
        let is_bullet =
            |row: &Row| self.settings.genre.is_prose() && row.part().role == Role::Entry;
        let covers = |wide: &Row, narrow: &Row| wide.part().hides(narrow.part());
        let mut pairs = target.iter().cartesian_product(source).take(MOST_PAIRS);
        match (release(target), release(source)) {
            _ if !self.settings.genre.is_prose() && pairs.any(|(t, s)| covers(t, s)) => true,
            _ if self.comes_earlier(&source[0], &target[0]) == Some(true) => true,
            // What is not a section would otherwise fall under the other side's new heading.
            (Some(_), None) => true,

            (Some(Some(target)), Some(source)) if self.settings.genre == Genre::Changelog => {
                source.is_none_or(|source| source > target)
            }
            // A bullet stays with its list, which the other side's paragraph would end.
            _ if source.iter().all(is_bullet)
                && is_bullet(&target[0])
                && !target.iter().all(is_bullet) =>
            {
                true
            }
            _ => target.last().is_some_and(|last| last.part().is_final),
        }
    }

    /// Whether `one` is before `other` in a series that the base keeps in order, up or down.
    fn comes_earlier(&self, one: &Row<'a>, other: &Row<'a>) -> Option<bool> {
        let [one, other] = [one.part().number?, other.part().number?].map(|it| it.value);
        let kept = self.siblings.base.iter().filter_map(|it| it.part.number);
        let steps = kept
            .tuple_windows()
            .map(|(it, next)| it.value.cmp(&next.value));
        let way = steps.dedup().exactly_one().ok()?;
        (way.is_ne() && one != other).then(|| one.cmp(&other) == way)
    }

    fn keeps_imports_sorted(&self) -> bool {
        let imports = self
            .siblings
            .base
            .iter()
            .map(|placed| &placed.part)
            .filter(|part| part.role == Role::Import)
            .collect_vec();
        let in_order = |pair: &[&Part]| {
            let [one, next] = [pair[0], pair[1]]
                .map(|part| (part.place.order(), part.bare_text().to_ascii_lowercase()));
            starts_group(pair[1]) || one <= next
        };
        imports.len() >= SORTED && imports.windows(2).all(in_order)
    }
}

/// Keeps once what both sides add in different places, if its place means nothing.
pub(super) fn keep_twins_once(mut rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let is_added_by = |row: &Row, side: Side| {
        row.parts.base.is_none() && row.parts[side.other()].is_none() && !row.is_stuck
    };
    let name = |row: &Row| {
        (row.part().is_item() || row.part().role == Role::Element && row.part().indent().is_some())
            .then(|| squeezed(row.part().bare_text()))
    };
    let mut in_target: HashMap<Vec<u8>, usize> = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| is_added_by(row, Side::Target))
        .filter_map(|(at, row)| Some((name(row)?, at)))
        .collect();
    let mut spare = HashSet::new();
    for at in 0..rows.len() {
        if let Some(twin) = is_added_by(&rows[at], Side::Source)
            .then(|| name(&rows[at]))
            .flatten()
            .and_then(|name| in_target.remove(&name))
        {
            rows[twin].parts.source = rows[at].parts.source.clone();
            spare.insert(at);
        }
    }
    rows.into_iter()
        .enumerate()
        .filter(|(at, _)| !spare.contains(at))
        .map(|(_, row)| row)
        .collect()
}

/// The first word, but for an article, of a run that has a comma or a semicolon at one of its ends.
fn item<'a>(run: &Parts<'a>) -> Option<&'a [u8]> {
    let is_listed =
        (run.first().into_iter().chain(run.last())).any(|it| matches!(it.part.text(), b"," | b";"));
    let words = run
        .iter()
        .filter(|it| terms(it.part.text()).next().is_some());
    let mut words = words.map(|it| compound(&it.part)).filter(|_| is_listed);
    let is_article = |word: &&[u8]| word.len() <= 3 && word.iter().all(u8::is_ascii_lowercase);
    let first = words.next()?;
    Some(words.next().filter(|_| is_article(&first)).unwrap_or(first))
}

/// A word with the rest of the path or hyphenated name that it is in.
fn compound<'a>(word: &Part<'a>) -> &'a [u8] {
    let joins = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/-_.".contains(byte);
    let (file, range) = (word.file(), &word.range);
    let before = file[..range.start].iter().rev().take_while(joins).count();
    let after = file[range.end..].iter().take_while(joins).count();
    file[range.start - before..range.end + after].trim_with(|it| it == '.')
}

fn starts_group(part: &Part<'_>) -> bool {
    let space = part.file()[..part.range.start]
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_whitespace());
    space.filter(|&&byte| byte == b'\n').count() > 1
}

/// Whether a row starts its side's file with a comment that stands apart from what follows.
fn opens_file(row: &Row<'_>) -> bool {
    let part = row.part();
    let is_first =
        || terms(&part.file()[..part.range.start]).all(|term| term == "\u{feff}".as_bytes());
    (part.role == Role::Comment || part.text().starts_with(b"#!")) && is_first()
}

fn is_one_group(run: &[Row<'_>]) -> bool {
    !run[1..].iter().any(|row| starts_group(row.part()))
}

/// The parts that two runs have in common, in order.
fn twins(target: &Parts<'_>, source: &Parts<'_>) -> Vec<(usize, usize)> {
    let [targets, sources] = identities(target, source);
    let (mut twins, mut next) = (Vec::new(), (0, 0));
    for change in changes(targets.iter(), sources.iter()) {
        twins.extend((next.0..change.old.start).zip(next.1..));
        next = (change.old.end, change.new.end);
    }
    twins.extend((next.0..target.len()).zip(next.1..));
    twins
}
