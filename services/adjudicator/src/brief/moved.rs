//! Where the lines that a side took out of a conflict now stand. It goes by their text alone, so it
//! is a pointer for a reader and proves nothing.

use std::collections::HashSet;
use std::ops::Range;

use bstr::{BStr, BString, ByteSlice};
use foldhash::HashMap;
use itertools::Itertools;
use umpire_contracts::Side;

use super::reader::Reader;
use crate::trees::{ChangeKind, Version};

/// In bytes. A shorter line stands in many places by chance.
const SHORTEST_LINE: usize = 16;
const MOST_FILES: usize = 400;
/// Lines further than this from the middle one are another passage's.
const REACH: usize = 60;

/// A conflict's lines in the base, and what the side has in their place.
pub(super) struct Vacated<'a> {
    pub(super) path: &'a BStr,
    pub(super) base: &'a [u8],
    pub(super) own: &'a [u8],
}

pub(super) struct Home {
    pub(super) path: BString,
    /// From 0.
    pub(super) lines: Range<usize>,
    count: usize,
}

/// For each of `places`, its lines' new home in `version` of a file that `side` changed.
pub(super) fn homes(
    reader: &Reader,
    side: Side,
    version: Version,
    places: &[Vacated<'_>],
) -> Vec<Option<Home>> {
    let gone = places.iter().map(|it| &telling(it.base) - &telling(it.own));
    let gone = gone.collect_vec();
    let mut owners: HashMap<&[u8], Vec<usize>> = HashMap::default();
    for (index, lines) in gone.iter().enumerate() {
        for line in lines {
            owners.entry(line).or_default().push(index);
        }
    }
    let mut homes = Vec::from_iter(places.iter().map(|_| None::<Home>));
    let ending = |path: &BStr| path.rsplit_str(".").next().map(BString::from);
    let wanting = places.iter().zip(&gone).filter(|it| !it.1.is_empty());
    let endings: HashSet<_> = wanting.map(|(it, _)| ending(it.path)).collect();
    if endings.is_empty() {
        return homes;
    }
    let changes = (reader.changes(side)).filter(|it| {
        it.kind != ChangeKind::Deleted && endings.contains(&ending(it.path.as_bstr()))
    });
    for change in changes.take(MOST_FILES) {
        let path = change.path.as_bstr();
        let own = reader.real(side.into(), path).unwrap_or_default();
        let counts = |text| {
            <[u8]>::lines(text)
                .map(<[u8]>::trim_ascii)
                .filter(|it| owners.contains_key(it))
                .counts()
        };
        let now = counts(&own);
        if now.is_empty() {
            continue;
        }
        let origin = change.old_path.as_ref().unwrap_or(&change.path).as_bstr();
        let base = reader.real(Version::Base, origin).unwrap_or_default();
        let (before, text) = (
            counts(&base),
            reader.real(version, path).unwrap_or_default(),
        );
        let hits = text
            .lines()
            .map(<[u8]>::trim_ascii)
            .enumerate()
            .flat_map(|(at, line)| {
                let [now, before] = [&now, &before].map(|it| it.get(line).copied().unwrap_or(0));
                let has_arrived =
                    move |&index: &usize| now + usize::from(places[index].path == path) > before;
                let owners = owners.get(line).into_iter().flatten().copied();
                owners.filter(has_arrived).map(move |index| (index, at))
            });
        for (index, mut lines) in hits.into_group_map() {
            let middle = lines[lines.len() / 2];
            lines.retain(|at| at.abs_diff(middle) <= REACH);
            let count = lines.len();
            let is_enough =
                3 * count >= gone[index].len().min(REACH) && count >= gone[index].len().min(2);
            if is_enough && homes[index].as_ref().is_none_or(|it| it.count < count) {
                let (path, lines) = (path.into(), lines[0]..lines[count - 1] + 1);
                homes[index] = Some(Home { path, lines, count });
            }
        }
    }
    homes
}

fn telling(text: &[u8]) -> HashSet<&[u8]> {
    let lines = text.lines().map(<[u8]>::trim_ascii);
    lines.filter(|it| it.len() >= SHORTEST_LINE).collect()
}
