//! The siblings of three versions, and what each side did to the base's.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::rc::Rc;

use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Part;

use super::align::{Pairs, align};
use super::model::{Placed, Settings, Stack, Versions};

pub(super) type Parts<'a> = [Rc<Placed<'a>>];

pub(super) struct Row<'a> {
    pub parts: Versions<'a>,
    pub moved_by: Option<Side>,
    pub is_stuck: bool,
    pub is_guess: bool,
    pub stack: Option<Stack>,
}

pub(super) struct Table<'t, 'a> {
    pub siblings: &'t Sides<Vec<Rc<Placed<'a>>>>,
    pub settings: Settings,
    pub edits: [Edits; 2],
    pub rows: Vec<Row<'a>>,
    /// How many stacks there are so far.
    pub stacks: Cell<usize>,
    pub has_sorted_imports: OnceCell<bool>,
}

/// What one side did to the base's list.
pub(super) struct Edits {
    pub pairs: Pairs,
    /// Its new and moved parts, by the base part that they go before.
    pub added: Vec<Vec<usize>>,
    /// The base part that each moved part was.
    pub origin: HashMap<usize, usize>,
    /// The base parts that it removed while adding others in their place.
    pub replaced: Vec<bool>,
    /// For each base part that it did not keep, the first of the run that went with it.
    pub run_start: Vec<usize>,
}

impl Edits {
    pub(super) fn new(base: &Parts<'_>, side: &Parts<'_>) -> Edits {
        let pairs = align(base, side);
        let origin: HashMap<usize, usize> = pairs
            .moved
            .iter()
            .enumerate()
            .filter_map(|(old, new)| Some(((*new)?, old)))
            .collect();
        let (mut added, mut replaced) = (vec![Vec::new(); base.len() + 1], vec![false; base.len()]);
        let mut run_start = vec![0; base.len()];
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
            run_start[next_old..old].fill(next_old);
            (next_old, next_new) = (old + 1, new + 1);
        }
        Edits {
            pairs,
            added,
            origin,
            replaced,
            run_start,
        }
    }

    pub(super) fn became(&self, old: usize) -> Option<usize> {
        self.pairs.kept[old].or(self.pairs.moved[old])
    }
}

impl<'a> Row<'a> {
    pub(super) fn new(parts: Versions<'a>) -> Self {
        Row {
            parts,
            moved_by: None,
            is_stuck: false,
            is_guess: false,
            stack: None,
        }
    }

    pub(super) fn added(side: Side, placed: &Rc<Placed<'a>>) -> Self {
        let only = |this| (this == side).then(|| placed.clone());
        Row::new(Sides {
            base: None,
            target: only(Side::Target),
            source: only(Side::Source),
        })
    }

    pub(super) fn part(&self) -> &Part<'a> {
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
