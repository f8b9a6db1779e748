//! Walking through commits.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::{BStr, ByteSlice};

use crate::{Error, ObjectId, Result, Scratch};

/// A merge commit with two parents.
#[derive(Clone, Debug)]
pub struct PastMerge {
    pub commit: ObjectId,
    /// The first parent, unless the merge brought the main line into a branch.
    pub target: ObjectId,
    pub source: ObjectId,
    pub author: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub subject: String,
    /// The rest of its message.
    pub body: String,
}

impl Scratch {
    /// The merges that `tip` descends from, newest first. [`Scratch::merge`] on one's parents
    /// tells whether it conflicted.
    pub fn past_merges(&self, tip: &ObjectId) -> Result<Vec<PastMerge>> {
        let options = [
            "-z",
            "--min-parents=2",
            "--max-parents=2",
            "--format=%H %P %ct%n%an%n%s%n%b",
        ];
        let listing = self.git("log").args(options).arg(tip).run()?;
        let records = listing.split_str("\0").filter(|record| !record.is_empty());
        let main_line = self.git("rev-list").arg("--first-parent").arg(tip).run()?;
        let main_line: HashSet<&[u8]> = main_line.lines().collect();
        let is_main = |commit: &ObjectId| main_line.contains(commit.as_str().as_bytes());
        let merges = records.map(|record| {
            let mut merge = parse_merge(&record.to_str_lossy()).ok_or(Error::Unexpected("log"))?;
            // Most conflicts are settled this way round, where a queue would meet the branch.
            if is_main(&merge.source) && !is_main(&merge.target) {
                std::mem::swap(&mut merge.target, &mut merge.source);
            }
            Ok(merge)
        });
        merges.collect()
    }

    /// The last commits to `path` that `tip` has and `not` lack, newest first, with their subjects.
    pub fn commits_to(
        &self,
        tip: &ObjectId,
        not: [&ObjectId; 2],
        path: &BStr,
        most: usize,
    ) -> Result<Vec<(ObjectId, String)>> {
        let listing = (self.git("log").env("GIT_LITERAL_PATHSPECS", "1"))
            .args([
                "--no-merges",
                "--format=%H %s",
                &format!("--max-count={most}"),
            ])
            .arg(tip)
            .arg("--not")
            .args(not)
            .arg("--")
            .arg(OsStr::from_bytes(path))
            .run()?;
        let commit = |line: &[u8]| {
            let (id, subject) = line.split_once_str(" ").ok_or(Error::Unexpected("log"))?;
            Ok((ObjectId::from_hex(id)?, subject.to_str_lossy().into_owned()))
        };
        listing.lines().map(commit).collect()
    }

    /// The newest commits that `tip` has and `not` lacks, along first parents.
    pub fn commits_since(
        &self,
        not: &ObjectId,
        tip: &ObjectId,
        most: usize,
    ) -> Result<Vec<ObjectId>> {
        let git = (self.git("rev-list")).args(["--first-parent", &format!("--max-count={most}")]);
        let listing = git.arg(tip).arg("--not").arg(not).run()?;
        listing.lines().map(ObjectId::from_hex).collect()
    }

    /// What a commit is a change to: its first parent, or the empty tree if it has none.
    pub fn first_parent(&self, commit: &ObjectId) -> Result<ObjectId> {
        match crate::objects::header(&self.raw_commit(commit)?, "parent ") {
            Some(parent) => ObjectId::from_hex(parent),
            None => self.store.write(gix_object::Kind::Tree, b""),
        }
    }
}

pub(crate) fn parse_merge(record: &str) -> Option<PastMerge> {
    let mut lines = record.splitn(4, '\n');
    let [commit, target, source, time] = lines.next()?.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(PastMerge {
        commit: commit.parse().ok()?,
        target: target.parse().ok()?,
        source: source.parse().ok()?,
        time: time.parse().unwrap_or_default(),
        author: lines.next()?.to_owned(),
        subject: lines.next()?.to_owned(),
        body: lines.next().unwrap_or_default().to_owned(),
    })
}
