//! What differs between two trees.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use bstr::{BString, ByteSlice};

use crate::{Entry, Error, Mode, ObjectId, Result, Scratch};

/// One file that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: BString,
    /// Where it was before a rename.
    pub old_path: Option<BString>,
    /// Nothing if it was added.
    pub old: Option<Entry>,
    /// Nothing if it was deleted.
    pub new: Option<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renames<'a> {
    /// A rename is a deletion and an addition, and git reads no blob.
    Ignore,
    Detect,
    /// Leaves these paths out, so that git does not read them to look for a likeness.
    DetectExcept(&'a [BString]),
}

impl Scratch {
    /// The changes from one commit or tree to another.
    pub fn diff(&self, from: &ObjectId, to: &ObjectId, renames: Renames) -> Result<Vec<Change>> {
        let (option, unread) = match renames {
            Renames::Ignore => ("--no-renames", &[][..]),
            Renames::Detect => ("--find-renames", &[][..]),
            Renames::DetectExcept(unread) => ("--find-renames", unread),
        };
        let git = self.git("diff-tree").args(["-r", "-z", "--raw", option]);
        let git = git.args([from, to]).arg("--").args(excluding(unread));
        parse_raw(&git.run().map_err(Error::or_missing_object)?)
            .ok_or(Error::Unexpected("diff-tree"))
    }

    /// The best common ancestors: one, or several after a criss-cross merge.
    pub fn merge_bases(&self, one: &ObjectId, other: &ObjectId) -> Result<Vec<ObjectId>> {
        for commit in [one, other] {
            self.raw_commit(commit)?;
        }
        let finished = self
            .git("merge-base")
            .arg("--all")
            .args([one, other])
            .finish()?;
        match finished.code {
            Some(0) => finished.stdout.lines().map(ObjectId::from_hex).collect(),
            Some(1) => Err(Error::Unrelated),
            _ => Err(finished.failure()),
        }
    }
}

/// Pathspecs that leave out just these paths.
pub(crate) fn excluding(paths: &[BString]) -> impl Iterator<Item = OsString> {
    let pathspecs = paths.iter().map(|path| [b":(exclude,literal)", &path[..]]);
    pathspecs.map(|pathspec| OsString::from_vec(pathspec.concat()))
}

/// Reads `--raw -z`: `:<mode> <mode> <id> <id> <status>` and one path, or two for a rename.
pub(crate) fn parse_raw(output: &[u8]) -> Option<Vec<Change>> {
    let entry = |mode, id| {
        let (mode, id) = (Mode::from_octal(mode)?, ObjectId::from_hex(id).ok()?);
        Some(Entry { mode, id })
    };
    let mut fields = output.split_str("\0");
    let mut changes = Vec::new();
    while let Some(head) = fields.next().and_then(|head| head.strip_prefix(b":")) {
        let head: Vec<&[u8]> = head.split_str(" ").collect();
        let [old_mode, new_mode, old_id, new_id, status] = head[..] else {
            return None;
        };
        let old_path = status.starts_with(b"R").then(|| fields.next()).flatten();
        changes.push(Change {
            path: fields.next()?.into(),
            old_path: old_path.map(BString::from),
            old: entry(old_mode, old_id),
            new: entry(new_mode, new_id),
        });
    }
    Some(changes)
}
