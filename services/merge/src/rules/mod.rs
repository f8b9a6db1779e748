//! Step 6: what syntax proves. A rule holds for a hunk when, wherever the two sides change
//! different siblings, those are named things whose order means nothing and that do not mention
//! each other.

mod signs;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{Class, terms, words};
use umpire_syntax::outline::{Genre, Part, Role};

use super::drafts::Drafts;
use super::merge::{Fate, Plan};
use super::options::hunks_of;
use super::{quoted, version};
use signs::{may_compete, misses_sweep, only_rewords, subject};

/// Past this many pairs of changes in one hunk, no rule is tried.
const MOST_PAIRS: usize = 40_000;

/// What the two sides did in one hunk.
#[derive(Clone, Default)]
struct Findings {
    is_open: bool,
    /// Each side's own changes, as phrases.
    own: [Vec<String>; 2],
    /// What both did alike.
    shared: Vec<String>,
    /// The sentence on a version that both raised.
    raised: Option<String>,
}

/// For each hunk, why the plan is certainly right there, if it is.
pub(super) fn prove(drafts: &Drafts, plan: &Plan<'_>) -> Vec<Option<String>> {
    let mut findings = vec![Findings::default(); drafts.layout.hunks.len()];
    examine(drafts, std::slice::from_ref(plan), false, &mut findings);
    let misses = LazyCell::new(|| misses_sweep(drafts));
    (findings.into_iter().enumerate())
        .map(|(hunk, found)| found.reason(drafts).filter(|_| !misses[hunk]))
        .collect()
}

fn examine(drafts: &Drafts, siblings: &[Plan<'_>], is_item: bool, findings: &mut [Findings]) {
    let mut by_hunk: BTreeMap<usize, Vec<Change>> = BTreeMap::new();
    for plan in siblings.iter().filter(|plan| !plan.is_idle()) {
        let by = Side::BOTH.map(|side| plan.is_changed_by(side));
        hunks_of(drafts, plan)
            .for_each(|hunk| by_hunk.entry(hunk).or_default().push(Change { plan, by }));
        if let Fate::Within(within) = &plan.fate {
            examine(drafts, &within.plans, within.is_unwrapped, findings);
        }
    }
    for (hunk, changes) in by_hunk {
        let found = &mut findings[hunk];
        changes
            .iter()
            .for_each(|change| found.record(change, drafts));
        let [targets, sources] = [0, 1].map(|side| {
            changes
                .iter()
                .filter(|change| change.by[side])
                .collect_vec()
        });
        found.is_open |= targets.len() * sources.len() > MOST_PAIRS;
        let holds = |(target, source): (&&Change, &&Change)| {
            std::ptr::eq(*target, *source) || commute(target, source, is_item, drafts)
        };
        found.is_open = found.is_open || !targets.iter().cartesian_product(&sources).all(holds);
    }
}

struct Change<'p, 'a> {
    plan: &'p Plan<'a>,
    /// Whether the target changed it, and whether the source did.
    by: [bool; 2],
}

impl<'a> Change<'_, 'a> {
    fn is_added(&self) -> bool {
        self.plan.base().is_none()
    }

    fn is_removed(&self) -> bool {
        matches!(self.plan.fate, Fate::Removed)
    }

    fn is_shared(&self) -> bool {
        self.by == [true, true] && matches!(self.plan.fate, Fate::Agreed | Fate::Removed)
    }

    fn versions(&self) -> impl Iterator<Item = &Part<'a>> {
        [
            self.plan.base(),
            self.plan.of(Side::Target),
            self.plan.of(Side::Source),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether both sides add it, the same but for the names that it imports.
    fn differs_in_imports(&self) -> bool {
        let mut holds = self.is_added() && self.by == [true; 2];
        self.plan.walk(&mut |plan| {
            holds &= matches!(plan.fate, Fate::Agreed | Fate::Within(_))
                || plan.part().role == Role::Import;
        });
        holds
    }

    /// Whether neither its place nor its neighbours matter to it.
    fn is_free(&self, genre: Genre) -> bool {
        let is_log = matches!(genre, Genre::Changelog | Genre::People);
        self.versions().all(|part| match part.role {
            Role::Import | Role::Declaration | Role::Key => true,
            Role::Entry => is_log || subject(part).is_some(),
            // A number in a heading makes it a step or a chapter, whose place matters.
            Role::Section => {
                let is_numbered = |title: &String| title.contains(|c: char| c.is_ascii_digit());
                is_log || !part.key.as_ref().is_none_or(is_numbered)
            }
            _ => false,
        })
    }

    /// Whether what it says cannot bear on a neighbour without naming it.
    fn stands_alone(&self, genre: Genre) -> bool {
        let role = self.plan.part().role;
        self.is_added()
            || self.is_removed()
            || matches!(
                role,
                Role::Import | Role::Entry | Role::Section | Role::Declaration
            )
            || role == Role::Key && genre == Genre::Manifest
    }

    /// Whether it mentions a name that `other` defines, anew if it was there before.
    fn mentions(&self, other: &Change<'_, '_>) -> bool {
        let is_name =
            |part: &&Part| !matches!(part.role, Role::Entry | Role::Section | Role::Comment);
        let plain = |name: &'_ String| {
            terms(name.split([' ', '(']).next().unwrap_or_default().as_bytes())
                .last()
                .map(<[u8]>::to_vec)
        };
        let is_titled = |name: &&String| name.contains(' ') && name.contains(['"', '<']);
        let names: HashSet<Vec<u8>> = other
            .versions()
            .filter(is_name)
            .flat_map(|part| &part.names)
            .filter(|name| !is_titled(name))
            .filter_map(plain)
            .collect();
        let own: HashSet<Vec<u8>> = self
            .versions()
            .flat_map(|part| &part.names)
            .filter_map(plain)
            .collect();
        let uses = |part: &Part| {
            words(part.bare_text())
                .filter(|word| {
                    word.class == Class::Name
                        && names.contains(word.text)
                        && !own.contains(word.text)
                })
                .count()
        };
        let before = self.plan.base().map_or(0, uses);
        self.plan.part().role != Role::Import && self.versions().any(|part| uses(part) > before)
    }

    fn phrase(&self) -> String {
        let part = self.plan.part();
        let verb = match () {
            () if self.is_added() => "adds",
            () if self.is_removed() => "removes",
            () if self.plan.moved_by.is_some() => "moves",
            () => "edits",
        };
        let name = part
            .names
            .first()
            .or(part.key.as_ref())
            .map_or(part.bare_text(), |name| name.as_bytes());
        format!("{verb} {}", quoted(name))
    }
}

/// Whether a change by the target and a change by the source to two siblings cannot interfere.
fn commute(
    target: &Change<'_, '_>,
    source: &Change<'_, '_>,
    is_item: bool,
    drafts: &Drafts,
) -> bool {
    let genre = drafts.genre();
    let pair = [target, source];
    if is_item {
        // They are the comments, the attributes and the body of one thing.
        let is_comment = |change: &Change| change.plan.part().role == Role::Comment;
        return pair.iter().all(|change| change.is_shared())
            || is_comment(target) != is_comment(source)
                && pair.iter().all(|change| change.by != [true; 2]);
    }
    if pair.iter().any(|change| change.is_shared()) {
        return pair.iter().all(|change| {
            change.is_shared() || change.is_free(genre) || change.differs_in_imports()
        });
    }
    // A side that only rewords a comment has left the code as it was.
    let rewords = |one: &Change, side: Side, other: &Change| {
        !other.is_removed() && one.by != [true; 2] && only_rewords(one.plan, side)
    };
    if drafts.is_code()
        && (rewords(target, Side::Target, source) || rewords(source, Side::Source, target))
    {
        return true;
    }
    let is_remark =
        |change: &Change| change.plan.part().role == Role::Comment && change.stands_alone(genre);
    let are_related = || drafts.is_code() && (target.mentions(source) || source.mentions(target));
    // What is removed beside the other side's work may be why that work was done. Imports are
    // an exception, as the whole-tree checks follow their uses, and so are dependencies.
    let undercuts = |one: &Change, other: &Change| {
        let is_exempt = matches!(one.plan.part().role, Role::Import | Role::Comment)
            || genre == Genre::Manifest && other.is_added();
        one.is_removed() && !other.is_removed() && !is_exempt
    };
    pair.iter()
        .all(|change| change.is_free(genre) || is_remark(change))
        && pair.iter().any(|change| change.stands_alone(genre))
        && !undercuts(target, source)
        && !undercuts(source, target)
        && !are_related()
        && !(target.is_added()
            && source.is_added()
            && may_compete(target.plan.part(), source.plan.part(), genre))
}

impl Findings {
    fn record(&mut self, change: &Change<'_, '_>, drafts: &Drafts) {
        let plan = change.plan;
        let is_plain_text = !drafts.has_grammar()
            && !drafts.genre().is_prose()
            && !matches!(drafts.genre(), Genre::Settings | Genre::Manifest);
        self.is_open |= plan.is_guess
            || is_plain_text
            || matches!(plan.fate, Fate::Stuck)
            || plan.part().kind == "ERROR";
        if let Fate::Higher(side) = plan.fate {
            return self.record_raise(plan, side, drafts);
        }
        if matches!(plan.fate, Fate::Within(_)) {
            return;
        }
        self.is_open |= change.by != [false, false] && change.is_added() && plan.part().is_broken();
        match change.by {
            [true, true] if change.is_shared() => self.shared.push(change.phrase()),
            by => (0..2)
                .filter(|&side| by[side])
                .for_each(|side| self.own[side].push(change.phrase())),
        }
    }

    fn record_raise(&mut self, plan: &Plan<'_>, side: Side, drafts: &Drafts) {
        let higher = plan.part();
        let lower = plan.of(side.other()).unwrap_or(higher);
        let line = version::lines_around(higher.file(), &higher.range);
        let texts = [higher.text(), lower.text()];
        self.is_open |= !version::is_settled(texts, line, drafts.genre(), drafts.is_code());
        let [higher, lower] = texts.map(quoted);
        self.raised.get_or_insert(format!(
            "Both sides raise one version, and the {side}'s {higher} is above the {}'s {lower}.",
            side.other()
        ));
    }

    fn reason(self, drafts: &Drafts) -> Option<String> {
        let list = |phrases: &[String]| match phrases {
            [one] => one.clone(),
            [one, two] => format!("{one} and {two}"),
            [one, rest @ ..] => format!("{one} and makes {} more changes", rest.len()),
            [] => String::new(),
        };
        let alone = Side::BOTH
            .into_iter()
            .find(|&side| !self.own[side as usize].is_empty());
        let reason = match (&self.own, alone) {
            _ if self.raised.is_some() => self.raised?,
            ([target, source], _) if !target.is_empty() && !source.is_empty() => {
                format!(
                    "The target {} and the source {}; these are distinct, and neither refers to the other.",
                    list(target),
                    list(source)
                )
            }
            // Only a grammar can tell that white space is mere formatting.
            _ if self.shared.is_empty() && !drafts.has_grammar() => return None,
            (own, Some(side)) if self.shared.is_empty() => format!(
                "The {side} {}, and the {} changes only formatting.",
                list(&own[side as usize]),
                side.other()
            ),
            (own, Some(side)) => format!(
                "Each side {}, and the {side} also {}.",
                list(&self.shared),
                list(&own[side as usize])
            ),
            (_, None) => "The two sides differ only in formatting.".into(),
        };
        (!self.is_open).then_some(reason)
    }
}
