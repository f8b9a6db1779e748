//! Whether what a side wrote in one statement is still in the statement that it became.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::{Role, Sign, Statement, Token, Voice, is_binder};

use super::comparison::{Edit, Viewpoint};
use super::tokens::{Counts, common, less, same, word};
use crate::diff::changes;
use crate::rules::remarks::is_directive;
use crate::version::Version;

/// The most of a side's edits that are searched for one like another.
const MOST_EDITS: usize = 2000;

/// How the result departs from a side's edit. Each holds the tokens that show it.
pub(super) enum Undone<'a> {
    /// The side's tokens are gone.
    Missing(Vec<Token<'a>>),
    /// What the side took out is there.
    Back(Vec<Token<'a>>),
    /// The result adds what gives the statement another meaning.
    Turned(Vec<Token<'a>>),
}

/// One statement's tokens in each version.
struct Four<'c, 'a> {
    old: &'c [Token<'a>],
    own: &'c [Token<'a>],
    other: &'c [Token<'a>],
    result: &'c [Token<'a>],
}

impl<'a> Viewpoint<'_, 'a, '_> {
    pub(super) fn undone(self, at: usize, heir: usize) -> Option<Undone<'a>> {
        let (statement, other) = (&self.own[at], self.other());
        let rival = self.twin(at).or(other.source(heir));
        let four = Four {
            old: self.old_tokens(at),
            own: &statement.tokens,
            other: other.tokens(rival),
            result: &self.result[heir].tokens,
        };
        if same(four.own, four.result) || self.result[heir].is_whole {
            return None;
        }
        let (inserted, removed) = (less(four.own, four.old), less(four.old, four.own));
        let gained = less(four.result, four.own);
        let is_untouched = same(four.result, four.old) || same(four.result, four.other);
        if inserted.is_empty() && removed.is_empty() {
            // The side changed only the order.
            let is_undone =
                is_untouched && !self.is_running(statement) && !same(four.own, four.other);
            return is_undone.then(|| Undone::Missing(four.own.to_vec()));
        }
        let only_marks = (inserted.iter().chain(&removed)).all(|it| it.sign == Sign::Mark);
        let tells = |token: &Token<'a>| match token.sign {
            _ if self.is_running(statement) => token.is_term(),
            // It hands on an error, or lets something be absent.
            Sign::Mark if token.text == b"?" && token.voice == Voice::Plain => true,
            Sign::Mark => only_marks || is_untouched && token.voice == Voice::Quoted,
            _ => is_untouched || !is_binder(token.text),
        };
        let dropped_by_other = rival.map_or(Vec::new(), |_| less(four.old, four.other));
        let gone = less(
            &less(four.own, four.result),
            &less(&dropped_by_other, &removed),
        );
        let mut missing = common(&gone, &inserted);
        // A value that another has replaced is not made up for by standing somewhere else.
        let is_replaced = |token: &Token<'a>| {
            let is_value = |it: &Token<'a>| it.sign == Sign::Value;
            is_value(token) && !statement.is_line && self.all.written[heir].iter().any(is_value)
        };
        // Nor is an edit that has been taken back whole.
        let is_reverted = !statement.is_line && !removed.is_empty() && same(four.result, four.old);
        let is_missing = |it: &Token<'a>| is_reverted || is_replaced(it) || !self.is_found(it);
        missing.retain(|it| tells(it) && is_missing(it) && !self.is_fitted(at, it, &four));
        if !missing.is_empty() {
            let is_reworded = self.is_reworded(statement, heir, &missing, &inserted);
            return (!is_reworded).then_some(Undone::Missing(missing));
        }
        // What all three had is only cut out, so nothing was fitted.
        let mut cut = less(&gone, &inserted);
        cut.retain(|it| {
            (it.turns() || it.sign == Sign::Keyword && tells(it)) && !self.is_found(it)
        });
        if !cut.is_empty()
            && rival.is_some()
            && self.all.written[heir].is_empty()
            && !statement.is_line
        {
            return Some(Undone::Missing(cut));
        }
        let others = less(four.other, rival.map_or(&[][..], |it| other.old_tokens(it)));
        let mut back = common(&less(&gained, &others), &removed);
        back.retain(|it| tells(it) && self.all.surplus.has(it));
        if !back.is_empty() && (is_untouched || !self.is_running(statement)) {
            return Some(Undone::Back(back));
        }
        // Two new statements that differ in an operator are rivals, and neither covers the other.
        let is_rival = self.origin(at).is_none() && is_untouched;
        let added = less(&gained, if is_rival { &[] } else { &others });
        if self.result[heir].is_idle() && !statement.is_idle() {
            return Some(Undone::Turned(gained));
        }
        let turned = self.turning(&four, &Counts::of(&added), is_rival);
        // But a condition that is only widened still holds wherever it did.
        let ends = [turned.first(), turned.last()];
        let is_widened =
            is_rival && statement.is_condition() && ends.iter().flatten().any(|it| it.is_or());
        (!turned.is_empty() && !is_widened && !self.is_running(statement))
            .then_some(Undone::Turned(turned))
    }

    /// What the result has done to a statement that both sides left alone. No change of a side's can
    /// call for less of it, or for other logic, since that side would have needed the same.
    pub(super) fn tampered(self, at: usize, heir: usize) -> Option<Undone<'a>> {
        let (statement, result) = (&self.own[at], &self.result[heir]);
        let mut around = self.own.around(at).chain([at]);
        if statement.is_whole
            || result.is_whole
            || statement.is_line
            || !self.all.format.holds_code()
            || around.any(|it| self.own[it].part.role == Role::Import)
        {
            return None;
        }
        let mut gained = less(&result.tokens, &statement.tokens);
        let mut missing = less(&statement.tokens, &result.tokens);
        let is_cut = gained.is_empty();
        let tells = |it: &Token| it.sign != Sign::Mark && !is_binder(it.text);
        missing.retain(|it| !self.is_found(it) && is_cut && tells(it));
        let is_fitted = (gained.iter()).any(|it| it.sign == Sign::Name && self.all.is_new(it));
        gained.retain(|it| it.turns() && self.all.surplus.has(it) && !is_fitted);
        match (missing.is_empty(), gained.is_empty()) {
            (false, _) => Some(Undone::Missing(missing)),
            (_, false) => Some(Undone::Turned(gained)),
            _ => None,
        }
    }

    /// Whether it is a comment or prose, where only the words count.
    pub(super) fn is_running(self, statement: &Statement<'_>) -> bool {
        statement.voice == Voice::Comment || self.all.format.genre().is_prose()
    }

    /// Whether a token that is not in its place is in another.
    pub(super) fn is_found(self, token: &Token<'a>) -> bool {
        self.all.surplus.get(token) >= 0 && self.result.counts.has(token)
            || self.all.spare.has(token)
    }

    /// Whether the other side has done away with a name or a value, and has one of `gained` in its place.
    pub(super) fn is_renamed(self, token: &Token<'a>, gained: &[Token<'a>]) -> bool {
        let other = self.other();
        let is_new = |it: &Token<'a>| it.is_term() && other.brought(it);
        let is_gone = self.base.counts.has(token) && !other.own.counts.has(token);
        token.is_term() && is_gone && gained.iter().any(is_new)
    }

    /// Whether a token gave way so that the statement fits what the other side did.
    fn is_fitted(self, at: usize, token: &Token<'a>, four: &Four<'_, 'a>) -> bool {
        let gained = less(four.result, four.own);
        // The other side has another way to write it throughout.
        let is_outmoded = self.base.counts.has(token) && !self.other().own.counts.has(token);
        token.sign == Sign::Keyword
            && is_outmoded
            && gained
                .iter()
                .any(|it| !it.is_term() && self.other().brought(it))
            || token.is_term()
                && (self.is_renamed(token, &gained)
                    || self.follows_an_edit(token, four.own, &gained)
                    || self.is_named_by_other(token, &gained)
                    || is_constant_for(token, &gained)
                    || self.is_own_rename(at, token, &gained)
                    || self.is_renumbered(at, token, &gained)
                    || gained.iter().any(|it| is_passed(token, it, four)))
    }

    /// Whether the other side wrote the token too, and gave it one of `gained` for a name.
    fn is_named_by_other(self, token: &Token<'a>, gained: &[Token<'a>]) -> bool {
        let (other, gained) = (self.other(), Counts::of(gained));
        let names = |edit: &Edit<'a>| {
            let mut pairs = edit.inserted.iter().tuple_windows();
            pairs.any(|(name, next)| {
                name.sign == Sign::Name && gained.has(name) && is_binder(next.text)
            }) && edit.inserted.iter().any(|it| word(it) == word(token))
                && other.heir(edit.at).is_some()
        };
        self.result.counts.has(token) && other.edits().iter().take(MOST_EDITS).any(names)
    }

    /// Whether the other side made the same change in a statement like this one, or in the one that
    /// this side took the token from.
    fn follows_an_edit(self, token: &Token<'a>, own: &[Token<'a>], gained: &[Token<'a>]) -> bool {
        let (other, own) = (self.other(), Counts::of(own));
        let gained = gained.iter().filter(|it| it.is_term()).collect_vec();
        let has_left = |at| {
            !self
                .tokens(other.twin(at))
                .iter()
                .any(|it| word(it) == word(token))
        };
        let is_same = |edit: &Edit<'a>| {
            let is_shared = |it: &Token<'a>| it.sign == Sign::Name && own.has(it);
            let is_gained = |it: &Token<'a>| gained.iter().any(|gained| word(gained) == word(it));
            edit.removed.iter().any(|it| word(it) == word(token))
                && (gained.is_empty() || edit.inserted.iter().any(is_gained))
                && (other.own[edit.at].tokens.iter().any(is_shared)
                    || !gained.is_empty() && has_left(edit.at))
        };
        other.edits().iter().take(MOST_EDITS).any(is_same)
    }

    /// Whether a name that the side defines has another throughout, or gave way to the other side's.
    fn is_own_rename(self, at: usize, token: &Token<'a>, gained: &[Token<'a>]) -> bool {
        let (uses, others) = (
            self.own.counts.get(token),
            self.other().own.counts.get(token),
        );
        let defines = |at: usize| {
            let (statement, tokens) = (&self.own[at], &self.own[at].tokens);
            let mut pairs = tokens.iter().tuple_windows();
            (statement.part.key.as_ref()).is_some_and(|key| key.as_bytes() == token.text)
                || pairs.any(|(name, next)| word(name) == word(token) && is_binder(next.text))
        };
        let is_heir = |it: &Token<'a>| {
            it.sign == Sign::Name && !self.own.counts.has(it) && self.all.spare.get(it) >= uses
        };
        token.sign == Sign::Name
            && !self.base.counts.has(token)
            && self.result.counts.get(token) <= others
            && gained.iter().any(is_heir)
            && (others > 0 && self.own[at].part.key.is_some()
                || (uses > 1 || others > 0)
                    && (self.edits().iter().take(MOST_EDITS)).any(|edit| defines(edit.at)))
    }

    /// Whether both sides took one number for the like of this statement, and the result has moved
    /// this one on no further than to the first that is free.
    fn is_renumbered(self, at: usize, token: &Token<'a>, gained: &[Token<'a>]) -> bool {
        let setting = |view: Self, at: usize, token: &Token<'a>| {
            let tokens = &view.own[at].tokens;
            let place = tokens.iter().position(|it| it.at == token.at);
            let before = place.and_then(|it| tokens.get(it.checked_sub(1)?));
            (view.own[at].part.kind, before.map(|it| it.text))
        };
        let Some(own) = count(token) else {
            return false;
        };
        let wanted = setting(self, at, token);
        let taken = |view: Self| {
            let edits = view.edits().iter().take(MOST_EDITS);
            let all = edits.flat_map(|edit| edit.inserted.iter().map(move |it| (edit.at, it)));
            let all =
                all.filter(|(at, it)| count(it).is_some() && setting(view, *at, it) == wanted);
            all.filter_map(|(_, it)| count(it)).collect_vec()
        };
        let (ours, theirs) = (taken(self), taken(self.other()));
        let steps = 1..=(theirs.len() + ours.len().saturating_sub(1)) as i64;
        theirs.iter().any(|it| *it <= own && ours.contains(it))
            && (gained.iter().filter_map(count)).any(|it| steps.contains(&(it - own)))
    }

    /// Whether running text was written anew with most of the side's words, and all of its numbers.
    /// Any new wording serves for a comment that no tool obeys.
    fn is_reworded(
        self,
        statement: &Statement<'_>,
        heir: usize,
        missing: &[Token<'a>],
        inserted: &[Token<'a>],
    ) -> bool {
        let is_fresh = |it: &Token<'a>| it.is_term() && self.all.surplus.has(it);
        let terms = inserted.iter().filter(|it| it.is_term()).count();
        self.is_running(statement)
            && self.all.written[heir].iter().any(is_fresh)
            && (statement.voice == Voice::Comment && !is_directive(statement.part.text())
                || missing.iter().all(|it| it.sign == Sign::Name) && 3 * missing.len() <= terms)
    }

    /// The operators that the result puts in, and the words that it puts into a string, unless they
    /// come with a name that the other side brought.
    fn turning(self, four: &Four<'_, 'a>, added: &Counts<'a>, is_rival: bool) -> Vec<Token<'a>> {
        let runs = changes(four.own.iter().map(word), four.result.iter().map(word));
        let others = less(four.other, four.old);
        // Where the other side brought an operator with its names, no other is needed to join them.
        let is_intact = !less(&others, &less(four.result, four.own))
            .iter()
            .any(Token::turns);
        let turns = runs.into_iter().filter_map(|change| {
            let run = &four.result[change.new];
            let is_others = |it: &Token<'a>| it.sign == Sign::Name && self.other().brought(it);
            let is_in_string = change.old.is_empty()
                && !is_rival
                && run
                    .iter()
                    .all(|it| it.voice == Voice::Quoted && it.text != b"\"");
            let turns = |it: &&Token<'a>| {
                (it.turns() || is_in_string && it.is_term())
                    && added.has(it)
                    && (is_rival || self.all.surplus.has(it))
            };
            let joins_strings = (run.iter()).any(|it| it.turns() && it.voice == Voice::Quoted);
            let is_fitted = !is_rival && is_intact && !joins_strings && run.iter().any(is_others);
            (!is_fitted && run.iter().any(|it| turns(&it))).then_some(run)
        });
        turns.flatten().copied().collect()
    }
}

/// Whether a string has given way to a member of the same name, as `"red"` may to `Colour.RED`.
fn is_constant_for(token: &Token<'_>, gained: &[Token<'_>]) -> bool {
    let mut pairs = gained.iter().tuple_windows();
    token.voice == Voice::Quoted
        && pairs.any(|(dot, name)| {
            matches!(dot.text, b"." | b"::") && name.text.eq_ignore_ascii_case(token.text)
        })
}

/// Whether `gained` goes past the side's `token`: a higher version that the other side asked for, or
/// a count that has taken both sides' steps.
fn is_passed(token: &Token<'_>, gained: &Token<'_>, four: &Four<'_, '_>) -> bool {
    let (old, others) = (less(four.old, four.own), less(four.other, four.own));
    let is_sum = || {
        let (own, sum) = (count(token)?, count(gained)?);
        let mut counts = old.iter().filter_map(count);
        let others = less(four.other, four.old);
        counts.find(|old| {
            others
                .iter()
                .filter_map(count)
                .any(|it| it != *old && own + it - old == sum)
        })
    };
    let is_higher = || {
        let (own, new) = (version(token, four.own)?, Version::parse(gained.text)?);
        let is_raised = !(old.iter()).any(|it| Version::parse(it.text).is_some_and(|it| it > own));
        let asked = others.iter().filter_map(|it| Version::parse(it.text));
        let is_asked = asked.into_iter().any(|it| it <= new)
            || four.other.iter().any(|it| it.text == token.text);
        Some(
            is_raised && is_asked && new > own && !four.old.iter().any(|it| it.text == gained.text),
        )
    };
    is_sum().is_some() || is_higher() == Some(true)
}

/// The whole number that a token is, or starts with as in `0002_coupons`, `V2__coupons` and scripts
/// that put no space after one.
fn count(token: &Token<'_>) -> Option<i64> {
    let mut pieces = token.text.split(|it| *it == b'_' || !it.is_ascii());
    let digits = pieces.next()?.to_str().ok()?;
    digits
        .trim_start_matches('V')
        .parse::<u32>()
        .ok()
        .map(i64::from)
}

/// A bare `1.5` is a version only where its statement says so.
fn version(token: &Token<'_>, around: &[Token<'_>]) -> Option<Version> {
    let is_decimal = token
        .text
        .to_str()
        .is_ok_and(|it| it.parse::<f64>().is_ok());
    let is_pinned = around.iter().any(|it| {
        matches!(it.text, b"==" | b">=" | b"^" | b"~" | b"~=" | b"@")
            || it.text.to_ascii_lowercase().contains_str("version")
    });
    Version::parse(token.text).filter(|_| !is_decimal || is_pinned || token.voice == Voice::Quoted)
}
