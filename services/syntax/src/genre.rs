//! What a file is for, whatever it is written in.

use bstr::ByteSlice;

use crate::wildcard::has;

const PROSE_ENDINGS: &str = "md markdown mdc mdx rst txt text adoc asciidoc rdoc org";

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
    // AsciiDoc opens a heading with `=`. A line that also ends in one is a table's border.
    let mark = match line.trim_ascii_end() {
        [b'=', .., last] if *last != b'=' => b'=',
        _ => b'#',
    };
    let marks = line.iter().take_while(|&&byte| byte == mark).count();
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
