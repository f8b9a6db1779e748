//! When one part takes all that a sibling is for: a wider path, pattern, class or range of numbers.

use bstr::ByteSlice;
use itertools::{EitherOrBoth, Itertools};

use super::number::number;
use super::part::{Inner, Part};
use super::words::{Class, places_of, terms, words};
use crate::profile::{Role, Trait};
use crate::symbols::tuples::{closed, items};
use crate::wildcard;

impl<'a> Part<'a> {
    /// Whether it may hide any sibling, which is quicker to tell than whether it hides one.
    pub fn may_hide(&self) -> bool {
        self.role != Role::Comment
            && (self.text().find_byteset("/*").is_some()
                || self.span().is_some()
                || self.handled().is_some()
                || self.pattern().is_some())
    }

    /// Whether `other` would have no effect after this one.
    pub fn hides(&self, other: &Part<'_>) -> bool {
        let format = match self.inner {
            Inner::Block(shape, _) => &shape.format,
            Inner::Node(_, format) => format,
            _ => return self.covers_path_of(other),
        };
        // Here it is `other` that would undo this one.
        if format.has(Trait::LastFitWins) {
            return other.is_pattern_for(self);
        }
        self.covers_path_of(other)
            || self.spans(other)
            || self.takes_subtype_of(other)
            || self.binds_what(other)
            || (self.role == Role::Case || !format.has(Trait::Code)) && self.has_wildcard_for(other)
    }

    /// What stands before the brackets of a case's pattern or of a function's clause, and the items in them.
    fn pattern(&self) -> Option<(&[u8], Vec<Vec<u8>>)> {
        let is_guessed = matches!(self.inner, Inner::Block(shape, _) if shape.format.is_guessed());
        let line = || self.bare_text().lines().next().filter(|_| is_guessed);
        let text = self.label().or_else(line)?;
        let (head, rest) = text.split_at(text.find_byte(b'(')?);
        let (list, after) = rest.split_at(closed(rest)?);
        let is_open = match words(after).map(|it| it.text).find(|it| *it != b",") {
            Some(next) => wildcard::lists("do ->", next),
            None => !is_guessed,
        };
        Some((head, items(list)?)).filter(|_| is_open)
    }

    /// Whether two patterns differ only where this one has a variable, which takes anything.
    fn binds_what(&self, other: &Part<'_>) -> bool {
        let (Some((head, wide)), Some((other_head, narrow))) = (self.pattern(), other.pattern())
        else {
            return false;
        };
        let is_variable = |it: &[u8]| {
            words(it).count() == 1
                && matches!(it[0], b'_' | b'a'..=b'z')
                && !wildcard::lists("true false nil null", it)
        };
        let pairs = || wide.iter().zip(&narrow);
        head == other_head
            && wide.len() == narrow.len()
            && pairs().all(|(own, other)| own == other || is_variable(own))
            && pairs().any(|(own, other)| is_variable(own) && !is_variable(other))
    }

    /// The types that a handler names on its first line.
    fn handled(&self) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let mut names = terms(self.bare_text().lines().next()?);
        let is_handler = wildcard::lists("catch except rescue", names.next()?);
        is_handler.then(|| names.filter(|it| it[0].is_ascii_uppercase()))
    }

    /// Whether both are handlers, and the file derives the `other`'s class from this one's.
    fn takes_subtype_of(&self, other: &Part<'_>) -> bool {
        let (Some(wide), Some(narrow)) = (self.handled(), other.handled()) else {
            return false;
        };
        let supertypes = |name| {
            let mut heads = places_of(name, self.file);
            let head = heads.find(|it| self.file[..it.start].ends_with(b"class "));
            head.and_then(|it| self.file[it.end..].lines().next())
        };
        let (wide, mut heads) = (wide.collect_vec(), narrow.filter_map(supertypes));
        heads.any(|head| terms(head).any(|it| wide.contains(&it)))
    }

    /// The least and the greatest number of an arm for a range, however its language writes that.
    fn span(&self) -> Option<[i128; 2]> {
        let (low, high) = self.label()?.split_once_str("..")?;
        let high = high.trim_start_with(|it| ".=<".contains(it));
        Some([
            value(low).unwrap_or(i128::MIN),
            value(high).unwrap_or(i128::MAX),
        ])
        .filter(|&it| it != [i128::MIN, i128::MAX])
    }

    fn spans(&self, other: &Part<'_>) -> bool {
        let theirs = other.span().or_else(|| Some([value(other.label()?)?; 2]));
        (self.span().zip(theirs))
            .is_some_and(|(own, other)| own != other && own[0] <= other[0] && other[1] <= own[1])
    }

    fn label(&self) -> Option<&[u8]> {
        let label = self.key.as_ref()?.strip_prefix("case ")?;
        Some(label.trim_start_matches("in").as_bytes())
    }

    /// Whether two cases' labels, or two first lines, differ only where this one has a `*`.
    fn has_wildcard_for(&self, other: &Part<'_>) -> bool {
        let [wide, narrow] = [self, other].map(|it| {
            let label = it.key.as_ref().filter(|_| self.role == Role::Case);
            let line = it.bare_text().lines().next().unwrap_or_default();
            let text = label.map_or(line, String::as_bytes);
            text.to_str_lossy().replace(['"', '\''], "")
        });
        let is_bullet = self.role != Role::Case && wide.starts_with('*');
        self.role != Role::Comment
            && !is_bullet
            && wide != narrow
            && self.names.iter().all(|it| !other.names.contains(it))
            && wildcard::fits(&wide, &narrow)
    }

    /// Whether both start with a pattern for paths, and this one fits all that the `other`'s does.
    fn is_pattern_for(&self, other: &Part<'_>) -> bool {
        let [wide, narrow] = [self, other].map(|it| it.bare_text().fields().next());
        let [wide, narrow] = [wide, narrow].map(|it| it.unwrap_or_default().to_str_lossy());
        let [wide, narrow] = [&wide, &narrow].map(|it| it.trim_matches('/'));
        let covers = |pattern: &str| wildcard::fits(pattern, narrow);
        wide != narrow && (covers(wide) || covers(&format!("{wide}/*")))
    }

    /// Whether both start with a path, as a route does, and the `other`'s lies under this one's. What
    /// takes the first path that fits would then never get past this one.
    fn covers_path_of(&self, other: &Part<'_>) -> bool {
        fn path<'t>(part: &Part<'t>) -> Option<(&'t [u8], &'t [u8])> {
            let line = part.bare_text().lines().next()?;
            let (before, rest) = line.split_at(line.find_byte(b'/')?);
            let before = before.trim_end_with(|it| "'\"`".contains(it));
            let path = &rest[..rest.find_byteset("'\"` ").unwrap_or(rest.len())];
            (part.role != Role::Comment && !before.last().is_some_and(u8::is_ascii_alphanumeric))
                .then(|| (before, path.trim_end_with(|it| "/*:".contains(it))))
        }
        self.has_parameter_for(other)
            || path(self).zip(path(other)).is_some_and(|(wide, narrow)| {
                let rest = narrow.1.strip_prefix(wide.1);
                wide.0 == narrow.0
                    && !wide.1.is_empty()
                    && rest.is_some_and(|it| it.starts_with(b"/"))
            })
    }

    /// Whether both give one call a path, and those differ only where this one has a parameter.
    fn has_parameter_for(&self, other: &Part<'_>) -> bool {
        let (Some((call, wide)), Some((other_call, narrow))) = (self.route(), other.route()) else {
            return false;
        };
        let is_open = |step: &[u8]| matches!(step, [b':' | b'{' | b'<', _, ..]);
        let steps = wide.split_str("/").zip_longest(narrow.split_str("/"));
        let mut steps = steps.map(EitherOrBoth::both);
        call == other_call
            && wide != narrow
            && steps.all(|it| {
                it.is_some_and(|(own, other)| own == other || is_open(own) && !is_open(other))
            })
    }

    /// The first string on its first line of code, without its quotes, and the call before it.
    fn route(&self) -> Option<(&'a [u8], &'a [u8])> {
        let attribute = self.lead.iter().find(|it| it.role != Role::Comment);
        let line = attribute.unwrap_or(self).bare_text().lines().next()?;
        let path = words(line).find(|it| it.class == Class::Quoted)?;
        let call = &line[..path.range.start];
        // Ruby's calls need no brackets.
        (call.ends_with(b"(") || words(call).count() == 1 && call.ends_with(b" "))
            .then(|| (call, &path.text[1..path.text.len() - 1]))
    }
}

fn value(text: &[u8]) -> Option<i128> {
    Some(number(text)?.value.cast_signed())
}
