//! Sides that differ just in an operator, a literal, operand order or nesting disagree. They are
//! neither the same change nor two separate ones.

use std::cell::OnceCell;
use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::Format;
use umpire_syntax::outline::words::{squeezed, words};

use super::wording::{Line, Reader};
use crate::options::Offered;
use crate::verdict::{Difference, Excerpt, Hazard};
use crate::version;

/// A kept line is compared with this many of the dropped lines that look like it.
const MOST_RIVALS: usize = 32;
/// Two lines are tried as raises of this many of the base's.
const MOST_RAISES: usize = 500;

/// One hunk, as far as its options have it in common.
pub(super) struct NearMisses<'a> {
    format: &'a Format,
    reader: Reader<'a>,
    sides: &'a Sides<Vec<u8>>,
    /// How the sides differ as wholes.
    whole: Option<Difference>,
    /// The lines that only the target has, and those that only the source has, with their content.
    own: [Vec<(Line<'a>, Vec<u8>)>; 2],
    formula: OnceCell<Option<Excerpt>>,
}

impl<'a> NearMisses<'a> {
    pub(super) fn of(format: &'a Format, sides: &'a Sides<Vec<u8>>) -> Self {
        let reader = Reader::new(format);
        let present = sides
            .each_ref()
            .map(|text| text.lines().map(content).collect::<HashSet<_>>());
        let own = Side::BOTH.map(|side| {
            let lines = sides[side].lines().map(|line| (line, content(line)));
            let own = lines.filter(|(_, it)| {
                !present.base.contains(it) && !present[side.other()].contains(it)
            });
            own.map(|(line, content)| (reader.line(line), content))
                .collect()
        });
        NearMisses {
            format,
            reader,
            sides,
            whole: reader.difference(&reader.line(&sides.target), &reader.line(&sides.source)),
            own,
            formula: OnceCell::new(),
        }
    }

    pub(super) fn veto(&self, option: &Offered, is_proven: bool) -> Option<Hazard> {
        let sides = self.sides;
        let is_alone = option.making.alone.is_some();
        let as_wholes = |how| Some(hazard(how, &sides.target, &sides.source));
        let is_twice = || {
            let text = squeezed(&option.text);
            Side::BOTH
                .iter()
                .all(|&side| text.contains_str(squeezed(&sides[side])))
        };
        match self.whole {
            // One key under two parents is distinct by its syntax, but one of them is likely a slip.
            Some(how @ Difference::Nesting) if !is_alone && is_twice() => return as_wholes(how),
            _ if is_proven => return None,
            // Two calls or cases with different literals may well be two things.
            None | Some(Difference::Literal) => {}
            Some(how) if is_alone || is_twice() => return as_wholes(how),
            Some(_) => {}
        }
        let kept: HashSet<Vec<u8>> = option.text.lines().map(content).collect();
        if let Some(found) = Side::BOTH
            .into_iter()
            .find_map(|side| self.displaced_by(side, &kept))
        {
            return Some(found);
        }
        if !is_alone {
            let formula = self.formula.get_or_init(|| self.reader.one_formula(sides));
            return formula.clone().map(Hazard::OneFormula);
        }
        let are_long = Side::BOTH
            .iter()
            .all(|&side| sides[side].lines().nth(1).is_some());
        (self
            .whole
            .filter(|_| are_long && sides.base.trim_ascii().is_empty()))
        .and_then(|_| as_wholes(Difference::Literal))
    }

    /// A line of the other side's that is dropped for a near miss of `side`'s.
    fn displaced_by(&self, side: Side, kept: &HashSet<Vec<u8>>) -> Option<Hazard> {
        let own = |side: Side, is_kept: bool| {
            let lines = self.own[side as usize].iter();
            lines
                .filter(move |(_, content)| kept.contains(content) == is_kept)
                .map(|(line, _)| line)
        };
        let losers = own(side.other(), false).collect_vec();
        let keyed = losers
            .iter()
            .enumerate()
            .flat_map(|(at, line)| self.reader.skeletons(line).map(|key| (key, at)));
        let alike = keyed.dedup().into_group_map();
        // A kept line asks for a higher version, or has all of its list and more.
        let is_outdone = |loser: &Line<'_>, how| {
            own(side, true).take(MOST_RIVALS).any(|it| {
                self.is_raised(it, loser) || how == Difference::Literal && self.lengthens(it, loser)
            })
        };
        own(side, true)
            .take_while(|_| !losers.is_empty())
            .find_map(|winner| {
                let groups = self.reader.skeletons(winner).map(|key| alike.get(&key));
                let mut rivals = groups
                    .into_iter()
                    .flatten()
                    .kmerge()
                    .dedup()
                    .take(MOST_RIVALS);
                rivals.find_map(|&at| {
                    let how = self
                        .reader
                        .difference(winner, losers[at])
                        .filter(|&how| !is_outdone(losers[at], how))?;
                    // In one order for both options, so that an escalation says it once.
                    Some(match side {
                        Side::Target => hazard(how, winner.text, losers[at].text),
                        Side::Source => hazard(how, losers[at].text, winner.text),
                    })
                })
            })
    }

    /// Whether `loser` adds items to a list of the base's, and `winner` adds those and others.
    fn lengthens(&self, winner: &Line<'_>, loser: &Line<'_>) -> bool {
        let holds = |long: &[u8], short: &[u8]| {
            let mut held = words(long);
            short.contains(&b',') && words(short).all(|word| held.any(|it| it.text == word.text))
        };
        let mut old = self.sides.base.lines().take(MOST_RAISES);
        holds(winner.text, loser.text) && old.any(|it| holds(loser.text, it))
    }

    fn is_raised(&self, winner: &Line<'_>, loser: &Line<'_>) -> bool {
        self.sides.base.lines().take(MOST_RAISES).any(|base| {
            let lines = Sides {
                base,
                target: winner.text,
                source: loser.text,
            };
            version::higher(lines, base, self.format.genre()) == Some(Side::Target)
        })
    }
}

fn hazard(how: Difference, target: &[u8], source: &[u8]) -> Hazard {
    let [target, source] = [target, source].map(Excerpt::of);
    Hazard::NearMiss {
        how,
        target,
        source,
    }
}

/// A line without its last comma, and without the white space outside its strings.
fn content(line: &[u8]) -> Vec<u8> {
    let line = line.trim_end_with(|c| c == ',' || c.is_whitespace());
    words(line).flat_map(|word| word.text).copied().collect()
}
