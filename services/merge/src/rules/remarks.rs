//! Changes to comments, which leave the code as it was.

use bstr::ByteSlice;
use umpire_contracts::Side;
use umpire_syntax::outline::{Part, Role};

use crate::plan::Plan;

/// Whether all that `side` does to a part is to write, reword or remove the comments above it.
pub(super) fn only_rewords(plan: &Plan<'_>, side: Side) -> bool {
    let (Some(old), Some(new)) = (plan.base(), plan.of(side)) else {
        return false;
    };
    let is_prose = |part: &Part| part.role == Role::Comment && !is_directive(part.text());
    let code = |part: &Part| {
        let lead = part
            .lead()
            .iter()
            .filter(|it| !is_prose(it))
            .map(Part::text);
        let own = (!is_prose(part)).then(|| part.bare_text());
        bstr::join("\n", lead.chain(own).chain([part.tail_text()]))
    };
    plan.moved_by.is_none() && code(old) == code(new)
}

/// Whether a line of a comment is a bullet, or is indented under one.
pub(super) fn continues_list(comment: &Part<'_>) -> bool {
    let text = comment.text().trim_start_with(|c| "/#!".contains(c));
    matches!(text, [b' ', b'-' | b'*', b' ', ..] | [b' ', b' ', b' ', ..])
}

/// Whether a comment may be meant for a tool, which any of a word or two may.
pub(crate) fn is_directive(comment: &[u8]) -> bool {
    addresses_a_tool(comment) || matches!(said(comment).fields().take(3).count(), 1 | 2)
}

/// As `@ts-ignore`, `nolint:errcheck` and `go:build` do, and an example that is run as a test.
pub(super) fn addresses_a_tool(comment: &[u8]) -> bool {
    let first = said(comment).fields().next().unwrap_or_default();
    let is_plain_word = first
        .trim_end_with(|c| ",.".contains(c))
        .chars()
        .all(char::is_alphanumeric);
    !is_plain_word && first[0].is_ascii_lowercase()
        || first.starts_with(b"@")
        || first.starts_with(b"```")
}

fn said(comment: &[u8]) -> &[u8] {
    comment.trim_start_with(|c| "/*#! \t".contains(c))
}
