//! One side alone must have its own answer to every change of the other's.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::words::{Class, Word, loose_words, squeezed, terms};

use crate::diff::{Change, Terms, changes};
use crate::drafts::Drafts;
use crate::quoted;

/// Why `taken` alone would undo a change of the other side's.
pub(super) fn base_text(drafts: &Drafts, sides: &Sides<Vec<u8>>, taken: Side) -> Option<String> {
    let other = taken.other();
    let words = sides.each_ref().map(|text| loose_words(text).collect_vec());
    let counts = sides.each_ref().map(|text| Terms::of(text));
    let edits = |side: Side| {
        changes(
            words.base.iter().map(|word| word.text),
            words[side].iter().map(|word| word.text),
        )
    };
    let (own, others) = (edits(taken), edits(other));
    let is_term = |word: &&Word| matches!(word.class, Class::Name | Class::Number);
    let span = |text: &[u8], words: &[Word]| {
        quoted(&text[words[0].range.start..words[words.len() - 1].range.end])
    };

    // Two diffs may place one change differently, so the words are counted too.
    let is_matched = |edit: &&Change| {
        let (old, new) = (
            &words.base[edit.old.clone()],
            &words[other][edit.new.clone()],
        );
        old.iter().chain(new).any(|word| is_term(&word))
            && old
                .iter()
                .chain(new)
                .filter(is_term)
                .all(|word| counts[taken].count(word.text) == counts[other].count(word.text))
            && old
                .iter()
                .chain(new)
                .filter(is_term)
                .any(|word| counts[taken].count(word.text) != counts.base.count(word.text))
    };
    let is_cosmetic = |edit: &&Change| {
        words.base[edit.old.clone()]
            .iter()
            .chain(&words[other][edit.new.clone()])
            .all(|word| matches!(word.text, b"," | b";" | b"'" | b"\"" | b"\\"))
    };
    let is_answered = |edit: &&Change| {
        let next = own.partition_point(|own| own.old.end < edit.old.start);
        let mut near = own[next..]
            .iter()
            .take_while(|own| own.old.start <= edit.old.end);
        let overlaps = |own: &Change| own.old.start < edit.old.end && edit.old.start < own.old.end;
        near.any(|own| overlaps(own) || edit.old.is_empty() && !own.new.is_empty())
    };
    if let Some(edit) = others
        .iter()
        .find(|edit| !is_answered(edit) && !is_cosmetic(edit) && !is_matched(edit))
    {
        return Some(match edit.old.is_empty() {
            true => format!(
                "it would drop {}, which only the {other} adds",
                span(&sides[other], &words[other][edit.new.clone()])
            ),
            false => format!(
                "it would keep {}, which the {other} changed",
                span(&sides.base, &words.base[edit.old.clone()])
            ),
        });
    }

    // A move is no answer to an edit, though a diff shows it as a rewrite.
    let is_new = |word: &&Word| {
        is_term(word) && counts[other].count(word.text) > counts.base.count(word.text)
    };
    if counts[taken] == counts.base
        && let Some(word) = words[other].iter().find(is_new)
    {
        return Some(format!(
            "it would drop {}, which only the {other} adds",
            quoted(word.text)
        ));
    }

    // An edit is no answer to a deletion, unless little is left of what was deleted.
    let is_rewritten = |at: usize| {
        let next = own.partition_point(|own| own.old.end <= at);
        own.get(next).is_some_and(|own| own.old.contains(&at))
    };
    let outlives = |edit: &&Change| {
        let deleted = edit.old.clone().filter(|&at| is_term(&&words.base[at]));
        let (gone, left): (Vec<_>, Vec<_>) = deleted.partition(|&at| {
            let term = words.base[at].text;
            is_rewritten(at) || counts[taken].count(term) <= counts[other].count(term)
        });
        edit.new.is_empty() && !left.is_empty() && left.len() >= gone.len()
    };
    if let Some(edit) = others.iter().find(outlives) {
        let deleted = span(&sides.base, &words.base[edit.old.clone()]);
        return Some(format!(
            "it would keep {deleted}, which the {other} deleted"
        ));
    }

    let lines = sides.each_ref().map(|text| {
        text.lines()
            .filter(|line| terms(line).next().is_some())
            .map(|line| (line, plain(line)))
            .collect_vec()
    });
    let sets = lines
        .each_ref()
        .map(|lines| lines.iter().map(|(_, line)| line).collect::<HashSet<_>>());
    let other_text = plain(&sides[other]);
    if let Some((line, _)) = lines.base.iter().find(|(_, line)| {
        sets[taken].contains(line) && !sets[other].contains(line) && !other_text.contains_str(line)
    }) {
        return Some(format!(
            "it would keep {}, which the {other} changed",
            quoted(line)
        ));
    }

    // Deleting is no answer to an edit, unless the edited lines are elsewhere in the file.
    let only_deletes = own.iter().all(|edit| {
        !words[taken][edit.new.clone()]
            .iter()
            .any(|word| is_term(&word))
    });
    let marks = sides
        .each_ref()
        .map(|text| loose_words(text).map(|word| word.text).counts());
    let is_formatting = |word: &[u8]| !drafts.genre().is_prose() && plain(word).is_empty();
    let has_new_word = |line: &[u8]| {
        loose_words(line).any(|word| {
            !is_formatting(word.text) && marks[other].get(word.text) > marks.base.get(word.text)
        })
    };
    let old_lines: HashSet<Vec<u8>> = sides.base.lines().map(squeezed).collect();
    let (line, _) = lines[other].iter().find(|(line, _)| {
        only_deletes
            && !old_lines.contains(&squeezed(line))
            && has_new_word(line)
            && !drafts.blobs[taken].contains_str(line.trim_ascii())
    })?;
    Some(format!(
        "it would drop {}, which the {other} wrote where the {taken} only deleted",
        quoted(line)
    ))
}

/// `text` without what a formatter would change.
fn plain(text: &[u8]) -> Vec<u8> {
    squeezed(text)
        .into_iter()
        .filter(|byte| !b",;'\"\\".contains(byte))
        .collect()
}
