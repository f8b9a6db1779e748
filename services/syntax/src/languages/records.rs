//! Files of independent records: gettext's messages, JSON Lines, Jest's snapshots , Java's properties and
//! Apple's strings.

use bstr::ByteSlice;

use crate::profile::Spelling::*;
use crate::profile::{Blocks, Effect, Profile, Reader, Role, Words, when};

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
    loads: Some(|text| {
        let mut lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
        lines.all(|line| serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok())
    }),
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

const RECORD: &[Effect] = &[Effect::Plays(Role::Declaration), Effect::Named(Exact)];
