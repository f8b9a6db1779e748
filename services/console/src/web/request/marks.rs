//! Marks what each side of a hunk changed, word by word.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::Serialize;
use umpire_contracts::Sides;

/// A page shows this much of one side or option. The JSON view has all of it.
const MOST_BYTES: usize = 40_000;

#[derive(Debug, Serialize)]
pub(super) struct Marked<'a> {
    lines: Vec<Line<'a>>,
    cut: bool,
}

#[derive(Debug, Default, Serialize)]
struct Line<'a> {
    changed: bool,
    /// Runs of text, each with whether it changed.
    spans: Vec<(&'a str, bool)>,
}

/// In the base, what either side took out; in each side, what it put in.
pub(super) fn mark(sides: Sides<&str>) -> Sides<Marked<'_>> {
    let words = sides.map(shortened).map(words);
    let [target, source] = [&words.target, &words.source].map(|side| diff(&words.base, side));
    let changed: Sides<&dyn Fn(u32) -> bool> = Sides {
        base: &|word| target.is_removed(word) || source.is_removed(word),
        target: &|word| target.is_added(word),
        source: &|word| source.is_added(word),
    };
    let each = sides.zip(words.each_ref()).zip(changed);
    each.map(|((text, words), changed)| Marked {
        lines: lines(text, words, changed),
        cut: text.len() > MOST_BYTES,
    })
}

pub(super) fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_BYTES)]
}

fn diff(base: &[&str], side: &[&str]) -> Diff {
    let mut input = InternedInput::default();
    input.update_before(base.iter().copied());
    input.update_after(side.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    diff
}

/// Names and numbers whole, and every other character alone.
fn words(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}

fn lines<'a>(text: &'a str, words: &[&str], changed: &dyn Fn(u32) -> bool) -> Vec<Line<'a>> {
    let (mut lines, mut line) = (Vec::new(), Line::default());
    let mut end = 0;
    for (&word, index) in words.iter().zip(0..) {
        let start = end;
        end += word.len();
        let is_changed = changed(index);
        if word == "\n" {
            line.changed |= is_changed && line.spans.is_empty();
            lines.push(std::mem::take(&mut line));
            continue;
        }
        line.changed |= is_changed;
        match line.spans.last_mut() {
            _ if word == "\r" && text[end..].starts_with('\n') => {}
            Some((run, was)) if *was == is_changed => *run = &text[start - run.len()..end],
            _ => line.spans.push((&text[start..end], is_changed)),
        }
    }
    lines.extend((!line.spans.is_empty()).then_some(line));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_words_are_marked() {
        let marked = mark(Sides {
            base: "a = 3\r\né = 1",
            target: "a = 50\r\né = 1",
            source: "a = 3\r\né = 2",
        });
        let spans =
            marked.map(|side| Vec::from_iter(side.lines.into_iter().map(|line| line.spans)));
        assert_eq!(
            spans.base,
            [
                [("a = ", false), ("3", true)],
                [("é = ", false), ("1", true)]
            ]
        );
        assert_eq!(
            spans.target,
            [&[("a = ", false), ("50", true)][..], &[("é = 1", false)]]
        );
    }
}
