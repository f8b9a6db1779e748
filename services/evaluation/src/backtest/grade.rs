//! How near a proposed file is to the one that was committed.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use serde::Serialize;

/// Files in which indentation is meaning.
const INDENTED: [&str; 4] = [".py", ".pyi", ".yaml", ".yml"];
/// What ends a line or an item of a list.
const ITEM_ENDS: &[u8] = b"\n\\,;(){}[]";

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Grade {
    /// The same tokens, however they are spaced.
    Same,
    /// The same lines and list items, in another order.
    Reordered,
    Differs,
}

pub(super) fn grade(path: &str, proposed: &[u8], committed: &[u8]) -> Grade {
    if proposed == committed {
        return Grade::Same;
    }
    let is_indented = INDENTED.iter().any(|ending| path.ends_with(ending));
    let texts = [proposed, committed].map(|text| match is_indented {
        true => with_visible_indents(text),
        false => text.to_vec(),
    });
    let [one, other] = texts.each_ref().map(|text| tokens(text));
    if one == other {
        Grade::Same
    } else if one.iter().counts() == other.iter().counts() && items(&texts[0]) == items(&texts[1]) {
        Grade::Reordered
    } else {
        Grade::Differs
    }
}

/// Words, and every other byte but white space on its own.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = text.chunk_by(|one, next| in_word(one) && in_word(next));
    runs.filter(|run| !run[0].is_ascii_whitespace()).collect()
}

fn items(text: &[u8]) -> HashMap<Vec<&[u8]>, usize> {
    let items = text.split(|byte| ITEM_ENDS.contains(byte)).map(tokens);
    items.filter(|item| !item.is_empty()).counts()
}

/// Each line's indentation becomes an item of its own.
fn with_visible_indents(text: &[u8]) -> Vec<u8> {
    let lines = text.lines().map(|line| {
        let rest = line.trim_ascii_start();
        match line.len() - rest.len() {
            width if width == 0 || rest.is_empty() => rest.to_vec(),
            width => [format!("indent{width}\n").as_bytes(), rest].concat(),
        }
    });
    bstr::join("\n", lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_is_forgiven_and_order_is_told_from_content() {
        for (path, proposed, committed, expected) in [
            ("a.rs", "f(a,b)\n", "f( a,\r\n  b )", Grade::Same),
            (
                "a.rs",
                "use a;\nuse b;\n",
                "use b;\nuse a;\n",
                Grade::Reordered,
            ),
            ("a.rs", "[a, b]", "[b, a]", Grade::Reordered),
            ("a.rs", "a - b", "b - a", Grade::Differs),
            ("a.rs", "[a, b]", "[a, b,]", Grade::Differs),
            ("a.rs", "ab", "a b", Grade::Differs),
            ("a.rs", "if a {\n  b\n}", "if a {\nb\n}", Grade::Same),
            ("a.py", "if a:\n  b\n  c", "if a:\n  b\nc", Grade::Differs),
            ("a.py", "a\n  \nb", "a\nb\n", Grade::Same),
        ] {
            let found = grade(path, proposed.as_bytes(), committed.as_bytes());
            assert_eq!(found, expected, "{proposed:?} against {committed:?}");
        }
    }
}
