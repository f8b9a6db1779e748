//! Each side adds an item and raises a count by one. Git takes the two raises for one change, and
//! the merged count is one short.

use std::collections::HashSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};
use umpire_merge::Excerpt;
use umpire_syntax::outline::words::{Class, words};

use super::changed::Changed;
use super::clues::defined;
use super::search::{Checked, finding, first};
use crate::trees::{TreeError, Version};

/// An asserted size, an array's length, or a constant that is named for a count.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = [
        r"(?i:(?:assert|expect|require|should|if )[^\n]*(?:len|size|count))",
        r"(?:\.(?:length|size|count)|\blen\([^)]*\))(?:\(\))?(?:\s*,|\s+should\w*|\s*==+)\s*\d",
        r"\$\{#\w+\[[@*]\]\}",
        r";\s*\d+\]|\[\d+\][\w.*]*\s*=?\s*\{|\barray<[^;]*,\s*\d+>",
        r"\b(?:(?:NUM|N|EXPECTED)_\w+|\w+_COUNT)\b",
        r"\b(?:(?:num|want|expected)[A-Z_]\w*|\w+(?:Count|_count))\s*(?::\s*\w*\s*)?=\s*\d",
    ];
    let pattern = &pattern.join("|");
    let built = RegexBuilder::new(pattern).unicode(false).build();
    built.expect("the pattern is valid")
});

pub(super) fn stale(file: &Changed<'_>, files: &[Changed<'_>]) -> Checked {
    let [base, target, source, merged] = [
        Version::Base,
        Version::Target,
        Version::Source,
        Version::Merged,
    ]
    .map(|it| file.text(it));
    let (Some(base), Some(target), Some(source), Some(merged)) = (base?, target?, source?, merged?)
    else {
        return Ok(None);
    };
    let [base, target, source] = [base, target, source].map(numbered_lines);
    let replaced: HashSet<_> = (base.iter())
        .filter(|line| !target.contains(*line) && !source.contains(*line))
        .map(|line| shape(line))
        .collect();
    let lines = merged
        .lines()
        .take_while(|_| !replaced.is_empty())
        .map(<[u8]>::trim_ascii);
    let alike =
        lines.filter(|line| target.contains(line) && source.contains(line) && !base.contains(line));
    first(
        alike.filter(|line| replaced.contains(&shape(line)) && COUNT.is_match(line)),
        |line| {
            let detail = format!(
                "both sides change the count in {} in {} alike, so it would allow for only one side's items",
                Excerpt::of(line),
                file.shown_path()
            );
            Ok((!counts_one_change(line, files)?).then(|| finding(detail, &[file])))
        },
    )
}

/// Whether something that `line` names has grown or shrunk on both sides, and is in the merge as on one.
fn counts_one_change(line: &[u8], files: &[Changed<'_>]) -> Result<bool, TreeError> {
    let mut is_shared = false;
    for file in files.iter().filter(|file| file.is_changed_by_both()) {
        for name in words(line).filter(|word| word.class == Class::Name) {
            let of = |version| {
                Ok::<_, TreeError>(
                    file.text(version)?
                        .and_then(|text| definition(text, name.text)),
                )
            };
            let Some(merged) = of(Version::Merged)? else {
                continue;
            };
            let sides = [of(Version::Target)?, of(Version::Source)?];
            if !sides.iter().flatten().any(|side| *side == merged) {
                return Ok(false);
            }
            is_shared |= of(Version::Base)?.is_some_and(|base| {
                (sides.iter()).all(|side| side.as_ref().is_some_and(|it| it.len() != base.len()))
            });
        }
    }
    // Sides that differ in no file that both changed have made one change.
    let is_same = |file: &Changed<'_>| matches!((file.text(Version::Target), file.text(Version::Source)), (Ok(one), Ok(other)) if one == other);
    Ok(is_shared
        || files
            .iter()
            .filter(|file| file.is_changed_by_both())
            .all(is_same))
}

/// The words of the first line that seems to define `name`, and of the lines indented under it.
fn definition<'a>(text: &'a [u8], name: &[u8]) -> Option<Vec<&'a [u8]>> {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let is_import = |line: &[u8]| line.contains_str("import ") || line.starts_with(b"use ");
    let mut lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
    let head = lines.find(|line| {
        line.contains_str(name) && !is_import(line) && defined(line).contains(&name)
    })?;
    let body = lines.take_while(|line| indent(line) > indent(head));
    Some(
        std::iter::once(head)
            .chain(body)
            .flat_map(words)
            .map(|word| word.text)
            .collect(),
    )
}

fn numbered_lines(text: &[u8]) -> HashSet<&[u8]> {
    let lines = text
        .lines()
        .filter(|line| line.iter().any(u8::is_ascii_digit));
    lines.map(<[u8]>::trim_ascii).collect()
}

fn shape(line: &[u8]) -> Vec<u8> {
    line.iter()
        .copied()
        .filter(|byte| !byte.is_ascii_digit())
        .collect()
}
