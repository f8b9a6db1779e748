//! The merge of two commits.

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::{Bundle, Candidate, Cause, Side, Sides};
use umpire_gate::{Gate, POLICY_FILE};
use umpire_git::{CANDIDATE_REF, NewFile, ObjectId, Renames, Repository, Scratch, TextConflict};

use super::{
    Merging, Opened, attributes, check_whole_tree, conflicted, gated, generated, pass_gate,
    unsupported,
};
use crate::judge::ConflictedFile;
use crate::policy::{Policy, PolicyError};
use crate::stop::Stop;
use crate::trees::{Change, ChangeKind, TreeError, Trees, Version};
use crate::{Delivery, Limits, Settings};

pub(crate) struct RepositoryMerge {
    scratch: Scratch,
    gate: Gate,
    commits: Sides<ObjectId>,
    /// Git's merged tree, markers and all.
    merged: ObjectId,
    /// From the base, with renames as deletions and additions.
    source_changes: Vec<umpire_git::Change>,
    limits: Limits,
    delivery: Delivery,
}

/// The merge with its conflicts resolved.
struct Resolved<'a> {
    merge: &'a RepositoryMerge,
    files: &'a [NewFile],
    target_changes: Vec<Change>,
    source_changes: Vec<Change>,
}

impl RepositoryMerge {
    pub(crate) fn open(
        repository: &Repository,
        [target, source]: [ObjectId; 2],
        gate: &Gate,
        settings: &Settings,
        delivery: Delivery,
    ) -> Result<Opened, Stop> {
        let scratch = Scratch::new(repository, &settings.workplace())?;
        let bases = scratch.merge_bases(&target, &source)?;
        let policy = Policy::at(&scratch, &target)?;
        let gate = policy.tighten(gate)?;

        let (mut base, mut source_changes) = (target.clone(), Vec::new());
        for ancestor in bases.into_iter().rev() {
            source_changes = scratch.diff(&ancestor, &source, Renames::Ignore)?;
            pass_gate(&gate, source_changes.iter().map(|change| &change.path))?;
            base = ancestor;
        }
        let merge = scratch.merge(&target, &source)?;
        // A rename on the target can carry the source's change to a path that it never touched.
        let landed = scratch.diff(&target, &merge.tree, Renames::Ignore)?;
        let landed = landed.iter().map(|change| &change.path);
        pass_gate(&gate, landed.chain(merge.conflicted()))?;

        if let Some(conflict) = merge.others.first() {
            return Err(unsupported(&conflict.kind, &conflict.paths));
        }
        Stop::past_limit("files", merge.texts.len(), settings.limits.files)?;
        // By name first, as a lockfile may be past the size limit too.
        merge
            .conflicted()
            .try_for_each(|path| generated::by_name(path))?;
        let opened = RepositoryMerge {
            scratch,
            gate,
            commits: Sides {
                base,
                target,
                source,
            },
            merged: merge.tree,
            source_changes,
            limits: settings.limits,
            delivery,
        };
        let files = merge
            .texts
            .into_iter()
            .map(|conflict| opened.file(conflict));
        let files = files.collect::<Result<_, _>>()?;
        Ok((Box::new(opened), files))
    }

    fn file(&self, TextConflict { path, blobs }: TextConflict) -> Result<ConflictedFile, Stop> {
        let pass = self
            .gate
            .pass(&path)
            .ok_or_else(|| gated(std::slice::from_ref(&path)))?;
        attributes::allow(path.as_bstr(), |file| {
            Ok(self.read(&self.commits.target, file)?)
        })?;
        let limit = self.limits.file_bytes;
        let unreadable = |error| Stop::from(error).about(&path);
        let blobs = blobs.try_map(|id| match id {
            Some(id) => self.scratch.blob(&id, pass, limit).map_err(unreadable),
            None => Ok(Vec::new()),
        })?;
        // Its size follows from the three that were just let through.
        let marked = self
            .scratch
            .read(&self.merged, pass, u64::MAX)
            .map_err(unreadable)?;
        let marked = marked.ok_or_else(|| unsupported("file type", std::slice::from_ref(&path)))?;
        conflicted(path, blobs, &marked)
    }

    fn read(&self, root: &ObjectId, path: &[u8]) -> umpire_git::Result<Option<Vec<u8>>> {
        let Some(pass) = self.gate.pass(path) else {
            return Ok(None);
        };
        match self.scratch.read(root, pass, self.limits.file_bytes) {
            Err(umpire_git::Error::TooLarge { .. }) => Ok(None),
            read => read,
        }
    }

    /// A side's changes with its renames paired, which git is asked to do only if there can be any.
    fn paired(&self, side: Side, plain: Vec<umpire_git::Change>) -> Result<Vec<Change>, Stop> {
        let (gated, mut open): (Vec<_>, Vec<_>) = plain
            .into_iter()
            .partition(|change| self.gate.protects(&change.path));
        if open.iter().any(|change| change.old.is_none())
            && open.iter().any(|change| change.new.is_none())
        {
            let unread: Vec<BString> = gated.into_iter().map(|change| change.path).collect();
            let renames = Renames::DetectExcept(&unread);
            open = self
                .scratch
                .diff(&self.commits.base, &self.commits[side], renames)?;
        }
        let changes = open.into_iter().map(|change| Change {
            kind: ChangeKind::between(change.old.is_some(), change.new.is_some()),
            path: change.path,
            old_path: change.old_path,
        });
        Ok(changes.collect())
    }
}

impl Merging for RepositoryMerge {
    fn conclude(&self, resolved: Vec<NewFile>) -> Result<Candidate, Stop> {
        let Sides {
            base,
            target,
            source,
        } = &self.commits;
        let target_changes = self.scratch.diff(base, target, Renames::Ignore)?;
        let trees = Resolved {
            merge: self,
            files: &resolved,
            target_changes: self.paired(Side::Target, target_changes)?,
            source_changes: self.paired(Side::Source, self.source_changes.clone())?,
        };
        check_whole_tree(&trees, &self.limits)?;

        let made = self
            .scratch
            .commit(&self.merged, &resolved, target, source)?;
        let bundle = match self.delivery {
            Delivery::Bundle => Some(Bundle {
                reference: CANDIDATE_REF.to_owned(),
                base64: Some(BASE64_STANDARD.encode(self.scratch.bundle(&made)?)),
                stored: None,
            }),
            Delivery::Objects => self.scratch.hand_over(&made).map(|()| None)?,
        };
        Ok(Candidate {
            tree: Some(made.tree.to_string()),
            commit: Some(made.commit.to_string()),
            parent: Some(made.parent.to_string()),
            bundle,
            files: None,
        })
    }
}

impl Resolved<'_> {
    fn root(&self, version: Version) -> &ObjectId {
        match version {
            Version::Base => &self.merge.commits.base,
            Version::Target => &self.merge.commits.target,
            Version::Source => &self.merge.commits.source,
            Version::Merged => &self.merge.merged,
        }
    }
}

impl Trees for Resolved<'_> {
    fn changes(&self, side: Side) -> &[Change] {
        match side {
            Side::Target => &self.target_changes,
            Side::Source => &self.source_changes,
        }
    }

    fn read(&self, version: Version, path: &BStr) -> Result<Option<Vec<u8>>, TreeError> {
        match self.files.iter().find(|file| file.path == path) {
            Some(file) if version == Version::Merged => Ok(Some(file.content.clone())),
            _ => Ok(self.merge.read(self.root(version), path)?),
        }
    }

    fn list(&self, version: Version, folder: &BStr) -> Result<Vec<BString>, TreeError> {
        Ok(self.merge.scratch.list(self.root(version), folder)?)
    }

    fn paths(&self, version: Version) -> Result<Vec<BString>, TreeError> {
        Ok(self.merge.scratch.paths(self.root(version))?)
    }
}

impl From<PolicyError> for Stop {
    fn from(error: PolicyError) -> Stop {
        match error {
            PolicyError::Git(error) => Stop::from(error).about(POLICY_FILE.as_bytes()),
            PolicyError::Invalid(_) => Stop::new(Cause::PathGated, error.to_string()),
        }
    }
}
