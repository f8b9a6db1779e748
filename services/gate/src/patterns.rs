//! Lists of globs over a repository's paths.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// A pattern matches at any depth unless it starts with `/`, in any letter case, and covers all
/// that is under a folder that it matches.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    written: Vec<String>,
    globs: GlobSet,
}

#[derive(Debug, thiserror::Error)]
#[error("the pattern {pattern:?} is not a valid glob: {reason}")]
pub struct BadPattern {
    pattern: String,
    reason: String,
}

impl Patterns {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Patterns, BadPattern> {
        let written = Vec::from_iter(patterns.into_iter().map(str::to_owned));
        let mut globs = GlobSetBuilder::new();
        for pattern in &written {
            let glob = GlobBuilder::new(&glob_of(pattern)?)
                .literal_separator(true)
                .build();
            globs.add(glob.map_err(|error| BadPattern::new(pattern, error.kind()))?);
        }
        let last = written.last().map_or("", String::as_str);
        let globs = (globs.build()).map_err(|error| BadPattern::new(last, error.kind()))?;
        Ok(Patterns { written, globs })
    }

    /// A pattern for just this path.
    pub fn exactly(path: &[u8]) -> String {
        let mut pattern = String::new();
        for name in names(path) {
            pattern.push('/');
            pattern += &globset::escape(&name.to_str_lossy());
        }
        // Space at the end of a pattern is dropped, and a pattern cannot hold bytes that are no text.
        let kept = pattern.trim_end().len();
        if kept < pattern.len() {
            pattern.replace_range(kept.., &"?".repeat(pattern.len() - kept));
        }
        pattern.replace(char::REPLACEMENT_CHARACTER, "?*")
    }

    pub fn covers(&self, path: &[u8]) -> bool {
        self.find(path, |prefix| self.globs.is_match(prefix).then_some(0))
            .is_some()
    }

    /// The first pattern that covers the path, as it was written.
    pub fn covering(&self, path: &[u8]) -> Option<&str> {
        self.find(path, |prefix| self.globs.matches(prefix).into_iter().min())
    }

    fn find(&self, path: &[u8], test: impl Fn(&OsStr) -> Option<usize>) -> Option<&str> {
        let lower = path.to_lowercase();
        let mut prefix = Vec::with_capacity(lower.len());
        let found = names(&lower).find_map(|name| {
            if !prefix.is_empty() {
                prefix.push(b'/');
            }
            prefix.extend_from_slice(name);
            test(OsStr::from_bytes(&prefix))
        });
        Some(&self.written[found?])
    }
}

impl BadPattern {
    fn new(pattern: &str, reason: impl ToString) -> BadPattern {
        BadPattern {
            pattern: pattern.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// An inline event's paths are not git's, so any spelling of a path has to match.
fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let names = path.split(|byte| matches!(byte, b'/' | b'\\'));
    names.filter(|name| !matches!(*name, b"" | b"."))
}

fn glob_of(pattern: &str) -> Result<String, BadPattern> {
    // As a path is: `str::to_lowercase` would spell a Greek word's last letter otherwise.
    let lower = String::from_iter(pattern.trim().chars().flat_map(char::to_lowercase));
    let anchored = lower.strip_prefix("./").or(lower.strip_prefix('/'));
    let names = anchored.unwrap_or(&lower).trim_end_matches('/');
    match names.chars().next() {
        None => Err(BadPattern::new(pattern, "it names no path")),
        Some(_) if anchored.is_some() => Ok(names.to_owned()),
        Some('!') => Err(BadPattern::new(
            pattern,
            "a list has no exceptions; the gate's go in the operator's `gate.allow`",
        )),
        Some(_) => Ok(format!("**/{names}")),
    }
}
