//! Steps 2, 3 and 9, for a merge in a repository or for one sent inline: the gate, the hunks and,
//! once they are resolved, the candidate.

mod attributes;
mod generated;
mod inline;
pub(crate) mod intent;
pub(crate) mod lineage;
mod repository;

use bstr::{BStr, BString, ByteSlice};
use umpire_collisions::claims::Layout;
use umpire_contracts::{Candidate, Cause, Side, Sides};
use umpire_gate::Gate;
use umpire_git::{NewFile, Segment};
use umpire_ledger::Precedents;

pub(crate) use inline::InlineMerge;
pub(crate) use repository::RepositoryMerge;

use crate::Limits;
use crate::stop::Stop;
use crate::trees::Trees;
use umpire_merge::ConflictedFile;

/// A merge that has passed the path gate.
pub(crate) trait Merging: Send + Sync {
    /// Runs the whole-tree checks on the merge with these files resolved, and proposes it.
    fn conclude(&self, resolved: Vec<NewFile>) -> Result<Candidate, Stop>;

    /// The subjects of a side's last few commits to a file.
    fn subjects(&self, _side: Side, _path: &BStr) -> Vec<String> {
        Vec::new()
    }

    /// Whether `test` holds for the file as one of a side's last commits left it, and not for the base's.
    fn ever_held(&self, _side: Side, _path: &BStr, _test: &dyn Fn(&[u8]) -> bool) -> bool {
        false
    }

    /// Those of the target commit, if there is one.
    fn precedents(&self) -> Option<&Precedents> {
        None
    }
}

/// A merge, and its files that git could not finish.
pub(crate) type Opened = (Box<dyn Merging>, Vec<ConflictedFile>);

/// Step 8.
fn check_whole_tree(
    trees: &dyn Trees,
    claims: Option<&Layout>,
    limits: &Limits,
) -> Result<(), Stop> {
    if let Some(finding) = crate::claimed::check(trees, claims)? {
        return Err(finding.into());
    }
    if let Some(finding) = crate::whole_tree::check(trees, limits.syntax())? {
        return Err(finding.into());
    }
    Ok(())
}

fn pass_gate(gate: &Gate, paths: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), Stop> {
    match &gate.protected(paths)[..] {
        [] => Ok(()),
        protected => Err(gated(protected)),
    }
}

fn gated(paths: &[BString]) -> Stop {
    Stop::at(Cause::PathGated, paths, "protected, so nothing was read")
}

fn unsupported(kind: &str, paths: &[BString]) -> Stop {
    let detail = format!("a {kind} conflict, which is not text against text");
    Stop::at(Cause::UnsupportedConflict, paths, detail)
}

fn withheld(path: &[u8], what: &str) -> Stop {
    Stop::in_file(
        Cause::SensitiveContent,
        path,
        format!("it holds {what}, so it is not shown"),
    )
}

/// Stops if `text`, from the file at `path`, may not be shown or sent.
pub(crate) fn fit_to_show(path: &[u8], text: &[u8]) -> Result<(), Stop> {
    umpire_gate::sensitive(text).map_or(Ok(()), |what| Err(withheld(path, what)))
}

/// A file's hunks, from the three blobs and what git made of them.
fn conflicted(path: BString, blobs: Sides<Vec<u8>>, marked: &[u8]) -> Result<ConflictedFile, Stop> {
    let texts = blobs.each_ref().map(|blob| blob.as_slice());
    if let Some(what) = texts
        .into_array()
        .into_iter()
        .find_map(umpire_gate::marked_never_surface)
    {
        return Err(withheld(&path, what));
    }
    generated::by_name(&path)?;
    generated::by_header(&path, texts)?;
    let Some(segments) = umpire_git::segments(marked, texts) else {
        let detail = "its content cannot be told from conflict markers";
        return Err(Stop::in_file(
            Cause::UnsupportedConflict,
            path.as_bytes(),
            detail,
        ));
    };
    if segments.iter().any(Segment::has_conflicted_base) {
        let detail =
            "after a criss-cross merge, the sides settled one earlier conflict in two ways";
        return Err(Stop::in_file(Cause::UnsupportedConflict, &path, detail));
    }
    Ok(ConflictedFile {
        path,
        blobs,
        segments,
    })
}
