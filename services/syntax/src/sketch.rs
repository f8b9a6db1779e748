//! What a line seems to say, read by its words alone. It tells what is worth parsing, so it may
//! suspect too much, but should miss little.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::folds::opens_a_type;
use crate::format::Format;
use crate::languages::Language;
use crate::outline::words::{Class, Word, loose_words, terms, words};
use crate::profile::{Keywords, Mark, Sharing, Trait, compile};
use crate::symbols::is_this;
use crate::wildcard::lists;

/// How far up to look for the line that opens a list of parameters or members.
const HEADER_REACH: usize = 300;
/// No more of a line's words can come before the name that it defines.
const LONGEST_HEAD: usize = 60;

/// What the user of a definition has to name besides.
pub enum WayIn<'a> {
    Any,
    /// No other file can use it.
    Closed,
    /// Its file, which only imports it.
    Module,
    /// One of these, as it is a member.
    Type(Vec<&'a [u8]>),
}

impl Format {
    fn keywords(&self) -> &'static Keywords {
        self.table.profile.keywords
    }

    fn is_name(&self, word: &Word<'_>) -> bool {
        word.class == Class::Name && !self.table.reserved.contains(word.text)
    }

    /// The names on `line`, unless it is a comment.
    pub fn names<'a>(&self, line: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let (code, format) = (if opens_comment(line) { &[] } else { line }, *self);
        let names = loose_words(code).filter(move |word| format.is_name(word));
        let is_sigil = move |it| it == '$' && format.has(Trait::SigilReads);
        names.map(move |word| word.text.trim_start_with(is_sigil))
    }

    pub fn is_import(&self, line: &[u8]) -> bool {
        let known = self.keywords();
        let is_called = |loader: &str| {
            let mut ends = line.find_iter(loader).map(|at| at + loader.len());
            ends.any(|end| line.get(end) == Some(&b'('))
        };
        (words(line).take(5)).any(|word| lists(known.importers, word.text))
            || known.loaders.split(' ').any(is_called)
    }

    /// Whether a line that holds no definition can only be a part of an import.
    pub fn frames_import(&self, line: &[u8]) -> bool {
        let first = terms(line).next().unwrap_or_default();
        let frames = "import use using from include require require_relative require_once";
        lists(frames, first)
    }

    /// The names that `line` may define, and the key that it may set.
    pub fn defined<'a>(&self, line: &'a [u8]) -> Vec<&'a [u8]> {
        let known = self.keywords();
        let is_attribute = matches!(line.trim_ascii(), [b'#', b'[', .., b']' | b'(']);
        if opens_comment(line) || is_attribute {
            return Vec::new();
        } else if self.is_import(line) {
            let names = loose_words(line).filter(|it| self.is_name(it));
            let last = names.filter(|it| !self.has(Trait::Code) || !is_step(&line[it.range.end..]));
            return last.map(|it| it.text).collect();
        }
        let words: Vec<Word<'_>> = words(line).take(LONGEST_HEAD).collect();
        let first = words.first().map_or(&[][..], |word| word.text);
        if lists(known.controls, first) {
            return Vec::new();
        }
        let is_bracket = |at: usize| words.get(at).is_some_and(|word| word.text == b"(");
        // A receiver, a visibility or a tuple's type stands in brackets before the name.
        let is_before_name = |&close: &usize| {
            lists(known.bracketed, first) && is_bracket(1)
                || words.get(close + 1).is_some_and(|it| self.is_name(it)) && is_bracket(close + 2)
        };
        let skipped = (words.iter().position(|word| word.text == b")")).filter(is_before_name);
        let ends_head =
            |word: &Word<'_>| matches!(word.text, b"(" | b"{" | b";") || word.text[0] == b'=';
        let rest = &words[skipped.map_or(0, |close| close + 1)..];
        let head = &rest[..rest.iter().position(ends_head).unwrap_or(rest.len())];
        let ends_as_call = line.first().is_some_and(u8::is_ascii_whitespace)
            && !line.contains_str("):")
            && !matches!(line.trim_ascii_end(), [.., b'{' | b'(']);
        // No parameter starts with a string or a function.
        let is_passed =
            |it: &Word<'_>| it.class == Class::Quoted || lists("( async function", it.text);
        let is_call = head.len() == 1
            && skipped.is_none()
            && is_bracket(1)
            && (ends_as_call || self.has(Trait::Code) && words.get(2).is_some_and(is_passed))
            && first.iter().any(u8::is_ascii_lowercase);
        let in_type = self.in_types(head);
        let defines = |&(at, word): &(usize, &Word<'_>)| {
            let before = |back: usize| at.checked_sub(back).map_or(&[][..], |at| head[at].text);
            let next = head.get(at + 1).map(|next| next.text);
            let is_own = before(1) != b"." || before(2).to_str().is_ok_and(is_this);
            let is_last = matches!(next, None | Some(b":" | b"," | b"[" | b"?" | b"<" | b"]"));
            let leads = known.names_lead
                && at == 0
                && next != Some(b".")
                && !lists(known.definers, word.text);
            let is_key = matches!(word.class, Class::Quoted | Class::Number) || self.is_name(word);
            is_key
                && !is_call
                && is_own
                && ((is_last || leads) && !in_type[at] || lists(known.definers, before(1)))
        };
        let found = head.iter().enumerate().filter(defines);
        (found.map(|(_, word)| word.text.trim_with(|it| matches!(it, '"' | '\'')))).collect()
    }

    /// For each word before a line's first bracket, whether it is part of a type or a path.
    fn in_types(&self, head: &[Word<'_>]) -> Vec<bool> {
        let is_generic = head.last().is_some_and(|it| it.text.ends_with(b">"));
        let (mut depth, mut is_after) = (0, false);
        let each = head.iter().enumerate().map(|(at, word)| {
            let [next, later] =
                [1, 2].map(|step| head.get(at + step).map_or(&[][..], |it| it.text));
            let is_path = next == b":" && later == b":";
            let is_inside =
                depth > 0 || is_after || is_path || next.starts_with(b"<") && !is_generic;
            match word.text {
                b"->" => is_after = true,
                b"," if depth <= 0 => is_after = false,
                b":" => is_after |= next != b":" && at > 0 && head[at - 1].text != b":",
                text if word.class == Class::Operator => {
                    depth +=
                        text.find_iter("<").count() as isize - text.find_iter(">").count() as isize;
                }
                _ => {}
            }
            is_inside && !self.keywords().names_lead
        });
        each.collect()
    }

    /// The names that `line` may bind, for the rest of its function or its file.
    pub fn bound<'a>(&self, line: &'a [u8]) -> Vec<&'a [u8]> {
        if self.is_import(line) || opens_comment(line) {
            return self.names(line).collect();
        } else if self.keywords().names_lead {
            let names = loose_words(line).filter(|it| self.is_name(it));
            let bare = names.filter(|it| !is_step(&line[it.range.end..]));
            return bare.map(|it| it.text).collect();
        }
        let is_bare = |word: &Word<'_>| {
            let (before, after) = (&line[..word.range.start], &line[word.range.end..]);
            let is_member = before.ends_with(b".") && !before.ends_with(b"..");
            let is_called = matches!(after, [b'(', ..] | [b'!', b'(' | b'[', ..]);
            self.is_name(word) && !is_member && !is_called && !is_step(after)
        };
        let bare = words(line).filter(is_bare).map(|word| word.text);
        bare.chain(self.defined(line)).collect()
    }

    /// Whether `line` may begin something with parameters or required members.
    pub fn opens_a_shape(&self, line: &[u8]) -> bool {
        let call = line.find_byte(b'(');
        let is_assigned = line[..call.unwrap_or(line.len())].contains(&b'=');
        let is_lambda = || says(line, self.keywords().lambdas) || line.contains_str("= (");
        call.is_some() && (!is_assigned || is_lambda()) || says(line, self.keywords().shapes)
    }

    /// Whether `line` may begin a function, by a keyword or as a variable's value.
    pub fn opens_a_function(&self, line: &[u8]) -> bool {
        let known = self.keywords();
        line.contains(&b'(') && (says(line, known.lambdas) || says(line, known.functions))
    }

    pub fn opens_a_class(&self, line: &[u8]) -> bool {
        says(line, self.keywords().classes)
    }

    pub fn is_constructor(&self, name: &[u8]) -> bool {
        lists(self.keywords().constructors, name)
    }

    /// Whether `word` says only who may use a definition.
    pub fn is_visibility(&self, word: &[u8]) -> bool {
        lists("protected internal crate super ( )", word)
            || [Mark::Public, Mark::Private]
                .iter()
                .any(|&mark| self.says_that(word, mark))
    }

    /// Whether `text` has a word that gives a definition the mark.
    pub fn says_that(&self, text: &[u8], mark: Mark) -> bool {
        let mut marks = self.keywords().marks.iter();
        marks.any(|&(it, list)| it == mark && says(text, list))
    }

    /// Whether `text` names something from its own file's place.
    pub fn is_relative(&self, text: &[u8]) -> bool {
        let mut signs = self.keywords().relative.split_ascii_whitespace();
        signs.any(|sign| text.contains_str(sign)) || self.is_import(text) && text.contains_str(" .")
    }

    /// The line among `above` that opens the list of parameters or members that `changed` is in.
    pub fn header_of<'a>(&self, changed: &[&[u8]], above: &[&'a [u8]]) -> Option<&'a [u8]> {
        let header = enclosing(changed, above).next()?;
        let count = |bracket| header.iter().filter(|&&byte| byte == bracket).count();
        let is_open = count(b'(') > count(b')') && self.opens_a_shape(header);
        // A field with no default may be a parameter of the class's constructor.
        let is_field = |line: &&[u8]| {
            let parts = line.trim_ascii().split_once_str(": ");
            parts.is_some_and(|(name, rest)| self.names(name).eq([name]) && !rest.contains(&b'='))
        };
        let gets_field = !self.keywords().records.is_empty()
            && self.opens_a_class(header)
            && changed.iter().any(is_field);
        let holds_members = says(header, self.keywords().shapes) && count(b'(') == 0;
        (is_open || gets_field || holds_members).then_some(header)
    }

    /// What else a file has to name in order to use what the last of `lines` defines.
    pub fn way_in<'a>(&self, lines: &[&'a [u8]]) -> WayIn<'a> {
        let Some((line, above)) = lines.split_last() else {
            return WayIn::Any;
        };
        let heads = enclosing_within(usize::MAX, &[line], above).collect::<Vec<_>>();
        let is_list = |head: &&[u8]| self.is_import(head) && !self.opens_a_function(head);
        if is_list(line) || heads.first().is_some_and(is_list) {
            let language = self.language().map(Language::family);
            return match language.map(Language::sharing) {
                Some(Sharing::Folder | Sharing::Package) => WayIn::Closed,
                _ if self.has(Trait::ExplicitExports)
                    && [line]
                        .into_iter()
                        .chain(&heads)
                        .any(|it| it.starts_with(b"import ")) =>
                {
                    WayIn::Closed
                }
                _ => WayIn::Module,
            };
        }
        // The type's name may be on a later line, and C's comes after its members.
        let is_type = |head: &&[u8]| {
            let start = head
                .strip_prefix(b"pub(")
                .unwrap_or(head)
                .split_str("(")
                .next();
            matches!(head.trim_ascii_end(), [.., b'{' | b':'])
                && start.is_some_and(opens_a_type)
                && !self.has(Trait::GlobalVariants)
        };
        if heads.is_empty() || !heads.iter().all(is_type) {
            return WayIn::Any;
        }
        let owner = |head: &'a [u8]| head.rsplit_str(" for ").next().unwrap_or(head);
        let names = heads.into_iter().flat_map(|head| self.names(owner(head)));
        let names = Vec::from_iter(names.filter(|it| !opens_a_type(it) && *it != b"export"));
        match names.is_empty() {
            true => WayIn::Any,
            false => WayIn::Type(names),
        }
    }

    /// The lines around `changed`, if it may be a list of values that a function returns.
    pub fn returning<'a>(&self, changed: &[&[u8]], above: &[&'a [u8]]) -> Vec<&'a [u8]> {
        let returns = |line: &[u8]| {
            let first = words(line).next().map_or(&[][..], |word| word.text);
            (lists(self.keywords().returns, first) || first == b"[")
                && matches!(line.trim_ascii_end(), [.., last] if *last != b'{')
        };
        let mut near = (changed.iter().copied()).chain(enclosing(changed, above).take(1));
        match near.any(returns) {
            true => enclosing(changed, above).collect(),
            false => Vec::new(),
        }
    }
}

/// Whether a line holds only a comment, in any of the languages of code.
pub fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    matches!(line, b"*" | b"#" | [b'*', b'/' | b' ', ..]) || opens_comment(line)
}

/// Whether `line` has an asserted size, an array's length, or a constant that is named for a count.
pub fn states_count(line: &[u8]) -> bool {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"(?i:(?:assert|expect|require|should|if )[^\n]*(?:len|size|count))",
            r"(?:\.(?:length|size|count)|\blen\([^)]*\))(?:\(\))?(?:\s*,|\s+should\w*|\s*==+)\s*\d",
            r"\$\{#\w+\[[@*]\]\}",
            r";\s*\d+\]|\[\d+\][\w.*]*\s*=?\s*\{|\barray<[^;]*,\s*\d+>",
            r"\b(?:(?:NUM|N|EXPECTED)_\w+|\w+_COUNT)\b",
            r"\b(?:(?:num|want|expected)[A-Z_]\w*|\w+(?:Count|_count))\s*(?::\s*\w*\s*)?=\s*\d",
        ];
        compile(&patterns.join("|"))
    });
    COUNT.is_match(line)
}

/// Whether `line` gives the version of something that is stored or sent.
pub fn states_version(line: &[u8]) -> bool {
    let line = line.to_ascii_lowercase();
    ["version", "schema", "revision"]
        .iter()
        .any(|it| line.contains_str(it))
}

/// Each table and column that SQL in lower case renames or drops, and does not name again.
pub fn withdrawn_columns(script: &[u8]) -> Vec<[&[u8]; 2]> {
    static ALTER: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\balter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?:\S+\.)?\W?(\w+)\W?",
            r"\s+(?:rename|drop)\s+column\s+(?:if\s+exists\s+)?\W?(\w+)",
        ))
    });
    let found = ALTER.captures_iter(script).filter_map(|it| {
        let (table, column) = (it.get(1)?.as_bytes(), it.get(2)?);
        let mut later = terms(&script[column.end()..]);
        (!later.any(|it| it == column.as_bytes())).then_some([table, column.as_bytes()])
    });
    found.collect()
}

/// The width of the space that starts `line`.
pub fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The nearby lines among `above` that `changed` is indented under, innermost first.
fn enclosing<'l, 'a>(
    changed: &[&[u8]],
    above: &'l [&'a [u8]],
) -> impl Iterator<Item = &'a [u8]> + use<'l, 'a> {
    enclosing_within(HEADER_REACH, changed, above)
}

fn enclosing_within<'l, 'a>(
    most: usize,
    changed: &[&[u8]],
    above: &'l [&'a [u8]],
) -> impl Iterator<Item = &'a [u8]> + use<'l, 'a> {
    let is_code = |line: &&[u8]| !line.trim_ascii().is_empty();
    let reach = |line: &[u8]| indent(line) + usize::from(line.trim_ascii().starts_with(b")"));
    let mut depth = changed.iter().copied().find(is_code).map_or(0, reach);
    // These only go on with the head above them.
    let is_head = |line: &&[u8]| !matches!(line.trim_ascii(), b"" | b"{" | b"where");
    let mut nearest = above.iter().rev().take(most).copied().filter(is_head);
    std::iter::from_fn(move || {
        let head = (depth > 0).then(|| nearest.find(|line| indent(line) < depth))??;
        depth = reach(head);
        Some(head)
    })
}

/// Whether a name with this text after it only leads to another name.
fn is_step(after: &[u8]) -> bool {
    matches!(after, [b'.' | b'/', next, ..] if *next != b'.') || after.starts_with(b"::")
}

fn opens_comment(line: &[u8]) -> bool {
    matches!(
        line.trim_ascii_start(),
        [b'/', b'/' | b'*', ..] | [b'#', b' ', ..]
    )
}

fn says(text: &[u8], list: &str) -> bool {
    loose_words(text).any(|word| lists(list, word.text))
}
