//! Files of independent records: gettext's messages, JSON Lines, Jest's snapshots, Java's properties,
//! Apple's strings and sorted tables.

use bstr::ByteSlice;

use crate::loaders;
use crate::profile::Spelling::*;
use crate::profile::{Blocks, Effect, Profile, Reader, Role, Sort, Words, when};

pub(super) static GETTEXT: Profile = Profile {
    name: "gettext",
    files: "*.po *.pot",
    reader: Reader::Lines(Blocks::Paragraphs),
    meanings: &[&[when("block")
        .under("")
        .matching(r#"(?ms)(?:^msgctxt\s+(.*?))?^msgid\s+(.*?)^msg"#)
        .then(RECORD)]],
    ..Profile::PLAIN
};

pub(super) static JSON_LINES: Profile = Profile {
    name: "JSON Lines",
    files: "*.jsonl *.ndjson",
    reader: Reader::Lines(Blocks::Listed),
    loads: loaders::json_lines,
    meanings: &[&[when("block")
        .matching(r#"^\{[^{\[]*?"_?id"\s*:\s*"?([^",}]+)"#)
        .then(RECORD)]],
    ..Profile::PLAIN
};

pub(super) static SNAPSHOTS: Profile = Profile {
    name: "Jest snapshots",
    files: "*.js.snap *.jsx.snap *.ts.snap *.tsx.snap *.mjs.snap *.cjs.snap",
    reader: Reader::Lines(Blocks::From("exports[")),
    meanings: &[&[when("block")
        .matching(r"^exports\[`((?:[^`\\]|\\.)*)`\]")
        .then(RECORD)]],
    ..Profile::PLAIN
};

pub(super) static PROPERTIES: Profile = Profile {
    name: "properties",
    files: "*.properties",
    reader: Reader::Lines(Blocks::Listed),
    words: Words {
        comments: "# !",
        ..Words::NONE
    },
    meanings: &[&[when("block")
        .under("")
        .matching(r"^([^\s#!=:]+)\s*[=:]")
        .then(&[Effect::Plays(Role::Key), Effect::Named(Exact)])]],
    ..Profile::PLAIN
};

pub(super) static STRINGS: Profile = Profile {
    name: "Apple's strings",
    files: "*.strings",
    reader: Reader::Lines(Blocks::Listed),
    words: Words {
        comments: "/* //",
        ..Words::NONE
    },
    meanings: &[&[when("block")
        .under("")
        .matching(r#"^"((?:[^"\\]|\\.)*)"\s*=.*;$"#)
        .then(RECORD)]],
    ..Profile::PLAIN
};

pub(super) static SORTED_TABLE: Profile = Profile {
    name: "sorted table",
    files: "*/.tool-versions",
    disguised: Some(("*.txt *.csv *.tsv *list *.lst", is_sorted_table)),
    reader: Reader::Lines(Blocks::Listed),
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    meanings: &[&[when("block").matching(r"^([^\s#,]+)").then(&[
        Effect::Plays(Role::Key),
        Effect::Named(Exact),
        Effect::Commutes(Sort::Row),
    ])]],
    ..Profile::PLAIN
};

/// Whether all rows have as many fields and are in the order of their first, so that a row's place
/// says nothing of its own. A first row with commas or tabs may name the columns.
fn is_sorted_table(text: &[u8]) -> bool {
    const FEWEST: usize = 3;
    let rows = text
        .lines()
        .filter(|it| !it.trim_ascii().is_empty() && !it.starts_with(b"#"));
    let rows =
        rows.skip(usize::from(text.lines().next().is_some_and(|it| {
            it.find_byteset(",\t").is_some() && it[0] != b'#'
        })));
    let (mut count, mut last) = (0, None);
    for row in rows {
        let marks: &[u8] = if row.contains(&b',') { b"," } else { b" \t" };
        let mut fields = row.trim_ascii_end().split(|it| marks.contains(it));
        let key = fields.next().unwrap_or_default().to_ascii_lowercase();
        let width = fields.filter(|it| marks == b"," || !it.is_empty()).count();
        // A number gives a place, a pattern may cover another, and a full stop ends a sentence.
        let is_key = key
            .first()
            .is_some_and(|it| !it.is_ascii_digit() && !b"-+!".contains(it))
            && key.find_byteset("*? ").is_none()
            && !row.trim_ascii_end().ends_with(b".");
        if !is_key || last.is_some_and(|(before, wide)| before >= key || wide != width) {
            return false;
        }
        (count, last) = (count + 1, Some((key, width)));
    }
    count >= FEWEST
}

const RECORD: &[Effect] = &[Effect::Plays(Role::Declaration), Effect::Named(Exact)];
