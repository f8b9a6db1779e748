//! Which statement of one version is which of another: by the merge's own alignment among
//! siblings, and then across the file for those that were moved.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use umpire_syntax::outline::{Role, Token};

use super::tokens::same;
use super::versions::Version;
use crate::diff::Terms;
use crate::plan::{Placed, align};

/// The share of their words that two siblings need to be an edit of each other, and that two
/// statements in different places need.
const ALIKE: f32 = 0.5;
const ALIKE_APART: f32 = 0.7;
/// A statement with fewer names and values than this is written again by chance.
const DISTINCTIVE: usize = 3;
/// The most statements that are tried for one, and the most pairs that are compared by words.
const MOST_TRIED: usize = 50;
const MOST_COMPARED: usize = 100_000;

pub(super) struct Paired {
    /// What each old statement became.
    pub forward: Vec<Option<usize>>,
    /// What each new statement came from.
    pub back: Vec<Option<usize>>,
}

/// Two versions to pair.
#[derive(Clone, Copy)]
pub(super) struct Two<'v, 'a, 't> {
    pub old: &'v Version<'a, 't>,
    pub new: &'v Version<'a, 't>,
    /// Whether an old statement may be taken for a new one that is only like it.
    pub may_differ: &'v dyn Fn(usize, usize) -> bool,
}

impl Two<'_, '_, '_> {
    /// Pairs the statements that kept their parents.
    pub(super) fn in_place(self) -> Paired {
        let mut paired = Paired {
            forward: vec![None; self.old.all.len()],
            back: vec![None; self.new.all.len()],
        };
        self.join(&mut paired, 0, 0);
        paired
    }

    /// Pairs what is left, as far as `may_move` allows.
    pub(super) fn moved(
        self,
        paired: &mut Paired,
        may_move: impl Fn(&Paired, usize, usize) -> bool,
    ) {
        let Two { old, new, .. } = self;
        let free = |taken: &[Option<usize>]| taken.iter().positions(Option::is_none).collect_vec();
        let (olds, news) = (free(&paired.forward), free(&paired.back));
        let by_whole = news.iter().copied().into_group_map_by(|&at| new.whole[at]);
        let by_own = news.iter().copied().into_group_map_by(|&at| new.own[at]);
        let declared = (news.iter().copied()).filter(|&at| new[at].part.role != Role::Import);
        let by_key = declared.into_group_map_by(|&at| new[at].part.key.as_deref());
        let is_affordable = olds.len() * news.len() <= MOST_COMPARED;
        let mut terms = HashMap::new();
        for one in olds {
            if paired.forward[one].is_some() {
                continue;
            }
            let is_open = |&other: &usize| {
                paired.back[other].is_none()
                    && old[one].voice == new[other].voice
                    && may_move(paired, one, other)
            };
            let is_near = |other| paired.forward[old.home(one)] == Some(new.home(other));
            let is_distinctive = distinctive(old, one);
            let nearest = |listed: Option<&Vec<usize>>, is_edit: bool| {
                let is_sole = !is_edit && listed?.len() == 1 && heads(old, one);
                let listed = listed?.iter().copied();
                let listed = listed.filter(|&it| paired.back[it].is_none());
                let open = listed.take(MOST_TRIED).filter(is_open);
                let open = open.filter(|&it| !is_edit || self.is_edit(one, it));
                let open = open.filter(|&it| is_distinctive || is_sole || is_near(it));
                open.min_by_key(|&it| !is_near(it))
            };
            let is_named = old[one].part.role == Role::Declaration && old[one].part.key.is_some();
            let named = || {
                by_key
                    .get(&old[one].part.key.as_deref())
                    .filter(|_| is_named)
            };
            let headed = || by_own.get(&old.own[one]).filter(|_| heads(old, one));
            let mut alike = || {
                let own = Terms::of(old[one].part.bare_text());
                let rivals = news.iter().copied();
                let rivals = rivals.filter(|&it| new[it].part.kind == old[one].part.kind);
                let scored = rivals.filter(is_open).filter_map(|other| {
                    let text = new[other].part.bare_text();
                    let likeness =
                        own.likeness(terms.entry(other).or_insert_with(|| Terms::of(text)));
                    (likeness >= ALIKE_APART && self.is_edit(one, other))
                        .then_some((likeness, other))
                });
                scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
            };
            let found = nearest(by_whole.get(&old.whole[one]), false)
                .or_else(|| nearest(named(), true))
                .or_else(|| (is_affordable && is_distinctive).then(&mut alike).flatten())
                .or_else(|| nearest(headed(), true));
            if let Some(other) = found {
                self.join(paired, one, other);
            }
        }
    }

    /// Pairs two statements, and then those inside them.
    fn join(self, paired: &mut Paired, one: usize, other: usize) {
        let Two { old, new, .. } = self;
        let link = |paired: &mut Paired, pending: &mut Vec<_>, one: usize, other: usize| {
            if paired.forward[one].is_none() && paired.back[other].is_none() {
                (paired.forward[one], paired.back[other]) = (Some(other), Some(one));
                pending.push((one, other));
            }
        };
        let mut pending = Vec::new();
        link(paired, &mut pending, one, other);
        while let Some((one, other)) = pending.pop() {
            let (olds, news) = (&old[one].children, &new[other].children);
            let (same, edited): (Vec<_>, Vec<_>) = (self.siblings(olds, news).into_iter())
                .partition(|&(one, other)| old.whole[one] == new.whole[other]);
            for (one, other) in same {
                link(paired, &mut pending, one, other);
            }
            let left = news.iter().rev().filter(|&&it| paired.back[it].is_none());
            let mut left = left.copied().into_group_map_by(|&it| new.whole[it]);
            for &one in olds {
                let twins = left.get_mut(&old.whole[one]);
                let twins = twins.filter(|_| paired.forward[one].is_none());
                if let Some(other) = twins.and_then(Vec::pop) {
                    link(paired, &mut pending, one, other);
                }
            }
            for (one, other) in edited {
                if self.is_sibling_edit(one, other) {
                    link(paired, &mut pending, one, other);
                }
            }
            let olds = olds.iter().filter(|&&it| paired.forward[it].is_none());
            let news = news.iter().filter(|&&it| paired.back[it].is_none());
            let left = olds
                .take(MOST_TRIED)
                .cartesian_product(news.take(MOST_TRIED));
            for (&one, &other) in left
                .filter(|it| self.is_wrapped(*it.0, *it.1))
                .collect_vec()
            {
                link(paired, &mut pending, one, other);
            }
        }
    }

    /// Whether a statement has become part of another sort, as `build` has in `build || true`, or the reverse.
    fn is_wrapped(self, one: usize, other: usize) -> bool {
        let (old, new) = (&self.old[one], &self.new[other]);
        let holds = |outer: &[Token], inner: &[Token]| {
            inner.len() >= DISTINCTIVE && outer.windows(inner.len()).any(|run| same(run, inner))
        };
        old.part.kind != new.part.kind
            && (holds(&new.tokens, &old.tokens) || holds(&old.tokens, &new.tokens))
            && old.children.len() == new.children.len()
            && self.is_edit(one, other)
    }

    fn siblings(self, olds: &[usize], news: &[usize]) -> Vec<(usize, usize)> {
        let digests = |version: &Version, all: &[usize]| {
            all.iter().map(|&it| version.whole[it]).collect_vec()
        };
        if olds.is_empty() || news.is_empty() || digests(self.old, olds) == digests(self.new, news)
        {
            return olds.iter().copied().zip(news.iter().copied()).collect();
        }
        let [old, new] = [(self.old, olds), (self.new, news)].map(|(version, all)| {
            let placed = all.iter().enumerate().map(|(index, &at)| {
                let part = version[at].part.clone();
                Rc::new(Placed { part, index })
            });
            placed.collect_vec()
        });
        let pairs = align(&old, &new);
        let became = pairs.kept.into_iter().zip(pairs.moved);
        let became = became.map(|(kept, moved)| Some(news[kept.or(moved)?]));
        (olds.iter().zip(became))
            .filter_map(|(&one, other)| Some((one, other?)))
            .collect()
    }

    fn is_sibling_edit(self, one: usize, other: usize) -> bool {
        let (old, new) = (&self.old[one], &self.new[other]);
        if old.voice != new.voice {
            return false;
        }
        let is_same = old.part.key.is_some() && old.part.key == new.part.key
            || old.part.bare_text() == new.part.bare_text();
        let is_alike = || {
            let [one, other] = [old, new].map(|it| Terms::of(it.part.bare_text()));
            let heads = [old, new].map(|it| bstr::join(" ", it.tokens.iter().map(|it| it.text)));
            one.likeness(&other) >= ALIKE
                || Terms::of(&heads[0]).likeness(&Terms::of(&heads[1])) >= ALIKE
                || !old.children.is_empty() && heads[0] == heads[1]
        };
        is_same || self.is_edit(one, other) && is_alike()
    }

    /// A statement that the other version has intact, somewhere, was not edited.
    fn is_edit(self, one: usize, other: usize) -> bool {
        let Two { old, new, .. } = self;
        let (was, is) = (old.whole[one], new.whole[other]);
        new.copies(was) < old.copies(was)
            && old.copies(is) < new.copies(is)
            && (self.may_differ)(one, other)
    }
}

fn distinctive(version: &Version<'_, '_>, at: usize) -> bool {
    let tokens = version.all[at..version[at].end].iter();
    let mut terms = tokens.flat_map(|it| &it.tokens).filter(|it| it.is_term());
    let is_named = matches!(version[at].part.role, Role::Declaration | Role::Import);
    is_named || version[at].is_whole || terms.nth(DISTINCTIVE - 1).is_some()
}

/// Whether its own tokens tell it from others, whatever became of those inside it.
fn heads(version: &Version<'_, '_>, at: usize) -> bool {
    version[at].tokens.iter().filter(|it| it.is_term()).count() > 1
}
