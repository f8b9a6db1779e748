//! What the result has from neither side: text, a second copy, or an order.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{Class, loose_words};
use umpire_syntax::outline::{Genre, Role, Token, Voice};

use super::comparison::Comparison;
use super::loss::{How, Remark};
use super::tokens::{same, word};
use super::versions::Version;
use crate::version;

pub(super) fn find<'t>(all: &Comparison<'_, 't>) -> Vec<Remark<'t>> {
    let result = &all.result;
    let remark = |(at, how): (usize, How)| {
        let mut remark = result.remark(at, how, result.first_line(at));
        let written = all.written[at].iter().map(|it| result.lines.number(it.at));
        let written = written.collect_vec();
        if let Some(&first) = written.first() {
            remark.lines.retain(|it| written.contains(&it.0));
            remark.line = first;
        }
        remark.lead.digest = Some(result.own[at]);
        remark
    };
    let texts = result.each().filter_map(|at| Some((at, written(all, at)?)));
    let blocks = 0..result.all.len();
    let orders = blocks.clone().filter_map(|at| reordered(all, at));
    let headings = blocks.flat_map(|at| repeated_headings(all, at));
    texts.chain(orders).chain(headings).map(remark).collect()
}

fn written(all: &Comparison<'_, '_>, at: usize) -> Option<How> {
    let (statement, written) = (&all.result[at], &all.written[at]);
    let views = Side::BOTH.map(|side| all.of_side(side));
    let sources = views.map(|view| view.source(at));
    let tokens = [0, 1].map(|side| views[side].tokens(sources[side]));
    if statement.is_whole || tokens.iter().any(|it| same(it, &statement.tokens)) {
        return None;
    }
    let is_running = views[0].is_running(statement) || statement.is_line;
    let is_new =
        |it: &Token| (all.surplus.has(it) || statement.is_dead) && (it.is_term() || !is_running);
    if written.iter().any(is_new) {
        let whole = all.result.whole[at];
        let copies = Side::BOTH.map(|side| all.sides[side].copies(whole));
        let is_copy = sources == [None, None]
            && copies != [0, 0]
            && all.result.copies(whole) > 1
            && statement.voice != Voice::Comment;
        return Some(if is_copy { How::Doubled } else { How::Written });
    }
    let writers = [0, 1].map(|side| sources[side].is_some_and(|it| views[side].wrote(it)));
    let is_shuffled = !is_running && sources != [None, None] && writers != [true, true];
    let is_shuffled = is_shuffled
        && (writers == [false, false]
            || tokens.iter().any(|it| it.len() == statement.tokens.len()));
    let repeats = |tokens: &[Token]| {
        tokens
            .windows(2)
            .filter(|it| word(&it[0]) == word(&it[1]))
            .count()
    };
    let stutters = is_running
        && sources != [None, None]
        && repeats(&statement.tokens) > repeats(tokens[0]) + repeats(tokens[1]);
    (is_shuffled || stutters).then_some(How::Written)
}

/// The first statement of a block that stands after one which its own side had it before.
fn reordered(all: &Comparison<'_, '_>, block: usize) -> Option<(usize, How)> {
    let steps = all.result[block].children.iter().copied();
    let steps = steps.filter(|&at| all.result.has_order(at)).collect_vec();
    let found = Side::BOTH.into_iter().find_map(|side| {
        let (own, other) = (all.of_side(side), all.of_side(side.other()));
        let is_alone = |&at: &usize| all.result.copies(all.result.whole[at]) == 1;
        let placed = steps.iter().copied().filter(is_alone);
        let placed = placed.filter_map(|at| Some((at, own.source(at)?)));
        placed.tuple_windows().find(|&((one, was), (next, is))| {
            let others = other.source(one).zip(other.source(next));
            was > is
                && own.own[was].parent == own.own[is].parent
                && others.is_none_or(|(one, next)| one > next)
        })
    });
    found.map(|(_, (next, _))| (next, How::Reordered))
}

/// The sections or numbered items under `block` that repeat a sibling's heading or number, as none did on a side.
fn repeated_headings(all: &Comparison<'_, '_>, block: usize) -> Vec<(usize, How)> {
    fn heading<'v>(version: &'v Version<'_, '_>, at: usize) -> Option<&'v str> {
        let part = &version[at].part;
        match part.role {
            Role::Section => part.key.as_deref(),
            Role::Element if part.kind == "list_item" => part.text().lines().next()?.to_str().ok(),
            _ => None,
        }
    }
    fn number(heading: &str) -> Option<&[u8]> {
        let mut words = loose_words(heading.as_bytes()).skip_while(|it| it.text == b"#");
        let first = words.next().filter(|it| it.class == Class::Number);
        first
            .map(|it| it.text)
            .filter(|it| it.len() < "2026".len() || it.contains(&b'.'))
    }
    let most = |is_like: &dyn Fn(&str) -> bool| {
        let in_side = |side: Side| {
            let view = all.of_side(side);
            let siblings = view
                .source(block)
                .map_or(&[][..], |it| &view.own[it].children);
            let headings = siblings.iter().filter_map(|&at| heading(view.own, at));
            headings.filter(|it| is_like(it)).count()
        };
        Side::BOTH.map(in_side).into_iter().max().unwrap_or(0)
    };
    let (mut headings, mut numbers) = (HashSet::new(), HashSet::new());
    let repeat = |&at: &usize| {
        let own = heading(&all.result, at)?;
        if !headings.insert(own) {
            let is_release = all.format.genre() == Genre::Changelog
                && (version::Version::find(own.as_bytes()).is_some()
                    || own.to_ascii_lowercase().contains("unreleased"));
            let how = if is_release {
                How::HeadingTwice
            } else {
                How::Doubled
            };
            return (most(&|it| it == own) == 1).then_some((at, how));
        }
        let own = number(own)?;
        (!numbers.insert(own) && most(&|it| number(it) == Some(own)) == 1)
            .then_some((at, How::NumberedTwice))
    };
    all.result[block]
        .children
        .iter()
        .filter_map(repeat)
        .collect()
}
