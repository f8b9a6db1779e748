//! Answers to a model's requests for more of the merge.

use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::Side;

use super::reader::{Reader, name};
use super::{definitions, lines};
use crate::ask::show;
use crate::steps::generated;
use crate::trees::Version;

const FORMS: &str = "that is none of `file VERSION PATH[:FROM-TO]`, `definition VERSION PATH:NAME`, `folder VERSION PATH`, `diff SIDE PATH` and `search VERSION TEXT`";
const MOST_MATCHES: usize = 40;
const MOST_IN_A_FILE: usize = 6;
const MOST_SEARCHED: usize = 128 << 20;

/// The request as a heading, and its answer.
pub(super) fn answer(reader: &Reader, request: &str) -> String {
    let answer = look_up(reader, request).unwrap_or_else(|why| format!("[{why}]\n"));
    let answer = if answer.is_empty() {
        "[nothing]\n"
    } else {
        &answer
    };
    format!("### {}\n{answer}", reader.remark(request))
}

fn look_up(reader: &Reader, request: &str) -> Result<String, String> {
    let (what, version, rest) = request.splitn(3, ' ').collect_tuple().ok_or(FORMS)?;
    let (version, side) = match version {
        "base" => (Version::Base, None),
        "target" => (Version::Target, Some(Side::Target)),
        "source" => (Version::Source, Some(Side::Source)),
        "merged" => (Version::Merged, None),
        _ => return Err("a version is base, target, source or merged".into()),
    };
    let rest = rest.trim();
    let shown = |path: &str| {
        reader
            .shown(version, path.into())
            .map_err(|why| why.to_string())
    };
    match (what, side) {
        ("folder", _) => Ok(folder(reader, version, rest)),
        ("file", _) => {
            let range = rest.rsplit_once(':').and_then(|(path, range)| {
                let (from, to) = range.split_once('-')?;
                Some((
                    path,
                    from.parse::<usize>().ok()?.saturating_sub(1)..to.parse().ok()?,
                ))
            });
            let (path, range) = range.unwrap_or((rest, 0..usize::MAX));
            Ok(lines::excerpt(&shown(path)?, range))
        }
        ("definition", _) => {
            let (path, wanted) = rest.split_once(':').ok_or(FORMS)?;
            let text = shown(path)?;
            let found = definitions::of(path.as_bytes(), &text).into_iter();
            let is_wanted = |name: &str| {
                name.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .contains(wanted)
            };
            let found = found.filter(|it| it.name == wanted || is_wanted(&it.name));
            let found = found
                .map(|it| it.lines)
                .unique()
                .sorted_by_key(|it| it.start);
            Ok(found.take(3).map(|it| lines::excerpt(&text, it)).collect())
        }
        ("diff", Some(side)) => reader
            .diff(side, rest.into())
            .map_err(|why| why.to_string()),
        ("search", _) if !rest.is_empty() => Ok(search(reader, version, rest)),
        _ => Err(FORMS.into()),
    }
}

/// The last of the files in and under a folder, as those of a series are the newest. One that may
/// not be read is not named.
fn folder(reader: &Reader, version: Version, path: &str) -> String {
    let start = format!("{}/", path.trim_end_matches('/'));
    let all = reader.view.paths(version).unwrap_or_default();
    let inside = all
        .iter()
        .rev()
        .filter(|it| it.starts_with_str(&start) || path == ".");
    let mut open = inside.filter(|it| reader.real(version, it.as_bstr()).is_ok());
    let mut shown = open
        .by_ref()
        .take(MOST_MATCHES)
        .map(|it| format!("{}\n", reader.remark(&name(it))))
        .collect_vec();
    shown.extend(
        open.next()
            .map(|_| "[earlier ones are left out]\n".to_owned()),
    );
    shown.into_iter().rev().collect()
}

/// Only text as it may be shown can match, so that no guess at a secret is ever confirmed.
fn search(reader: &Reader, version: Version, wanted: &str) -> String {
    let changed = Side::BOTH.into_iter().flat_map(|side| reader.changes(side));
    let all = reader.view.paths(version).unwrap_or_default();
    let paths = changed.map(|it| &it.path).chain(&all).unique();
    let (mut found, mut bytes) = (Vec::new(), 0);
    for path in paths.filter(|it: &&BString| generated::by_name(it).is_ok()) {
        let text = reader.real(version, path.as_bstr()).unwrap_or_default();
        bytes += text.len();
        if text.contains_str(wanted) {
            found.extend(matches(reader, path.as_bstr(), &text, wanted));
        }
        if found.len() > MOST_MATCHES || bytes > MOST_SEARCHED {
            found.push("[the search stopped here]\n".to_owned());
            break;
        }
    }
    found.concat()
}

fn matches(reader: &Reader, path: &BStr, text: &[u8], wanted: &str) -> Vec<String> {
    let text = reader.screened(text).unwrap_or_default();
    let mut found = text
        .lines()
        .enumerate()
        .filter(|it| it.1.contains_str(wanted));
    let line = |(at, line): (usize, &[u8])| {
        format!(
            "{}:{}|{}\n",
            name(path),
            at + 1,
            show::cut(line.trim_ascii(), 200)
        )
    };
    let mut shown = found.by_ref().take(MOST_IN_A_FILE).map(line).collect_vec();
    let more = found.map(|(at, _)| at + 1).take(MOST_MATCHES).join(", ");
    shown.extend((!more.is_empty()).then(|| format!("[also at lines {more}]\n")));
    shown
}
