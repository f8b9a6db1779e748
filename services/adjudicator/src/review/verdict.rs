//! From a resolved tree to its findings, and whether they allow a candidate.

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Cause, Escalation, Finding, FindingKind, Resolution};

use super::files::Files;
use super::{ids, reasons};
use crate::docket::{Docket, Made};
use crate::parallel;
use crate::settings::Limits;
use crate::steps::checks;
use crate::stop::Stop;
use crate::view::View;

/// The most findings in one outcome.
const LISTED: usize = 500;

/// Whose text a tree holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hand {
    /// Only the sides' own, as Umpire put it together. What would warn a person stops it.
    Umpire,
    Other,
}

pub(crate) struct Reviewed {
    hand: Hand,
    pub(crate) findings: Vec<Finding>,
    /// What a veto would have struck, and a person may well have meant.
    warnings: Vec<String>,
    /// What is only to be known.
    pub(crate) notes: Vec<String>,
    /// What the checks on the whole tree found, with all the paths of each.
    in_tree: Vec<(String, Stop)>,
    /// Why a file was left out.
    unfit: Option<Stop>,
}

/// All that is to be found in the merged tree of `resolved`.
pub(crate) fn of(resolved: &dyn View, hand: Hand, limits: &Limits) -> Result<Reviewed, Stop> {
    let files = Files::read(resolved, limits)?;
    files.unfit.clone().map_or(Ok(()), Err)?;
    of_files(resolved, files, hand, limits)
}

/// The same for someone's own text, where a secret stops only its own file from being reviewed.
pub(super) fn of_written(resolved: &dyn View, limits: &Limits) -> Result<Reviewed, Stop> {
    let files = Files::read(resolved, limits)?;
    let unfit = files.unfit.clone();
    match of_files(resolved, files, Hand::Other, limits) {
        Ok(reviewed) => Ok(Reviewed { unfit, ..reviewed }),
        Err(stop) => Err(unfit.unwrap_or(stop)),
    }
}

fn of_files(
    resolved: &dyn View,
    files: Files<'_>,
    hand: Hand,
    limits: &Limits,
) -> Result<Reviewed, Stop> {
    files.admit()?;
    // The checks across files would quote one that is left out, and stumble over markers.
    let is_checked =
        files.unfit.is_none() && (files.findings.iter()).all(|it| it.kind != FindingKind::Markers);
    let (reviews, in_tree) = parallel::join(
        || files.review(limits),
        || is_checked.then(|| checks::run(resolved, hand == Hand::Other, limits)),
    );
    let (mut findings, mut warnings, mut stops) = (files.findings, Vec::new(), Vec::new());
    for review in reviews? {
        findings.extend(review.findings);
        warnings.extend(review.warnings);
    }
    let mut notes = Vec::new();
    for (kind, found) in in_tree.transpose()?.unwrap_or_default() {
        if kind.is_none() && found.name.is_none() {
            notes.push(found.detail);
            continue;
        }
        let line = found.line;
        let path = found.paths.last().cloned().unwrap_or_default();
        let stop = Stop::from(found);
        let detail = Escalation::from(stop.clone()).detail;
        if stops.iter().any(|(known, _)| *known == detail) {
            continue;
        }
        match kind {
            Some(kind) => findings.push(Finding {
                line,
                ..Finding::new(kind, &path, &detail)
            }),
            None => warnings.push(detail.clone()),
        }
        stops.push((detail, stop));
    }
    Ok(Reviewed {
        warnings,
        notes,
        in_tree: stops,
        ..Reviewed::with(hand, findings)
    })
}

/// Only the conflict markers that remain.
pub(crate) fn markers(resolved: &dyn View, limits: &Limits) -> Result<Vec<Finding>, Stop> {
    let files = Files::read(resolved, limits)?;
    let mut findings = files.unfit.map_or(Ok(files.findings), Err)?;
    findings.retain(|it| it.kind == FindingKind::Markers);
    Ok(Reviewed::with(Hand::Other, findings).findings)
}

impl Reviewed {
    pub(super) fn with(hand: Hand, mut findings: Vec<Finding>) -> Reviewed {
        findings.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
        ids::give(&mut findings);
        Reviewed {
            hand,
            findings,
            warnings: Vec::new(),
            notes: Vec::new(),
            in_tree: Vec::new(),
            unfit: None,
        }
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        let findings = self.findings.drain(..).chain([finding]).collect();
        self.findings = Reviewed::with(self.hand, findings).findings;
    }

    /// The `lost` findings that nothing has answered yet.
    pub(crate) fn losses(&mut self) -> impl Iterator<Item = &mut Finding> {
        (self.findings.iter_mut()).filter(|it| it.kind == FindingKind::Lost && it.refuses())
    }

    /// A hunk's own proof or reason answers a loss inside that hunk, and no other.
    pub(crate) fn answer_by_hunks(
        &mut self,
        resolved: &dyn View,
        docket: &Docket,
    ) -> Result<(), Stop> {
        for (path, losses) in self.losses().into_group_map_by(|it| it.path.clone()) {
            reasons::answer(resolved, docket, path.as_bytes().as_bstr(), losses)?;
        }
        Ok(())
    }

    /// A tool that makes a file again from the merged tree need keep nothing of either side's.
    pub(crate) fn answer_by_tools(&mut self, made: &[Made], awaited: &[BString]) {
        let is_made = |path: &str| {
            made.iter()
                .any(|it| it.edit.path == path && awaited.contains(&it.edit.path))
        };
        for loss in self.losses().filter(|it| is_made(&it.path)) {
            loss.excused = Some("its own tool made the file again".to_owned());
        }
    }

    /// Only the reasons that were given for single findings, as the rest is new to their giver.
    pub(crate) fn answer_by_ids(&mut self, resolution: &Resolution) {
        self.answer_by(&Resolution {
            excuses: resolution.excuses.clone(),
            ..Resolution::default()
        });
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        self.warnings
            .drain(..)
            .chain(self.notes.drain(..))
            .collect()
    }

    pub(crate) fn answer_by(&mut self, resolution: &Resolution) {
        for finding in self.findings.iter_mut().filter(|it| it.refuses()) {
            finding.excused = resolution.reason_for(finding).map(str::to_owned);
        }
        let is_known = |id: &&String| self.findings.iter().any(|it| it.id == **id);
        // A reason that is kept from an earlier run outlives its finding, which is no fault.
        if self.findings.iter().any(Finding::refuses) && self.hand == Hand::Other {
            let unknown = resolution.excuses.iter().map(|it| &it.id);
            let unknown = unknown.filter(|id| !is_known(id));
            (self.notes).extend(unknown.map(|id| format!("no finding has the id {id:?}")));
        }
    }

    pub(crate) fn verdict(&self) -> Result<(), Stop> {
        self.unfit.clone().map_or(Ok(()), Err)?;
        let refusing = self.findings.iter().filter(|it| it.refuses()).collect_vec();
        let is_own = self.hand == Hand::Umpire;
        let in_tree = |detail: &String| {
            let found = self.in_tree.iter().find(|it| is_own && it.0 == *detail);
            found.map(|(_, stop)| stop.clone())
        };
        let Some(first) = refusing.first() else {
            let warning = self.warnings.first().filter(|_| is_own);
            let stop = |it| in_tree(it).unwrap_or_else(|| Stop::new(Cause::SemanticConflict, it));
            return warning.map(stop).map_or(Ok(()), Err);
        };
        let more = match refusing.len() - 1 {
            0 => String::new(),
            more => format!(" ({more} more under findings)"),
        };
        let line = first.line.map(|line| format!(":{line}"));
        let (path, line) = (&first.path, line.unwrap_or_default());
        let cause = match first.kind {
            FindingKind::Objection => Cause::SemanticConflict,
            FindingKind::Lost => Cause::ResolutionRefused,
            _ if is_own => Cause::SemanticConflict,
            _ => Cause::ResolutionRefused,
        };
        let paths = refusing.iter().map(|it| it.path.as_str().into()).unique();
        let stop = Stop::new(cause, format!("{path}{line}: {}{more}", first.detail));
        Err(in_tree(&first.detail).unwrap_or_else(|| stop.naming(paths)))
    }

    /// The findings for an outcome. Those that refuse are the last to be left out.
    pub(crate) fn listed(mut self) -> Vec<Finding> {
        if self.findings.len() > LISTED {
            self.findings.sort_by_key(|it| !it.refuses());
            self.findings.truncate(LISTED);
        }
        self.findings
    }
}
