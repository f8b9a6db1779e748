//! The log as a Markdown table of seven columns.

use itertools::Itertools;

use crate::Row;
use crate::row::spaced;

const HEADER: &str = "\
| Date | A | B | Tier both read at | The case | What was chosen, and why | Who chose it |
|---|---|---|---|---|---|---|
";

pub fn markdown<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    let lines = rows.into_iter().map(|row| {
        let repo = (row.repo.as_ref()).map_or(String::new(), |repo| format!(" of {repo}"));
        let case = format!("{} (met in {}{repo})", row.case, row.met_in);
        let choice = format!("Chose {}. Why: {}", row.chose, row.why);
        let cells = [
            &row.date, &row.a, &row.b, &row.tier, &case, &choice, &row.by,
        ];
        format!("| {} |\n", cells.map(|text| cell(text)).iter().join(" | "))
    });
    HEADER.to_owned() + &lines.collect::<String>()
}

/// Text that cannot end its cell or become markup.
fn cell(text: &str) -> String {
    let text = spaced(text).chars().collect_vec();
    let mut cell = String::new();
    for (index, &c) in text.iter().enumerate() {
        // An underscore inside a word is never emphasis, and names are full of them.
        let is_word = |at: Option<usize>| {
            at.and_then(|at| text.get(at))
                .is_some_and(|c| c.is_alphanumeric())
        };
        match c {
            '_' if is_word(index.checked_sub(1)) && is_word(Some(index + 1)) => cell.push(c),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' => cell.extend(['\\', c]),
            '<' => cell.push_str("&lt;"),
            '&' => cell.push_str("&amp;"),
            c if c.is_control() => cell.push(char::REPLACEMENT_CHARACTER),
            c => cell.push(c),
        }
    }
    cell
}
