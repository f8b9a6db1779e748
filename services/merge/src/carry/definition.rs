//! A definition as whole lines, how its copy in another file is known, and how an edit is made there.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::words::{Class, loose_words};
use umpire_syntax::outline::{Outline, Part, Role};
use umpire_syntax::sketch::indent;
use umpire_syntax::{Format, Limits, ParseError};

use crate::line_diff::changes;

/// Whole lines of the base, and what one side put in their place.
#[derive(Clone)]
pub(super) struct Edit {
    pub(super) old: Range<usize>,
    pub(super) removed: Vec<u8>,
    pub(super) added: Vec<u8>,
}

pub(super) struct Definition {
    pub(super) name: String,
    /// The keys of the definitions around it, outermost first.
    pub(super) scope: Vec<String>,
    pub(super) lines: Range<usize>,
    pub(super) text: Vec<u8>,
    key: String,
    indent: Vec<u8>,
    /// Where its first line starts, after any comment or attribute.
    head: usize,
}

impl Edit {
    /// A range that is never empty, for finding what is around the edit.
    pub(super) fn reach(&self) -> Range<usize> {
        self.old.start.saturating_sub(1)..self.old.end + 1
    }

    pub(super) fn is_blank(&self) -> bool {
        self.removed.trim_ascii().is_empty() && self.added.trim_ascii().is_empty()
    }
}

impl Definition {
    /// Those that reach into `places`, which are sorted, at any depth.
    pub(super) fn around(outline: &Outline, places: &[Range<usize>]) -> Vec<Definition> {
        let mut found = Vec::new();
        outline.visit(places, |scope, parts| {
            let reaches = |part: &&Part| {
                (places.iter()).any(|it| it.start < part.range.end && part.range.start < it.end)
            };
            let parts = parts.iter().filter(reaches);
            found.extend(parts.filter_map(|part| Definition::of(part, scope)));
        });
        // A part is met with its comments, and then without.
        let place = |it: &Definition| (it.head, it.key.clone());
        found.into_iter().unique_by(place).collect()
    }

    fn of(part: &Part<'_>, scope: &[String]) -> Option<Definition> {
        let is_local = matches!(part.role, Role::Local | Role::Import | Role::Member);
        let key = part.key.clone().filter(|_| !is_local)?;
        let (file, indent) = (part.file(), part.indent()?);
        let last = part.range.start + file[part.range.start..part.end()].trim_ascii_end().len();
        let rest = file[last..]
            .lines_with_terminator()
            .next()
            .unwrap_or_default();
        let lines = part.range.start - indent.len()..last + rest.len();
        let head = part.range.end - part.bare_text().len();
        rest.trim_ascii().is_empty().then(|| Definition {
            name: part.names.first().unwrap_or(&key).clone(),
            scope: scope.to_vec(),
            text: file[lines.clone()].to_vec(),
            lines,
            key,
            indent: indent.to_vec(),
            head: file[..head].rfind_byte(b'\n').map_or(0, |at| at + 1),
        })
    }

    /// Lines that are added at its end belong to it only if they are indented under it.
    pub(super) fn holds(&self, edit: &Edit) -> bool {
        let Range { start, end } = self.lines;
        let is_under = |line: &[u8]| {
            let rest = line.strip_prefix(&self.indent[..]);
            line.trim_ascii().is_empty()
                || rest.is_some_and(|it| it.starts_with(b" ") || it.starts_with(b"\t"))
        };
        match edit.old.is_empty() {
            true if edit.old.start == end => !edit.is_blank() && edit.added.lines().all(is_under),
            true => start < edit.old.start && edit.old.start < end,
            false => start <= edit.old.start && edit.old.end <= end,
        }
    }

    /// Whether a later version of `base` still has the line that names it.
    pub(super) fn keeps_head(&self, [base, text]: [&[u8]; 2]) -> bool {
        let head = base[self.head..].lines().next().unwrap_or_default();
        let count = |text: &[u8]| text.find_iter(head).count();
        head.contains_str(&self.name) && count(text) >= count(base)
    }

    /// Whether a later version of its file still has the definition, however it was changed.
    pub(super) fn stays(
        &self,
        path: &[u8],
        text: &[u8],
        limits: Limits,
    ) -> Result<bool, ParseError> {
        let word = self.word().unwrap_or(b"\n");
        let places = text.find_iter(word).map(|at| at..at + word.len());
        let found = self.namesakes(path, text, &places.collect_vec(), limits)?;
        Ok(found.iter().any(|it| it.scope == self.scope))
    }

    /// The definitions in a file that have its name and at least half of its lines.
    pub(super) fn copies(
        &self,
        path: &[u8],
        text: &[u8],
        limits: Limits,
    ) -> Result<Vec<Definition>, ParseError> {
        if self
            .word()
            .is_some_and(|it| self.text.contains_str(it) && !text.contains_str(it))
        {
            return Ok(Vec::new());
        }
        let own: HashSet<_> = telling_lines(&self.text).map(|(_, line)| line).collect();
        let has_half = |text: &[u8]| {
            let lines = telling_lines(text).map(|(_, line)| line);
            2 * lines.filter(|line| own.contains(line)).unique().count() >= own.len().max(1)
        };
        if !has_half(text) {
            return Ok(Vec::new());
        }
        let places = telling_lines(text).filter(|(_, line)| own.contains(line));
        let mut found = self.namesakes(path, text, &places.map(|it| it.0).collect_vec(), limits)?;
        found.retain(|copy| has_half(&copy.text));
        Ok(found)
    }

    /// Whether it is a definition in its own right. A lone key or field, such as a manifest's
    /// `version`, is like many others by chance.
    pub(super) fn can_move(&self, is_code: bool) -> bool {
        is_code && self.scope.is_empty() || telling_lines(&self.text).count() > 1
    }

    /// The longest word of its name, which every namesake has.
    fn word(&self) -> Option<&[u8]> {
        let words = loose_words(self.name.as_bytes()).filter(|it| it.class == Class::Name);
        words.map(|it| it.text).max_by_key(|it| it.len())
    }

    fn namesakes(
        &self,
        path: &[u8],
        text: &[u8],
        places: &[Range<usize>],
        limits: Limits,
    ) -> Result<Vec<Definition>, ParseError> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let outline = Outline::around(Format::of(path, text), text.into(), places, limits)?;
        let mut found = Definition::around(&outline, places);
        found.retain(|it| it.key == self.key);
        Ok(found)
    }

    /// The copy with the edits made in it. Nothing if the move changed a line that they need.
    pub(super) fn edited_as(&self, copy: &Definition, edits: &[Edit]) -> Option<Vec<u8>> {
        let own = self.placed_as(copy, &self.text);
        let (own, there) = (lines(&own), lines(&copy.text));
        let moved = changes(&bare(&own), &bare(&there));
        let number = |at: usize| lines(&self.text[..at - self.lines.start]).len();
        let (mut text, mut done) = (Vec::new(), 0);
        for edit in edits {
            let (start, end) = (number(edit.old.start), number(edit.old.end));
            let mut shift = 0;
            for change in &moved {
                let Range {
                    start: from,
                    end: to,
                } = change.old;
                // Next to lines that came or went, nothing tells where the edit belongs.
                let margin = usize::from(change.old.len() != change.new.len());
                if to + margin <= start {
                    shift += change.new.len() as isize - change.old.len() as isize;
                } else if from < end + margin {
                    return None;
                }
            }
            text.extend(there.get(done..start.checked_add_signed(shift)?)?.concat());
            if text.last().is_some_and(|&byte| byte != b'\n') {
                return None;
            }
            text.extend(self.placed_as(copy, &edit.added));
            done = end.checked_add_signed(shift)?;
        }
        text.extend(there.get(done..)?.concat());
        if copy.text.ends_with(b"\n") && text.last().is_some_and(|&byte| byte != b'\n') {
            text.extend(copy.line_end());
        }
        Some(text)
    }

    /// What keeps the move from being a plain one, or the edits from being local.
    pub(super) fn doubt(
        &self,
        copy: &Definition,
        edits: &[Edit],
        format: &Format,
    ) -> Option<&'static str> {
        let is_alike = |(own, there): (&[u8], &[u8])| {
            // A move often has to change who may use a definition.
            let [one, other] = [own, there].map(|line| {
                let words = loose_words(line).map(|word| word.text);
                words.skip_while(|word| format.is_visibility(word))
            });
            indent(own) == indent(there) && one.eq(other)
        };
        let (own, there) = (lines(&self.text), lines(&copy.text));
        let is_same = own.len() == there.len()
            && (bare(&own).into_iter().zip(bare(&there))).all(|it| it.0 == it.1 || is_alike(it));
        if self.scope != copy.scope {
            Some("it is now inside something else")
        } else if !is_same {
            Some("it was changed as well as moved")
        } else if edits.iter().any(|edit| edit.old.contains(&self.head)) {
            Some("the edit changes its name or signature")
        } else {
            None
        }
    }

    /// Lines of this definition, indented and ended as the copy's are.
    fn placed_as(&self, copy: &Definition, text: &[u8]) -> Vec<u8> {
        let mut placed = Vec::new();
        for (line, whole) in text.lines().zip(text.lines_with_terminator()) {
            match line.strip_prefix(&self.indent[..]) {
                Some(rest) if !line.is_empty() => placed.extend(copy.indent.iter().chain(rest)),
                _ => placed.extend(line),
            }
            if whole.ends_with(b"\n") {
                placed.extend(copy.line_end());
            }
        }
        placed
    }

    fn line_end(&self) -> &'static [u8] {
        match self.text.contains_str("\r\n") {
            true => b"\r\n",
            false => b"\n",
        }
    }
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.lines_with_terminator().collect()
}

/// Without their ends, which the last line of a file may lack.
fn bare<'a>(lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let bare = lines.iter().map(|line| line.lines().next());
    bare.map(Option::unwrap_or_default).collect()
}

/// The lines that have more than punctuation, each with its place, and without its indentation.
fn telling_lines(text: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    let placed = text.lines_with_terminator().scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line.trim_ascii()))
    });
    placed.filter(|(_, line)| {
        line.iter()
            .any(|it| it.is_ascii_alphanumeric() || !it.is_ascii())
    })
}
