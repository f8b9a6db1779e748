//! The secret scan of the files that only `gate.allow` lets through.

use std::collections::HashSet;

use bstr::ByteSlice;
use umpire_gate::Gate;
use umpire_git::{Change, Entry, Scratch};

use crate::stop::Stop;

/// Such a file is a likely place for a secret, so all that the source adds to it is scanned, even
/// where git merges it cleanly.
pub(super) fn scan(
    scratch: &Scratch,
    gate: &Gate,
    by_source: &[Change],
    limit: u64,
) -> Result<(), Stop> {
    let excepted = by_source.iter().filter(|it| gate.excepts(&it.path));
    for (change, pass) in excepted.filter_map(|it| Some((it, gate.pass(&it.path)?))) {
        let read = |entry: &Option<Entry>| match entry.as_ref().filter(|it| it.mode.is_file()) {
            Some(entry) => scratch.blob(&entry.id, pass, limit),
            None => Ok(Vec::new()),
        };
        let unread = |error| Stop::from(error).about(&change.path);
        let (old, new) = (
            read(&change.old).map_err(unread)?,
            read(&change.new).map_err(unread)?,
        );
        let known: HashSet<_> = old.lines().collect();
        let added = new.lines().filter(|line| !known.contains(line));
        Stop::unless_fit_to_show(&change.path, &bstr::join("\n", added))?;
    }
    Ok(())
}
