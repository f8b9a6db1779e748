//! What a side did, or both sides kept, that is not in effect in the result.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::outline::{Role, Sign, Token, Voice};

use super::comparison::{Comparison, Edit, Viewpoint, turns};
use super::edit::Undone;
use super::loss::{How, Lead, Remark};
use super::skipped::skipped;
use super::tokens::{common, is_restyled, less, same};
use super::versions::{imported, uses};
use crate::rules::remarks::is_directive;
use crate::verdict::Excerpt;

pub(super) fn find<'t>(all: &Comparison<'_, 't>) -> Vec<Remark<'t>> {
    let mut remarks = skipped(all);
    let skipped = remarks.iter().map(|it| it.line).collect_vec();
    let silenced = all.result.each().filter(|&at| {
        all.result[at].voice != Voice::Plain && !all.written[at].is_empty()
            || all.result[at].is_whole && all.sources(at) == [None, None]
    });
    let silenced = silenced.flat_map(|at| squeezed(all.result[at].part.text()));
    let silenced = silenced.collect_vec();
    for view in Side::BOTH.map(|side| all.of_side(side)) {
        let own = view
            .own
            .each()
            .filter_map(|at| view.in_result(at, &silenced));
        remarks.extend(
            own.filter(|it| !(matches!(it.how, How::Altered(_)) && skipped.contains(&it.line))),
        );
        remarks.extend(view.base.each().filter_map(|origin| view.kept(origin)));
        remarks.extend(
            view.base
                .each()
                .filter_map(|origin| view.left_behind(origin)),
        );
        remarks.extend(view.unsorted());
    }
    remarks
}

impl<'a, 't> Viewpoint<'_, 'a, 't> {
    /// What is amiss with one of the side's statements. `silenced` is the text that the result has
    /// newly in comments and strings.
    fn in_result(self, at: usize, silenced: &[u8]) -> Option<Remark<'t>> {
        let (statement, other, twin) = (&self.own[at], self.other(), self.twin(at));
        if statement.is_dead {
            return None;
        }
        // What both sides only kept is reported once.
        let is_kept = self.side == Side::Target
            && twin.is_some_and(|it| !other.wrote(it) && !other.own[it].is_dead);
        let is_own = self.wrote(at) || self.moved(at) && twin.is_some();
        if !is_own && (!is_kept || twin.is_some_and(|it| other.moved(it))) {
            return None;
        }
        let remark = |how, line| Remark {
            is_kept_test: twin.is_some() && self.own.is_in_test(at),
            side: is_own.then_some(self.side),
            ..self.own.remark(at, how, line)
        };
        let Some(heir) = self.heir(at) else {
            let lead = self.gone(at)?;
            let line = self.own.lines.in_result(self.own.first_line(at));
            let head = squeezed(statement.part.text().lines().next().unwrap_or_default());
            let how = match statement.voice {
                Voice::Comment if !is_own => How::Removed,
                Voice::Plain if silenced.contains_str(&head) => How::CommentedOut,
                _ => How::Dropped,
            };
            let line = self.result.lines.within(line.unwrap_or_else(|near| near));
            let mut remark = Remark {
                lead,
                ..remark(how, line)
            };
            remark.is_kept_test &= statement.voice != Voice::Comment;
            return Some(remark);
        };
        let line = self.result.first_line(heir);
        if self.result[heir].is_dead {
            let is_meant = other.source(heir).is_some_and(|it| other.own[it].is_dead);
            return (!is_meant).then(|| remark(How::Unreached, line));
        }
        let undone = match self.wrote(at) {
            true => self.undone(at, heir),
            false => is_kept.then(|| self.tampered(at, heir)).flatten(),
        };
        if let Some(undone) =
            undone.filter(|_| !self.is_imported_still(at, heir) && !self.is_retold(at))
        {
            return Some(self.altered(at, heir, undone));
        }
        if self.is_shared_step(at, heir) {
            return Some(remark(How::Shared, line));
        }
        self.is_misplaced(at, heir).then(|| {
            let parent = self.result[heir].parent;
            let head = || Excerpt::of(self.result.lines.line(self.result.first_line(parent)));
            remark(How::Misplaced((parent > 0).then(head)), line)
        })
    }

    /// What is missing of a statement that has no heir. Nothing if it lives on in another shape.
    fn gone(self, at: usize) -> Option<Lead> {
        let (statement, other, twin) = (&self.own[at], self.other(), self.twin(at));
        let is_displaced = self.is_displaced(at);
        let mut own = match self.wrote(at) {
            true => self.inserted(at),
            false if twin.is_some_and(|it| other.heir(it).is_some()) => return None,
            false => statement.tokens.clone(),
        };
        if own.is_empty() && twin.is_some_and(|it| other.heir(it).is_none()) {
            own.clone_from(&statement.tokens);
        }
        let has_terms = own.iter().any(Token::is_term);
        let is_reshaped = is_displaced && twin.is_none_or(|it| other.moved(it));
        own.retain(|token| match token.sign {
            Sign::Name | Sign::Value => true,
            _ if self.is_running(statement) => false,
            Sign::Mark if token.text == b"?" && token.voice == Voice::Plain && !is_reshaped => true,
            _ if token.negates() => !(is_reshaped && other.has_turned_logic()),
            Sign::Mark => !has_terms && statement.children.is_empty() && self.origin(at).is_some(),
            _ => !(is_reshaped && (has_terms || !statement.children.is_empty())),
        });
        let (found, mut missing): (Vec<_>, Vec<_>) = own.iter().partition(|it| self.is_found(it));
        if is_reshaped
            && found
                .iter()
                .any(|it: &Token| it.is_term() && self.all.spare.has(it))
        {
            // What the other side's old shape was built of goes with it.
            let written = || {
                self.all
                    .written
                    .iter()
                    .flatten()
                    .filter(|it| it.sign == Sign::Name)
            };
            let lives_on = |it: &Token| written().any(|new| is_restyled(it.text, new.text));
            missing.retain(|it| !(other.vacated(it) || it.sign == Sign::Name && lives_on(it)));
        }
        let logic = self.own.logic(at).filter(|_| !other.has_turned_logic());
        let is_turned = missing.is_empty() && turns(logic, &self.all.logics);
        if missing.is_empty() && !is_turned
            || self.is_needless(at)
            || self.is_said_anew(at)
            || self.is_retold(at)
        {
            return None;
        }
        let home = self.own.home(at);
        let parent = statement.parent;
        Some(Lead {
            digest: Some(self.own.own[at]),
            text: squeezed(statement.part.text()),
            missing: missing
                .iter()
                .map(|it| (it.voice, it.text.to_vec()))
                .collect(),
            logic,
            may_leave: is_displaced
                || statement.part.is_item()
                || self.is_running(statement)
                || parent == 0
                || self.heir(parent).is_none() && (home == 0 || self.heir(home).is_none()),
            is_displaced: is_reshaped,
            ..Lead::default()
        })
    }

    /// Whether it is a comment that no tool obeys, and the code under it has another in the result,
    /// or has given way to its like.
    fn is_said_anew(self, at: usize) -> bool {
        let (statement, result) = (&self.own[at], self.result);
        if statement.voice != Voice::Comment
            || !self.wrote(at)
            || is_directive(statement.part.text())
        {
            return false;
        }
        let siblings = self.own[statement.parent].children.iter().copied();
        let mut later = siblings.skip_while(|&it| it <= at);
        let Some(code) = later.find(|&it| self.own[it].voice != Voice::Comment) else {
            return false;
        };
        let Some(heir) = self.heir(code) else {
            return self.wrote(code) && self.gone(code).is_none();
        };
        let above = result[result[heir].parent].children.iter().copied().rev();
        let above = above.skip_while(|&it| it >= heir);
        let mut comments = above.take_while(|&it| result[it].voice == Voice::Comment);
        let other = self.other();
        comments.any(|it| match (self.source(it), other.source(it)) {
            (None, None) => true,
            (None, Some(own)) => {
                other.wrote(own) && other.source(heir).is_some_and(|it| other.wrote(it))
            }
            _ => false,
        })
    }

    /// Whether it is running text, and nearby text that the side did not write has its every word.
    fn is_retold(self, at: usize) -> bool {
        const NEAR: usize = 12;
        let statement = &self.own[at];
        if !self.is_running(statement)
            || self.origin(at).is_some()
            || is_directive(statement.part.text())
        {
            return false;
        }
        let place = self
            .own
            .lines
            .in_result(self.own.first_line(at))
            .unwrap_or_else(|near| near);
        let others = self.result.each().filter(|&it| {
            let is_others = self.source(it).is_none() || !self.all.written[it].is_empty();
            is_others && self.result[it].voice == statement.voice
        });
        let tokens = others.flat_map(|it| &self.result[it].tokens);
        let near = tokens
            .filter(|it| it.voice != Voice::Comment || statement.voice == Voice::Comment)
            .filter(|it| self.result.lines.number(it.at).abs_diff(place) <= NEAR);
        let said = HashSet::<_>::from_iter(near.map(|it| it.text.to_ascii_lowercase()));
        let mut own = statement.tokens.iter().filter(|it| it.is_term());
        own.clone().nth(1).is_some() && own.all(|it| said.contains(&it.text.to_ascii_lowercase()))
    }

    /// Whether it is a new import, all of whose names its heir brings in too.
    fn is_imported_still(self, at: usize, heir: usize) -> bool {
        let held = terms(self.result[heir].part.text()).collect_vec();
        let mut own = terms(self.own[at].part.text());
        self.own[at].part.role == Role::Import
            && self.origin(at).is_none()
            && own.all(|it| it == b"type" || held.contains(&it))
            && imported(self.own, at)
                .iter()
                .all(|it| imported(self.result, heir).contains(it))
    }

    /// Whether the side added or took away a negation, as turning a condition into a guard does.
    fn has_turned_logic(self) -> bool {
        let mut all = self
            .edits()
            .iter()
            .flat_map(|it| it.inserted.iter().chain(&it.removed));
        all.any(|it| it.negates() || it.text == b"!=")
    }

    /// Whether each side added the same step after a new step of its own, and the result has it only
    /// after the other side's.
    fn is_shared_step(self, at: usize, heir: usize) -> bool {
        let other = self.other();
        let new_step_before = |view: Self, at: usize| {
            let is_step = |at: usize| view.own.has_order(at) && view.origin(at).is_none();
            let before = view.own.before(at).filter(|&it| is_step(it) && is_step(at));
            before.and_then(|it| view.heir(it))
        };
        let theirs = other.source(heir).and_then(|it| new_step_before(other, it));
        let Some((own, theirs)) = new_step_before(self, at).zip(theirs) else {
            return false;
        };
        let statement = &self.result[heir];
        self.all.format.holds_code()
            && statement.part.role == Role::Other
            && !statement.part.is_final
            && !statement.part.kind.ends_with("element")
            && other.source(own).is_none()
            && self.source(theirs).is_none()
            && self.result[own].parent == statement.parent
            && own < theirs
            && theirs < heir
    }

    /// Whether it is an import that nothing uses any more, or a statement that the other side
    /// removed and this side only kept up with a rename.
    fn is_needless(self, at: usize) -> bool {
        let statement = &self.own[at];
        let mut around = self.own.around(at).chain([at]);
        if around.any(|it| self.own[it].part.role == Role::Import) {
            let names = imported(self.own, at);
            let is_unused = |name: &&[u8]| uses(self.own, name) > 1 && uses(self.result, name) == 0;
            return !names.is_empty() && names.iter().all(is_unused);
        }
        let removed = less(self.old_tokens(at), &statement.tokens);
        let is_renamed = |it: &Token<'a>| it.sign == Sign::Name && uses(self.own, it.text) == 0;
        let is_spread = |it: &Token<'a>| {
            it.sign == Sign::Name && self.result.counts.has(it) && !self.base.counts.has(it)
        };
        self.twin(at).is_none()
            && !removed.is_empty()
            && removed.iter().all(is_renamed)
            && self.inserted(at).iter().all(is_spread)
    }

    fn altered(self, at: usize, heir: usize, undone: Undone<'a>) -> Remark<'t> {
        let result = &self.result[heir].tokens;
        let gained = less(result, &self.own[at].tokens);
        let line_of = |tokens: &[Token]| match tokens.first() {
            Some(first) => self.result.lines.number(first.at),
            None => self.result.first_line(heir),
        };
        let mut lead = Lead {
            digest: Some(self.own.own[at]),
            ..Lead::default()
        };
        let (version, shown, line) = match &undone {
            Undone::Back(back) => {
                let back_in_base = common(self.old_tokens(at), back);
                (self.base, back_in_base, line_of(back))
            }
            Undone::Turned(added) => (self.own, self.inserted(at), line_of(added)),
            Undone::Missing(missing) => {
                if missing.iter().all(Token::is_term) {
                    lead.missing = missing
                        .iter()
                        .map(|it| (it.voice, it.text.to_vec()))
                        .collect();
                    let inside = self.all.written[heir + 1..self.result[heir].end].iter();
                    let names = gained
                        .iter()
                        .chain(inside.flatten())
                        .filter(|it| it.is_term());
                    lead.gained = names.map(|it| it.text.to_vec()).collect();
                    let calls = result.iter().tuple_windows();
                    let calls = calls.filter(|(name, next)| name.is_term() && next.text == b"(");
                    if gained.is_empty() && lead.gained.is_empty() {
                        lead.callees = calls.map(|(name, _)| name.text.to_vec()).collect();
                    }
                }
                let own = self
                    .own
                    .lines
                    .in_result(self.own.lines.number(missing[0].at));
                let (near, part) = (own.unwrap_or_else(|near| near), &self.result[heir].part);
                let span = self.result.first_line(heir)..=self.result.lines.number(part.range.end);
                let is_long = self.result.own_lines(heir).len() > 1 && span.contains(&near);
                (
                    self.own,
                    missing.clone(),
                    if is_long { near } else { line_of(&gained) },
                )
            }
        };
        let numbers = shown.iter().map(|it| version.lines.number(it.at));
        let mut lines = numbers
            .dedup()
            .map(|it| (it, version.lines.line(it)))
            .collect_vec();
        if lines.is_empty() {
            lines = self.own.remark(at, How::Dropped, line).lines;
        }
        // The other side's version of the statement stands whole.
        let rival = self.other().tokens(self.other().source(heir));
        let is_rivals = same(rival, result) && self.origin(at).is_none();
        Remark {
            how: match undone {
                Undone::Back(_) => How::Kept,
                Undone::Missing(_) if is_rivals => How::Dropped,
                _ => How::Altered(self.result.lines.line(line).to_vec()),
            },
            side: self.wrote(at).then_some(self.side),
            line,
            lines,
            is_kept_test: !self.wrote(at) && self.own.is_in_test(at),
            lead,
        }
    }

    /// Whether the result has it in another block, for no reason that the other side gave.
    fn is_misplaced(self, at: usize, heir: usize) -> bool {
        let (statement, other) = (&self.own[at], self.other());
        let (parent, place) = (statement.parent, self.result[heir].parent);
        let has_a_place = !statement.is_line
            && !self.is_running(statement)
            && !matches!(statement.part.role, Role::Declaration | Role::Import);
        if !has_a_place || self.heir(parent).is_none_or(|meant| meant == place) {
            return false;
        }
        let twin = self.twin(at);
        if twin.is_some_and(|it| other.heir(other.own[it].parent) == Some(place)) {
            return twin.is_some_and(|it| !other.moved(it));
        }
        let is_in_new_block = self.origin(parent).is_none();
        if !is_in_new_block && self.is_displaced(at)
            || twin.is_none() && other.source(heir).is_some()
        {
            return false;
        }
        if self.all.sources(place) != [None, None] {
            return true;
        }
        let block = &self.result[place];
        let name = block
            .part
            .key
            .as_deref()
            .and_then(|it| terms(it.as_bytes()).next());
        let is_unused = matches!(block.part.role, Role::Declaration | Role::Local)
            && name.is_some_and(|name| uses(self.result, name) < 2);
        // The other side may have put its own like of this statement in such a block.
        let is_like = |edit: &Edit| same(&other.own[edit.at].tokens, &block.tokens);
        let is_new = !self.all.written[place].is_empty() && !other.edits().iter().any(is_like);
        is_new && (block.is_condition() || is_unused || block.is_idle())
    }
}
