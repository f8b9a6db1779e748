//! Moving the branch that a user has checked out, with their own git and at their request.

use std::time::Duration;

use bstr::ByteSlice;
use itertools::Itertools;

use crate::candidate::resolver_trailer;
use crate::driven::DRIVER_SWITCH;
use crate::message::header;
use crate::process::Git;
use crate::{Error, ObjectId, Operation, Repository, Result, Stopped};

/// Going on runs the user's hooks and the rest of a rebase.
const TIMEOUT: Duration = Duration::from_secs(3600);
/// The signs that git may take for the start of a comment.
const COMMENT_SIGNS: &[u8] = b"#;@!$%^&|:";

/// How git went on. It also fails when it stops at a conflict.
pub struct Went {
    /// All that git and its hooks said on standard error.
    pub said: String,
    pub failure: Option<Error>,
}

impl Went {
    /// Umpire's merge driver sits out, so that each conflict stops git and is judged whole.
    fn by(git: Git) -> Result<Went> {
        let git = git.env(DRIVER_SWITCH, "off").env("GIT_EDITOR", "true");
        let finished = git.timeout(TIMEOUT).finish()?;
        Ok(Went {
            said: finished.stderr.to_str_lossy().into_owned(),
            failure: (finished.code != Some(0)).then(|| finished.failure()),
        })
    }
}

impl Repository {
    pub fn rebase(&self, upstream: Option<&str>, onto: Option<&ObjectId>) -> Result<Went> {
        let git = self.as_user("rebase").args(["--quiet", "--merge"]);
        let is_misled = self.has_lookalike(upstream.unwrap_or("@{upstream}"))?;
        let git = git.args(is_misled.then_some("--reapply-cherry-picks"));
        let git = git.args(onto.map(|commit| format!("--onto={commit}")));
        Went::by(git.args(upstream.into_iter().flat_map(|name| ["--", name])))
    }

    /// Git drops a commit whose patch the upstream has but for white space, which can be the very
    /// thing that the two changed. This says whether it would drop one that is no true copy.
    fn has_lookalike(&self, upstream: &str) -> Result<bool> {
        let git =
            self.as_user("rev-list")
                .args(["--cherry-mark", "--no-merges", "--end-of-options"]);
        let marked = git.arg(format!("{upstream}...HEAD")).finish()?.stdout;
        let alike =
            bstr::concat((marked.lines_with_terminator()).filter_map(|it| it.strip_prefix(b"=")));
        let patches = self
            .git("diff-tree")
            .args(["--stdin", "--patch"])
            .input(alike)
            .run()?;
        let ids = self
            .git("patch-id")
            .arg("--verbatim")
            .input(patches)
            .run()?;
        let copies = ids.lines().counts_by(|line| line.fields().next());
        Ok(copies.values().contains(&1))
    }

    /// Runs `git <operation> --continue` with the messages as they are.
    pub fn carry_on(&self, operation: Operation) -> Result<Went> {
        let words = operation.going_on();
        Went::by(self.as_user(words[0]).args(&words[1..]))
    }

    /// Git refuses if that would overwrite an edit.
    pub fn move_head(&self, commit: &ObjectId) -> Result<()> {
        let git = self.as_user("reset").args(["--quiet", "--keep"]);
        git.arg(commit).run().map(drop)
    }
}

impl Stopped {
    /// Says in the message that git has prepared who resolved the conflict.
    pub fn credit(&self, resolved_by: &str) -> Result<()> {
        let names: &[&str] = match self.operation {
            Operation::Squash => &["SQUASH_MSG"],
            Operation::Rebase => &[
                "MERGE_MSG",
                "rebase-merge/message",
                "rebase-apply/final-commit",
            ],
            _ => &["MERGE_MSG"],
        };
        let files = names.iter().map(|it| self.worktree.git_folder.join(it));
        let files = files.filter(|it| it.is_file()).collect_vec();
        if files.is_empty() {
            return Ok(());
        }
        let git = (self.worktree.repository.as_user("interpret-trailers"))
            .args([
                "--in-place",
                "--no-divider",
                "--if-exists=replace",
                "--trailer",
            ])
            .arg(resolver_trailer(resolved_by));
        git.args(files).run().map(drop)
    }

    /// Commits what is staged, and lets git go on. It may stop again.
    pub fn carry_on(&self) -> Result<Went> {
        let repository = &self.worktree.repository;
        let Some(commit) = self.commit_keeping_comments()? else {
            return repository.carry_on(self.operation);
        };
        let committed = Went::by(commit)?;
        if committed.failure.is_some() || !repository.is_under_way() {
            return Ok(committed);
        }
        let mut went = repository.carry_on(self.operation)?;
        went.said.insert_str(0, &committed.said);
        Ok(went)
    }

    /// After a conflict git drops each line of a picked message that looks like a comment, such as
    /// `#123 Add weights`. If there is one, this is the commit that git would make, with them kept.
    fn commit_keeping_comments(&self) -> Result<Option<Git>> {
        let (worktree, repository) = (&self.worktree, &self.worktree.repository);
        // A step that is folded into the last commit has comments of git's own.
        if !self.operation.is_pick() || worktree.git_folder.join("rebase-merge/amend").exists() {
            return Ok(None);
        }
        let store = repository.store()?;
        let original = store.commit(&self.source)?;
        let (_, said) = original.split_once_str("\n\n").unwrap_or_default();
        let is_comment = |line: &[u8]| line.first().is_some_and(|it| COMMENT_SIGNS.contains(it));
        let Ok(prepared) = std::fs::read(worktree.git_folder.join("MERGE_MSG")) else {
            return Ok(None);
        };
        if !said.lines().any(is_comment)
            || worktree.staged_tree()? == store.tree_of(&self.target)?
        {
            return Ok(None);
        }
        // Git has added its list of conflicts, perhaps under a line of scissors.
        let mut lines = Vec::from_iter(prepared.lines());
        let is_added = |line: &mut &[u8]| {
            line.is_empty()
                || is_comment(line) && !said.lines().any(|own| own == *line && own.len() > 1)
        };
        while lines.pop_if(is_added).is_some() {}
        let author = header(&original, "author ").unwrap_or_default();
        let (who, when) = author.rsplit_once_str("> ").unwrap_or_default();
        let signing = worktree.note("rebase-merge/gpg_sign_opt");
        let git = (repository.as_user("commit"))
            .args(["--quiet", "--cleanup=whitespace", "--file=-"])
            .arg(format!("--author={}>", who.as_bstr()))
            .arg(format!("--date=@{}", when.as_bstr()))
            .args(signing.split_whitespace())
            .args((self.operation == Operation::Rebase).then_some("--no-verify"));
        Ok(Some(git.input(bstr::join("\n", lines))))
    }
}
