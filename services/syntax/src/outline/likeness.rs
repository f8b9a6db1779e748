//! Whether two parts differ in nothing but formatting.

use bstr::ByteSlice;

use super::part::{Cut, Inner, Part, Texture};
use crate::profile::{Is, Role, Trait};

impl<'a> Part<'a> {
    /// Whether the two differ in nothing but formatting.
    pub fn is_like(&self, other: &Part<'_>) -> bool {
        // No formatting changes a letter or a digit, and this is far quicker than the walk below.
        let [one, two] = [self, other].map(|part| {
            part.text()
                .iter()
                .filter(|byte| byte.is_ascii_alphanumeric())
        });
        if !one.eq(two) {
            return false;
        }
        let mut pending = vec![(self.clone(), other.clone())];
        while let Some((one, other)) = pending.pop() {
            if one.kind != other.kind {
                return false;
            }
            if one.text() == other.text() {
                continue;
            }
            let (ones, others) = if one.has_lead() || other.has_lead() {
                (one.unwrapped(), other.unwrapped())
            } else if one.is_nested() && other.is_nested() {
                (one.significant_parts(), other.significant_parts())
            } else if one.reads_as(&other) {
                continue;
            } else {
                return false;
            };
            let trims = |(one, other): (&Part, &Part)| {
                same_words(one.tail_text(), other.tail_text())
                    && (ones.len() > 1 && one.is_listed()
                        || one.separator.is_some() == other.separator.is_some())
            };
            if ones.len() != others.len() || !ones.iter().zip(&others).all(trims) {
                return false;
            }
            if one.flows()
                && spaces(&ones)
                    .zip(spaces(&others))
                    .any(|pair| matches!(pair, (Some(one), Some(other)) if one != other))
            {
                return false;
            }
            pending.extend(ones.into_iter().zip(others));
        }
        true
    }

    /// Whether a comma after it could be left out or put in with no change of meaning. The parent
    /// decides for the last element only; between two elements the grammar demands one.
    fn is_listed(&self) -> bool {
        let after = self.file[self.end()..].trim_ascii_start();
        // In Python `table[key,]` looks up a tuple.
        !(after.starts_with(b"]")
            && self.file[..self.range.start]
                .trim_ascii_end()
                .ends_with(b"["))
    }

    fn flows(&self) -> bool {
        matches!(self.inner, Inner::Node(node, format) if format.table.is(node, Is::Flow))
    }

    fn significant_parts(&self) -> Vec<Part<'a>> {
        let mut parts = self.parts();
        if let Inner::Node(node, format) = self.inner
            && format.has(Trait::LooseSemicolons)
            && !format.table.is(node, Is::Empty)
        {
            parts.pop_if(|last| last.kind == ";" && last.tail.is_none());
        }
        parts
    }

    fn reads_as(&self, other: &Part<'_>) -> bool {
        match self.inner {
            Inner::Text(_, Texture::Prose) => {
                same_words(self.text(), other.text())
                    && (self.role == Role::Comment
                        || hard_breaks(self.text()).eq(hard_breaks(other.text())))
            }
            Inner::Text(Cut::Quoted, _) => {
                unquoted(self.text()).is_some_and(|inside| Some(inside) == unquoted(other.text()))
            }
            _ => self.text().lines().eq(other.text().lines()),
        }
    }
}

/// For each two neighbours on one line, whether there is a space between them. Formatters break
/// lines, but do not put a space into running text or take one out.
fn spaces(parts: &[Part<'_>]) -> impl Iterator<Item = Option<bool>> {
    parts.windows(2).map(|pair| {
        let space = &pair[0].file[pair[0].end()..pair[1].range.start];
        (!space.contains(&b'\n')).then_some(!space.is_empty())
    })
}

fn same_words(one: &[u8], other: &[u8]) -> bool {
    one.fields().eq(other.fields())
}

/// What is between the quotes, if either kind of quote would give the same string.
fn unquoted(text: &[u8]) -> Option<&[u8]> {
    let [b'"' | b'\'', inside @ .., _] = text else {
        return None;
    };
    inside.find_byteset(b"\"'").is_none().then_some(inside)
}

/// The last word of each line that ends in two spaces, which a reader sees as a break.
fn hard_breaks(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let broken = text.lines().filter(|line| line.ends_with(b"  "));
    broken.filter_map(|line| line.fields().last())
}
