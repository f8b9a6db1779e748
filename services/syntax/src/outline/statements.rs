//! Divides a file into statements.

use std::ops::Range;

use bstr::ByteSlice;

use super::effect;
use super::part::{Cut, Inner, Part, Texture};
use super::statement::{Sign, Statement, Token, Voice};
use super::words::{self, Class, loose_words};
use crate::format::Format;
use crate::profile::{Is, Role};

/// What formatters add and take away, besides white space.
const FORMATTING: &[u8] = b",;{}\\";

/// The statements under `root`, each before those inside it. Only those that touch `ranges`, which
/// are sorted, are divided. `format` is the file's own, even where `root` was read as plain lines.
pub fn statements<'a>(
    root: Part<'a>,
    format: &Format,
    ranges: &[Range<usize>],
    nesting: usize,
) -> Vec<Statement<'a>> {
    let is_shaped = matches!(root.inner, Inner::Block(..));
    let mut reader = Reader {
        format,
        ranges,
        remarks: match is_shaped && !format.genre().is_prose() {
            true => remarks(format, root.file),
            false => Vec::new(),
        },
        is_shaped,
        all: Vec::new(),
    };
    reader.open(root.clone(), 0, Voice::Plain);
    reader.divide(&root, 0, nesting);
    reader.all[0].end = reader.all.len();
    reader.all
}

struct Reader<'r, 'a> {
    format: &'r Format,
    ranges: &'r [Range<usize>],
    /// The lines that are comments, where no grammar says so.
    remarks: Vec<Range<usize>>,
    is_shaped: bool,
    all: Vec<Statement<'a>>,
}

impl<'a> Reader<'_, 'a> {
    /// Gives what `whole` is made of to the statement `owner`.
    fn divide(&mut self, whole: &Part<'a>, owner: usize, depth: usize) {
        if !whole.is_nested() || depth == 0 {
            return self.text(whole, owner);
        }
        let (is_body, mut is_cut_off) = (effect::is_body(whole), false);
        let mut pending_else = None;
        for mut part in whole.parts() {
            let (lead, tail) = (std::mem::take(&mut part.lead), part.tail.take());
            let (comments, attributes): (Vec<_>, Vec<_>) =
                lead.into_iter().partition(|it| it.role == Role::Comment);
            for comment in comments {
                self.lines(part.file, comment.range, owner, Voice::Comment);
            }
            let file = part.file;
            let from = attributes.first().map_or(part.start, |it| it.range.start);
            part.range.start = part.start;
            if part.role == Role::Comment && !self.is_shaped {
                self.lines(file, part.range, owner, Voice::Comment);
            } else if effect::is_bare_else(&part, whole) {
                pending_else = Some(part.start);
            } else if let Some(word) = pending_else.take() {
                let at = self.statement(part, word, attributes, owner, depth);
                if self.all[at].tokens.is_empty() {
                    self.push(at, b"else", word, Sign::Keyword, Voice::Plain);
                }
            } else if effect::is_statement(&part, whole, is_body) {
                let at = self.statement(part, from, attributes, owner, depth);
                if is_cut_off && !effect::is_reached_anyway(&self.all[at].part, whole) {
                    self.kill(at);
                }
                is_cut_off &= !effect::is_label(&self.all[at].part);
                is_cut_off |= !self.is_shaped && effect::cuts_off(&self.all, at, whole, is_body);
            } else {
                for attribute in attributes {
                    let from = attribute.start;
                    self.statement(attribute, from, Vec::new(), owner, depth);
                }
                is_cut_off &= part.role != Role::Token;
                // Two strings with no comma between them are one.
                if whole.kind == "concatenated_string" && part.start > whole.start {
                    self.push(owner, b"+", part.start, Sign::Operator, Voice::Quoted);
                }
                match part.inner {
                    Inner::Leaf => self.mark(&part, whole, owner),
                    _ if effect::groups(&part, whole) => {
                        self.push(owner, b"(", part.start, Sign::Keyword, Voice::Plain);
                        self.divide(&part, owner, depth - 1);
                        self.push(owner, b")", part.range.end, Sign::Keyword, Voice::Plain);
                    }
                    _ => self.divide(&part, owner, depth - 1),
                }
            }
            if let Some(tail) = tail {
                self.lines(file, tail, owner, Voice::Comment);
            }
        }
    }

    fn statement(
        &mut self,
        part: Part<'a>,
        from: usize,
        attributes: Vec<Part<'a>>,
        owner: usize,
        depth: usize,
    ) -> usize {
        let voice = self.voice_at(part.start);
        let at = self.open(part.clone(), owner, voice);
        self.all[at].is_line = self.is_shaped;
        if self.is_wanted(&(from..part.range.end)) {
            for attribute in attributes {
                let from = attribute.start;
                self.statement(attribute, from, Vec::new(), at, depth);
            }
            self.divide(&part, at, depth - 1);
        } else {
            self.leave_whole(at, from);
        }
        self.all[at].end = self.all.len();
        if effect::never_runs(&self.all, at) {
            self.kill(at);
        }
        at
    }

    /// A name, a string, or running text.
    fn text(&mut self, part: &Part<'a>, owner: usize) {
        let (file, range) = (part.file, part.start..part.range.end);
        let is_string = self.format.holds_code() && effect::is_string(part);
        let voice = match is_string {
            true => Voice::Quoted,
            false if part.bare_text().starts_with(b"<!--") => Voice::Comment,
            false => self.voice_at(range.start),
        };
        if part.kind.starts_with("list_marker") || part.kind == "block_continuation" {
            return;
        }
        let is_running = self.format.genre().is_prose() && !part.kind.ends_with("marker")
            || matches!(part.inner, Inner::Text(_, Texture::Prose))
            || part.bare_text().contains(&b'\n');
        match is_running && !self.is_shaped {
            true => self.lines(file, range, owner, voice),
            false => self.words(file, range, owner, voice),
        }
    }

    fn lines(&mut self, file: &'a [u8], range: Range<usize>, owner: usize, voice: Voice) {
        for line in words::lines(file, range) {
            let inner = Inner::Text(Cut::Words, Texture::Prose);
            let part = Part::new(file, line.clone(), "line", Role::Other, inner);
            let at = self.open(part, owner, voice);
            self.all[at].is_line = true;
            match self.is_wanted(&line) {
                true => self.words(file, line, at, voice),
                false => self.leave_whole(at, line.start),
            }
        }
    }

    fn words(&mut self, file: &'a [u8], range: Range<usize>, owner: usize, voice: Voice) {
        let is_plain = voice == Voice::Plain && !self.format.genre().is_prose();
        // Only some quotes let a variable be put in.
        let has_variable = voice == Voice::Quoted
            && (file[range.clone()].windows(2))
                .any(|it| matches!(it, [b'$', b'{' | b'A'..=b'Z' | b'a'..=b'z'] | b"#{"));
        for word in loose_words(&file[range.clone()]) {
            let (text, sign) = match (word.class, word.text) {
                (_, b"\"" | b"`") if has_variable => (word.text, Sign::Keyword),
                (_, b"'") if has_variable => (word.text, Sign::Mark),
                (_, b"'" | b"\"" | b"`") if voice == Voice::Quoted => (&b"\""[..], Sign::Mark),
                (_, b"'" | b"\"" | b"`" | b"\\") => continue,
                (_, [mark]) if is_plain && FORMATTING.contains(mark) => continue,
                (Class::Number, text) => (text, Sign::Value),
                (Class::Name, text) if is_plain => (text, effect::sign_of(text, Sign::Name)),
                (Class::Name, text) => (text, Sign::Name),
                (Class::Operator, text) if is_plain && text != b"=" => (text, Sign::Operator),
                (_, text) => (text, Sign::Mark),
            };
            self.push(owner, text, range.start + word.range.start, sign, voice);
        }
    }

    /// A keyword or a punctuation mark.
    fn mark(&mut self, part: &Part<'a>, whole: &Part<'a>, owner: usize) {
        let text = effect::spelling(part.text(), whole);
        let calls = matches!(whole.inner, Inner::Node(node, format)
            if format.table.is(node, Is::Arguments) || format.table.is(node, Is::Tokens));
        let sign = match text {
            [] | b"\"" | b"'" => return,
            [mark] if FORMATTING.contains(mark) => return,
            b"(" | b")" if !calls => return,
            _ if effect::operates(text, whole) => Sign::Operator,
            [first, ..] if first.is_ascii_alphabetic() => effect::sign_of(text, Sign::Keyword),
            _ => Sign::Mark,
        };
        self.push(owner, text, part.start, sign, Voice::Plain);
    }

    fn open(&mut self, part: Part<'a>, parent: usize, voice: Voice) -> usize {
        let at = self.all.len();
        if let Some(parent) = self.all.get_mut(parent) {
            parent.children.push(at);
        }
        self.all.push(Statement {
            part,
            parent,
            children: Vec::new(),
            end: at + 1,
            tokens: Vec::new(),
            voice,
            is_line: false,
            is_whole: false,
            is_dead: false,
        });
        at
    }

    fn leave_whole(&mut self, at: usize, from: usize) {
        let Statement { part, voice, .. } = &self.all[at];
        let (text, voice) = (&part.file[from..part.range.end], *voice);
        self.all[at].is_whole = true;
        self.push(at, text, from, Sign::Name, voice);
    }

    fn push(&mut self, owner: usize, text: &'a [u8], at: usize, sign: Sign, voice: Voice) {
        let token = Token {
            text,
            at,
            sign,
            voice,
        };
        self.all[owner].tokens.push(token);
    }

    fn kill(&mut self, at: usize) {
        let inside = self.all[at..].iter_mut();
        inside.for_each(|it| it.is_dead = it.voice != Voice::Comment);
    }

    fn is_wanted(&self, range: &Range<usize>) -> bool {
        touches(self.ranges, range)
    }

    fn voice_at(&self, at: usize) -> Voice {
        match touches(&self.remarks, &(at..at + 1)) {
            true => Voice::Comment,
            false => Voice::Plain,
        }
    }
}

fn touches(sorted: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = sorted.get(sorted.partition_point(|it| it.end <= range.start));
    next.is_some_and(|next| next.start < range.end)
}

/// The lines that start a comment, or stand in one that starts a line.
fn remarks(format: &Format, file: &[u8]) -> Vec<Range<usize>> {
    let mut is_open = false;
    let is_remark = |line: &Range<usize>| {
        let text = &file[line.clone()];
        let is_inside = is_open || text.starts_with(b"/* ") || matches!(text, b"/*" | b"/**");
        is_open = is_inside && !text.contains_str("*/");
        is_inside || format.starts_comment(text)
    };
    words::lines(file, 0..file.len())
        .filter(is_remark)
        .collect()
}
