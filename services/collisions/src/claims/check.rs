//! Compares claims by whole path components.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::claim::{Claim, parents};
use super::layout::Layout;

/// Many owners of one path make quadratically many pairs, so the check stops at this number.
pub const MAX_PAIRS: usize = 200_000;

#[derive(Debug, Default)]
pub struct Report<'a> {
    /// In order of path.
    pub collisions: Vec<Collision<'a>>,
    /// Overlaps that the layout says are meant.
    pub excused: Vec<Excused<'a>>,
    /// The check stopped at [`MAX_PAIRS`].
    pub truncated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Collision<'a> {
    pub kind: Kind,
    /// The claim of the earlier layer; or for [`Kind::Parent`], the file that is in the way.
    pub first: &'a Claim,
    pub second: &'a Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Both claim the same path, and not both as a directory.
    Exact,
    /// One claims as a file what the other needs as a folder.
    Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Excused<'a> {
    pub first: &'a Claim,
    pub second: &'a Claim,
    pub excuse: Excuse<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse<'a> {
    SafeOverride,
    OverridingLayer,
    /// Holds the allow entry's reason.
    Allowed(&'a str),
}

/// Claims on one path from one layer, all files or all directories. Two groups can collide or
/// cannot, so a thousand owners who declare `/usr` cost one comparison.
type Group<'a> = Vec<&'a Claim>;

pub fn check<'a>(layout: &'a Layout, claims: &'a [Claim]) -> Report<'a> {
    let mut sorted = claims.iter().collect_vec();
    sorted.sort_unstable_by_key(|claim| (&claim.path, claim.layer, claim.directory, &claim.owner));
    sorted.dedup();
    let groups = sorted
        .chunk_by(|a, b| (&a.path, a.layer, a.directory) == (&b.path, b.layer, b.directory))
        .map(<[_]>::to_vec)
        .collect_vec();
    let by_path = (groups.iter()).into_group_map_by(|group| group[0].path.as_str());

    let overlaps = (groups.iter()).flat_map(|group| overlaps(layout, group, &by_path));
    let mut report = Report::default();
    for (count, collision) in overlaps.enumerate() {
        if count == MAX_PAIRS {
            report.truncated = true;
            break;
        }
        match excuse(layout, collision) {
            Some(excuse) => report.excused.push(Excused {
                first: collision.first,
                second: collision.second,
                excuse,
            }),
            None => report.collisions.push(collision),
        }
    }
    let shadows = (sorted.iter()).flat_map(|claim| safe_overrides(layout, claim, &by_path));
    report.excused.extend(shadows);
    report
}

impl fmt::Display for Collision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, and {}", self.first, self.second)?;
        match self.kind {
            Kind::Exact => Ok(()),
            Kind::Parent => f.write_str(" inside it"),
        }
    }
}

impl fmt::Display for Excuse<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Excuse::SafeOverride => f.write_str("a known-safe override"),
            Excuse::OverridingLayer => f.write_str("the last layer overrides on purpose"),
            Excuse::Allowed(reason) => write!(f, "allowed: {reason}"),
        }
    }
}

/// The pairs in which a claim of `group` comes second.
fn overlaps<'a: 'g, 'g>(
    layout: &'a Layout,
    group: &'g Group<'a>,
    by_path: &'g HashMap<&str, Vec<&Group<'a>>>,
) -> impl Iterator<Item = Collision<'a>> + 'g {
    let this = group[0];
    let groups_at = |path| by_path.get(path).into_iter().flatten();
    let above = (parents(&this.path).flat_map(groups_at))
        .filter(|other| !other[0].directory)
        .map(|other| (Kind::Parent, other));
    let same = groups_at(&this.path)
        .filter(move |other| (other[0].layer, other[0].directory) <= (this.layer, this.directory))
        .filter(move |other| !(other[0].directory && this.directory))
        .map(|other| (Kind::Exact, other));
    (above.chain(same))
        .filter(move |(_, other)| {
            other[0].layer != this.layer || !layout.layers[this.layer].alternatives
        })
        .flat_map(move |(kind, other)| {
            let same_group = other[0] == this;
            group.iter().enumerate().flat_map(move |(index, &second)| {
                let firsts = if same_group { &other[..index] } else { other };
                firsts.iter().map(move |&first| Collision {
                    kind,
                    first,
                    second,
                })
            })
        })
        .filter(|collision| collision.first.owner != collision.second.owner)
}

fn excuse<'a>(layout: &'a Layout, collision: Collision<'_>) -> Option<Excuse<'a>> {
    let Collision { first, second, .. } = collision;
    if first.layer != second.layer && layout.layers[first.layer.max(second.layer)].overrides {
        return Some(Excuse::OverridingLayer);
    }
    let allowed = layout.allow.iter().find(|allow| {
        let covers = |claim: &Claim| allow.owners.is_empty() || allow.owners.matches(&claim.owner);
        allow.pattern.matches(&first.path[1..]) && covers(first) && covers(second)
    });
    allowed.map(|allow| Excuse::Allowed(&allow.reason))
}

/// The two files of a safe override have different paths, so neither overwrites the other. Two
/// owners of the very same path in such a folder still collide.
fn safe_overrides<'a>(
    layout: &Layout,
    claim: &'a Claim,
    by_path: &HashMap<&str, Vec<&Group<'a>>>,
) -> Option<Excused<'a>> {
    layout.safe_overrides.iter().find_map(|safe| {
        let name = claim.path.strip_prefix(&safe.path)?.strip_prefix('/')?;
        let shadowed = by_path.get(format!("{}/{name}", safe.over).as_str())?;
        let mut others = shadowed.iter().copied().flatten();
        Some(Excused {
            first: claim,
            second: others.find(|other| other.owner != claim.owner)?,
            excuse: Excuse::SafeOverride,
        })
    })
}
