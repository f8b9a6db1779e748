//! What a diff moves, and what its new lines stand on.

mod homes;
mod moves;
mod reader;
mod stands_on;

use std::collections::HashSet;

use umpire_contracts::radar::{Change, Derived};
use umpire_gate::Gate;
use umpire_syntax::{Language, Limits};

use super::screen::{self, LONGEST_PATH, LONGEST_SYMBOL};
use crate::names::folder;
use reader::Reader;
pub use reader::{Diff, Text, When};

const MOST_CHANGED: usize = 1000;
/// Roughly, as JSON. It leaves room in a message of NATS's usual 1 MiB.
const MOST_BYTES: usize = 800_000;

/// Both lists, and a warning for each thing that was left out. A gated file is never read.
pub fn derive<D: Diff>(
    diff: &D,
    gate: &Gate,
    limits: Limits,
) -> Result<(Derived, Vec<String>), D::Error> {
    let reader = Reader { diff, gate, limits };
    let (mut edits, mut warnings) = (Vec::new(), Vec::new());
    let mut folders = HashSet::new();
    let mut code = diff.changed().iter().filter(|path| is_code(path));
    for path in code.by_ref().take(MOST_CHANGED) {
        match reader.edited(path)? {
            Ok(Some(edited)) => {
                folders.insert(folder(path));
                edits.push(edited);
            }
            Ok(None) => {}
            Err(why) => warnings.push(format!("{path} was not read: {why}")),
        }
    }
    if code.next().is_some() {
        warnings.push(format!(
            "only {MOST_CHANGED} changed source files were read"
        ));
    }
    let homes = homes::of(&reader, &edits, &mut warnings)?;
    let is_near = |path: &&String| folders.contains(folder(path));
    let mut derived = Derived {
        moved: moves::of(&edits),
        depends_on: stands_on::of(&edits, &homes),
        blast_radius: diff.paths().iter().filter(is_near).count(),
    };
    screen::tidy(&mut derived, gate);
    warnings.extend(fit(&mut derived));
    Ok((derived, warnings))
}

fn is_code(path: &str) -> bool {
    Language::of(path).is_some_and(Language::has_symbols)
}

/// Keeps what a message can hold, giving up the least telling entries first.
fn fit(derived: &mut Derived) -> Option<String> {
    const FRAME: usize = 130;
    let Derived {
        moved, depends_on, ..
    } = derived;
    let count = moved.len() + depends_on.len();
    let mut room = MOST_BYTES / 2;
    let admit = |room: &mut usize, path: &str, symbol: &str, more: usize| {
        let size = FRAME + path.len() + symbol.len() + more;
        let fits = size <= *room
            && screen::text(path, LONGEST_PATH).is_ok()
            && screen::text(symbol, LONGEST_SYMBOL).is_ok();
        *room -= if fits { size } else { 0 };
        fits
    };
    moved.sort_by_key(|it| it.change == Change::Modified);
    moved.retain(|it| {
        let signatures = it.before.iter().chain(&it.after).map(String::len);
        admit(&mut room, &it.path, &it.symbol, signatures.sum())
    });
    room += MOST_BYTES / 2;
    depends_on.sort_by_key(|it| it.uncertain);
    depends_on.retain(|it| admit(&mut room, &it.path, &it.symbol, 0));
    let dropped = count - moved.len() - depends_on.len();
    (dropped > 0).then(|| format!("symbols left out to fit one report: {dropped}"))
}

#[cfg(test)]
mod tests;
