//! How the common frameworks number their migrations, and projects their records.

use bstr::{BStr, ByteSlice};
use itertools::Itertools;

const SEPARATORS: [char; 3] = ['_', '-', '.'];

/// What migrations are written in. Guides and test data sit in folders of the same names.
const EXTENSIONS: &[&str] = &[
    "cjs", "clj", "cql", "cs", "cypher", "edn", "exs", "go", "groovy", "java", "js", "kt", "mjs",
    "php", "py", "rb", "rs", "scala", "sh", "sql", "sqm", "surql", "swift", "ts",
];

/// Words that mark one part of a migration, as in `0002_add_coupon_down.sql`.
const PARTS: &[&str] = &["up", "down", "do", "undo", "rollback", "revert", "test"];

/// The number of `name` in `folder`, if it is a migration: `path` itself, or a folder above it.
pub(super) fn number(folder: &BStr, name: &BStr, path: &BStr) -> Option<String> {
    let name = name.to_str().ok()?;
    let (_, extension) = path.rsplit_once_str(".")?;
    if !name.contains(|c: char| c.is_ascii_digit())
        || !(EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    {
        return None;
    }
    if let Some(version) = flyway_version(name) {
        return Some(version);
    }
    let has_direction = name.ends_with(".up.sql") || name.ends_with(".down.sql");
    if !has_direction && !holds_migrations(folder) {
        return None;
    }
    let name = name.strip_prefix(['v', 'V', 'm']).unwrap_or(name);
    let mut groups = name.split(SEPARATORS).take_while(is_number).collect_vec();
    // A padded counter ends at the first plain number, which is part of the title: 0002_404_page.
    if groups.first()?.starts_with('0') {
        let padded = groups.iter().take_while(|group| group.starts_with('0'));
        groups.truncate(padded.count());
    }
    // Frameworks that name migrations by the day tell them apart by their titles.
    (has_direction || !is_day(&groups)).then(|| dotted(&groups))
}

/// The number of `name` in `folder`, if it is a decision record or a proposal.
pub(super) fn record_number(folder: &BStr, name: &BStr) -> Option<String> {
    const SERIES: &[&str] = &["adr", "decision", "rfc", "proposal", "kep", "pep"];
    let (folder, name) = (
        folder.rsplit_str("/").next()?.to_str().ok()?,
        name.to_str().ok()?,
    );
    let is_series = |word: &str| SERIES.contains(&word.to_lowercase().trim_end_matches('s'));
    let mut words = name.split(SEPARATORS).peekable();
    let is_named =
        words.next_if(|word| is_series(word)).is_some() || folder.split(SEPARATORS).any(is_series);
    let groups = words.take_while(is_number).collect_vec();
    // A padded counter, as against a date or the number of an issue.
    let counter = groups.first().filter(|first| {
        is_named && first.starts_with('0') && first.chars().any(|digit| digit != '0')
    })?;
    Some(dotted(&[counter]))
}

/// What the files of one migration share: the name less its number, direction and extensions.
pub(super) fn title(name: &BStr) -> String {
    let name = name.to_str_lossy().to_lowercase();
    let name = name.strip_prefix(['v', 'm']).unwrap_or(&name);
    let words = name
        .split('.')
        .map(|piece| {
            let words = piece.split(SEPARATORS).filter(|word| !word.is_empty());
            words.skip_while(is_number).collect_vec()
        })
        .find(|words| !words.iter().all(|word| PARTS.contains(word)))
        .unwrap_or_default();
    words.iter().filter(|word| !PARTS.contains(word)).join("_")
}

/// Flyway reads `V2_1__a.sql` and `V02.1.0__b.sql` as one version.
fn flyway_version(name: &str) -> Option<String> {
    let (version, _) = name.strip_prefix('V')?.split_once("__")?;
    let mut groups = version.split(['_', '.']).collect_vec();
    while matches!(groups[..], [_, .., last] if last.bytes().all(|byte| byte == b'0')) {
        groups.pop();
    }
    groups.iter().all(is_number).then(|| dotted(&groups))
}

/// The folder's own name counts, and its parent's, for `migrations/postgres`.
fn holds_migrations(folder: &BStr) -> bool {
    folder.rsplit_str("/").take(2).any(|name| {
        let name = name.to_ascii_lowercase();
        name.ends_with(b"migrations") || matches!(&name[..], b"migration" | b"migrate" | b"drizzle")
    })
}

/// Whether the digits are `yyyymmdd`, alone or with Laravel's blank time of day.
fn is_day(groups: &[&str]) -> bool {
    let digits = groups.concat();
    let day = match groups {
        [_, _, _, "000000"] => &digits[..digits.len() - 6],
        _ => &digits,
    };
    day.len() == 8 && day.starts_with("20")
}

fn is_number(text: &&str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn dotted(groups: &[&str]) -> String {
    let mut trimmed = groups
        .iter()
        .map(|group| match group.trim_start_matches('0') {
            "" => "0",
            digits => digits,
        });
    trimmed.join(".")
}
