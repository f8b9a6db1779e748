//! Lays the siblings of three versions out in one order, a row for each part.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::squeezed;
use umpire_syntax::outline::{Genre, Role};

use super::both_add::keep_twins_once;
use super::model::{Placed, Settings, Versions};
use super::table::{Edits, Parts, Row, Table};

/// A line with more words than this is not searched for its end.
const LONGEST_LINE: usize = 200;

/// What it means that both sides removed a part.
#[derive(Clone, Copy)]
enum Loss {
    Agreed,
    /// One replacement holds all of the other, so they are one and not two.
    Nested,
    Rival,
    /// One side rewrote it, and the other removed all that was rewritten with it, or only some.
    Rewritten {
        is_whole: bool,
    },
}

/// The loss for each pair of runs, by their first base parts.
type Losses = HashMap<[(usize, bool); 2], Loss>;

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
        stacks: Default::default(),
        has_sorted_imports: Default::default(),
    };
    let mut losses = Losses::new();
    for at in 0..=siblings.base.len() {
        table.additions(at);
        if at < siblings.base.len() {
            table.base_part(at, &mut losses);
        }
    }
    keep_twins_once(table.rows)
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

    fn base_part(&mut self, old: usize, losses: &mut Losses) {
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
            let runs =
                (self.edits.each_ref()).map(|edits| (edits.run_start[old], edits.replaced[old]));
            (row.is_guess, row.is_stuck) =
                match *losses.entry(runs).or_insert_with(|| self.loss(old)) {
                    Loss::Agreed => (false, false),
                    Loss::Nested => (true, false),
                    Loss::Rival => (false, true),
                    // A side that rewrites a statement wants it, and the other side does not.
                    Loss::Rewritten { is_whole } => (true, is_whole && !row.part().is_item()),
                };
        }
        row.is_stuck |= moved && !row.part().is_item() && row.part().role != Role::Element;
        self.rows.push(row);
    }

    fn loss(&self, old: usize) -> Loss {
        match self.edits.each_ref().map(|edits| edits.replaced[old]) {
            [true, true] => match Side::BOTH.map(|side| self.replacement(side, old)) {
                [target, source] if target == source => Loss::Agreed,
                [target, source] if target.is_subset(&source) || source.is_subset(&target) => {
                    Loss::Nested
                }
                _ => Loss::Rival,
            },
            [false, false] => Loss::Agreed,
            _ => Loss::Rewritten {
                is_whole: self.is_whole_replacement(old),
            },
        }
    }

    fn replacement(&self, side: Side, old: usize) -> HashSet<Vec<u8>> {
        let added = &self.edits(side).added[self.edits(side).run_start[old] + 1];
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
        let run = (self.edits(side).run_start[old]..self.siblings.base.len())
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
                rows.iter().any(|row| is_own(row) && !row.part().is_item())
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
                let is_free = row.part().is_item()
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
                && !row.part().is_item()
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
            [first, last].iter().all(|part| part.is_word())
                && !first.file()[first.range.end.min(last.range.start)..last.range.start]
                    .contains(&b'\n')
        };
        let base = &self.siblings.base;
        let is_removed_line = |old: usize| {
            let same_line = |&mate: &usize| on_one_line(base, old, mate);
            let mut line = ((0..old).rev().take(LONGEST_LINE).take_while(same_line))
                .chain((old..base.len()).take(LONGEST_LINE).take_while(same_line));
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
