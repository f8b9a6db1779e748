//! Checks a report, and leaves out of it what may not be shown.

use itertools::Itertools;
use umpire_contracts::radar::{Dependency, Derived, Moved, Report};
use umpire_gate::{Gate, sensitive};

use super::Part;

const LONGEST_NAME: usize = 200;
pub(super) const LONGEST_SYMBOL: usize = 500;
pub(super) const LONGEST_PATH: usize = 1000;
const LONGEST_SIGNATURE: usize = 400;

/// The error names the field, and quotes nothing.
pub fn check(report: &Report) -> Result<(), String> {
    text(&report.session, LONGEST_NAME).map_err(|why| format!("session: {why}"))?;
    if let Some(label) = &report.label {
        text(label, LONGEST_NAME).map_err(|why| format!("label: {why}"))?;
    }
    match (&report.base, &report.head) {
        (Some(_), None) => return Err("head: it must be given with base".to_owned()),
        (None, Some(_)) => return Err("base: it must be given with head".to_owned()),
        _ => {}
    }
    let derived = report.derived.as_ref();
    places("moved", report.moved.as_ref())?;
    places("depends_on", report.depends_on.as_ref())?;
    places("derived.moved", derived.map(|it| &it.moved))?;
    places("derived.depends_on", derived.map(|it| &it.depends_on))
}

/// Takes the lists out of a report, ready to be stored, with a warning if entries were left out.
pub fn parts(report: &mut Report, gate: &Gate) -> (Vec<(Part, Derived)>, Option<String>) {
    let only = |moved, depends_on| Derived {
        moved,
        depends_on,
        blast_radius: 0,
    };
    let parts = [
        report.derived.take(),
        report.moved.take().map(|it| only(it, Vec::new())),
        report.depends_on.take().map(|it| only(Vec::new(), it)),
    ];
    let given = Part::ALL.into_iter().zip(parts);
    let mut parts: Vec<_> = given.filter_map(|(part, it)| Some((part, it?))).collect();
    let withheld: usize = parts.iter_mut().map(|(_, it)| tidy(it, gate)).sum();
    let warning = format!("entries left out for a protected path or a secret: {withheld}");
    (parts, (withheld > 0).then_some(warning))
}

/// Sorts the lists, keeps each symbol's gravest entry, and counts those that may not be shown.
pub(super) fn tidy(lists: &mut Derived, gate: &Gate) -> usize {
    lists.moved.sort_by_key(|it| it.change);
    (lists.depends_on).sort_by_key(|it| (it.uncertain, it.relation));
    for moved in &mut lists.moved {
        for signature in [&mut moved.before, &mut moved.after] {
            *signature = signature.take().and_then(shown);
        }
    }
    tidy_list(&mut lists.moved, gate) + tidy_list(&mut lists.depends_on, gate)
}

trait Placed {
    fn place(&self) -> (&str, &str);
    fn place_mut(&mut self) -> (&mut String, &mut String);
}

impl Placed for Moved {
    fn place(&self) -> (&str, &str) {
        (&self.path, &self.symbol)
    }

    fn place_mut(&mut self) -> (&mut String, &mut String) {
        (&mut self.path, &mut self.symbol)
    }
}

impl Placed for Dependency {
    fn place(&self) -> (&str, &str) {
        (&self.path, &self.symbol)
    }

    fn place_mut(&mut self) -> (&mut String, &mut String) {
        (&mut self.path, &mut self.symbol)
    }
}

fn tidy_list(list: &mut Vec<impl Placed>, gate: &Gate) -> usize {
    for (path, symbol) in list.iter_mut().map(Placed::place_mut) {
        *path = path.trim().trim_start_matches("./").replace('\\', "/");
        *symbol = symbol.trim().replace("::", ".");
    }
    list.sort_by(|a, b| a.place().cmp(&b.place()));
    list.dedup_by(|a, b| a.place() == b.place());
    let count = list.len();
    // One scan of them all costs far less than one of each.
    let symbols = list.iter().map(|entry| entry.place().1).join("\n");
    let are_plain = sensitive(symbols.as_bytes()).is_none();
    let mut last = (String::new(), false);
    list.retain(|entry| {
        let (path, symbol) = entry.place();
        if last.0 != path {
            last = (path.to_owned(), gate.protects(path));
        }
        !last.1 && (are_plain || sensitive(symbol.as_bytes()).is_none())
    });
    count - list.len()
}

/// A default value can be a secret.
fn shown(mut signature: String) -> Option<String> {
    if sensitive(signature.as_bytes()).is_some() {
        return None;
    }
    if signature.len() > LONGEST_SIGNATURE + '…'.len_utf8() {
        signature.truncate(signature.floor_char_boundary(LONGEST_SIGNATURE));
        signature.push('…');
    }
    Some(signature.replace(char::is_control, " "))
}

fn places(field: &str, list: Option<&Vec<impl Placed>>) -> Result<(), String> {
    for (at, (path, symbol)) in list.into_iter().flatten().map(Placed::place).enumerate() {
        text(symbol, LONGEST_SYMBOL).map_err(|why| format!("{field}[{at}].symbol: {why}"))?;
        text(path, LONGEST_PATH).map_err(|why| format!("{field}[{at}].path: {why}"))?;
    }
    Ok(())
}

pub(super) fn text(text: &str, longest: usize) -> Result<(), String> {
    match text.trim() {
        "" => Err("it is empty".to_owned()),
        _ if text.len() > longest => Err(format!("it is longer than {longest} bytes")),
        inner if inner.contains(char::is_control) => Err("it holds a control character".to_owned()),
        _ => Ok(()),
    }
}
