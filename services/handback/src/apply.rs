//! Writing drafts where git has stopped, without losing an edit.

use std::collections::{BTreeSet, HashMap};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use sha2::{Digest, Sha256};
use umpire_adjudicator::{Clean, Draft, Piece};
use umpire_contracts::Sides;
use umpire_git::Stopped;

use crate::markers::{Markers, Style};
use crate::names::Names;
use crate::notes::Notes;
use crate::patch::{carry_over, patch};

/// What became of a file that git had left unresolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Applied {
    pub path: BString,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Staged,
    /// Every hunk is decided, but the merge as a whole failed a check.
    Unstaged,
    /// It has markers. These are the lines, as an outcome names them, of the open hunks among them.
    Marked(Vec<usize>),
    /// Someone has edited it, and it has no markers.
    Edited,
    /// It has no hunks to fill in.
    Untouched,
}

#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    #[error(transparent)]
    Git(#[from] umpire_git::Error),
    #[error("nothing was written, since the {0} has moved on meanwhile")]
    MovedOn(&'static str),
    #[error(
        "nothing was written, to keep the changes made since git stopped to {}; --partial works \
         around them, and `git checkout --merge -- PATH` discards them",
        listed(.0)
    )]
    Edited(Vec<BString>),
    #[error(
        "nothing was written, since the result changes {}, where you have made changes too; \
         stage them if they lie elsewhere in the file, or set them aside",
        listed(.0)
    )]
    InTheWay(Vec<BString>),
    #[error(
        "nothing was written, since git stopped at {}, where Umpire found no hunk to judge; \
         a merge option, driver or attribute may be the cause",
        listed(.0)
    )]
    NoHunk(Vec<BString>),
}

/// Nothing for a file that is removed.
type Content = Option<Vec<u8>>;

/// What is to be done to one file.
struct Step {
    applied: Applied,
    /// Nothing if it stays as it is.
    content: Option<Content>,
    /// Its digest, if it then holds nothing but what Umpire wrote.
    own: Option<String>,
}

/// Writes and stages every conflicted file, or none. The drafts are a candidate's.
pub fn apply_whole(
    stopped: &Stopped,
    drafts: &[Draft],
    notes: &mut Notes,
) -> Result<Vec<Applied>, ApplyError> {
    let steps = plan(stopped, drafts, &Names::default(), true, notes)?;
    // The merge driver, or a partial result, may have staged just what the candidate has.
    let mut edited = staged_otherwise(stopped, drafts)?;
    edited.retain(|path| steps.iter().all(|step| step.applied.path != *path));
    let mut unjudged = Vec::new();
    for Applied { path, progress } in steps.iter().map(|step| &step.applied) {
        match progress {
            Progress::Staged => {}
            _ if drafts.iter().any(|draft| draft.path == *path) => edited.push(path.clone()),
            _ => unjudged.push(path.clone()),
        }
    }
    refuse(edited, ApplyError::Edited)?;
    refuse(unjudged, ApplyError::NoHunk)?;
    carry_out(stopped, steps, notes)
}

/// The files that were staged when git was last asked, and not as their drafts have them.
fn staged_otherwise(stopped: &Stopped, drafts: &[Draft]) -> Result<Vec<BString>, ApplyError> {
    let unmerged: BTreeSet<_> = stopped.unmerged().collect();
    let mut differing = Vec::new();
    for draft in drafts.iter().filter(|it| !unmerged.contains(&it.path)) {
        if stopped.staged(draft.path.as_bstr())? != text_of(draft) {
            differing.push(draft.path.clone());
        }
    }
    Ok(differing)
}

/// Makes each file unresolved again that an earlier run staged with a choice which is now recalled,
/// unless someone has changed it since. Says whether there was any.
pub fn recall(stopped: &Stopped, drafts: &[Draft], notes: &mut Notes) -> Result<bool, ApplyError> {
    let mut staged = Vec::new();
    for Draft { path, .. } in drafts.iter().filter(|it| it.is_recalled) {
        let noted = notes.written.get(&*path.to_str_lossy());
        if !stopped.unmerged().contains(path)
            && noted == Some(&digest(&stopped.staged(path.as_bstr())?))
        {
            staged.push(path.clone());
        }
    }
    if staged.is_empty() {
        return Ok(false);
    }
    let edited = stopped.worktree.unstaged(None)?;
    for path in staged.iter().filter(|it| !edited.contains(it)) {
        (notes.written).insert(path.to_string(), digest(&stopped.present(path.as_bstr())?));
    }
    stopped.unstage(&staged)?;
    Ok(true)
}

/// Writes what is decided into each file that is still unresolved. With `may_stage`, a file is
/// staged if it is then wholly as Umpire decided.
pub fn apply_partly(
    stopped: &Stopped,
    drafts: &[Draft],
    names: &Names,
    may_stage: bool,
    notes: &mut Notes,
) -> Result<Vec<Applied>, ApplyError> {
    carry_out(
        stopped,
        plan(stopped, drafts, names, may_stage, notes)?,
        notes,
    )
}

fn plan(
    stopped: &Stopped,
    drafts: &[Draft],
    names: &Names,
    may_stage: bool,
    notes: &Notes,
) -> Result<Vec<Step>, ApplyError> {
    // A model or a test run may have taken minutes.
    if !stopped.is_current()? {
        return Err(ApplyError::MovedOn(stopped.operation.name()));
    }
    let noted = |path: &BString| notes.written.get(&*path.to_str_lossy());
    let mut edited = stopped.edited()?;
    // An earlier run's markers are no edit, and a whole file may take their place.
    for Draft { path, .. } in drafts.iter().filter(|it| it.is_whole() || it.is_recalled) {
        if noted(path) == Some(&digest(&stopped.present(path.as_bstr())?)) {
            edited.retain(|it| *it != path);
        }
    }
    let is_plain = |draft: &Draft| draft.is_whole() && !edited.contains(&&draft.path);
    let style = match drafts.iter().all(is_plain) {
        true => Style::Merge,
        false => Style::of_user(stopped.top())?,
    };
    let mut wanted = HashMap::new();
    for draft in drafts
        .iter()
        .filter(|it| stopped.unmerged().contains(&it.path))
    {
        let markers = match is_plain(draft) {
            true => Markers::PLAIN,
            false => Markers {
                style,
                size: stopped.marker_size(draft.path.as_bstr())?,
            },
        };
        let text = (draft.pieces.as_ref()).map(|pieces| markers.render_naming(pieces, names));
        wanted.insert(&draft.path, (draft, markers, text));
    }
    check_out(
        stopped,
        wanted.iter_mut().map(|(&path, (.., text))| (path, text)),
    )?;
    let step = |path: &BString| {
        let (progress, content, own) = match wanted.remove(path) {
            Some((draft, markers, text)) => {
                let own = (!edited.contains(&path)).then(|| digest(&text));
                let (progress, content) = fill_in(stopped, draft, markers, text, own.is_none())?;
                let is_staged = may_stage && progress == Progress::Staged;
                (
                    progress,
                    content,
                    is_staged.then(|| digest(&text_of(draft))).or(own),
                )
            }
            None => (Progress::Untouched, None, None),
        };
        let progress = match progress {
            Progress::Staged if !may_stage => Progress::Unstaged,
            progress => progress,
        };
        let path = path.clone();
        let applied = Applied { path, progress };
        Ok(Step {
            applied,
            content,
            own,
        })
    };
    let mut steps: Vec<_> = stopped
        .unmerged()
        .map(step)
        .collect::<Result<_, ApplyError>>()?;
    for draft in drafts
        .iter()
        .filter(|it| !stopped.unmerged().contains(&it.path))
    {
        if let Some(clean) = &draft.clean {
            steps.extend(beside(stopped, draft, clean)?);
        } else if let Some(earlier) = noted(&draft.path).filter(|_| draft.is_whole())
            && *earlier != digest(&text_of(draft))
            && let staged = stopped.staged(draft.path.as_bstr())?
            && *earlier == digest(&staged)
        {
            // An earlier run staged it, and a choice or a mender now has it otherwise.
            steps.extend(beside(stopped, draft, &Clean(staged))?);
        }
    }
    Ok(steps)
}

/// Changes a file that git merged cleanly, around whatever was staged in it since. Nothing at all is
/// written if it cannot be, since the conflict's own file gives up the edit that this one receives.
fn beside(
    stopped: &Stopped,
    draft: &Draft,
    Clean(clean): &Clean,
) -> Result<Option<Step>, ApplyError> {
    let path = draft.path.as_bstr();
    let wanted = text_of(draft);
    let (mut staged, edited) = (stopped.staged(path)?, || {
        ApplyError::InTheWay(vec![path.into()])
    });
    let mut wanted = match (clean, &staged, &wanted) {
        _ if staged == *clean || staged == wanted => wanted,
        (Some(base), Some(target), Some(source)) => {
            let segments = umpire_merge::merge_lines(
                Sides {
                    base,
                    target,
                    source,
                }
                .map(Vec::as_slice),
            );
            Some(
                umpire_merge::without_conflict(&segments)
                    .ok_or_else(edited)?
                    .to_vec(),
            )
        }
        _ => return Err(edited()),
    };
    if wanted == staged {
        return Ok(None);
    }
    let texts = [&mut staged, &mut wanted].map(|text| (&draft.path, text));
    check_out(stopped, texts.into_iter())?;
    if stopped.present(path)? != staged {
        return Err(edited());
    }
    let (path, progress) = (path.into(), Progress::Staged);
    Ok(Some(Step {
        applied: Applied { path, progress },
        content: Some(wanted),
        own: Some(digest(&text_of(draft))),
    }))
}

/// Turns each text into what a checkout would write at its path.
fn check_out<'a>(
    stopped: &Stopped,
    texts: impl Iterator<Item = (&'a BString, &'a mut Content)>,
) -> umpire_git::Result<()> {
    let texts = Vec::from_iter(texts.filter_map(|(path, text)| Some((path, text.as_mut()?))));
    let asked = Vec::from_iter(texts.iter().map(|(path, text)| (path.as_bstr(), &text[..])));
    let written = stopped.checked_out(&asked)?;
    for ((_, text), written) in texts.into_iter().zip(written) {
        *text = written;
    }
    Ok(())
}

fn text_of(draft: &Draft) -> Content {
    (draft.pieces.as_ref()).map(|pieces| Markers::PLAIN.render(pieces))
}

fn digest(content: &Content) -> String {
    (content.as_ref()).map_or_else(String::new, |text| hex::encode(Sha256::digest(text)))
}

fn fill_in(
    stopped: &Stopped,
    draft: &Draft,
    markers: Markers,
    wanted: Content,
    is_edited: bool,
) -> Result<(Progress, Option<Content>), ApplyError> {
    let path = draft.path.as_bstr();
    let present = stopped.present(path)?;
    let pieces = draft.pieces.as_deref().unwrap_or_default();
    let (text, marked) = match &present {
        _ if !is_edited || present == wanted => (wanted.clone(), open_lines(pieces)),
        Some(present) => {
            let carried = stopped.as_left(path)?.zip(wanted.as_ref());
            let carried =
                carried.and_then(|(left, wanted)| carry_over(&left, present, wanted, markers));
            let patched = patch(carried.as_ref().unwrap_or(present), pieces, markers);
            (Some(patched.text), patched.marked)
        }
        None => (None, Vec::new()),
    };
    let progress = if draft.is_whole() && text == wanted {
        Progress::Staged
    } else if text.as_ref().is_some_and(|text| markers.are_in(text)) {
        Progress::Marked(marked)
    } else {
        Progress::Edited
    };
    Ok((progress, (text != present).then_some(text)))
}

fn carry_out(
    stopped: &Stopped,
    steps: Vec<Step>,
    notes: &mut Notes,
) -> Result<Vec<Applied>, ApplyError> {
    for Step {
        applied,
        content,
        own,
    } in &steps
    {
        (notes.written).extend(own.clone().map(|it| (applied.path.to_string(), it)));
        if let Some(content) = content {
            stopped.write(applied.path.as_bstr(), content.as_deref())?;
        }
    }
    let applied = steps.into_iter().map(|step| step.applied).collect_vec();
    let staged = applied.iter().filter(|it| it.progress == Progress::Staged);
    stopped.stage(&staged.map(|it| it.path.clone()).collect_vec())?;
    Ok(applied)
}

fn open_lines(pieces: &[Piece]) -> Vec<usize> {
    let line = |piece: &Piece| match piece {
        Piece::Hunk {
            line,
            resolved: None,
            ..
        } => Some(*line),
        _ => None,
    };
    pieces.iter().filter_map(line).collect()
}

fn refuse(paths: Vec<BString>, error: fn(Vec<BString>) -> ApplyError) -> Result<(), ApplyError> {
    match paths.is_empty() {
        true => Ok(()),
        false => Err(error(paths)),
    }
}

fn listed(paths: &[BString]) -> String {
    let shown = |path: &BString| path.to_str_lossy().escape_debug().to_string();
    paths.iter().map(shown).join(", ")
}
