//! Version strings: the one kind of value where the higher of two serves both sides.

use std::cmp::Ordering;
use std::ops::Range;

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Genre;
use umpire_syntax::outline::words::{Class, Word, loose_words, terms};

/// Marks of a build that comes before the release of the same number, earliest first.
const STAGES: [&str; 9] = [
    "dev", "snapshot", "canary", "a", "alpha", "b", "beta", "pre", "rc",
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version {
    /// Without trailing zeros.
    numbers: Vec<u64>,
    /// An index into [`STAGES`], or past its end for a release.
    stage: usize,
    build: Vec<u64>,
}

impl Version {
    pub(crate) fn parse(text: &[u8]) -> Option<Version> {
        let text = text
            .to_str()
            .ok()?
            .trim_start_matches('v')
            .to_ascii_lowercase();
        let (plain, suffix) = text.split_at(
            text.find(|c: char| !c.is_ascii_digit() && c != '.')
                .unwrap_or(text.len()),
        );
        let mut numbers: Vec<u64> = plain
            .trim_end_matches('.')
            .split('.')
            .map(|n| n.parse().ok())
            .collect::<Option<_>>()?;
        if numbers.len() < 2 {
            return None;
        }
        while numbers.pop_if(|last| *last == 0).is_some() {}
        let letters: String = suffix.chars().filter(char::is_ascii_alphabetic).collect();
        let stage = if suffix.is_empty() {
            STAGES.len()
        } else {
            STAGES.iter().position(|stage| *stage == letters)?
        };
        let build = suffix
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|n| n.parse().ok())
            .collect();
        Some(Version {
            numbers,
            stage,
            build,
        })
    }

    /// The first version in `text`.
    pub(crate) fn find(text: &[u8]) -> Option<Version> {
        loose_words(text)
            .filter(|word| word.class == Class::Number)
            .find_map(|word| Version::parse(word.text))
    }
}

/// The side with the higher version, if the texts differ in one version alone and both raised it.
/// `line` is the line that they are on, which tells a version from a decimal or an address.
pub(crate) fn higher(texts: Sides<&[u8]>, line: &[u8], genre: Genre) -> Option<Side> {
    let words = texts.map(|text| loose_words(text).collect::<Vec<Word<'_>>>());
    if words.base.len() != words.target.len() || words.base.len() != words.source.len() {
        return None;
    }
    let same = |one: &Word<'_>, other: &Word<'_>| {
        one.text == other.text
            || [one, other]
                .iter()
                .all(|word| matches!(word.text, b"'" | b"\""))
    };
    let mut differing = (0..words.base.len()).filter(|&at| {
        Side::BOTH
            .iter()
            .any(|&side| !same(&words.base[at], &words[side][at]))
    });
    let (Some(at), None) = (differing.next(), differing.next()) else {
        return None;
    };
    let versions = words
        .each_ref()
        .try_map(|words| Version::parse(words[at].text).ok_or(()))
        .ok()?;
    let lower_line = line.to_ascii_lowercase();
    let is_ceiling = at > 0 && matches!(words.base[at - 1].text, b"<" | b"<=" | b"!=");
    // A bare decimal is a quantity, even among dependencies.
    let is_in_tag = (words.base.get(at + 1)).is_some_and(|it| it.text == b"</");
    let is_asked_for = at > 0 && !matches!(words.base[at - 1].text, b"=" | b":") && !is_in_tag;
    let is_version = genre == Genre::Manifest && is_asked_for
        || lower_line.contains_str("version")
        || words.each_ref().into_array().iter().any(|words| {
            let text = words[at].text;
            text.split_str(".").count() == 3 || text.iter().any(u8::is_ascii_alphabetic)
        });
    if !is_version
        || is_ceiling
        || versions.target <= versions.base
        || versions.source <= versions.base
    {
        return None;
    }
    match versions.target.cmp(&versions.source) {
        Ordering::Less => Some(Side::Source),
        Ordering::Equal => None,
        Ordering::Greater => Some(Side::Target),
    }
}

/// Whether the higher of two raised versions needs no judgement: it is the project's own in its
/// code, or a release that promises to serve whoever asked for the lower. `texts` has the higher first.
pub(crate) fn is_settled(texts: [&[u8]; 2], line: &[u8], is_pin: bool, is_code: bool) -> bool {
    let name = line
        .split(|byte| b"=:".contains(byte))
        .next()
        .and_then(|left| terms(left).last());
    let is_own = name.is_some_and(|name| {
        name.trim_with(|c| c == '_')
            .eq_ignore_ascii_case(b"version")
    });
    let series = texts.map(|text| {
        let numbers = Version::find(text)?.numbers;
        let first = numbers.iter().position(|&number| number > 0)?;
        Some((first, numbers[first]))
    });
    // A build that comes before its release promises nothing.
    let [higher, lower] =
        texts.map(|text| Version::find(text).is_some_and(|it| it.stage == STAGES.len()));
    let is_compatible = series[0].is_some() && series[0] == series[1] && (higher || !lower);
    is_own && is_code || is_compatible && (is_own || is_pin)
}

/// The whole lines that `range` lies on.
pub(crate) fn lines_around<'a>(file: &'a [u8], range: &Range<usize>) -> &'a [u8] {
    let start = file[..range.start].rfind_byte(b'\n').map_or(0, |at| at + 1);
    let end = file[range.end..]
        .find_byte(b'\n')
        .map_or(file.len(), |at| range.end + at);
    &file[start..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn winner(base: &str, target: &str, source: &str) -> Option<Side> {
        higher(
            Sides {
                base,
                target,
                source,
            }
            .map(str::as_bytes),
            base.as_bytes(),
            Genre::Other,
        )
    }

    #[test]
    fn the_higher_of_two_raised_versions_wins() {
        assert_eq!(
            winner("'^1.2.3'", "'^1.10.0'", "'^1.9.1'"),
            Some(Side::Target)
        );
        assert_eq!(
            winner("version 2.0.dev", "version 2.0-rc1", "version 2.0"),
            Some(Side::Source)
        );
    }

    #[test]
    fn other_numbers_and_lowered_versions_have_no_winner() {
        assert_eq!(winner("ratio = 1.5", "ratio = 1.6", "ratio = 1.7"), None);
        assert_eq!(winner("10.0.0.1", "10.0.0.2", "10.0.0.3"), None);
        assert_eq!(winner("1.2.3", "1.2.2", "1.3.0"), None);
        assert_eq!(winner("a<1.2.3", "a<1.3.0", "a<2.0.0"), None);
        assert_eq!(winner("^1.2.3", "~1.2.4", "^1.3.0"), None);
    }
}
