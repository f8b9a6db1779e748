//! Which edits a session has to compare with its own, and keeping what it found.
//!
//! The fleet never merges text. A session has the files, so it is handed the others' edits.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use jiff::Timestamp;
use umpire_contracts::radar::{Derived, Overlap, Peer};

use super::join::{self, Clear};
use super::{Fleet, Lists, Part};

impl Fleet {
    /// Other sessions' edits that nobody has compared with this one's, each version once, in about
    /// `room` bytes.
    pub fn peers(&self, session: &str, mut room: usize) -> Vec<Peer> {
        let Some(member) = self.member(session) else {
            return Vec::new();
        };
        let (mut peers, mut seen) = (BTreeMap::new(), HashSet::new());
        for own in member.part(Part::Derived).iter().flat_map(|it| &it.edits) {
            for (number, other) in self.editors(&own.path) {
                let overlap = join::overlap(other, member, &own.path);
                let Some(edit) = other.edit(&own.path) else {
                    continue;
                };
                let size = super::edits::size(edit);
                if overlap.err() != Some(Clear::Pending)
                    || size > room
                    || !seen.insert((&edit.path, edit.version()))
                {
                    continue;
                }
                room -= size;
                let ground = other.ground();
                let peer = peers.entry(number).or_insert_with(|| Peer {
                    session: other.name.clone(),
                    fork: ground.map(|it| it.fork.clone()).unwrap_or_default(),
                    head: ground.map(|it| it.head.clone()).unwrap_or_default(),
                    edits: Vec::new(),
                });
                peer.edits.push(edit.clone());
            }
        }
        peers.into_values().collect()
    }

    /// A session's derived part after a report, with the overlaps that still hold and the new ones.
    pub fn rederived(
        &self,
        session: &str,
        since: Timestamp,
        content: Option<Derived>,
        found: &[Overlap],
    ) -> Lists {
        let member = self.member(session);
        let earlier = self.lists(session, Part::Derived);
        let earlier = earlier.filter(|it| it.since == since);
        let content = content.or_else(|| Some(earlier?.content.clone()));
        let content = content.unwrap_or_default();
        let own = |path: &str| {
            let at = content.edits.binary_search_by(|it| (*it.path).cmp(path));
            Some(&content.edits[at.ok()?])
        };
        let is_unchanged = |it: &&Overlap| {
            let before = member.and_then(|member| member.edit(&it.path));
            before.map(|it| it.version()) == own(&it.path).map(|it| it.version())
        };
        let kept = earlier.into_iter().flat_map(|it| &it.overlaps);
        let all = found.iter().chain(kept.filter(is_unchanged));
        let mut overlaps = Vec::new();
        let all = all.sorted_by_key(|it| (&it.path, &it.theirs));
        for (path, group) in &all.chunk_by(|it| &it.path) {
            let others = self.editors(path).filter_map(|(_, it)| it.edit(path));
            let current: HashSet<_> = others.map(|it| it.version()).collect();
            let group = group.filter(|it| own(path).is_some() && current.contains(&it.theirs));
            overlaps.extend(group.dedup_by(|a, b| a.theirs == b.theirs).cloned());
        }
        Lists {
            since,
            content,
            overlaps,
        }
    }
}
