//! A list within one line, to which both sides add: it keeps each side's items, once.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{loose_words, terms};
use umpire_syntax::{Format, Trait};

use crate::diff::changes;
use crate::options::Offered;
use crate::verdict::{Excerpt, Hazard};

/// In bytes. A longer hunk is no list of this sort.
const LONGEST: usize = 4000;

/// What each side puts into lines that it keeps, by [`Side`]. Each item is a run of names and numbers.
pub(super) struct Items<'a> {
    sides: &'a Sides<Vec<u8>>,
    added: [Vec<Item<'a>>; 2],
}

struct Item<'a> {
    text: &'a [u8],
    /// The line of the base that it is on.
    line: usize,
    /// Its column, if that line is a table's row.
    cell: usize,
    /// Whether it is set off as the items of a list are. In code only a literal counts, since two
    /// expressions may give one value.
    is_listed: bool,
}

impl<'a> Items<'a> {
    pub(super) fn of(format: &Format, sides: &'a Sides<Vec<u8>>) -> Items<'a> {
        let added = |side: Side| {
            let (base, text) = (&sides.base, &sides[side]);
            if base.len().max(text.len()) > LONGEST {
                return Vec::new();
            }
            let [old, new] = [base, text].map(|it| loose_words(it).collect_vec());
            let edits = changes(old.iter().map(|it| it.text), new.iter().map(|it| it.text));
            let insertions = edits
                .into_iter()
                .filter(|it| it.old.is_empty() && !old.is_empty());
            let items = insertions.flat_map(|edit| {
                let range = new[edit.new.start].range.start..new[edit.new.end - 1].range.end;
                let start = text[..range.start].rfind_byte(b'\n').map_or(0, |at| at + 1);
                let is_inside = terms(&text[start..range.start]).next().is_some()
                    && !text[range.clone()].contains(&b'\n');
                let line =
                    base[..old[edit.old.start.saturating_sub(1)].range.start].find_iter("\n");
                let (line, run) = (line.count(), &text[range.clone()]);
                let before = &text[start..range.start];
                let cell = before.find_iter("|").count() * usize::from(before.starts_with(b"|"));
                let (has_comma, is_code) = (run.contains(&b','), format.has(Trait::Code));
                let is_spaced = !has_comma && format.lists_by_spaces();
                let is_listed = move |item: &[u8]| {
                    let is_literal = matches!(item.trim_ascii(), [b'"' | b'\'' | b':', ..]);
                    is_spaced || has_comma && (is_literal || !is_code)
                };
                let items = run.split(move |it| b",|".contains(it) || is_spaced && *it == b' ');
                let items = items.filter(move |it| is_inside && terms(it).next().is_some());
                items.map(move |text| Item {
                    text,
                    line,
                    cell,
                    is_listed: is_listed(text),
                })
            });
            items.collect()
        };
        Items {
            sides,
            added: Side::BOTH.map(added),
        }
    }

    pub(super) fn veto(&self, option: &Offered) -> Option<Hazard> {
        let count = |text: &[u8], item: &Item<'_>| {
            let (all, own) = (terms(text).collect_vec(), terms(item.text).collect_vec());
            all.windows(own.len()).filter(|it| **it == own).count()
        };
        let pairs = |side: Side| {
            let pairs = (self.added[side as usize].iter())
                .cartesian_product(&self.added[side.other() as usize]);
            pairs.filter(|(one, other)| (one.line, one.cell) == (other.line, other.cell))
        };
        match option.making.alone {
            Some(side) => {
                let (_, lost) = pairs(side).find(|(own, other)| {
                    own.is_listed && other.is_listed && count(&option.text, other) == 0
                })?;
                Some(Hazard::DropsAdded(Excerpt::of(lost.text), side.other()))
            }
            None => pairs(Side::Target).find_map(|(one, other)| {
                if !terms(one.text).eq(terms(other.text)) {
                    return self.raised_alike(one.line).map(Hazard::CountsOne);
                }
                let is_doubled =
                    |&it: &Side| count(&option.text, one) > count(&self.sides[it], one);
                (Side::BOTH.iter().all(is_doubled)).then(|| Hazard::Twice(Excerpt::of(one.text)))
            }),
        }
    }

    /// A number on the base's `line` that each side has raised by as many items as it adds there.
    fn raised_alike(&self, line: usize) -> Option<Excerpt> {
        let added =
            (self.added.each_ref()).map(|all| all.iter().filter(|it| it.line == line).count());
        let count =
            |text: &[u8], number: &str| terms(text).filter(|it| *it == number.as_bytes()).count();
        let numbers = terms(self.sides.base.lines().nth(line)?);
        let mut numbers = numbers.filter_map(|it| it.to_str().ok()?.parse::<usize>().ok());
        numbers.find_map(|old| {
            let [old, new] = [old, old.checked_add(added[0])?].map(|it| it.to_string());
            let raises = |side: Side| {
                let [before, now] = [&self.sides.base, &self.sides[side]];
                count(now, &old) < count(before, &old) && count(now, &new) > count(before, &new)
            };
            Side::BOTH.into_iter().all(raises).then(|| Excerpt::of(new))
        })
    }
}
