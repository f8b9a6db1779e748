//! One side alone must have its own answer to every change of the other's.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{Class, Word, loose_words, squeezed, terms};

use crate::diff::{Change, Terms, changes};
use crate::drafts::Drafts;
use crate::verdict::{Excerpt, Hazard};

/// Each search of a whole text for one line costs as much as reading it, so only so many are made.
const MOST_SEARCHES: usize = 200;

/// A hunk by its words, with one side taken.
struct Taking<'a> {
    sides: &'a Sides<Vec<u8>>,
    taken: Side,
    other: Side,
    words: Sides<Vec<Word<'a>>>,
    counts: Sides<Terms<'a>>,
    /// What the taken side did to the base's words, and what the other did.
    own: Vec<Change>,
    others: Vec<Change>,
}

/// Why `taken` alone would undo a change of the other side's.
pub(super) fn base_text(drafts: &Drafts, sides: &Sides<Vec<u8>>, taken: Side) -> Option<Hazard> {
    let words = sides.each_ref().map(|text| loose_words(text).collect_vec());
    let [own, others] = [taken, taken.other()].map(|side| {
        changes(
            words.base.iter().map(|word| word.text),
            words[side].iter().map(|word| word.text),
        )
    });
    let counts = sides.each_ref().map(|text| Terms::of(text));
    let taking = Taking {
        sides,
        taken,
        other: taken.other(),
        words,
        counts,
        own,
        others,
    };
    (taking.unanswered())
        .or_else(|| taking.unrelated(drafts))
        .or_else(|| taking.only_moved())
        .or_else(|| taking.outliving())
        .or_else(|| taking.unchanged_line())
        .or_else(|| taking.only_deleted(drafts))
}

impl Taking<'_> {
    fn unanswered(&self) -> Option<Hazard> {
        let Taking {
            taken,
            other,
            words,
            counts,
            own,
            ..
        } = self;
        let changed = |edit: &Change| {
            words.base[edit.old.clone()]
                .iter()
                .chain(&words[*other][edit.new.clone()])
        };
        // Two diffs may place one change differently, so the words are counted too.
        let is_matched = |edit: &Change| {
            let mut terms = changed(edit)
                .filter(|word| is_term(word))
                .map(|word| word.text);
            terms
                .clone()
                .all(|term| counts[*taken].count(term) == counts[*other].count(term))
                && terms.any(|term| counts[*taken].count(term) != counts.base.count(term))
        };
        let is_cosmetic = |edit: &Change| {
            changed(edit).all(|word| matches!(word.text, b"," | b";" | b"'" | b"\"" | b"\\"))
        };
        let is_answered = |edit: &Change| {
            let next = own.partition_point(|own| own.old.end < edit.old.start);
            let mut near = own[next..]
                .iter()
                .take_while(|own| own.old.start <= edit.old.end);
            let overlaps =
                |own: &Change| own.old.start < edit.old.end && edit.old.start < own.old.end;
            near.any(|own| overlaps(own) || edit.old.is_empty() && !own.new.is_empty())
        };
        let edit = (self.others.iter())
            .find(|edit| !is_answered(edit) && !is_cosmetic(edit) && !is_matched(edit))?;
        Some(match edit.old.is_empty() {
            true => {
                Hazard::DropsAdded(span(&self.sides[*other], &words[*other], &edit.new), *other)
            }
            false => Hazard::KeepsChanged(span(&self.sides.base, &words.base, &edit.old), *other),
        })
    }

    /// Two additions of code that have no name in common do not do one thing.
    fn unrelated(&self, drafts: &Drafts) -> Option<Hazard> {
        let [own, others] = [self.taken, self.other].map(|side| {
            let lines = self.sides[side].lines();
            HashSet::<_>::from_iter(lines.flat_map(|it| drafts.format().names(it)))
        });
        let are_apart = !own.is_empty() && !others.is_empty() && own.is_disjoint(&others);
        (are_apart && self.words.base.is_empty() && drafts.format().holds_code())
            .then(|| Hazard::DropsAdded(Excerpt::of(&self.sides[self.other]), self.other))
    }

    /// A move is no answer to an edit, though a diff shows it as a rewrite.
    fn only_moved(&self) -> Option<Hazard> {
        let Taking {
            taken,
            other,
            counts,
            ..
        } = self;
        let is_new = |word: &&Word| {
            is_term(word) && counts[*other].count(word.text) > counts.base.count(word.text)
        };
        let word = self.words[*other]
            .iter()
            .find(is_new)
            .filter(|_| counts[*taken] == counts.base)?;
        Some(Hazard::DropsAdded(Excerpt::of(word.text), *other))
    }

    /// An edit is no answer to a deletion, unless little is left of what was deleted.
    fn outliving(&self) -> Option<Hazard> {
        let Taking {
            taken,
            other,
            words,
            counts,
            own,
            ..
        } = self;
        let is_gone = |&at: &usize| {
            let term = words.base[at].text;
            let next = own.get(own.partition_point(|own| own.old.end <= at));
            next.is_some_and(|own| own.old.contains(&at))
                || counts[*taken].count(term) <= counts[*other].count(term)
        };
        let edit = self
            .others
            .iter()
            .filter(|edit| edit.new.is_empty())
            .find(|edit| {
                let deleted = edit.old.clone().filter(|&at| is_term(&words.base[at]));
                let (gone, left): (Vec<_>, Vec<_>) = deleted.partition(is_gone);
                !left.is_empty() && left.len() >= gone.len()
            })?;
        Some(Hazard::KeepsDeleted(
            span(&self.sides.base, &words.base, &edit.old),
            *other,
        ))
    }

    fn unchanged_line(&self) -> Option<Hazard> {
        let [taken, other] = [self.taken, self.other]
            .map(|side| lines(&self.sides[side]).map(plain).collect::<HashSet<_>>());
        let other_text = plain(&self.sides[self.other]);
        let kept = lines(&self.sides.base)
            .filter(|line| taken.contains(&plain(line)) && !other.contains(&plain(line)));
        let (_, line) = kept.enumerate().find(|(searches, line)| {
            *searches >= MOST_SEARCHES || !other_text.contains_str(plain(line))
        })?;
        Some(Hazard::KeepsChanged(Excerpt::of(line), self.other))
    }

    /// Deleting is no answer to an edit, unless the edited lines are elsewhere in the file.
    fn only_deleted(&self, drafts: &Drafts) -> Option<Hazard> {
        let Taking {
            sides,
            taken,
            other,
            words,
            ..
        } = self;
        if (self.own.iter()).any(|edit| words[*taken][edit.new.clone()].iter().any(is_term)) {
            return None;
        }
        let marks = words
            .each_ref()
            .map(|words| words.iter().map(|word| word.text).counts());
        let is_formatting =
            |word: &[u8]| !drafts.format().genre().is_prose() && plain(word).is_empty();
        let is_new = |word: Word| {
            !is_formatting(word.text) && marks[*other].get(word.text) > marks.base.get(word.text)
        };
        let old_lines: HashSet<Vec<u8>> = sides.base.lines().map(squeezed).collect();
        let edited = lines(&sides[*other])
            .filter(|line| !old_lines.contains(&squeezed(line)) && loose_words(line).any(is_new));
        let (_, line) = edited.enumerate().find(|(searches, line)| {
            *searches >= MOST_SEARCHES
                || !drafts.parents.blobs[*taken].contains_str(line.trim_ascii())
        })?;
        Some(Hazard::DropsEdited(Excerpt::of(line), *other))
    }
}

fn is_term(word: &Word<'_>) -> bool {
    matches!(word.class, Class::Name | Class::Number)
}

/// Those with more than punctuation.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines().filter(|line| terms(line).next().is_some())
}

fn span(text: &[u8], words: &[Word<'_>], run: &Range<usize>) -> Excerpt {
    Excerpt::of(&text[words[run.start].range.start..words[run.end - 1].range.end])
}

/// `text` without what a formatter would change.
fn plain(text: &[u8]) -> Vec<u8> {
    squeezed(text)
        .into_iter()
        .filter(|byte| !b",;'\"\\".contains(byte))
        .collect()
}
