//! Candidates that keep the source's own commits.

use std::collections::HashSet;

use bstr::ByteSlice;
use gix_object::Kind;

use crate::candidate::{COMMITTER, commit_date};
use crate::objects::header;
use crate::{Error, NewCommit, ObjectId, Repository, Result, Scratch};

/// The most commits whose authors a squash names.
const MOST_CREDITED: usize = 250;

/// A commit of a range.
#[derive(Clone, Debug)]
pub struct Listed {
    pub commit: ObjectId,
    pub parents: Vec<ObjectId>,
}

impl Scratch {
    /// This scratch as a repository that another can borrow from and hand objects to.
    pub fn as_repository(&self) -> Result<Repository> {
        let path = std::path::absolute(self.path())?;
        Ok(Repository {
            common: path.clone(),
            path,
            format: self.origin.format.clone(),
        })
    }

    /// The commits that `tip` has and all of `not` lack, parents first. Of more than `most`, the
    /// newest.
    pub fn range(&self, tip: &ObjectId, not: &[&ObjectId], most: usize) -> Result<Vec<Listed>> {
        let git = (self.git("rev-list")).args(["--topo-order", "--reverse", "--parents"]);
        let git = git.arg(format!("--max-count={most}")).arg(tip);
        let listing = git.arg("--not").args(not).run()?;
        let listed = |line: &[u8]| {
            let mut ids = line.split_str(" ").map(ObjectId::from_hex);
            Ok(Listed {
                commit: ids.next().ok_or(Error::Unexpected("rev-list"))??,
                parents: ids.collect::<Result<_>>()?,
            })
        };
        listing.lines().map(listed).collect()
    }

    /// Commits `tree` as the target merged into the source, so that the source's branch can
    /// fast-forward to it. The date comes from the parents, so a retry gives the same id.
    pub fn commit_merge(
        &self,
        tree: &ObjectId,
        [target, source]: [&ObjectId; 2],
        subject: &str,
        resolved_by: Option<&str>,
    ) -> Result<NewCommit> {
        let parents = [self.raw_commit(target)?, self.raw_commit(source)?];
        let dates = parents.iter().filter_map(|raw| commit_date(raw));
        let who = format!("{COMMITTER} {} +0000", dates.max().unwrap_or(0));
        let line = |text: &str| text.replace(char::is_control, " ");
        let mut commit = format!(
            "tree {tree}\nparent {source}\nparent {target}\nauthor {who}\ncommitter {who}\n\n\
             {}\n\nUmpire-Source: {source}\n",
            line(subject)
        );
        commit.extend(resolved_by.map(|name| format!("Umpire-Resolved-By: {}\n", line(name))));
        Ok(NewCommit {
            commit: self.store.write(Kind::Commit, commit.as_bytes())?,
            tree: tree.clone(),
            parent: target.clone(),
        })
    }

    /// The trailers that a squash of the source's commits since `base` needs beyond those of the
    /// last one, so that no author, sign-off or closed issue is lost. Any other trailer, such as
    /// `Change-Id` or `skip-checks`, is about its own commit.
    pub fn credits(
        &self,
        base: &ObjectId,
        target: &ObjectId,
        source: &ObjectId,
    ) -> Result<Vec<String>> {
        let is_recoded = header(&self.raw_commit(source)?, "encoding ").is_some();
        if is_recoded || self.first_parent(source)? == *base {
            return Ok(Vec::new());
        }
        let format = "--format=Co-authored-by: %an <%ae>%n%(trailers:only,unfold)";
        let git = self.git("log").args(["-z", "--topo-order", format]);
        let git = git.arg(format!("--max-count={MOST_CREDITED}")).arg(source);
        let listing = git.arg("--not").args([base, target]).run()?;
        let listing = listing.to_str_lossy();
        let mut commits = listing.split('\0');
        let mut known = HashSet::<_>::from_iter(commits.next().unwrap_or_default().lines());
        let is_credit = |line: &&str| {
            let key = line
                .split(':')
                .next()
                .unwrap_or_default()
                .to_ascii_lowercase();
            let is_umpires = key.starts_with("umpire-") || line.ends_with(COMMITTER);
            !is_umpires
                && (key.ends_with("-by") || ["fixes", "closes", "resolves"].contains(&&*key))
        };
        let lines = commits.rev().flat_map(str::lines).filter(is_credit);
        Ok(lines
            .filter(|line| known.insert(line))
            .map(str::to_owned)
            .collect())
    }

    /// The name of whoever made the commit, and its message.
    pub fn committer_and_message(&self, commit: &ObjectId) -> Result<(String, String)> {
        let raw = self.raw_commit(commit)?;
        let committer = header(&raw, "committer ").and_then(|it| it.split_once_str(" <"));
        let (name, _) = committer.unwrap_or_default();
        let (_, message) = raw.split_once_str("\n\n").unwrap_or_default();
        Ok((name.to_str_lossy().into(), message.to_str_lossy().into()))
    }
}
