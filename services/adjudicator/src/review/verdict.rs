//! From a resolution to its findings, and to a candidate if they allow one.

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Candidate, Cause, Finding, FindingKind, Regenerated, Resolution};
use umpire_git::Edit;

use super::files::Files;
use crate::settings::Limits;
use crate::steps::{checks, propose, regenerate};
use crate::stop::Stop;
use crate::view::View;
use crate::{parallel, reports};

/// The most findings in one outcome.
const LISTED: usize = 500;

pub(crate) struct Reviewed {
    pub(crate) candidate: Result<Candidate, Stop>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) regenerated: Vec<Regenerated>,
}

pub(crate) fn review(
    view: &dyn View,
    resolution: &Resolution,
    limits: &Limits,
) -> Result<Reviewed, Stop> {
    let (resolved, findings) = applied(view, resolution)?;
    let mut awaited = regenerate::awaited(view);
    awaited.retain(|path| findings.iter().any(|it| it.path == *path));
    if awaited.is_empty() || awaited.len() < findings.len() {
        let findings = findings
            .into_iter()
            .filter(|it| !awaited.iter().any(|path| *path == it.path));
        return of_tree(resolved, findings.collect(), resolution, limits);
    }
    // All that the resolution leaves out is a tool's to make.
    let mut warnings = Vec::new();
    let made = regenerate::files(&*resolved, &awaited, &mut warnings)?;
    let regenerated = reports::regenerated(&made);
    let resolved = resolved.edited(made.into_iter().map(|it| it.edit).collect())?;
    let mut reviewed = of_tree(resolved, Vec::new(), resolution, limits)?;
    reviewed.warnings.extend(warnings);
    Ok(Reviewed {
        regenerated,
        ..reviewed
    })
}

/// The review of the files that a resolution's choices made.
pub(crate) fn review_edits(
    view: &dyn View,
    edits: Vec<Edit>,
    resolution: &Resolution,
    limits: &Limits,
) -> Result<Reviewed, Stop> {
    of_tree(view.edited(edits)?, Vec::new(), resolution, limits)
}

fn of_tree(
    resolved: Box<dyn View>,
    mut findings: Vec<Finding>,
    resolution: &Resolution,
    limits: &Limits,
) -> Result<Reviewed, Stop> {
    let mut warnings = Vec::new();
    if findings.is_empty() {
        let files = Files::read(&*resolved, limits)?;
        let has_markers = (files.findings.iter()).any(|it| it.kind == FindingKind::Markers);
        let (reviews, in_tree) = parallel::join(
            || files.review(limits),
            || (!has_markers).then(|| checks::review(&*resolved, limits)),
        );
        findings = files.findings;
        for review in reviews? {
            findings.extend(review.findings);
            warnings.extend(review.warnings);
        }
        let in_tree = in_tree.transpose()?.unwrap_or_default();
        warnings.extend(in_tree.warnings);
        for found in in_tree.findings {
            if !(findings.iter()).any(|it| (it.kind, &it.path) == (found.kind, &found.path)) {
                findings.push(found);
            }
        }
    }
    findings.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
    let candidate = accept(&findings, resolution)
        .and_then(|()| propose::as_resolved(&*resolved, Some(resolution)));
    findings.truncate(LISTED);
    Ok(Reviewed {
        candidate,
        findings,
        warnings,
        regenerated: Vec::new(),
    })
}

/// The merge with the resolution in it, and a finding for each conflict that it says nothing of.
fn applied(
    view: &dyn View,
    resolution: &Resolution,
) -> Result<(Box<dyn View>, Vec<Finding>), Stop> {
    if let Some(commit) = &resolution.commit {
        return Ok((view.replaced(&commit.parse()?)?, Vec::new()));
    }
    let edits = resolution.files.iter().flatten().map(|file| Edit {
        path: file.path.as_str().into(),
        content: file.content.clone().map(String::into_bytes),
    });
    let edits = edits.collect_vec();
    let is_given = |path: &&BString| edits.iter().any(|edit| edit.path == **path);
    let conflicts = view.conflicts();
    let others = (conflicts.others.iter()).filter(|it| !it.paths.iter().any(|it| is_given(&it)));
    let unresolved = (conflicts.texts.iter().filter(|path| !is_given(path)))
        .chain(others.filter_map(|other| other.paths.first()));
    let detail = "it conflicts, and the resolution leaves it out";
    let findings = unresolved.map(|path| Finding::new(FindingKind::Markers, path, detail));
    let findings = findings.collect();
    Ok((view.edited(edits)?, findings))
}

fn accept(findings: &[Finding], resolution: &Resolution) -> Result<(), Stop> {
    let refuses = |finding: &&Finding| {
        finding.kind.is_broken()
            || finding.kind == FindingKind::Lost && resolution.reason(None).is_none()
    };
    let refusing = findings.iter().filter(refuses).collect_vec();
    let Some(first) = refusing.first() else {
        return Ok(());
    };
    let more = match refusing.len() - 1 {
        0 => String::new(),
        more => format!(" ({more} more under findings)"),
    };
    let line = first
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    let detail = format!("{}{line}: {}{more}", first.path, first.detail);
    let paths = refusing
        .iter()
        .map(|it| it.path.as_bytes().as_bstr().into());
    Err(Stop::new(Cause::ResolutionRefused, detail).naming(paths.unique()))
}
