//! Lays the siblings of three versions out in one order, a row for each part.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::outline::{Genre, Part, Role};

use super::align::{Pairs, align, identities};
use super::{Order, Placed, Settings, Versions, is_like, is_unordered};
use crate::judge::diff::changes;
use crate::judge::version::Version;

/// This many imports in order show that the file keeps them sorted.
const SORTED: usize = 3;

type Parts<'a> = [Rc<Placed<'a>>];

pub(super) struct Row<'a> {
    pub parts: Versions<'a>,
    pub moved_by: Option<Side>,
    pub is_stuck: bool,
    pub is_guess: bool,
}

struct Table<'t, 'a> {
    siblings: &'t Sides<Vec<Rc<Placed<'a>>>>,
    settings: Settings,
    edits: [Edits; 2],
    rows: Vec<Row<'a>>,
}

/// What one side did to the base's list.
struct Edits {
    pairs: Pairs,
    /// Its new and moved parts, by the base part that they go before.
    added: Vec<Vec<usize>>,
    /// The base part that each moved part was.
    origin: HashMap<usize, usize>,
    /// The base parts that it removed while adding others in their place.
    replaced: Vec<bool>,
}

pub(super) fn arrange<'a>(
    siblings: &Sides<Vec<Rc<Placed<'a>>>>,
    settings: Settings,
) -> Vec<Row<'a>> {
    let edits = Side::BOTH.map(|side| Edits::new(&siblings.base, &siblings[side]));
    let mut table = Table {
        siblings,
        settings,
        edits,
        rows: Vec::new(),
    };
    for at in 0..=siblings.base.len() {
        table.additions(at);
        if at < siblings.base.len() {
            table.base_part(at);
        }
    }
    keep_twins_once(table.rows)
}

impl Edits {
    fn new(base: &Parts<'_>, side: &Parts<'_>) -> Edits {
        let pairs = align(base, side);
        let origin: HashMap<usize, usize> = pairs
            .moved
            .iter()
            .enumerate()
            .filter_map(|(old, new)| Some(((*new)?, old)))
            .collect();
        let (mut added, mut replaced) = (vec![Vec::new(); base.len() + 1], vec![false; base.len()]);
        let kept = pairs
            .kept
            .iter()
            .enumerate()
            .filter_map(|(old, new)| Some((old, (*new)?)));
        let (mut next_old, mut next_new) = (0, 0);
        for (old, new) in kept.chain([(base.len(), side.len())]) {
            // A replacement goes after the first part that it replaces, and so after whatever the
            // other side put before that part.
            added[old.min(next_old + 1)] = (next_new..new).collect();
            let is_replacement = (next_new..new).any(|new| !origin.contains_key(&new));
            (next_old..old)
                .for_each(|old| replaced[old] = is_replacement && pairs.moved[old].is_none());
            (next_old, next_new) = (old + 1, new + 1);
        }
        Edits {
            pairs,
            added,
            origin,
            replaced,
        }
    }

    fn became(&self, old: usize) -> Option<usize> {
        self.pairs.kept[old].or(self.pairs.moved[old])
    }
}

impl<'a> Row<'a> {
    fn new(parts: Versions<'a>) -> Self {
        Row {
            parts,
            moved_by: None,
            is_stuck: false,
            is_guess: false,
        }
    }

    fn added(side: Side, placed: &Rc<Placed<'a>>) -> Self {
        let only = |this| (this == side).then(|| placed.clone());
        Row::new(Sides {
            base: None,
            target: only(Side::Target),
            source: only(Side::Source),
        })
    }

    fn part(&self) -> &Part<'a> {
        &self
            .parts
            .each_ref()
            .into_array()
            .into_iter()
            .flatten()
            .last()
            .expect("a row has a part")
            .part
    }
}

impl<'a> Table<'_, 'a> {
    fn edits(&self, side: Side) -> &Edits {
        &self.edits[side as usize]
    }

    fn versions_of(&self, old: usize) -> Versions<'a> {
        let became = |side| {
            self.edits(side)
                .became(old)
                .map(|new| self.siblings[side][new].clone())
        };
        Sides {
            base: Some(self.siblings.base[old].clone()),
            target: became(Side::Target),
            source: became(Side::Source),
        }
    }

    fn base_part(&mut self, old: usize) {
        let mut row = Row::new(self.versions_of(old));
        let moved = self
            .edits
            .iter()
            .any(|edits| edits.pairs.moved[old].is_some());
        let removed = row.parts.target.is_none() || row.parts.source.is_none();
        if moved && !removed {
            return;
        }
        if row.parts.target.is_none() && row.parts.source.is_none() {
            let adds = |side| self.replacement(side, old);
            match self.edits.each_ref().map(|edits| edits.replaced[old]) {
                [true, true] => match (adds(Side::Target), adds(Side::Source)) {
                    (target, source) if target == source => {}
                    // One holds all of the other, so they are one replacement and not two.
                    (target, source) if target.is_subset(&source) || source.is_subset(&target) => {
                        row.is_guess = true
                    }
                    _ => row.is_stuck = true,
                },
                [false, false] => {}
                // A side that rewrites a statement wants it, and the other side does not.
                _ => {
                    (row.is_guess, row.is_stuck) = (
                        true,
                        !is_unordered(row.part()) && self.is_whole_replacement(old),
                    )
                }
            }
        }
        row.is_stuck |= moved && !is_unordered(row.part()) && row.part().role != Role::Element;
        self.rows.push(row);
    }

    /// The first base part of the run that `side` removed with `old`.
    fn run_start(&self, side: Side, old: usize) -> usize {
        self.edits(side).pairs.kept[..old]
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |kept| kept + 1)
    }

    fn replacement(&self, side: Side, old: usize) -> HashSet<Vec<u8>> {
        let added = &self.edits(side).added[self.run_start(side, old) + 1];
        added
            .iter()
            .map(|&new| squeezed(self.siblings[side][new].part.bare_text()))
            .collect()
    }

    /// Whether one side removed all that the other replaced along with `old`.
    fn is_whole_replacement(&self, old: usize) -> bool {
        let side = if self.edits(Side::Target).replaced[old] {
            Side::Target
        } else {
            Side::Source
        };
        let run = (self.run_start(side, old)..self.siblings.base.len())
            .take_while(|&at| self.edits(side).pairs.kept[at].is_none());
        run.into_iter()
            .all(|at| self.edits(side.other()).became(at).is_none())
    }

    fn additions(&mut self, at: usize) {
        let [target, source] = Side::BOTH.map(|side| self.run(side, at));
        let rows = if target.is_empty() || source.is_empty() {
            target.into_iter().chain(source).collect()
        } else {
            let mut rows = self.both_add(target, source);
            // Two replacements of one part are never stacked.
            let both_replace = at > 0 && self.edits.iter().all(|edits| edits.replaced[at - 1]);
            let has_own = |side: Side| {
                let is_own = |row: &Row| row.parts[side.other()].is_none();
                rows.iter()
                    .any(|row| is_own(row) && !is_unordered(row.part()))
            };
            if both_replace && Side::BOTH.into_iter().all(has_own) {
                rows.iter_mut().for_each(|row| row.is_stuck = true);
            }
            rows
        };
        self.rows.extend(rows);
    }

    /// What `side` put before base part `at`.
    fn run(&self, side: Side, at: usize) -> Vec<Row<'a>> {
        let (own, other) = (self.edits(side), self.edits(side.other()));
        let neighbours = at
            .checked_sub(1)
            .filter(|_| at < self.siblings.base.len())
            .map(|before| [before, at]);
        let is_stranded = neighbours.is_some_and(|pair| {
            pair.iter().all(|&old| other.pairs.kept[old].is_none())
                && own.pairs.kept[at - 1].is_some()
        });
        let row = |&new: &usize| {
            let Some(&old) = own.origin.get(&new) else {
                let row = Row::added(side, &self.siblings[side][new]);
                let is_free = is_unordered(row.part())
                    && (row.part().role != Role::Entry || self.settings.genre != Genre::Prose);
                return Some(Row {
                    is_stuck: is_stranded && !is_free || self.extends_removed_line(side, at, new),
                    ..row
                });
            };
            let both_moved = other.pairs.moved[old].is_some();
            let row = Row {
                moved_by: Some(side),
                ..Row::new(self.versions_of(old))
            };
            let is_stuck = both_moved
                && !is_unordered(row.part())
                && !other.added[at]
                    .iter()
                    .any(|new| other.origin.get(new) == Some(&old));
            (other.became(old).is_some() && !(both_moved && side == Side::Source))
                .then_some(Row { is_stuck, ..row })
        };
        own.added[at].iter().filter_map(row).collect()
    }

    /// Whether `side`'s word `new`, which goes before base word `at`, is on a line that the other
    /// side removed whole.
    fn extends_removed_line(&self, side: Side, at: usize, new: usize) -> bool {
        let (own, other) = (self.edits(side), self.edits(side.other()));
        let on_one_line = |parts: &Parts<'_>, one: usize, other: usize| {
            let (first, last) = (&parts[one.min(other)].part, &parts[one.max(other)].part);
            [first, last].iter().all(|part| part.kind == "word")
                && !first.file()[first.range.end.min(last.range.start)..last.range.start]
                    .contains(&b'\n')
        };
        let base = &self.siblings.base;
        let is_removed_line = |old: usize| {
            let same_line = |&mate: &usize| on_one_line(base, old, mate);
            let mut line = ((0..old).rev().take_while(same_line))
                .chain((old..base.len()).take_while(same_line));
            line.all(|mate| other.became(mate).is_none())
        };
        (at.saturating_sub(1)..base.len().min(at + 1)).any(|old| {
            other.became(old).is_none()
                && own.pairs.kept[old]
                    .is_some_and(|kept| on_one_line(&self.siblings[side], kept, new))
                && is_removed_line(old)
        })
    }

    /// Both sides add at one place. What both add is shared if it is a whole named item, or if one
    /// side adds nothing else; a mere line that both add belongs to each.
    fn both_add(&self, target: Vec<Row<'a>>, source: Vec<Row<'a>>) -> Vec<Row<'a>> {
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
        // Two insertions in one line that have a word in common would say it twice.
        let shares_word = twins.iter().any(|&(t, _)| {
            targets[t].part.kind == "word" && terms(targets[t].part.text()).next().is_some()
        });
        let is_import = |placed: &Rc<Placed>| placed.part.role == Role::Import;
        let is_import_list = is_new_parent && targets.iter().any(is_import);
        let is_near =
            (one_holds_all && !is_import_list || shares_word && !is_new_parent) && !absorbs;
        if !is_new_parent && !absorbs {
            twins.retain(|&(t, s)| {
                let (one, other) = (&targets[t].part, &sources[s].part);
                let overlaps = one.names.iter().any(|name| other.names.contains(name));
                let is_item = one.key.is_some() && !matches!(one.role, Role::Local | Role::Import)
                    || one.role == Role::Import && (overlaps || one.names.is_empty());
                is_item || one.role == Role::Element && one.is_nested() && alike(&(t, s))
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
                is_unordered(part)
                    || matches!(part.role, Role::Section | Role::Comment | Role::Case)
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
        let sort_key = |row: &Row| row.part().bare_text().to_ascii_lowercase();
        let is_sorted = !target.is_empty()
            && !source.is_empty()
            && all().all(|part| part.role == Role::Import)
            && self.keeps_imports_sorted();
        if is_sorted
            && self.settings.order == Order::Best
            && [&target, &source]
                .iter()
                .all(|run| run.is_sorted_by_key(sort_key) && is_one_group(run))
        {
            return target
                .into_iter()
                .merge_by(source, |one, other| sort_key(one) <= sort_key(other))
                .collect();
        }
        let release = |run: &[Row]| {
            run.first()
                .map(Row::part)
                .filter(|part| part.role == Role::Section)
                .map(|part| {
                    part.key
                        .as_ref()
                        .and_then(|key| Version::find(key.as_bytes()))
                })
        };
        let source_first = match (release(&target), release(&source)) {
            // What is not a section would otherwise fall under the other side's new heading.
            (Some(_), None) => true,
            // A comment that opens a file may be a shebang, a licence or a directive.
            _ if opens_file(&target) != opens_file(&source) => opens_file(&source),
            (Some(Some(target)), Some(source)) if self.settings.genre == Genre::Changelog => {
                source.is_none_or(|source| source > target)
            }
            _ => target.last().is_some_and(|last| last.part().is_final),
        };
        let (first, second) = if source_first == (self.settings.order == Order::Best) {
            (source, target)
        } else {
            (target, source)
        };
        first.into_iter().chain(second).collect()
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
            starts_group(pair[1])
                || pair[0].bare_text().to_ascii_lowercase()
                    <= pair[1].bare_text().to_ascii_lowercase()
        };
        imports.len() >= SORTED && imports.windows(2).all(in_order)
    }
}

fn starts_group(part: &Part<'_>) -> bool {
    let space = part.file()[..part.range.start]
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_whitespace());
    space.filter(|&&byte| byte == b'\n').count() > 1
}

/// Whether a run starts its side's file with a comment that stands apart from what follows.
fn opens_file(run: &[Row<'_>]) -> bool {
    run.first().map(Row::part).is_some_and(|part| {
        let is_first =
            terms(&part.file()[..part.range.start]).all(|term| term == "\u{feff}".as_bytes());
        is_first && (part.role == Role::Comment || part.text().starts_with(b"#!"))
    })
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

/// Keeps once what both sides add in different places, if its place means nothing.
fn keep_twins_once(mut rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let is_added_by = |row: &Row, side: Side| {
        row.parts.base.is_none() && row.parts[side.other()].is_none() && !row.is_stuck
    };
    let name = |row: &Row| {
        (is_unordered(row.part())
            || row.part().role == Role::Element && row.part().indent().is_some())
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
