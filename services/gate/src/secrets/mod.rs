//! Text that must not be shown or sent.
//!
//! The scan reads words and not syntax trees, since most of what it sees has none: part of a file,
//! a test's output, a commit's subject. It uses no rule set of regular expressions, since compiling
//! one costs more than judging a small merge.

mod given;
mod names;
mod shapes;
mod values;

use std::borrow::Cow;

use bstr::ByteSlice;

const MARK: &str = "a never-surface mark";

/// Something unfit to show, told of in words that quote none of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Such as `a private key`.
    pub kind: &'static str,
    /// From 1.
    pub line: usize,
}

/// The first secret or `never-surface` mark in `text`.
pub fn find_secret(text: &[u8]) -> Option<Secret> {
    let lower = text.to_ascii_lowercase();
    // A sentence that says why something was withheld is itself fit to show.
    let is_explanation = |at: &usize| lower[..*at].ends_with(b"holds a ");
    let mark = marks(&lower).find(|at| !is_explanation(at));
    let (at, kind) = (mark.map(|at| (at, MARK)))
        .or_else(|| shapes::in_lines(text))
        .or_else(|| in_words(text, &lower))?;
    let line = text[..at].find_iter("\n").count() + 1;
    Some(Secret { kind, line })
}

/// What makes `text` unfit to show, in words that quote none of it.
pub fn sensitive(text: &[u8]) -> Option<&'static str> {
    find_secret(text).map(|secret| secret.kind)
}

/// `text` if it is fit to show, and otherwise a note of why it is not.
pub fn or_withheld(text: &str) -> Cow<'_, str> {
    match sensitive(text.as_bytes()) {
        Some(kind) => format!("(withheld, as it holds {kind})").into(),
        None => text.into(),
    }
}

/// The mark covers the whole record that holds it, wherever in the file it stands.
pub fn marked_never_surface(file: &[u8]) -> Option<&'static str> {
    marks(&file.to_ascii_lowercase()).next().map(|_| MARK)
}

fn marks(lower: &[u8]) -> impl Iterator<Item = usize> {
    (lower.find_iter("never-surface")).chain(lower.find_iter("never_surface"))
}

fn in_words(text: &[u8], lower: &[u8]) -> Option<(usize, &'static str)> {
    let mut start = 0;
    while start < text.len() {
        let end = start + values::word(&text[start..]).len();
        if start < end {
            let (before, after) = (&text[..start], &text[end..]);
            let (word, small) = (&text[start..end], &lower[start..end]);
            let found = shapes::at_word(before, word, small, after).or_else(|| {
                let name = names::secret_name(word, small)?;
                given::is_given_a_secret(name, before, word, after).then_some("a password or key")
            });
            if let Some(kind) = found {
                return Some((start, kind));
            }
        }
        start = end + 1;
    }
    None
}
