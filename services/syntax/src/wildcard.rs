//! The patterns with which profiles name files, node kinds and keys.

use memchr::memchr_iter;

/// Whether `text` fits one of `patterns`, which have white space between them.
pub(crate) fn any(patterns: &str, text: &str) -> bool {
    (patterns.split_ascii_whitespace()).any(|pattern| fits(pattern, text))
}

/// In `pattern`, `*` stands for any run of characters.
pub(crate) fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    inside.is_some_and(|inside| {
        let rest =
            (middle.split('*')).try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1));
        rest.is_some()
    })
}

/// Whether `word` is one of `list`, which has white space between them.
pub(crate) fn has(list: &str, word: &str) -> bool {
    lists(list, word.as_bytes())
}

/// As [`has`], for a word of a file.
pub(crate) fn lists(list: &str, word: &[u8]) -> bool {
    let list = list.as_bytes();
    let is_edge = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    // The lists are short, so a searcher would cost more to make than it saves.
    let mut starts = word
        .first()
        .into_iter()
        .flat_map(|&it| memchr_iter(it, list));
    starts.any(|at| {
        is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()) && list[at..].starts_with(word)
    }) && !word.iter().any(u8::is_ascii_whitespace)
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_run() {
        assert!(fits("*.rs", "a.rs") && fits("*param*", "param") && fits("a*b*c*d", "a-b-c-d"));
        assert!(!fits("a*a", "a") && !fits("a*c*b*d", "a-b-c-d") && !fits("a", "ab"));
    }
}
