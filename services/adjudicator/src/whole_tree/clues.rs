//! What the words of changed lines suggest. A clue only decides what is worth parsing, so it may
//! suspect too much, but should miss little.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bstr::{BString, ByteSlice};
use imara_diff::{Algorithm, Diff, InternedInput};
use umpire_syntax::Format;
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
/// `new` is not among them, as it names most of Rust's constructors.
const KEYWORDS: [&str; 25] = [
    "if", "else", "for", "while", "return", "self", "this", "in", "not", "and", "or", "is", "true",
    "false", "null", "nil", "None", "const", "func", "pub", "mut", "import", "from", "use",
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
    pub runs: Vec<Run>,
    /// The names that an added line outside a function seems to define.
    pub defined: Names,
    /// The names whose definition seems to be gone, or to have another header.
    pub disturbed: Names,
    /// The numbers after `=` on added lines.
    pub numbers: Names,
}

/// Changed lines, by their bytes in the two texts.
pub(super) struct Run {
    pub before: Range<usize>,
    pub after: Range<usize>,
    /// Whether any of the old ones was outside every function.
    pub is_outer: bool,
    /// The names that the new ones spell in another way, as a template may.
    respelled: Vec<String>,
}

/// A text's lines, with those inside a block comment blank.
struct Lines<'a> {
    all: Vec<&'a [u8]>,
    starts: Vec<usize>,
    functions: Vec<Range<usize>>,
}

impl Edit {
    /// Every definition in a file that `is_moved` has left its place.
    pub(super) fn between(format: &Format, before: &[u8], after: &[u8], is_moved: bool) -> Edit {
        let mut edit = Edit::default();
        let (old, new) = (Lines::of(format, before), Lines::of(format, after));
        let mut balance: HashMap<&[u8], isize> = HashMap::new();
        for hunk in Diff::compute(Algorithm::Myers, &InternedInput::new(before, after)).hunks() {
            let [removed, added] =
                [hunk.before, hunk.after].map(|it| it.start as usize..it.end as usize);
            let respelled = (format.language())
                .map_or_else(Vec::new, |it| it.respelled(&after[new.bytes(&added)]));
            note(&mut edit.used, respelled.iter().map(String::as_bytes));
            edit.runs.push(Run {
                respelled,
                before: old.bytes(&removed),
                after: new.bytes(&added),
                is_outer: old.outer(format, removed.clone()).next().is_some(),
            });
            note(
                &mut edit.used,
                new.all[added.clone()].iter().flat_map(|line| names(line)),
            );
            note(
                &mut edit.numbers,
                new.all[added.clone()]
                    .iter()
                    .filter_map(|line| assigned_number(line)),
            );
            for line in old.outer(format, removed.clone()) {
                for name in defined(line) {
                    *balance.entry(name).or_default() += 1;
                    note(&mut edit.disturbed, opens_a_shape(line).then_some(name));
                }
            }
            for name in new.outer(format, added.clone()).flat_map(defined) {
                *balance.entry(name).or_default() -= 1;
                note(&mut edit.defined, [name]);
            }
            for changed in [&old.all[removed.clone()], &new.all[added]] {
                let header = header_of(changed, &old.all[..removed.start])
                    .filter(|_| !old.is_in_function(removed.start));
                note(&mut edit.disturbed, header.into_iter().flat_map(defined));
            }
        }
        let fewer = balance.into_iter().filter(|(_, surplus)| *surplus > 0);
        note(&mut edit.disturbed, fewer.map(|(name, _)| name));
        let constructors = [&b"__init__"[..], b"constructor"];
        if is_moved
            || constructors
                .iter()
                .any(|name| edit.disturbed.contains(*name))
        {
            let shaken = old
                .outer(format, 0..old.all.len())
                .filter(|line| is_moved || line.contains_str("class "));
            note(&mut edit.disturbed, shaken.flat_map(defined));
        }
        edit
    }
}

impl Run {
    /// The names on its new lines.
    pub(super) fn used<'a>(&'a self, after: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let written = after[self.after.clone()].lines().flat_map(names);
        written.chain(self.respelled.iter().map(String::as_bytes))
    }

    /// The names that it had and has no more.
    pub(super) fn dropped<'a>(
        &'a self,
        before: &'a [u8],
        after: &'a [u8],
    ) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let kept: HashSet<&[u8]> = self.used(after).collect();
        before[self.before.clone()]
            .lines()
            .flat_map(names)
            .filter(move |name| !kept.contains(name))
    }
}

impl<'a> Lines<'a> {
    fn of(format: &Format, text: &'a [u8]) -> Lines<'a> {
        let mut lines = Lines {
            all: Vec::new(),
            starts: vec![0],
            functions: format.functions(text),
        };
        let mut in_comment = false;
        for line in text.lines_with_terminator() {
            // A star goes on with a comment, but starts a line of code just as well.
            let start = line.trim_ascii_start();
            in_comment = start.starts_with(b"/*") && !line.contains_str("*/")
                || in_comment && start.starts_with(b"*");
            lines
                .starts
                .push(lines.starts[lines.all.len()] + line.len());
            lines.all.push(if in_comment { b"\n" } else { line });
        }
        lines
    }

    fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        self.starts[run.start]..self.starts[run.end]
    }

    fn is_in_function(&self, line: usize) -> bool {
        let at = self.starts[line];
        let next = self
            .functions
            .get(self.functions.partition_point(|it| it.end <= at));
        next.is_some_and(|it| it.start <= at)
    }

    /// Those of `run` that could define something for another function to use.
    fn outer(&self, format: &Format, run: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
        run.filter(|&at| !self.is_in_function(at) || format.may_define_members(self.all[at]))
            .map(|at| self.all[at])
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
    ["//", "/*", "# "]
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
    // A field with no default may be a parameter of the class's constructor.
    let is_field = |line: &&[u8]| {
        let parts = line.trim_ascii().split_once_str(": ");
        parts.is_some_and(|(name, rest)| names(name).eq([name]) && !rest.contains(&b'='))
    };
    let gets_field = header.starts_with(b"class ")
        && header.trim_ascii_end().ends_with(b":")
        && changed.iter().any(is_field);
    (is_open || gets_field || (holds_members(header) && count(b'(') == 0)).then_some(header)
}

fn assigned_number(line: &[u8]) -> Option<&[u8]> {
    let (_, value) = line.split_once_str("=")?;
    let number = words::words(value)
        .take(3)
        .filter(|word| word.class == Class::Number);
    number.last().map(|word| word.text)
}
