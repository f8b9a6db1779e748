//! A docket as an outcome tells it.

use bstr::ByteSlice;
use umpire_contracts::{DecidedBy, HunkReport, Label, OpenHunk, OptionReport, Side, Sides, Tokens};

use crate::docket::{Decided, Docket, File, Obstacle};
use umpire_merge::Hunk;

const NOT_ASKED: &str = "no rule applies, and no model is asked once the request has to escalate";

/// The hunks that were decided, in order.
pub(crate) fn decided(docket: &Docket) -> Vec<HunkReport> {
    let in_file = |file| {
        let hunks = File::each(file);
        hunks.filter_map(move |(hunk, decided)| Some(report(file, hunk, decided?.clone())))
    };
    let taken = docket.taken.iter().map(|taken| HunkReport {
        path: text(&taken.path),
        line: 1,
        symbol: None,
        label: Label::Redundant,
        choice: taken.side.to_string(),
        decided_by: DecidedBy::Choice,
        reason: taken.reason.clone(),
        sides: Sides::default(),
        options: either_side(),
        tokens: Tokens::default(),
        model: None,
        prompt: None,
    });
    (docket.files.iter().flat_map(in_file).chain(taken)).collect()
}

/// All that someone has yet to resolve, by path and line.
pub(crate) fn open(docket: &Docket) -> Vec<OpenHunk> {
    let mut open = Vec::new();
    for file in &docket.files {
        for (hunk, decided) in file.each() {
            let why = match decided {
                None => Some(NOT_ASKED),
                Some(decided) if decided.option.is_none() => Some(&*decided.reason),
                Some(_) => file.joint_veto(),
            };
            open.extend(why.map(|why| OpenHunk {
                path: text(&file.path),
                line: hunk.line,
                symbol: hunk.symbol.clone(),
                whole_file: false,
                sides: sides(hunk),
                options: options(hunk),
                why: why.to_owned(),
            }));
        }
    }
    open.extend(docket.obstacles.iter().flat_map(whole_files));
    open.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    open.dedup_by(|one, other| one.whole_file && one.path == other.path);
    open
}

fn whole_files(obstacle: &Obstacle) -> impl Iterator<Item = OpenHunk> {
    obstacle.paths.iter().map(|path| OpenHunk {
        path: text(path),
        line: 1,
        symbol: None,
        whole_file: true,
        sides: Sides::default(),
        options: if obstacle.has_sides {
            either_side()
        } else {
            Vec::new()
        },
        why: obstacle.stop.reason().to_owned(),
    })
}

fn either_side() -> Vec<OptionReport> {
    let option = |side: Side| OptionReport {
        name: side.to_string(),
        text: String::new(),
        veto: Some(Obstacle::veto(side)),
    };
    Side::BOTH.map(option).into()
}

fn report(file: &File, hunk: &Hunk, decided: Decided) -> HunkReport {
    let chosen = decided.option.map(|index| &hunk.options[index]);
    HunkReport {
        path: text(&file.path),
        line: hunk.line,
        symbol: hunk.symbol.clone(),
        label: chosen.map_or(Label::Clash, |option| option.label),
        choice: chosen.map_or("none", |option| &option.name).to_owned(),
        decided_by: decided.by,
        reason: decided.reason,
        sides: sides(hunk),
        options: options(hunk),
        tokens: decided.tokens,
        model: decided.model,
        prompt: decided.prompt,
    }
}

fn sides(hunk: &Hunk) -> Sides<String> {
    hunk.sides.each_ref().map(|side| text(side))
}

fn options(hunk: &Hunk) -> Vec<OptionReport> {
    let options = hunk.options.iter().map(|option| OptionReport {
        name: option.name.clone(),
        text: text(&option.text),
        veto: option.veto.clone(),
    });
    options.collect()
}

fn text(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}
