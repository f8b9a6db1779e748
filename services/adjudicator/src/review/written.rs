//! A resolution that someone hands back as a commit or as files.

use bstr::BString;
use itertools::Itertools;
use umpire_contracts::{Candidate, ConflictEvent, Finding, FindingKind, Outcome, Resolution};
use umpire_git::Edit;

use super::verdict::{self, Hand, Reviewed};
use crate::reports;
use crate::settings::Settings;
use crate::steps::{choices, free, regenerate};
use crate::stop::Stop;
use crate::view::View;

pub(crate) fn written(
    view: &dyn View,
    event: &ConflictEvent,
    resolution: &Resolution,
    settings: &Settings,
) -> Result<Outcome, Stop> {
    let (mut resolved, left_out) = applied(view, resolution)?;
    let awaited = regenerate::awaited(view);
    let (awaited, left_out): (Vec<_>, Vec<_>) =
        left_out.into_iter().partition(|it| awaited.contains(it));
    let (mut warnings, mut regenerated) = (Vec::new(), Vec::new());
    let mut reviewed = if left_out.is_empty() {
        // All that the resolution leaves out is a tool's to make.
        let made = regenerate::files(&*resolved, &awaited, &mut warnings)?;
        if !made.is_empty() {
            regenerated = reports::regenerated(&made);
            resolved = resolved.edited(made.into_iter().map(|it| it.edit).collect())?;
        }
        verdict::of_written(&*resolved, &settings.limits)?
    } else {
        let detail = "it conflicts, and the resolution leaves it out";
        let finding = |path: &BString| Finding::new(FindingKind::Markers, path, detail);
        Reviewed::with(Hand::Other, left_out.iter().map(finding).collect())
    };
    // Where it resolves a hunk as a rule would, the rule's proof holds for it too.
    if reviewed.losses().next().is_some()
        && let Ok(mut docket) = free::decide(view, settings)
    {
        // So does the reason for a choice that was made earlier in a work tree.
        for choice in &resolution.choices {
            let choices = vec![choice.clone()];
            let one = Resolution {
                choices,
                ..Resolution::default()
            };
            drop(choices::make(view, &mut docket, &one));
        }
        reviewed.answer_by_hunks(&*resolved, &docket)?;
    }
    reviewed.answer_by(resolution);
    let by = resolution.by.trim();
    let candidate = reviewed.verdict().and_then(|()| resolved.propose(Some(by)));
    let candidate = candidate.map(|candidate| Candidate {
        resolved_by: Some(by.to_owned()),
        why: resolution.reason(None).map(str::to_owned),
        ..candidate
    });
    let unread = resolved.gated();
    let unread = unread.iter().flat_map(Stop::paths);
    warnings.extend(reviewed.take_warnings());
    Ok(Outcome {
        findings: Some(reviewed.listed()),
        unread: unread.map(BString::to_string).collect(),
        warnings,
        regenerated,
        ..reports::outcome(event, reports::verdict(candidate))
    })
}

/// The merge with the resolution in it, and the conflicts that it says nothing of.
fn applied(
    view: &dyn View,
    resolution: &Resolution,
) -> Result<(Box<dyn View>, Vec<BString>), Stop> {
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
    let left_out = (conflicts.texts.iter().filter(|path| !is_given(path)))
        .chain(others.filter_map(|other| other.paths.first()));
    let left_out = left_out.cloned().collect();
    Ok((view.edited(edits)?, left_out))
}
