//! The findings in each file on its own.

use bstr::{BString, ByteSlice};
use umpire_contracts::{Cause, Finding, FindingKind, Segment, Side, Sides};
use umpire_merge::review::{ResolvedText, Review, Rewrite, settle};

use super::subjects::{self, Subject};
use crate::parallel;
use crate::settings::Limits;
use crate::steps::{free, generated};
use crate::stop::Stop;
use crate::trees::{Change, ChangeKind, Version};
use crate::view::View;

/// In bytes: how much is read of one file that a side changed, and of all, to explain a loss.
const LONGEST_REWRITE: usize = 256 << 10;
const MOST_REWRITTEN: usize = 16 << 20;

/// The files of a resolution that can be compared by line, and what is plain without that.
pub(super) struct Files<'v> {
    view: &'v dyn View,
    texts: Vec<ResolvedText>,
    pub(super) findings: Vec<Finding>,
    /// Why the first file that is left out cannot be reviewed.
    pub(super) unfit: Option<Stop>,
}

impl<'v> Files<'v> {
    pub(super) fn read(view: &'v dyn View, limits: &Limits) -> Result<Self, Stop> {
        let (mut texts, mut findings, mut bytes) = (Vec::new(), Vec::new(), 0);
        let mut unfit = None;
        for subject in subjects::all(view)? {
            let text = match text(view, &subject) {
                Err(stop) if stop.cause() == Cause::SensitiveContent => {
                    unfit.get_or_insert(stop);
                    continue;
                }
                text => text?,
            };
            let markers = text.as_ref().and_then(ResolvedText::markers);
            // A tool that runs again need keep no line of either side's.
            let (by_line, generated) = match text {
                Some(text) if !is_generated(view, &text)? => (Some(text), None),
                text => (None, text),
            };
            if let Some(markers) = markers {
                findings.push(markers);
                continue;
            }
            findings.extend(of_whole_file(
                view,
                &subject,
                by_line.is_some(),
                generated.as_ref(),
            ));
            if let Some(text) = by_line {
                let written = bstr::join("\n", text.written());
                if let Err(stop) = Stop::unless_fit_to_show(&text.path, &written) {
                    unfit.get_or_insert(stop);
                    continue;
                }
                bytes += longest(&text) as u64;
                Stop::past_bytes("the files under review", bytes, limits.merge_bytes)?;
                texts.push(text);
            }
        }
        Ok(Files {
            view,
            texts,
            findings,
            unfit,
        })
    }

    /// What stops a review, found before the costly work begins.
    pub(super) fn admit(&self) -> Result<(), Stop> {
        let fits = |it: &ResolvedText| it.fits().map_err(|error| Stop::from(error).about(&it.path));
        self.texts.iter().try_for_each(fits)
    }

    pub(super) fn review(&self, limits: &Limits) -> Result<Vec<Review>, Stop> {
        let mut accounts = Vec::new();
        for batch in free::batches(&self.texts, longest) {
            accounts.extend(parallel::try_map(&Vec::from_iter(batch), |&text| {
                let shared = || self.view.shared_version(text.path.as_bstr());
                let account = text.review(shared, limits.syntax());
                account.map_err(|error| Stop::from(error).about(&text.path))
            })?);
        }
        let mut reviews = settle(accounts, |side| rewrites(self.view, side));
        for (text, review) in self.texts.iter().zip(&mut reviews) {
            // One finding says it all where a side deleted the file.
            let has_deleted = |side: Side| {
                let mut whole = self.findings.iter();
                text.sides[side].is_empty()
                    && whole.any(|it| it.side == Some(side) && it.path == text.path)
            };
            (review.findings)
                .retain(|it| it.kind != FindingKind::Lost || !it.side.is_some_and(has_deleted));
            withhold_if_sensitive(text, review);
        }
        Ok(reviews)
    }
}

/// The text files that a side changed. They can only explain a loss, so one that cannot be read is
/// left out.
fn rewrites(view: &dyn View, side: Side) -> Vec<Rewrite> {
    let changes = view.changes(side).unwrap_or_default().iter();
    let rewrite = |change: &Change| {
        let old = change.old_path.as_ref().unwrap_or(&change.path);
        let version = |version, path: &BString, is_there: bool| match is_there {
            true => Some((path.to_vec(), view.read(version, path.as_bstr()).ok()??)),
            false => Some(Default::default()),
        };
        let (old_path, old) = version(Version::Base, old, change.kind != ChangeKind::Added)?;
        let is_there = change.kind != ChangeKind::Deleted;
        let (path, new) = version(Version::PARENTS[side], &change.path, is_there)?;
        let is_read = |text: &[u8]| text.len() <= LONGEST_REWRITE && !text.contains(&0);
        (is_read(&old) && is_read(&new)).then_some(Rewrite {
            paths: [old_path, path],
            texts: [old, new],
        })
    };
    let mut bytes = 0;
    let is_within = |file: &Rewrite| {
        bytes += file.texts.iter().map(Vec::len).sum::<usize>();
        bytes <= MOST_REWRITTEN
    };
    changes.filter_map(rewrite).take_while(is_within).collect()
}

/// Nothing if a version is not text.
fn text(view: &dyn View, subject: &Subject) -> Result<Option<ResolvedText>, Stop> {
    let path = &subject.path;
    let read = |version, path: &[u8], is_there: bool| match is_there {
        true => view.read(version, path.as_bstr()),
        false => Ok(Some(Vec::new())),
    };
    let Some(result) = read(Version::Merged, path, subject.result.is_some())? else {
        let is_new = |side| subject.sides[side] != subject.result;
        let is_file = subject.result.as_ref().is_some_and(|it| it.mode.is_file());
        if is_file && Side::BOTH.into_iter().all(is_new) && !is_made_by_tool(view, path) {
            let detail = "it is past limits.file_bytes, so it cannot be reviewed";
            return Err(Stop::in_file(Cause::TooLarge, path, detail));
        }
        return Ok(None);
    };
    let sides = match &subject.conflict {
        Some(conflict) => view.versions(conflict.as_bstr())?,
        None => {
            let places =
                (Version::PARENTS.zip(subject.paths.each_ref())).zip(subject.sides.each_ref());
            let sides =
                places.try_map(|((version, path), it)| read(version, path, it.is_some()))?;
            match sides.try_map(|text| text.ok_or(())) {
                Ok(sides) => sides,
                Err(()) => return Ok(None),
            }
        }
    };
    let texts = sides.each_ref().map(Vec::as_slice);
    let versions = || texts.into_array().into_iter().chain([&result[..]]);
    if versions().any(|text| text.contains(&0)) {
        return Ok(None);
    }
    Stop::unless_unmarked(path, versions())?;
    if let Some(conflict) = &subject.conflict {
        no_secret_in_hunks(path, view.segments(conflict.as_bstr(), texts)?)?;
    }
    // A side's change is what it did since the last version that both had.
    let shared = (subject.conflict.as_ref()).and_then(|it| view.shared_version(it.as_bstr()));
    Ok(Some(ResolvedText {
        path: path.clone(),
        sides: Sides {
            base: shared.unwrap_or(sides.base),
            ..sides
        },
        result,
    }))
}

fn is_made_by_tool(view: &dyn View, path: &[u8]) -> bool {
    view.tools().is_some_and(|it| it.generators().cover(path))
}

/// A conflict that only a maintainer may see is theirs to resolve too.
fn no_secret_in_hunks(path: &[u8], segments: Option<Vec<Segment>>) -> Result<(), Stop> {
    for segment in segments.into_iter().flatten() {
        if let Segment::Conflict(sides) = segment {
            Stop::unless_fit_to_show(path, &sides.into_array().concat())?;
        }
    }
    Ok(())
}

fn is_generated(
    view: &dyn View,
    ResolvedText {
        path,
        sides,
        result,
    }: &ResolvedText,
) -> Result<bool, Stop> {
    let is_new = sides.target.is_empty() && sides.source.is_empty();
    Ok(is_new && generated::is_minified(path, result)
        || generated::is(view, path.as_bstr(), [&sides.target, &sides.source])?)
}

/// What a side did to the file as a whole, and the resolution undoes.
fn of_whole_file(
    view: &dyn View,
    subject: &Subject,
    is_by_line: bool,
    generated: Option<&ResolvedText>,
) -> Vec<Finding> {
    let Subject { path, paths, .. } = subject;
    let Sides { base, .. } = &subject.sides;
    let result = &subject.result;
    let lost = Side::BOTH.into_iter().filter_map(|side| {
        let (own, other) = (&subject.sides[side], &subject.sides[side.other()]);
        let [base_mode, own_mode, result_mode] =
            [base, own, result].map(|it| Some(it.as_ref()?.mode));
        let is_undone = own != base && own != result && (result == other || result == base);
        let is_covered = || {
            result == other && is_true_map(view, path, side.other())
                || result != base && generated.is_some_and(|it| it.has_lines_of(side))
        };
        let deed = if own.is_none() && base.is_some() && result.is_some() {
            "deleted the file, and the result has it".to_owned()
        } else if result.is_some() && paths[side] != paths.base && paths[side] != *path {
            format!(
                "renamed the file to {}, and the result does not",
                paths[side]
            )
        } else if own.is_some() && own_mode != base_mode && result_mode == base_mode {
            match base {
                Some(_) => "changed the file's mode, and the result does not".to_owned(),
                None if is_by_line && own.as_ref().is_some_and(|it| it.size > 0) => return None,
                None => "added the file, and the result lacks it".to_owned(),
            }
        } else if is_undone && !is_by_line && !is_covered() {
            "changed the file, and the result has none of that".to_owned()
        } else {
            return None;
        };
        let detail = format!("the {side} {deed}; do as the {side} did, or give a reason");
        Some(Finding {
            side: Some(side),
            ..Finding::new(FindingKind::Lost, path, detail)
        })
    });
    let is_untouched = Side::BOTH.iter().all(|&side| subject.sides[side] == *base);
    let unasked = (is_untouched && !is_by_line && result != base).then(|| match result {
        Some(_) => Finding::new(FindingKind::Extra, path, "neither side changed the file"),
        None => {
            let detail =
                "both sides kept the file, and the result lacks it; put it back, or give a reason";
            Finding::new(FindingKind::Lost, path, detail)
        }
    });
    lost.chain(unasked).collect()
}

/// Whether `path` is a source map, of a file that the result has just as `side` does. Then that
/// side's map is the right one, and the file is reviewed itself.
fn is_true_map(view: &dyn View, path: &[u8], side: Side) -> bool {
    generated::mapped(path).is_some_and(|file| {
        let [merged, own] =
            [Version::Merged, side.into()].map(|it| view.identity(it, file.as_bstr()));
        matches!((merged, own), (Ok(merged), Ok(own)) if merged == own)
    })
}

/// A line of a key does not look like one, so the whole versions are scanned before any is quoted.
fn withhold_if_sensitive(text: &ResolvedText, review: &mut Review) {
    if review.findings.is_empty() && review.warnings.is_empty() {
        return;
    }
    let versions = text.sides.each_ref().into_array().into_iter();
    let mut versions = versions.chain([&text.result]);
    if let Some(what) = versions.find_map(|version| umpire_gate::sensitive(version)) {
        review.warnings.clear();
        for finding in &mut review.findings {
            let found = match (finding.kind, finding.side) {
                (FindingKind::Lost, Some(side)) => format!(
                    "a change of the {side}'s is not in effect here; restore it, or give a reason"
                ),
                (FindingKind::Lost, None) => {
                    "what both sides kept is not in effect here; restore it, or give a reason"
                        .into()
                }
                (FindingKind::Syntax, _) => {
                    "the file does not parse; mend it at or before this line".into()
                }
                (FindingKind::Duplicate, _) => "something appears twice here; keep one".into(),
                _ => "neither side has this as it stands".into(),
            };
            finding.detail = format!("{found} (the text is withheld, as the file holds {what})");
            finding.text = None;
        }
    }
}

fn longest(text: &ResolvedText) -> usize {
    let lengths = text.sides.each_ref().map(Vec::len).into_array();
    lengths.into_iter().fold(text.result.len(), usize::max)
}
