//! A merge, rebase or cherry-pick that git has stopped, or is about to commit.

use std::fs;
use std::path::Path;

use bstr::{BString, ByteSlice};

use crate::branches::Branches;
use crate::index::Conflicted;
use crate::{Error, ObjectId, Repository, Result, Scratch, Worktree};

#[derive(Clone, Debug)]
pub struct Stopped {
    pub operation: Operation,
    /// `HEAD`. In a rebase that is the new base with the commits picked so far.
    pub target: ObjectId,
    /// The commit being merged or picked.
    pub source: ObjectId,
    pub worktree: Worktree,
    pub(crate) conflicted: Conflicted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Merge,
    Squash,
    Rebase,
    CherryPick,
}

impl Repository {
    /// What git has stopped in this work tree, if anything.
    pub fn stopped(&self) -> Result<Option<Stopped>> {
        let Some(worktree) = self.worktree() else {
            return Ok(None);
        };
        // Git can leave REBASE_HEAD behind when a rebase ends, or puts a step back on its list.
        let is_applying = self.own.join("rebase-apply").is_dir();
        let rebased = self.reference("REBASE_HEAD")?;
        let rebased = rebased.filter(|commit| is_applying || worktree.has_stopped_at(commit));
        let picked = self.reference("CHERRY_PICK_HEAD")?;
        let (merged, squashed) = (worktree.note("MERGE_HEAD"), worktree.note("SQUASH_MSG"));
        let squashed = (squashed.strip_prefix("Squashed commit of the following:\n\ncommit "))
            .and_then(|log| log.split_whitespace().next()?.parse().ok());
        // A rebase can pause, and any of the others can happen meanwhile.
        let (operation, source) = match (&merged.lines().collect::<Vec<_>>()[..], picked) {
            ([head], _) => (Operation::Merge, head.parse()?),
            ([_, _, ..], _) => return Err(Error::Unsupported("a merge of more than two branches")),
            _ if self.reference("REVERT_HEAD")?.is_some() => {
                return Err(Error::Unsupported("a revert"));
            }
            (_, Some(picked)) if worktree.is_picking(&picked) => (Operation::Rebase, picked),
            (_, Some(picked)) => (Operation::CherryPick, picked),
            (_, None) => match (squashed, rebased) {
                (Some(squashed), _) => (Operation::Squash, squashed),
                (_, Some(rebased)) => (Operation::Rebase, rebased),
                _ => return Ok(None),
            },
        };
        // Git does not note which of its parents `--mainline` named.
        if operation.is_pick() {
            let commit = self.store()?.commit(&source)?;
            let headers = commit.lines().take_while(|line| !line.is_empty());
            if headers.filter(|line| line.starts_with(b"parent ")).count() > 1 {
                return Err(Error::Unsupported("a cherry-pick of a merge commit"));
            }
        }
        let no_head = || Error::NoCommit("HEAD".to_owned());
        Ok(Some(Stopped {
            operation,
            target: self.reference("HEAD")?.ok_or_else(no_head)?,
            source,
            conflicted: worktree.conflicted()?,
            worktree,
        }))
    }

    /// Whether a rebase, or a series of picks, has commits to go.
    pub fn is_under_way(&self) -> bool {
        let signs = ["rebase-merge", "rebase-apply", "sequencer"];
        signs.iter().any(|name| self.own.join(name).is_dir())
    }
}

impl Worktree {
    /// One of the files in which git notes what it is doing. It is empty if it is not there.
    pub(crate) fn note(&self, name: &str) -> String {
        let note = fs::read(self.git_folder.join(name)).unwrap_or_default();
        note.to_str_lossy().into_owned()
    }

    pub fn is_merging(&self) -> bool {
        !self.note("MERGE_HEAD").is_empty()
    }

    fn has_stopped_at(&self, commit: &ObjectId) -> bool {
        self.note("rebase-merge/stopped-sha").trim() == commit.as_str()
    }

    /// Whether the step that a rebase took up last is this commit's.
    fn is_picking(&self, commit: &ObjectId) -> bool {
        let done = self.note("rebase-merge/done");
        let step = done.lines().last().unwrap_or_default();
        step.split(' ')
            .skip(1)
            .take(2)
            .any(|word| word == commit.as_str())
            && !step.starts_with("exec ")
    }
}

impl Stopped {
    /// The top of the work tree.
    pub fn top(&self) -> &Path {
        &self.worktree.top
    }

    /// The paths that are still unresolved, from the top of the work tree.
    pub fn unmerged(&self) -> impl Iterator<Item = &BString> {
        self.conflicted.unmerged.keys()
    }

    /// Those, and the ones that have been resolved.
    pub fn conflicted(&self) -> impl Iterator<Item = &BString> {
        self.unmerged().chain(self.conflicted.resolved.keys())
    }

    /// Whether git stopped at a conflict, as against being about to commit a clean merge or pick.
    pub fn had_conflicts(&self) -> bool {
        let message = self.worktree.note("MERGE_MSG");
        // The rebase that applies patches prepares no message, and a fixup has one of its own.
        let is_applying = self.worktree.git_folder.join("rebase-apply").is_dir();
        let done = self.worktree.note("rebase-merge/done");
        let step = done.lines().last().and_then(|it| it.split(' ').next());
        let is_folding = matches!(step, Some("fixup" | "squash" | "f" | "s"))
            && self.worktree.has_stopped_at(&self.source);
        (is_applying || is_folding) && self.conflicted().next().is_some()
            || message.lines().any(|it| it.ends_with(" Conflicts:"))
    }

    /// Whether `staged` is known to differ from the tree that git's merge made.
    pub fn is_edited(&self, staged: &ObjectId) -> Result<bool> {
        let merged = self.worktree.repository.reference("AUTO_MERGE")?;
        Ok(merged.is_some_and(|it| it != *staged))
    }

    /// Whether git's rebase is committing this step by itself. If a hook refuses, git puts the
    /// step back on its list.
    pub fn is_unattended(&self) -> bool {
        self.operation == Operation::Rebase
            && (self.worktree.git_folder.join("rebase-merge")).is_dir()
            && !self.worktree.has_stopped_at(&self.source)
    }

    /// Whether this is still the stop, with the same files unresolved.
    pub fn is_current(&self) -> Result<bool> {
        let now = self.worktree.repository.stopped()?;
        Ok(now.is_some_and(|now| {
            (&now.target, &now.source, &now.conflicted.unmerged)
                == (&self.target, &self.source, &self.conflicted.unmerged)
        }))
    }

    /// Whether a branch is merging the main line into itself: one tip of that line has the source,
    /// and not the target.
    pub fn takes_main_line(&self, branches: &Branches) -> Result<bool> {
        let scratch = Scratch::new(&self.worktree.repository, &Default::default())?;
        for tip in branches.main_line().filter(|_| !self.operation.is_pick()) {
            if scratch.reaches(tip, &self.source)? && !scratch.reaches(tip, &self.target)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The target's branch and the source's, where they have one.
    pub fn names(&self, branches: &Branches) -> [Option<String>; 2] {
        let message = self.worktree.note("MERGE_MSG");
        let at = |commit| branches.at(commit, &message).map(str::to_owned);
        if self.operation != Operation::Rebase {
            return [branches.checked_out().map(str::to_owned), at(&self.source)];
        }
        let onto = ["rebase-merge/onto", "rebase-apply/onto"].map(|it| self.worktree.note(it));
        let onto = onto.concat().trim().parse().ok();
        [onto.as_ref().and_then(at), self.worktree.branch()]
    }
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Operation::Merge => "merge",
            Operation::Squash => "squash",
            Operation::Rebase => "rebase",
            Operation::CherryPick => "cherry-pick",
        }
    }

    /// The words after `git` that go on from a stop.
    pub fn going_on(self) -> &'static [&'static str] {
        match self {
            Operation::Merge => &["merge", "--continue"],
            Operation::Squash => &["commit"],
            Operation::Rebase => &["rebase", "--continue"],
            Operation::CherryPick => &["cherry-pick", "--continue"],
        }
    }

    /// Whether the source is one commit's change, so that the base is that commit's parent.
    pub fn is_pick(self) -> bool {
        matches!(self, Operation::Rebase | Operation::CherryPick)
    }
}
