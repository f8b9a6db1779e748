//! Within one file that both sides changed, in places too far apart for git to notice.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use umpire_contracts::{FindingKind, Side};
use umpire_merge::{Fault, Hazard};
use umpire_syntax::symbols::Kind;
use umpire_syntax::{ParseError, Trait};

use super::changed::{Changed, finding, line_of};
use crate::trees::{Finding, TreeError, Version};

/// What would have struck the merged file, had it been an option, with what a review makes of that.
pub(super) fn vetoed(file: &Changed<'_>) -> Result<Vec<(Option<FindingKind>, Finding)>, TreeError> {
    let Some((parents, merged)) = file.all_texts()? else {
        return Ok(Vec::new());
    };
    if merged == parents.target || merged == parents.source {
        return Ok(Vec::new());
    }
    let path = file.shown_path();
    let faults = match umpire_merge::faults(path, parents, merged, file.limits) {
        Err(error @ (ParseError::TooWordy(_) | ParseError::TooLong(_))) if !adds_alike(file)? => {
            let unchecked = Finding {
                detail: format!("{path} was not checked, as {error}"),
                paths: vec![path.clone()],
                ..Finding::default()
            };
            return Ok(vec![(None, unchecked)]);
        }
        faults => faults.map_err(TreeError::in_file(path))?,
    };
    let found = |Fault { line, hazard }| {
        let detail = match &hazard {
            Hazard::Twice(name) => {
                format!("both sides add {name} to {path}, so it would appear twice")
            }
            hazard => format!("with both sides' changes to {path}, {hazard}"),
        };
        let name = hazard.subject().map_or(path.to_string(), String::from);
        (hazard.finding(), finding(detail, &[file], &name, line))
    };
    // What only seems to come in pairs is too weak a sign against a merge that git found clean.
    let faults = faults
        .into_iter()
        .filter(|it| !matches!(it.hazard, Hazard::Unmatched(_)));
    let mut found: Vec<_> = faults.map(found).collect();
    found.sort_by_key(|(kind, _)| kind.is_none());
    Ok(found)
}

/// Whether both sides seem to define one name.
fn adds_alike(file: &Changed<'_>) -> Result<bool, TreeError> {
    let edits = file.edit(Side::Target)?.zip(file.edit(Side::Source)?);
    Ok(edits.is_some_and(|(target, source)| {
        let defined: HashSet<_> = target.defined().collect();
        source.defined().any(|name| defined.contains(name))
    }))
}

/// Where an import that nothing uses is an error, each side may have removed half of the uses.
pub(super) fn unused_imports(file: &Changed<'_>) -> Result<Vec<Finding>, TreeError> {
    let text = file.text(Version::Merged)?;
    let Some(text) = text.filter(|_| file.has(Trait::RefusesUnusedImports)) else {
        return Ok(Vec::new());
    };
    let dropped = |side: Side| -> Result<BTreeSet<&[u8]>, TreeError> {
        let before = file.text(side.other().into())?.unwrap_or_default();
        let edit = file.edit(side)?.into_iter();
        Ok((edit.flat_map(|it| it.runs.iter().flat_map(|run| it.dropped(run, before)))).collect())
    };
    let mut found = Vec::new();
    for name in dropped(Side::Target)?.intersection(&dropped(Side::Source)?) {
        let (name, path) = (name.to_str_lossy(), file.shown_path());
        let quoted = format!("{name}\"");
        if !text.contains_str(&quoted) || text.contains_str(format!("{name}.")) {
            continue;
        }
        let merged = file.definitions(Version::Merged)?;
        let mut named = merged.iter().flat_map(|merged| merged.defining(&name));
        if named.any(|it| it.definition.kind == Kind::Import) {
            let detail = format!("no use of `{name}` is left in {path}, which still imports it");
            let line = line_of(text, quoted.as_bytes());
            found.push(finding(detail, &[file], &name, Some(line)));
        }
    }
    Ok(found)
}
