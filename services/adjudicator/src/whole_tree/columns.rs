//! A column that one side's new SQL renames or drops, and the other side's new SQL uses.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::Trait;
use umpire_syntax::outline::words::terms;
use umpire_syntax::sketch::withdrawn_columns;

use super::changed::{Changed, finding};
use crate::trees::{Finding, TreeError, Version};

pub(super) fn withdrawn(files: &[Changed<'_>], user: Side) -> Result<Vec<Finding>, TreeError> {
    let scripts = |side| {
        files
            .iter()
            .filter(move |it| it.is_changed_by(side) && it.format().has(Trait::AltersTables))
    };
    let (mover, mut found) = (user.other(), Vec::new());
    for (home, file) in scripts(mover).cartesian_product(scripts(user)) {
        for (_, script) in added(home, mover)? {
            for ([table, column], (first, text)) in withdrawn_columns(&script)
                .into_iter()
                .cartesian_product(added(file, user)?)
            {
                let uses = |statement: &&[u8]| {
                    let has = |name: &[u8]| terms(statement).contains(&name);
                    has(table) && has(column) && !has(b"add")
                };
                let Some(at) = text
                    .split_str(";")
                    .find(uses)
                    .and_then(|it| text.find(it.trim_ascii()))
                else {
                    continue;
                };
                let line = first + text[..at].find_iter("\n").count();
                let name = format!("{}.{}", table.as_bstr(), column.as_bstr());
                let (path, place) = (file.shown_path(), home.shown_path());
                let detail = format!(
                    "the {user} uses `{name}` in {path} (line {line}), but the {mover} renames or drops it in {place}"
                );
                found.push(finding(detail, &[home, file], &name, Some(line)));
            }
        }
    }
    Ok(found)
}

/// Each run of lines that `side` brings, in lower case and without comments, with its first's number.
fn added(file: &Changed<'_>, side: Side) -> Result<Vec<(usize, Vec<u8>)>, TreeError> {
    let text = file.text(Version::Merged)?.unwrap_or_default();
    let runs = file.edit(side)?.into_iter().flat_map(|it| &it.runs);
    let code = runs.map(|run| {
        let lines = text[run.after.clone()].lines();
        let code = lines.map(|it| it.split_str("--").next().unwrap_or_default());
        (
            1 + text[..run.after.start].find_iter("\n").count(),
            bstr::join("\n", code).to_ascii_lowercase(),
        )
    });
    Ok(code.collect())
}
