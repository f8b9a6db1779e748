//! The confidence bar: a model that cannot say in one specific sentence why two changes fit has
//! not shown that they do.

use std::collections::HashSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use umpire_contracts::Side;
use umpire_model::Prompt;

use super::question::Question;
use super::show;

const FEWEST_WORDS: usize = 5;
/// In characters.
const LONGEST: usize = 600;

/// Words that could be said of any merge.
static GENERIC: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("generic_words.txt")
        .split_whitespace()
        .collect()
});

/// All that there is to name in a change that holds no name.
const LAYOUT: [&str; 14] = [
    "blank",
    "brace",
    "bracket",
    "comma",
    "empty",
    "format",
    "indent",
    "newline",
    "parenthes",
    "quot",
    "reformat",
    "semicolon",
    "spac",
    "whitespace",
];

static QUOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"`+([^`]+)`+|"([^"]+)"|“([^”]+)”|\B'([^']+)'\B"#));
/// The last word of a sentence, and the first two letters of the next.
static SENTENCE_BREAK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([\w.]*[^.\s])[.!?] \p{Lu}[\p{Ll} ]"));
const ABBREVIATIONS: [&str; 7] = ["cf", "e.g", "etc", "i.e", "inc", "jr", "vs"];
/// The words within an identifier.
static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Lu}?\p{Ll}{3,}|\p{Lu}{4,}"));

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Weakness {
    #[error("is missing")]
    Missing,
    #[error("is not one sentence")]
    NotOneSentence,
    #[error("only repeats the prompt")]
    Echo,
    #[error("names nothing that a side changed")]
    Generic,
}

/// The reason on one line, of bounded length, with nothing that a terminal would obey.
pub(super) fn tidy(reason: &str) -> Result<String, Weakness> {
    let words = reason.split(|c: char| c.is_whitespace() || show::is_hidden(c));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return Err(Weakness::Missing);
    }
    Ok(show::cut(words.join(" ").as_bytes(), LONGEST))
}

/// The tidied reason, if it is good enough to accept a hunk on.
pub(super) fn check(
    reason: &str,
    question: Question<'_>,
    prompt: &Prompt,
) -> Result<String, Weakness> {
    let reason = tidy(reason)?;
    if !is_one_sentence(&reason) {
        return Err(Weakness::NotOneSentence);
    }
    if is_echo(&reason, prompt) {
        return Err(Weakness::Echo);
    }
    if !is_specific(
        &reason,
        &question.path.to_str_lossy(),
        &changed_text(question),
    ) {
        return Err(Weakness::Generic);
    }
    Ok(reason)
}

/// Whether a term from a file is particular enough to tie two places together.
pub(super) fn is_name(term: &[u8]) -> bool {
    let term = term.to_str_lossy();
    term.len() > 3 && !is_generic(&term.to_lowercase())
}

fn is_one_sentence(reason: &str) -> bool {
    let unquoted = QUOTE.replace_all(reason, "quote");
    let has_break = SENTENCE_BREAK.captures_iter(&unquoted).any(|found| {
        let last = found[1].to_lowercase();
        let is_initial = last.len() == 1 && found[1] != last;
        !is_initial && !ABBREVIATIONS.contains(&last.as_str())
    });
    let words = reason.split(' ').count();
    !has_break && words >= FEWEST_WORDS && reason.chars().count() <= LONGEST
}

/// An honest reason may quote the hunk at length, but it puts words of its own around the quotes.
fn is_echo(reason: &str, prompt: &Prompt) -> bool {
    let said = words(reason);
    let from_instructions = copied(&said, &words(&prompt.system), 5);
    let from_question = copied(&said, &words(&prompt.user), 3);
    from_instructions * 3 >= said.len() * 2 || said.len() - from_question < 2
}

/// How many of the `said` words lie in a run of `length` words that `original` has too.
fn copied(said: &[String], original: &[String], length: usize) -> usize {
    let runs: HashSet<&[String]> = original.windows(length).collect();
    let places = said.windows(length).enumerate();
    let places = places.filter(|(_, run)| runs.contains(run));
    let covered: HashSet<usize> = places.flat_map(|(at, _)| at..at + length).collect();
    covered.len()
}

fn is_specific(reason: &str, path: &str, changed: &str) -> bool {
    // Naming the file takes no look at the change.
    let file = path.rsplit('/').next().unwrap_or(path);
    let names = [path, file].into_iter();
    let names = names.filter(|name| name.contains(['.', '/']) && !changed.contains(name));
    let reason = names.fold(reason.to_owned(), |reason, name| reason.replace(name, ""));

    let whole = words(changed);
    let parts = PART.find_iter(changed).map(|it| it.as_str().to_lowercase());
    let mut named: HashSet<String> = whole.iter().cloned().chain(parts).collect();
    named.retain(|word| !is_generic(word));
    let said = words(&reason);
    let is_named = |word: &String| {
        let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
        named.contains(word) || singular.is_some_and(|stem| named.contains(stem))
    };
    // In quotes, or in a row, even common words name something.
    let is_quoted = QUOTE.captures_iter(&reason).any(|quote| {
        let text = quote.extract::<1>().1[0].trim();
        let is_word = text.chars().all(|c| c.is_ascii_alphanumeric());
        match is_word {
            true => whole.contains(&text.to_lowercase()),
            false => changed.contains(text),
        }
    });
    let is_of_layout = |word: &String| LAYOUT.iter().any(|stem| word.starts_with(stem));
    let has_only_common_words =
        named.is_empty() && (said.iter().any(is_of_layout) || copied(&said, &whole, 2) > 0);
    said.iter().any(is_named) || is_quoted || has_only_common_words
}

/// The lines that either side adds or removes.
fn changed_text(question: Question<'_>) -> String {
    let sides = &question.hunk.sides;
    let edits = Side::BOTH.map(|side| show::edits(&sides.base, &sides[side]));
    let edits = edits.into_iter().flatten();
    let lines = edits.flat_map(|edit| edit.removed.into_iter().chain(edit.added));
    bstr::join("\n", lines).to_str_lossy().into_owned()
}

fn is_generic(word: &str) -> bool {
    let mut stems = ["", "s", "es", "d", "ed", "ing"].into_iter();
    let is_listed = |stem: &str| GENERIC.contains(stem);
    stems.any(|ending| match word.strip_suffix(ending) {
        Some(stem) if ending == "ing" => is_listed(stem) || is_listed(&format!("{stem}e")),
        Some(stem) => (ending.is_empty() || stem.len() > 2) && is_listed(stem),
        None => false,
    })
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
