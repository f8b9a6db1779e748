//! The merge of two commits.

use std::collections::HashMap;
use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::{Bundle, Candidate, Cause, Side, Sides};
use umpire_gate::{Gate, POLICY_FILE};
use umpire_git::{CANDIDATE_REF, NewFile, ObjectId, Renames, Repository, Scratch, TextConflict};
use umpire_ledger::Precedents;

use super::attributes::Marks;
use super::{
    Merging, Opened, attributes, check_whole_tree, conflicted, gated, generated, pass_gate,
    unsupported,
};
use crate::policy::{Policy, PolicyError};
use crate::stop::Stop;
use crate::trees::{Change, ChangeKind, TreeError, Trees, Version};
use crate::{Delivery, Limits, Request, Settings, parallel};
use umpire_merge::ConflictedFile;

const MOST_SUBJECTS: usize = 3;
const MOST_VERSIONS: usize = 20;

pub(crate) struct RepositoryMerge {
    scratch: Scratch,
    gate: Gate,
    policy: Policy,
    commits: Sides<ObjectId>,
    /// Git's merged tree, markers and all.
    merged: ObjectId,
    /// From the base, with renames as deletions and additions.
    source_changes: Vec<umpire_git::Change>,
    /// The target's and the source's.
    changed: [OnceLock<Changed>; 2],
    limits: Limits,
    delivery: Delivery,
}

/// What one side did to the base.
struct Changed {
    /// With renames as deletions and additions.
    plain: Vec<umpire_git::Change>,
    paired: Vec<Change>,
}

/// The merge with its conflicts resolved.
struct Resolved<'a> {
    merge: &'a RepositoryMerge,
    files: &'a [NewFile],
    target_changes: &'a [Change],
    source_changes: &'a [Change],
}

impl RepositoryMerge {
    pub(crate) fn open(
        repository: &Repository,
        [target, source]: [ObjectId; 2],
        gate: &Gate,
        settings: &Settings,
        request: Request,
    ) -> Result<Opened, Stop> {
        let scratch = Scratch::new(repository, &settings.workplace())?;
        let bases = if request.picked {
            vec![scratch.first_parent(&source)?]
        } else {
            scratch.merge_bases(&target, &source)?
        };
        let policy = Policy::at(&scratch, &target)?;
        let gate = policy.tighten(gate)?;

        let (mut base, mut source_changes) = (target.clone(), Vec::new());
        for ancestor in bases.into_iter().rev() {
            source_changes = scratch.diff(&ancestor, &source, Renames::Ignore)?;
            pass_gate(&gate, source_changes.iter().map(|change| &change.path))?;
            base = ancestor;
        }
        let merge = if request.picked {
            scratch.merge_from(&base, &target, &source)?
        } else {
            scratch.merge(&target, &source)?
        };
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
            policy,
            commits: Sides {
                base,
                target,
                source,
            },
            merged: merge.tree,
            source_changes,
            changed: Default::default(),
            limits: settings.limits,
            delivery: request.delivery,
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
        let marks = self.marks(&path)?;
        if marks.generated {
            return Err(generated::stop(
                &path,
                "a generated file, by its attributes",
            ));
        } else if marks.binary {
            return Err(unsupported("binary", &[path]));
        } else if blobs.base.is_none() && self.is_renamed_to(&path)? {
            // Git reports two different files that meet under one name as one that both added.
            return Err(unsupported("rename/add", &[path]));
        }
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

    /// What either side's attributes say against the file.
    fn marks(&self, path: &BString) -> Result<Marks, Stop> {
        let by = |side| {
            attributes::marks(path.as_bstr(), |file| {
                Ok(self.read(&self.commits[side], file)?)
            })
        };
        let (target, source) = (by(Side::Target)?, by(Side::Source)?);
        Ok(Marks {
            binary: target.binary || source.binary,
            generated: target.generated || source.generated,
        })
    }

    /// Step 8, with these files resolved.
    fn check(&self, resolved: &[NewFile]) -> Result<(), Stop> {
        let (target, source) =
            parallel::join(|| self.changed(Side::Target), || self.changed(Side::Source));
        let trees = Resolved {
            merge: self,
            files: resolved,
            target_changes: &target?.paired,
            source_changes: &source?.paired,
        };
        self.no_binary_merged()?;
        check_whole_tree(&trees, self.policy.claims.as_ref(), &self.limits)
    }

    /// Git merges a file that is marked as binary by line here, where the queue's git would not.
    fn no_binary_merged(&self) -> Result<(), Stop> {
        let by_source: HashMap<_, _> = (self.source_changes.iter())
            .filter_map(|change| Some((&change.path, &change.new.as_ref()?.id)))
            .collect();
        for change in &self.changed(Side::Target)?.plain {
            if let (Some(target), Some(&source)) = (&change.new, by_source.get(&change.path))
                && target.id != *source
                && change
                    .old
                    .as_ref()
                    .is_none_or(|base| base.id != target.id && base.id != *source)
                && self.marks(&change.path)?.binary
            {
                return Err(unsupported("binary", std::slice::from_ref(&change.path)));
            }
        }
        Ok(())
    }

    /// A side's own commits to a file. They are only a help to the model, so it can do without.
    fn last_commits(&self, side: Side, path: &BStr, most: usize) -> Vec<(ObjectId, String)> {
        let not = [&self.commits.base, &self.commits[side.other()]];
        (self
            .scratch
            .commits_to(&self.commits[side], not, path, most))
        .unwrap_or_default()
    }

    fn is_renamed_to(&self, path: &BString) -> Result<bool, Stop> {
        let (target, source) = (self.changed(Side::Target)?, self.changed(Side::Source)?);
        let mut changes = target.paired.iter().chain(&source.paired);
        Ok(changes.any(|change| change.path == *path && change.old_path.is_some()))
    }

    /// Worked out when first needed, since a merge that escalates seldom needs it.
    fn changed(&self, side: Side) -> Result<&Changed, Stop> {
        let cell = &self.changed[side as usize];
        if let Some(changed) = cell.get() {
            return Ok(changed);
        }
        let Sides { base, target, .. } = &self.commits;
        let plain = match side {
            Side::Target => self.scratch.diff(base, target, Renames::Ignore)?,
            Side::Source => self.source_changes.clone(),
        };
        let paired = self.paired(side, plain.clone())?;
        Ok(cell.get_or_init(|| Changed { plain, paired }))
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
            // Git would give up at a blob that a partial clone lacks.
            open.retain(|change| match (&change.old, &change.new) {
                (Some(only), None) | (None, Some(only)) => {
                    only.mode.is_file() && !self.scratch.has(&only.id)
                }
                _ => false,
            });
            let unread = gated.iter().chain(&open).map(|change| change.path.clone());
            let unread: Vec<BString> = unread.collect();
            let renames = Renames::DetectExcept(&unread);
            open.extend(
                self.scratch
                    .diff(&self.commits.base, &self.commits[side], renames)?,
            );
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
    fn subjects(&self, side: Side, path: &BStr) -> Vec<String> {
        let commits = self.last_commits(side, path, MOST_SUBJECTS);
        commits.into_iter().map(|(_, subject)| subject).collect()
    }

    fn ever_held(&self, side: Side, path: &BStr, test: &dyn Fn(&[u8]) -> bool) -> bool {
        let holds =
            |commit: &ObjectId| matches!(self.read(commit, path), Ok(Some(text)) if test(&text));
        let commits = self.last_commits(side, path, MOST_VERSIONS);
        commits.iter().any(|(commit, _)| holds(commit)) && !holds(&self.commits.base)
    }

    fn precedents(&self) -> Option<&Precedents> {
        Some(&self.policy.precedents)
    }

    fn conclude(&self, resolved: Vec<NewFile>) -> Result<Candidate, Stop> {
        let Sides { target, source, .. } = &self.commits;
        // The commit stays in the scratch repository unless the checks pass.
        let (checked, made) = parallel::join(
            || self.check(&resolved),
            || self.scratch.commit(&self.merged, &resolved, target, source),
        );
        checked?;
        let made = made?;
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
            Side::Target => self.target_changes,
            Side::Source => self.source_changes,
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
