//! Names a hunk's pair and case, so that the same conflict gets the same words every time.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use umpire_contracts::{Side, Sides};

use crate::row::spaced;

/// The pair of a conflict over a whole file.
const WHOLE_FILE: [&str; 2] = ["changes the file"; 2];
/// The pair of an escalation or a resolution as a whole.
const WHOLE_CHANGE: [&str; 2] = ["the target's change", "the source's change"];

/// The cells that Umpire fills in from a hunk. They hold none of its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Situation {
    /// The target's kind of change.
    pub a: String,
    /// The source's.
    pub b: String,
    pub case: String,
}

/// One run of changed lines.
struct Edit {
    verb: &'static str,
    /// The base's lines that it replaces.
    lines: Range<u32>,
}

impl Situation {
    pub fn of(path: &str, symbol: Option<&str>, sides: Sides<&str>) -> Situation {
        // A conflict over a whole file, such as a deletion, shows no text.
        if sides == Sides::default() {
            let [a, b] = WHOLE_FILE.map(str::to_owned);
            let case = spaced(&format!("{path}, as a whole"));
            return Situation { a, b, case };
        }
        let [target, source] = Side::BOTH.map(|side| edits(sides.base, sides[side]));
        let overlap = (target.iter().cartesian_product(&source)).any(|(one, other)| {
            one.lines.start < other.lines.end && other.lines.start < one.lines.end
        });
        let place = match symbol {
            Some(symbol) => format!("in {}", without_numbers(symbol)),
            None => "at the top level".to_owned(),
        };
        let lines = if overlap { "the same" } else { "neighbouring" };
        Situation {
            a: kind(&target),
            b: kind(&source),
            case: spaced(&format!("{path}, {place}, on {lines} lines")),
        }
    }

    /// A case that is about no one hunk.
    pub(crate) fn whole(case: String) -> Situation {
        let [a, b] = WHOLE_CHANGE.map(str::to_owned);
        Situation { a, b, case }
    }

    /// What the ledger calls an option. One side alone is named by its kind of change where that
    /// tells the two apart, so that the choice reads the same when the sides swap.
    pub fn choice(&self, option: &str) -> String {
        match option {
            "target" if self.a != self.b => format!("the side that {}", self.a),
            "source" if self.a != self.b => format!("the side that {}", self.b),
            other => other.to_owned(),
        }
    }
}

/// Whether a precedent could ever apply to this pair. Precedents decide only hunks.
pub(crate) fn can_recur(a: &str, b: &str) -> bool {
    ![WHOLE_FILE, WHOLE_CHANGE].contains(&[a, b])
}

/// The step at which a hunk's sides tied, given how many of its options no veto struck.
pub fn tier(surviving: usize) -> &'static str {
    match surviving {
        0 => "vetoes: every option was struck",
        _ => "rules: options survived, and syntax proved none",
    }
}

fn edits(base: &str, side: &str) -> Vec<Edit> {
    let input = InternedInput::new(base, side);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let [base, side] = [base, side].map(|text| text.split_inclusive('\n').collect_vec());
    let text = |lines: &[&str], range: &Range<u32>| {
        lines[range.start as usize..range.end as usize].concat()
    };
    let edit = |hunk: imara_diff::Hunk| Edit {
        verb: verb(&text(&base, &hunk.before), &text(&side, &hunk.after)),
        lines: hunk.before,
    };
    diff.hunks().map(edit).collect()
}

fn verb(before: &str, after: &str) -> &'static str {
    let [before, after] = [before, after].map(|text| text.replace(char::is_whitespace, ""));
    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    match () {
        () if before == after => "reformats",
        () if before.is_empty() => "adds",
        () if after.is_empty() => "removes",
        () if without_digits(&before) == without_digits(&after) => "renumbers",
        () => "edits",
    }
}

fn kind(edits: &[Edit]) -> String {
    let mut verbs = (edits.iter().map(|edit| edit.verb).sorted().dedup()).collect_vec();
    if verbs.len() > 1 {
        verbs.retain(|&verb| verb != "reformats");
    }
    match verbs.as_slice() {
        [] => "keeps lines".to_owned(),
        verbs => format!("{} lines", verbs.join(" and ")),
    }
}

/// Each release has a heading of its own, and they are all one place: `Version 2.1` is `Version N`.
fn without_numbers(symbol: &str) -> String {
    let is_number = |word: &str| {
        let word = word.trim_start_matches(['[', '(', 'v']);
        word.starts_with(|c: char| c.is_ascii_digit())
    };
    (symbol.split_whitespace())
        .map(|word| if is_number(word) { "N" } else { word })
        .join(" ")
}
