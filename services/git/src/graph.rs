//! The commits behind a merge, and the walks through them.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use gix_hash::{ObjectId as Id, oid};
use gix_object::tree::EntryKind;
use gix_object::{Data, Find, Kind, TreeRefIter};
use gix_traverse::commit::Simple;

use crate::recent::locked;
use crate::store::{MAX_STRUCTURE, Store};
use crate::{Error, ObjectId, Result};

pub(crate) struct Node {
    pub(crate) parents: Vec<Id>,
    pub(crate) tree: Id,
    pub(crate) time: u64,
}

pub(crate) struct Graph {
    store: Arc<Store>,
    /// A shallow clone's oldest commits, which count as having no parents.
    cut: HashSet<Id>,
    /// The folder in which git may have indexed the commits.
    info: PathBuf,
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
        self.graph.is_in_time(self.started)?;
        self.added += 1;
        (self.waiting).push((self.graph.node(id)?.time, Reverse(self.added), id));
        Ok(())
    }

    pub(crate) fn pop(&mut self) -> Option<Id> {
        self.waiting.pop().map(|(.., id)| id)
    }
}

/// The commits of one of gix's walks. Gix would pass over a missing parent, which could give a
/// wrong base, and it knows nothing of a shallow clone or a time limit.
struct Commits<'a> {
    graph: &'a Graph,
    started: Instant,
    fault: Cell<Option<Error>>,
}

impl Find for Commits<'_> {
    fn try_find<'b>(
        &self,
        id: &oid,
        buffer: &'b mut Vec<u8>,
    ) -> gix_error::Result<Option<Data<'b>>> {
        let Graph { store, cut, .. } = self.graph;
        let commit =
            (self.graph.is_in_time(self.started)).and_then(|()| store.commit(&ObjectId::of(id)));
        *buffer = commit.map_err(|fault| {
            self.fault.set(Some(fault));
            gix_error::Error::from_error(std::fmt::Error)
        })?;
        if cut.contains(id) {
            let lines = buffer.lines_with_terminator();
            *buffer = bstr::concat(lines.filter(|it| !it.starts_with(b"parent ")));
        }
        Ok(Some(Data {
            kind: Kind::Commit,
            object_hash: store.hash,
            data: buffer,
        }))
    }
}

impl Graph {
    /// `shallow` is git's file of that name, which need not exist.
    pub(crate) fn new(
        store: Arc<Store>,
        shallow: &Path,
        info: PathBuf,
        timeout: Duration,
    ) -> Result<Graph> {
        let cut = match fs::read(shallow) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Ok(Graph {
            store,
            cut: cut.lines().flat_map(Id::from_hex).collect(),
            info,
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

    fn is_in_time(&self, started: Instant) -> Result<()> {
        let limit = self.timeout;
        match started.elapsed() > limit {
            true => Err(Error::TooSlow {
                command: "history".to_owned(),
                limit,
            }),
            false => Ok(()),
        }
    }

    fn walk<T>(&self, walk: impl FnOnce(&Commits<'_>) -> gix_error::Result<T>) -> Result<T> {
        let commits = Commits {
            graph: self,
            started: Instant::now(),
            fault: Cell::default(),
        };
        let found = walk(&commits).map_err(Error::damaged);
        commits.fault.take().map_or(found, Err)
    }

    /// The common ancestors that no other one descends from, newest first. Where there are
    /// several, all of history is read unless git has indexed it.
    pub(crate) fn bases(&self, one: Id, other: Id) -> Result<Vec<Id>> {
        let index = || gix_commitgraph::at(&self.info, self.store.hash, None).ok();
        let index = self.cut.is_empty().then(index).flatten();
        self.walk(|commits| {
            let mut graph = gix_revision::Graph::new(commits, index.as_ref());
            let bases = gix_revision::merge_base(one, &[other], &mut graph)?;
            Ok(bases.into_iter().flatten().collect())
        })
    }

    /// The commits that any of `tips` has and all of `not` lack.
    pub(crate) fn only(&self, tips: &[Id], not: &[Id]) -> Result<HashSet<Id>> {
        self.walk(|commits| {
            let own = Simple::new(tips.iter().copied(), commits).hide(not.iter().copied())?;
            own.map(|commit| Ok(commit?.id)).collect()
        })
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
