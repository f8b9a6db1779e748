//! Lays the siblings of three versions out in one order, a row for each part.

mod both_add;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::squeezed;
use umpire_syntax::outline::{Genre, Part, Role};

use super::align::{Pairs, align};
use super::{Placed, Settings, Versions, is_unordered};
use both_add::keep_twins_once;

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
}
