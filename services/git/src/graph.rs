//! The commits behind a merge. Each is read once, however many questions are asked of them.
//!
//! The walk is not `gix-revision`'s. With no commit graph, that one reads all of history for a
//! criss-cross merge, and it passes over a missing parent, which could give a wrong base.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use gix_hash::ObjectId as Id;
use gix_object::TreeRefIter;
use gix_object::tree::EntryKind;

use crate::recent::locked;
use crate::store::{MAX_STRUCTURE, Store};
use crate::{Error, ObjectId, Result};

/// How a walk has reached a commit: from its tip, from the others, and through a common ancestor.
const BY_TIP: u8 = 1;
const BY_OTHERS: u8 = 2;
const BY_BASE: u8 = 4;
/// As git does, a walk goes this many commits past its end, in case a clock was wrong.
const SLOP: usize = 5;

pub(crate) struct Node {
    pub(crate) parents: Vec<Id>,
    pub(crate) tree: Id,
    pub(crate) time: u64,
}

pub(crate) struct Graph {
    store: Arc<Store>,
    /// A shallow clone's oldest commits, which count as having no parents.
    cut: HashSet<Id>,
    timeout: Duration,
    nodes: Mutex<HashMap<Id, Arc<Node>>>,
}

/// Commits to visit: the newest first, and of equals the first to be added.
pub(crate) struct Queue<'a> {
    graph: &'a Graph,
    waiting: BinaryHeap<(u64, Reverse<usize>, Id)>,
    added: usize,
    started: Instant,
}

impl Queue<'_> {
    pub(crate) fn push(&mut self, id: Id) -> Result<()> {
        let limit = self.graph.timeout;
        if self.started.elapsed() > limit {
            let command = "history".to_owned();
            return Err(Error::TooSlow { command, limit });
        }
        self.added += 1;
        (self.waiting).push((self.graph.node(id)?.time, Reverse(self.added), id));
        Ok(())
    }

    pub(crate) fn pop(&mut self) -> Option<Id> {
        self.waiting.pop().map(|(.., id)| id)
    }
}

/// A walk down from a tip and from some other commits at once.
struct Walk<'a> {
    queue: Queue<'a>,
    reached: HashMap<Id, u8>,
    /// The common ancestors that were met before any of their children was known to be one.
    common: Vec<Id>,
}

impl Walk<'_> {
    fn reach(&mut self, id: Id, ways: u8) -> Result<()> {
        let known = self.reached.entry(id).or_default();
        if *known & ways == ways {
            return Ok(());
        }
        *known |= ways;
        self.queue.push(id)
    }

    /// Passes on to its parents how the newest commit was reached, and returns that and its time.
    fn step(&mut self) -> Result<Option<(u8, u64)>> {
        let Some(id) = self.queue.pop() else {
            return Ok(None);
        };
        let (node, mut ways) = (self.queue.graph.node(id)?, self.reached[&id]);
        if ways == BY_TIP | BY_OTHERS {
            if !self.common.contains(&id) {
                self.common.push(id);
            }
            ways |= BY_BASE;
        }
        for &parent in &node.parents {
            self.reach(parent, ways)?;
        }
        Ok(Some((ways, node.time)))
    }

    fn awaits_one_not(&self, way: u8) -> bool {
        (self.queue.waiting.iter()).any(|(.., id)| self.reached[id] & way == 0)
    }
}

impl Graph {
    /// `shallow` is git's file of that name, which need not exist.
    pub(crate) fn new(store: Arc<Store>, shallow: &Path, timeout: Duration) -> Result<Graph> {
        let cut = match fs::read(shallow) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Ok(Graph {
            store,
            cut: cut.lines().flat_map(Id::from_hex).collect(),
            timeout,
            nodes: Mutex::default(),
        })
    }

    pub(crate) fn queue(&self) -> Queue<'_> {
        Queue {
            graph: self,
            waiting: BinaryHeap::new(),
            added: 0,
            started: Instant::now(),
        }
    }

    pub(crate) fn node(&self, id: Id) -> Result<Arc<Node>> {
        if let Some(node) = locked(&self.nodes).get(&id) {
            return Ok(node.clone());
        }
        let commit = self.store.commit(&ObjectId::of(&id))?;
        let named = |name: &'static [u8]| {
            let headers = commit.lines().take_while(|line| !line.is_empty());
            headers.filter_map(move |line| Id::from_hex(line.strip_prefix(name)?).ok())
        };
        let no_tree = || Error::damaged(format!("the commit {id} has no tree"));
        let is_cut = self.cut.contains(&id);
        let node = Arc::new(Node {
            parents: named(b"parent ").filter(|_| !is_cut).collect(),
            tree: named(b"tree ").next().ok_or_else(no_tree)?,
            time: crate::message::commit_date(&commit).unwrap_or(0),
        });
        locked(&self.nodes).insert(id, node.clone());
        Ok(node)
    }

    fn walk(&self, tips: &[Id], others: &[Id]) -> Result<Walk<'_>> {
        let mut walk = Walk {
            queue: self.queue(),
            reached: HashMap::new(),
            common: Vec::new(),
        };
        for &tip in tips {
            walk.reach(tip, BY_TIP)?;
        }
        for &other in others {
            walk.reach(other, BY_OTHERS)?;
        }
        Ok(walk)
    }

    /// The common ancestors that no other one descends from, newest first.
    pub(crate) fn bases(&self, one: Id, other: Id) -> Result<Vec<Id>> {
        let mut walk = self.walk(&[one], &[other])?;
        while walk.awaits_one_not(BY_BASE) {
            walk.step()?;
        }
        walk.common.retain(|id| walk.reached[id] & BY_BASE == 0);
        let mut best = Vec::new();
        for &base in &walk.common {
            let rest = Vec::from_iter(walk.common.iter().copied().filter(|&it| it != base));
            if rest.is_empty() || !self.only(&[base], &rest)?.is_empty() {
                best.push((Reverse(self.node(base)?.time), base));
            }
        }
        best.sort_by_key(|&(time, _)| time);
        Ok(best.into_iter().map(|(_, base)| base).collect())
    }

    /// The commits that any of `tips` has and all of `not` lack.
    pub(crate) fn only(&self, tips: &[Id], not: &[Id]) -> Result<HashSet<Id>> {
        let mut walk = self.walk(tips, not)?;
        let (mut oldest, mut slop) = (u64::MAX, SLOP);
        while let Some((ways, time)) = walk.step()?.filter(|_| slop > 0) {
            if ways == BY_TIP {
                oldest = oldest.min(time);
            }
            // One of the tip's that is no newer than this one may yet prove to be its ancestor.
            let goes_on = time >= oldest || walk.awaits_one_not(BY_OTHERS);
            slop = if goes_on { SLOP } else { slop - 1 };
        }
        let own = walk.reached.into_iter().filter(|&(_, ways)| ways == BY_TIP);
        Ok(own.map(|(id, _)| id).collect())
    }

    /// Whether two trees have the same at `path`. Only the folders that differ are read.
    pub(crate) fn agree_at(&self, trees: [Option<Id>; 2], path: &[u8]) -> Result<bool> {
        let mut entries = trees.map(|tree| Some((EntryKind::Tree, tree?)));
        for name in path.split_str("/") {
            if entries[0] == entries[1] {
                break;
            }
            for entry in &mut entries {
                *entry = match *entry {
                    Some((EntryKind::Tree, folder)) => self.named(folder, name)?,
                    _ => None,
                };
            }
        }
        Ok(entries[0] == entries[1])
    }

    fn named(&self, folder: Id, name: &[u8]) -> Result<Option<(EntryKind, Id)>> {
        let (_, bytes) = self.store.shared(&ObjectId::of(&folder), MAX_STRUCTURE)?;
        for entry in TreeRefIter::from_bytes(&bytes, self.store.hash) {
            let entry = entry.map_err(Error::damaged)?;
            if entry.filename == name {
                return Ok(Some((entry.mode.kind(), entry.oid.to_owned())));
            }
        }
        Ok(None)
    }
}
