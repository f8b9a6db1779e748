//! The file must not parse worse than its parents.

use std::time::Instant;

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::outline::Outline;
use umpire_syntax::outline::words::words;
use umpire_syntax::{Language, ParseError};

use super::Verdicts;
use crate::drafts::{Draft, Drafts};

/// How many of something a text opens and does not close.
type LeftOpen<'a> = &'a dyn Fn(&[u8]) -> isize;

pub(super) const WORSE: &str = "the file would parse worse than its parents";

pub(super) fn is_worse(drafts: &Drafts, outline: &Outline) -> Result<bool, ParseError> {
    let errors = outline.errors();
    // Each side may bring syntax of its own that the grammar cannot read, such as a macro.
    let inherited = || {
        let [base, target, source] = drafts
            .sides
            .each_ref()
            .map(|it| it.outline.errors())
            .into_array();
        if base > 0 {
            (target + source).saturating_sub(base)
        } else {
            0
        }
    };
    Ok(errors > 0
        && errors > inherited()
        && drafts
            .parents()?
            .iter()
            .all(|parent| errors > parent.errors()))
}

/// The hunks among those `wanted` that break the draft.
pub(super) fn broken_hunks(
    drafts: &Drafts,
    draft: &Draft,
    wanted: impl Fn(usize) -> bool,
) -> Result<Verdicts, ParseError> {
    let count = draft.hunks.len();
    if !is_worse(drafts, &draft.outline)? {
        return Ok(vec![None; count]);
    }
    // Hunks can depend on each other, as an opening and a closing brace do. So a hunk is at fault
    // only if it breaks the file whichever side fills the others.
    let started = Instant::now();
    let is_at_fault = |hunk: usize| {
        let own = &draft.outline.text()[draft.hunks[hunk].clone()];
        for side in Side::BOTH {
            if started.elapsed() > drafts.limits.parse_time {
                return Err(ParseError::TooSlow(drafts.limits.parse_time));
            }
            let filled = drafts.layout.fill(|other| {
                if other == hunk {
                    own
                } else {
                    &drafts.layout.hunks[other][side]
                }
            });
            if count > 1 && !is_worse(drafts, &*drafts.outline(filled.text)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    (0..count)
        .map(|hunk| Ok((wanted(hunk) && is_at_fault(hunk)?).then(|| WORSE.into())))
        .collect()
}

/// For what no grammar checks: where both sides leave as many brackets, tags, code fences or
/// conditionals open, so must an option.
pub(super) fn unbalanced(drafts: &Drafts, sides: &Sides<Vec<u8>>, text: &[u8]) -> Option<String> {
    let language = drafts.sides.target.outline.language();
    let fences = |text: &[u8]| {
        (text
            .lines()
            .filter(|line| line.trim_start().starts_with(b"```"))
            .count()
            % 2) as isize
    };
    let count = |text: &[u8], mark: &str| text.find_iter(mark).count() as isize;
    let conditionals = |text: &[u8]| count(text, "#if") - count(text, "#endif");
    let tags = |text: &[u8]| {
        count(text, "<")
            - 2 * count(text, "</")
            - count(text, "/>")
            - count(text, "<!")
            - count(text, "<?")
    };
    let brackets = |text: &[u8]| {
        words(text)
            .map(|word| {
                isize::from(matches!(word.text, b"{" | b"(" | b"["))
                    - isize::from(matches!(word.text, b"}" | b")" | b"]"))
            })
            .sum()
    };
    let is_markup = || {
        drafts
            .blobs
            .target
            .trim_start_with(|c| c.is_whitespace() || c == '\u{feff}')
            .starts_with(b"<")
    };
    let (what, open): (&str, LeftOpen) = match language {
        _ if drafts.genre().is_prose() => ("code fence", &fences),
        Some(Language::C | Language::Cpp | Language::CSharp) => ("conditional", &conditionals),
        Some(_) => return None,
        None if is_markup() => ("tag", &tags),
        None => ("bracket", &brackets),
    };
    let [base, target, source] = sides.each_ref().map(|text| open(text)).into_array();
    (![target, source, target + source - base].contains(&open(text))
        || target == source && open(text) != target)
        .then(|| format!("it would leave a {what} unmatched"))
}
