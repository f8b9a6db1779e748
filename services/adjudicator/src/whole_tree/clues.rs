//! What the words of changed lines suggest. A clue only decides what is worth parsing, so it may
//! suspect too much, but should miss little.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteSlice};
use imara_diff::{Algorithm, Diff, InternedInput};
use umpire_syntax::outline::words::{self, Class, Word};

const DEFINERS: [&str; 18] = [
    "fn",
    "def",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "function",
    "define",
    "mod",
    "module",
    "record",
    "union",
    "macro_rules",
    "let",
    "var",
    "case",
];
const KEYWORDS: [&str; 26] = [
    "if", "else", "for", "while", "return", "self", "this", "in", "not", "and", "or", "is", "new",
    "true", "false", "null", "nil", "None", "const", "func", "pub", "mut", "import", "from", "use",
    "static",
];
/// How far up to look for the line that opens a list of parameters or members.
const HEADER_REACH: usize = 300;

pub(super) type Names = HashSet<BString>;

/// What one side did to one file.
#[derive(Default)]
pub(super) struct Edit {
    /// Every name on an added line.
    pub used: Names,
    /// The names that some run of changed lines had and has no more.
    pub dropped: Names,
    /// The names that an added line seems to define.
    pub defined: Names,
    /// The names whose definition seems to be gone, or to have another header.
    pub disturbed: Names,
    /// The numbers after `=` on added lines.
    pub numbers: Names,
}

impl Edit {
    /// Every definition in a file that `is_moved` has left its place.
    pub(super) fn between(before: &[u8], after: &[u8], is_moved: bool) -> Edit {
        let mut edit = Edit::default();
        if before.contains(&0) || after.contains(&0) {
            return edit;
        }
        let input = InternedInput::new(before, after);
        let lines = |tokens: &[_]| -> Vec<&[u8]> {
            tokens.iter().map(|&token| input.interner[token]).collect()
        };
        let (old, new) = (lines(&input.before), lines(&input.after));
        let mut balance: HashMap<&[u8], isize> = HashMap::new();
        for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
            let start = hunk.before.start as usize;
            let removed = &old[start..hunk.before.end as usize];
            let added = &new[hunk.after.start as usize..hunk.after.end as usize];
            let kept: HashSet<&[u8]> = added.iter().flat_map(|line| names(line)).collect();
            let lost = removed.iter().flat_map(|line| names(line));
            note(&mut edit.dropped, lost.filter(|name| !kept.contains(name)));
            note(&mut edit.used, kept);
            for line in removed {
                for name in defined(line) {
                    *balance.entry(name).or_default() += 1;
                    note(&mut edit.disturbed, opens_a_shape(line).then_some(name));
                }
            }
            for line in added {
                note(&mut edit.numbers, assigned_number(line));
                for name in defined(line) {
                    *balance.entry(name).or_default() -= 1;
                    note(&mut edit.defined, [name]);
                }
            }
            for changed in [removed, added] {
                let header = header_of(changed, &old[..start]);
                note(&mut edit.disturbed, header.into_iter().flat_map(defined));
            }
        }
        let fewer = balance.into_iter().filter(|(_, surplus)| *surplus > 0);
        note(&mut edit.disturbed, fewer.map(|(name, _)| name));
        let constructors = [&b"__init__"[..], b"constructor"];
        let classes_too = constructors
            .iter()
            .any(|name| edit.disturbed.contains(*name));
        let shaken = old
            .iter()
            .filter(|line| is_moved || (classes_too && line.contains_str("class ")));
        note(&mut edit.disturbed, shaken.flat_map(|line| defined(line)));
        edit
    }
}

fn note<'a>(set: &mut Names, names: impl IntoIterator<Item = &'a [u8]>) {
    for name in names {
        if !set.contains(name) {
            set.insert(name.into());
        }
    }
}

fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    ["//", "/*", "* ", "# "]
        .iter()
        .any(|mark| line.starts_with_str(mark))
}

fn is_one_of(list: &[&str], word: &[u8]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == word)
}

fn is_name(word: &Word<'_>) -> bool {
    word.class == Class::Name && !is_one_of(&KEYWORDS, word.text)
}

fn names(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let code = if is_comment(line) { &[] } else { line };
    words::loose_words(code)
        .filter(is_name)
        .map(|word| word.text)
}

/// The names that `line` may define, in any language, and the key that it may set.
pub(super) fn defined(line: &[u8]) -> Vec<&[u8]> {
    if is_comment(line) {
        return Vec::new();
    }
    let words: Vec<Word<'_>> = words::words(line).take(60).collect();
    let first = words.first().map_or(&[][..], |word| word.text);
    let is_import = words
        .iter()
        .take(5)
        .any(|word| matches!(word.text, b"import" | b"use"));
    if is_import || first.starts_with(b"attr_") || line.contains_str("require(") {
        return names(line).collect();
    }
    if is_one_of(
        &[
            "if", "else", "for", "while", "return", "await", "assert", "throw",
        ],
        first,
    ) {
        return Vec::new();
    }
    // The receiver of a Go method, or Rust's `pub(crate)`, stands before the name.
    let skipped = match (first, words.get(1).map(|word| word.text)) {
        (b"func" | b"pub", Some(b"(")) => words.iter().position(|word| word.text == b")"),
        _ => None,
    };
    let words = &words[skipped.map_or(0, |close| close + 1)..];
    let ends_head =
        |word: &Word<'_>| matches!(word.text, b"(" | b"{" | b";") || word.text[0] == b'=';
    let head = &words[..words.iter().position(ends_head).unwrap_or(words.len())];
    let is_own =
        |at: usize| at == 0 || head[at - 1].text != b"." || (at > 1 && is_this(head[at - 2].text));
    let is_call = head.len() == 1
        && skipped.is_none()
        && words.get(1).is_some_and(|word| word.text == b"(")
        && line[0].is_ascii_whitespace()
        && !line.contains_str("):")
        && !line.trim_ascii_end().ends_with_str("{")
        && !line.trim_ascii_end().ends_with_str("(")
        && !first.iter().all(|byte| !byte.is_ascii_lowercase());
    let mut found = Vec::new();
    for (at, word) in head.iter().enumerate() {
        let next = head.get(at + 1).map(|next| next.text);
        let follows_definer = at > 0 && is_one_of(&DEFINERS, head[at - 1].text);
        let is_last = matches!(next, None | Some(b":" | b"," | b"[" | b"?" | b"<" | b"]"));
        let leads = at == 0 && next != Some(b".") && !is_one_of(&DEFINERS, word.text);
        let is_key = matches!(word.class, Class::Quoted | Class::Number) || is_name(word);
        if is_key && !is_call && is_own(at) && (follows_definer || is_last || leads) {
            found.push(word.text.trim_with(|letter| matches!(letter, '"' | '\'')));
        }
    }
    found
}

fn is_this(word: &[u8]) -> bool {
    matches!(word, b"self" | b"this")
}

/// Whether `line` may begin something with parameters or required members.
fn opens_a_shape(line: &[u8]) -> bool {
    let call = line.find_byte(b'(');
    let is_assigned = line[..call.unwrap_or(line.len())].contains(&b'=');
    let is_lambda = ["=>", "function", "= (", "= async"]
        .iter()
        .any(|m| line.contains_str(m));
    (call.is_some() && (!is_assigned || is_lambda)) || holds_members(line)
}

fn holds_members(line: &[u8]) -> bool {
    ["struct ", "trait ", "interface "]
        .iter()
        .any(|word| line.contains_str(word))
}

/// The line among `above` that opens the list of parameters or members that `changed` is in.
fn header_of<'a>(changed: &[&[u8]], above: &[&'a [u8]]) -> Option<&'a [u8]> {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let is_code = |line: &&&[u8]| !line.trim_ascii().is_empty();
    let first = changed.iter().find(is_code)?;
    let depth = indent(first) + usize::from(first.trim_ascii_start().starts_with(b")"));
    let mut nearest = above.iter().rev().take(HEADER_REACH).filter(is_code);
    let header = nearest.find(|line| indent(line) < depth)?;
    let count = |bracket| header.iter().filter(|&&byte| byte == bracket).count();
    let is_open = count(b'(') > count(b')') && opens_a_shape(header);
    (is_open || (holds_members(header) && count(b'(') == 0)).then_some(header)
}

fn assigned_number(line: &[u8]) -> Option<&[u8]> {
    let (_, value) = line.split_once_str("=")?;
    let number = words::words(value)
        .take(3)
        .filter(|word| word.class == Class::Number);
    number.last().map(|word| word.text)
}
