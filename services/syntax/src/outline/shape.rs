//! The parts of a file with no grammar, by the shape of its lines: sections under headings, and
//! blocks of lines indented under their first.

use std::ops::Range;

use bstr::ByteSlice;

use super::identity::{number, reading};
use super::part::{Inner, Part, Role};
use super::profile::has;
use super::text::{self, Texture};
use super::words::{self, Class, Word};
use crate::{Limits, ParseError};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const PROSE_ENDINGS: &str = "md markdown mdx rst txt text adoc asciidoc rdoc org";
const CLOSERS: &str = "} ) ] </ end fi done esac";
const CONTROL_WORDS: &str = "if else elseif elif for foreach while switch try catch do case when";

/// What a file's name says about its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Changelog,
    /// Authors, contributors or thanks.
    People,
    Prose,
    /// Sections in square brackets, with keys.
    Settings,
    /// A package's dependencies are in it.
    Manifest,
    Other,
}

impl Genre {
    pub fn of(path: &[u8]) -> Genre {
        let name = path
            .rsplit_str("/")
            .next()
            .unwrap_or(path)
            .to_str_lossy()
            .to_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        let letters: String = stem.chars().filter(char::is_ascii_alphabetic).collect();
        let starts = |list: &str| list.split(' ').any(|start| letters.starts_with(start));
        let is_prose = has(PROSE_ENDINGS, ending) && name != "cmakelists.txt";
        let is_plain = is_prose || ending.is_empty();
        let pins = ending == "txt"
            && (starts("requirements constraints") || path.contains_str("requirements/"));
        if pins
            || has(
                "package.json cargo.toml pyproject.toml setup.py go.mod gemfile composer.json pom.xml",
                &name,
            )
        {
            Genre::Manifest
        } else if is_plain
            && (starts("changelog releasenotes")
                || has("changes news history releases whatsnew", &letters))
        {
            Genre::Changelog
        } else if is_plain
            && has(
                "authors contributors thanks credits acknowledgements acknowledgments",
                &letters,
            )
        {
            Genre::People
        } else if is_prose || has("readme license copying install", &name) {
            Genre::Prose
        } else if has("ini cfg gitmodules", ending) {
            Genre::Settings
        } else {
            Genre::Other
        }
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Genre::Changelog | Genre::People | Genre::Prose)
    }
}

/// The rank of the heading that `line` is, if it is one, given the line after it. Headings of one
/// level have one rank.
pub fn heading(line: &[u8], next: &[u8]) -> Option<u8> {
    let marks = line.iter().take_while(|&&byte| byte == b'#').count();
    let is_rule = |text: &[u8]| matches!(text.trim_ascii_end(), all @ [first, _, _, ..] if b"=-~^*+".contains(first) && all.iter().all(|byte| byte == first));
    if (1..=6).contains(&marks) && line.get(marks) == Some(&b' ') {
        Some(marks as u8)
    } else {
        (is_rule(next)
            && !is_rule(line)
            && line
                .first()
                .is_some_and(|first| !first.is_ascii_whitespace()))
        .then(|| next[0])
    }
}

/// Names an entry by its words, or by the link that it starts with.
pub(super) fn name_entry(part: &mut Part<'_>) {
    let text = part.text().trim_start_with(|c| "-*+ \t".contains(c));
    let link = text
        .starts_with(b"[")
        .then(|| text.find("]("))
        .flatten()
        .and_then(|at| Some(&text[..=at + text[at..].find_byte(b')')?]));
    part.name(reading(text));
    part.key = link.map(reading).or(part.key.take());
}

#[derive(Clone)]
pub(super) struct Shape {
    pub(super) text: Vec<u8>,
    pub(super) limits: Limits,
    genre: Genre,
    /// The first is the whole file.
    blocks: Vec<Block>,
}

#[derive(Clone)]
struct Block {
    /// Its first line; for a section, the heading with its underline.
    head: Range<usize>,
    end: usize,
    level: Level,
    children: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    File,
    Section(u8),
    Indent(usize),
}

impl Shape {
    pub(super) fn new(genre: Genre, text: Vec<u8>, limits: Limits) -> Result<Shape, ParseError> {
        let mut blocks = vec![Block {
            head: 0..0,
            end: text.len(),
            level: Level::File,
            children: Vec::new(),
        }];
        let mut open = vec![0];
        let first = if text.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        };
        let mut lines = text::lines(&text, first..text.len());
        while let Some(mut head) = lines.next() {
            let line = &text[head.clone()];
            let indent = text[..head.start]
                .iter()
                .rev()
                .map_while(|byte| {
                    [(b' ', 1), (b'\t', 8)]
                        .iter()
                        .find(|(space, _)| space == byte)
                })
                .map(|(_, width)| width)
                .sum();
            let next = text[head.end..].lines().nth(1).unwrap_or_default();
            let rank = match genre {
                _ if indent > 0 => None,
                _ if genre.is_prose() => heading(line, next),
                _ => (line.starts_with(b"[") && line.ends_with(b"]")).then_some(1),
            };
            let level = rank.map_or(Level::Indent(indent), Level::Section);
            if rank.is_some_and(|rank| rank > 6) {
                head.end = lines.next().map_or(head.end, |underline| underline.end);
            }
            let closes = !genre.is_prose()
                && CLOSERS.split(' ').any(|closer| {
                    line.strip_prefix(closer.as_bytes()).is_some_and(|rest| {
                        closer == "</" || !rest.first().is_some_and(u8::is_ascii_alphanumeric)
                    })
                });
            let ends_here = |block: &usize| match (blocks[*block].level, level) {
                (Level::Indent(outer), Level::Indent(inner)) => {
                    outer > inner || outer == inner && !closes
                }
                (Level::Indent(_), _) => true,
                (outer, _) => {
                    outer == level
                        || matches!((outer, level), (Level::Section(outer @ ..=6), Level::Section(inner @ ..=6)) if outer > inner)
                }
            };
            open.truncate(open.iter().position(ends_here).unwrap_or(open.len()));
            if open.len() > limits.nesting {
                return Err(ParseError::TooDeep(limits.nesting));
            }
            let index = blocks.len();
            open[1..]
                .iter()
                .for_each(|&block| blocks[block].end = head.end);
            let parent = open[open.len() - 1];
            blocks[parent].children.push(index);
            blocks.push(Block {
                end: head.end,
                head,
                level,
                children: Vec::new(),
            });
            if blocks[parent].level == level {
                open.pop();
            } else {
                open.push(index);
            }
        }
        drop(lines);
        Ok(Shape {
            text,
            limits,
            genre,
            blocks,
        })
    }

    pub(super) fn root(&self) -> Part<'_> {
        Part::new(
            &self.text,
            0..self.text.len(),
            "file",
            Role::Other,
            Inner::Block(self, 0),
        )
    }

    /// The parts of a block that ends at `end`, which is before its separator.
    pub(super) fn parts(&self, index: usize, end: usize) -> Vec<Part<'_>> {
        let block = &self.blocks[index];
        let texture = if self.genre.is_prose() {
            Texture::Prose
        } else {
            Texture::Code
        };
        let head = Part::new(
            &self.text,
            block.head.start..block.head.end.min(end),
            "line",
            Role::Other,
            Inner::Text(text::Cut::Words, texture),
        );
        let children = block.children.iter().map(|&child| {
            let mut part = self.part(child);
            if self.blocks[child].children.is_empty() && block.children.last() != Some(&child) {
                let line = text::line(&self.text, part.range.clone(), texture);
                (part.range, part.separator) = (line.range, line.separator);
            }
            part
        });
        (index > 0)
            .then_some(head)
            .into_iter()
            .chain(children)
            .collect()
    }

    fn part(&self, index: usize) -> Part<'_> {
        let block = &self.blocks[index];
        let head = &self.text[block.head.clone()];
        let mut part = Part::new(
            &self.text,
            block.head.start..block.end,
            "block",
            Role::Other,
            Inner::Block(self, index),
        );
        let is_bullet = matches!(head, [b'-' | b'*' | b'+', b' ' | b'\t', ..]);
        match block.level {
            Level::Section(_) => {
                part.kind = "section";
                part.role = if self.genre == Genre::Settings {
                    Role::Declaration
                } else {
                    Role::Section
                };
                part.name(head.lines().next().map(reading).unwrap_or_default());
                // Doubled brackets open one more element of an array.
                part.names.retain(|name| !name.starts_with("[["));
            }
            _ if self.genre == Genre::People || is_bullet && self.genre.is_prose() => {
                part.kind = "entry";
                part.role = Role::Entry;
                name_entry(&mut part);
            }
            _ if self.genre.is_prose() => {
                if let Some(label) = head
                    .strip_prefix(b".. _")
                    .and_then(|target| target.split_str(":").next())
                {
                    part.role = Role::Key;
                    part.name(reading(label));
                }
            }
            _ if block.children.is_empty() && head.iter().all(|byte| b"}]),;".contains(byte)) => {
                (part.kind, part.role) = ("closer", Role::Token);
            }
            _ => self.identify(&mut part, head),
        }
        part
    }

    fn identify(&self, part: &mut Part<'_>, head: &[u8]) {
        if [&b"#"[..], b"//", b";", b"--", b"<!--"]
            .iter()
            .any(|mark| head.starts_with(mark))
        {
            part.role = Role::Comment;
            return;
        }
        let all: Vec<_> = words::words(head).collect();
        if all.first().is_none_or(|first| {
            first.class == Class::Operator || has(CONTROL_WORDS, &first.text.to_str_lossy())
        }) {
            return;
        }
        // `name @2 :Type;` is how Cap'n Proto gives a tag.
        if let [name, at, tag, ..] = &all[..]
            && at.text == b"@"
            && at.range.start > name.range.end
            && head.ends_with(b";")
        {
            part.role = Role::Member;
            part.name(reading(name.text));
            part.number = tag_of(tag.text);
            return;
        }
        let is_pin = |word: &Word<'_>| {
            let is_release = word.class == Class::Number
                && word.text.starts_with(b"v")
                && head[..word.range.start].ends_with(b" ");
            self.genre == Genre::Manifest
                && (is_release || matches!(word.text, b"==" | b">=" | b"~="))
        };
        let in_path = |word: &Word<'_>| {
            let around = word.range.start.saturating_sub(1)..head.len().min(word.range.end + 1);
            word.text == b":" && head[around].contains_str("::")
        };
        let sign = all.iter().find(|word| {
            matches!(word.text, b"=" | b":" | b"(" | b"{") && !in_path(word)
                || word.text.starts_with(b"=/")
                || is_pin(word)
        });
        let Some(sign) = sign else { return };
        let (left, right) = (
            head[..sign.range.start].trim_ascii(),
            head[sign.range.end..].trim_ascii(),
        );
        let Some(name) = left.fields().last().filter(|name| !name.ends_with(b"+")) else {
            return;
        };
        let is_block = head.ends_with(b"{");
        match sign.text {
            b"(" | b"{" if !is_block => return,
            // One word before a block is as often a command, which may be given twice.
            b"{" if left.fields().count() == 1 => part.key = Some(reading(left)),
            b"(" | b"{" => part.name(reading(left)),
            b":" if left.fields().count() > 1
                || right.starts_with(b"//")
                || name.starts_with(b".") =>
            {
                return;
            }
            _ => part.name(reading(name)),
        }
        part.role = if matches!(self.genre, Genre::Settings | Genre::Manifest) {
            Role::Key
        } else {
            Role::Member
        };
        // `name = 2;` is how protocol buffers and their like give a tag.
        if let Some(value) = right
            .find_byte(b';')
            .and_then(|end| right[..end].split_str("[").next())
        {
            part.number = tag_of(value);
        }
    }
}

fn tag_of(text: &[u8]) -> Option<super::Number> {
    number(text).map(|number| super::Number {
        identifies: true,
        ..number
    })
}
