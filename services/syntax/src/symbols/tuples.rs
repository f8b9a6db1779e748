//! How many values a function returns, and how many a call takes apart.

use bstr::ByteSlice;

use super::found::{Definition, Reference};
use crate::languages::Language;
use crate::outline::words::{Class, Word, words};
use crate::profile::{Kind, Trait};
use crate::wildcard::lists;

impl Language {
    /// The lists of values or types that `function` in `file` is written to return, each item
    /// without its spaces. A single value is a list of one.
    pub fn results(self, function: &Definition, file: &[u8]) -> Vec<Vec<Vec<u8>>> {
        if function.kind != Kind::Function {
            return Vec::new();
        }
        let (known, text) = (self.profile().keywords, &file[function.range.clone()]);
        let starts = std::iter::once(0).chain(text.find_iter("\n").map(|at| at + 1));
        let returned = starts.filter_map(|at| {
            let first = words(&text[at..]).next()?;
            let is_implied = self.has(Trait::ImpliedResults) && first.text == b"[";
            let end = if is_implied { 0 } else { first.range.end };
            (is_implied || lists(known.returns, first.text)).then(|| &text[at + end..])
        });
        // A tuple's type may stand inside the type that wraps it.
        let result = function.result.as_bytes();
        let bracketed = result.find_byteset("([").map(|at| &result[at..]);
        let bracketed = bracketed.filter(|_| self.has(Trait::ExactTypes) || result[0] == b'(');
        let bracketed = bracketed.and_then(|it| Some(&it[..closed(it)?]));
        let after_parameters = function.signature.rsplit(')').next().unwrap_or_default();
        let named = [result, after_parameters.as_bytes()].map(|written| {
            let name = words(written).find(|it| lists(known.tuples, it.text))?;
            let rest = &written[name.range.end..];
            Some(&rest[..closed(rest)?])
        });
        let written = bracketed.or(named[0]).or(named[1]);
        returned.chain(written).filter_map(items).collect()
    }

    /// How many variables the result of a call in `file` is shared out among.
    pub fn unpacked(self, call: &Reference, file: &[u8]) -> Option<usize> {
        let known = self.profile().keywords;
        let (before, after) = file.split_at(call.offset);
        let before = &before[before.rfind_byte(b'\n').map_or(0, |at| at + 1)..];
        let looped = || {
            let word = words(before)
                .filter(|it| lists(known.loops, it.text))
                .last()?;
            Some((&before[..word.range.start], &before[word.range.end..]))
        };
        let (pattern, owner) = before.rsplit_once_str("=").or_else(looped)?;
        let after = after.get(call.name.len()..)?;
        let rest = after[closed(after)?..].lines().next().unwrap_or_default();
        let is_owner =
            |word: Word<'_>| word.class == Class::Name || b".:->".contains(&word.text[0]);
        let passes =
            |word: Word<'_>| lists(known.passing, word.text) || b".;:?(){".contains(&word.text[0]);
        let mut rest = words(rest).take_while(|word| !matches!(word.text, b"#" | b"//"));
        // A keyword may stand before the brackets of the pattern.
        let start = pattern
            .find_byteset("([,{")
            .filter(|&at| pattern[at] != b',');
        let mut taken = items(&pattern[start.unwrap_or(0)..])?;
        // As in `Some((low, high))`.
        if let [only] = &taken[..]
            && only.starts_with(b"(")
        {
            taken = items(only)?;
        }
        let taken = taken.len();
        let is_whole = words(owner).all(is_owner) && rest.all(passes);
        (is_whole && (taken > 1 || start.is_none())).then_some(taken)
    }
}

/// The items of the tuple or list that is all of the statement that starts `text`.
pub(crate) fn items(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let text = text.trim_start_with(|it| it == ' ' || it == '\t');
    let ends = |at: &usize| {
        let rest = text[*at..].lines().next().unwrap_or_default();
        matches!(
            rest.trim_ascii(),
            [] | [b';' | b'#' | b':', ..] | [b'/', b'/', ..] | [b'a', b's', b' ', ..]
        )
    };
    let inside = closed(text).filter(ends).map(|end| &text[1..end - 1]);
    let list = inside.unwrap_or(text);
    let (mut depth, mut found, mut is_new, mut last) = (0, Vec::<Vec<u8>>::new(), true, 0);
    for word in words(list) {
        let breaks = list[last..word.range.start].contains(&b'\n') || word.text == b";";
        last = word.range.end;
        match word.text {
            _ if depth == 0 && inside.is_none() && breaks => break,
            // What is spread, or a comment, leaves the number unknown.
            b"*" | b"." if depth == 0 && is_new => return None,
            b"#" | b"//" if inside.is_some() => return None,
            b"#" | b"//" => break,
            b"," if depth == 0 => is_new = true,
            text => {
                found.extend(std::mem::take(&mut is_new).then(Vec::new));
                found.last_mut()?.extend(text);
                let is_type = word.range.start > 0 && list[word.range.start - 1] != b' ';
                depth += nesting(text, is_type);
            }
        }
    }
    (!found.is_empty() && depth == 0).then_some(found)
}

/// Where the bracket that starts `text` is closed.
pub(crate) fn closed(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut words = words(text).take_while(|_| matches!(text, [b'(' | b'[' | b'<', ..]));
    let close = words.find(|word| {
        depth += nesting(word.text, text[0] == b'<');
        depth <= 0
    });
    // One word may close the type around this one too.
    close?.range.end.checked_add_signed(depth)
}

/// In a type, `<` and `>` are brackets too.
fn nesting(word: &[u8], is_type: bool) -> isize {
    match word {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        [b'<', ..] if is_type => 1,
        [b'>', ..] if is_type => -(word.len() as isize),
        _ => 0,
    }
}
