//! What a caller says beside the event.

use base64::prelude::{BASE64_STANDARD, Engine};
use umpire_contracts::{Bundle, Candidate};
use umpire_git::{CANDIDATE_REF, NewCommit, ObjectId, Repository, Scratch};

/// Finds the repository behind an event's name. It may block.
pub trait Repositories: Send + Sync {
    /// The repository, having fetched `commits` if it is a mirror; or why there is none.
    fn open(&self, name: &str, commits: &[ObjectId; 2]) -> Result<Repository, String>;
}

/// One repository, whatever an event calls it.
impl Repositories for Repository {
    fn open(&self, _name: &str, _commits: &[ObjectId; 2]) -> Result<Repository, String> {
        Ok(self.clone())
    }
}

/// For a caller whose events all carry their files.
#[derive(Clone, Copy, Debug)]
pub struct NoRepositories;

impl Repositories for NoRepositories {
    fn open(&self, name: &str, _commits: &[ObjectId; 2]) -> Result<Repository, String> {
        Err(format!("no repository is named {name:?}"))
    }
}

/// What the caller knows about an event, and wants back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// How many candidates for this source have failed their tests.
    pub earlier_candidates: usize,
    /// One of them was for these same two commits.
    pub failed_before: bool,
    pub delivery: Delivery,
    /// The source is one commit, as in a cherry-pick, so the base is its parent.
    pub picked: bool,
    /// The target is a branch that merges the main line into itself. The gate then looks at what
    /// that branch changes, as a queue would.
    pub takes_main_line: bool,
    /// A protected file stops the review of a commit, as it does a queue's, and is not just left out.
    pub stops_at_gate: bool,
    /// A protected file is left out and the others are checked, though there can be no candidate.
    pub checks_past_gate: bool,
    /// The owner's answer has settled an earlier commit of this rebase, so it is not by itself the
    /// reason for a loss in this one.
    pub is_answer_spent: bool,
}

impl Request {
    /// What the sides changed: one commit, or several after a criss-cross merge, the newest first.
    pub fn bases(
        self,
        scratch: &Scratch,
        [target, source]: [&ObjectId; 2],
    ) -> umpire_git::Result<Vec<ObjectId>> {
        match self.picked {
            true => Ok(vec![scratch.first_parent(source)?]),
            false => scratch.merge_bases(target, source),
        }
    }
}

/// How a candidate commit reaches the caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// In the outcome, as a bundle.
    #[default]
    Bundle,
    /// As loose objects in the repository.
    Objects,
}

impl Delivery {
    /// Hands over `tip` and the `earlier` commits under it. The caller has `known` already.
    pub(crate) fn of(
        self,
        scratch: &Scratch,
        earlier: &[NewCommit],
        tip: &NewCommit,
        known: Option<&ObjectId>,
    ) -> umpire_git::Result<Candidate> {
        let mut candidate = Candidate {
            tree: Some(tip.tree.to_string()),
            commit: Some(tip.commit.to_string()),
            parent: Some(tip.parent.to_string()),
            ..Candidate::default()
        };
        if self == Delivery::Objects {
            (earlier.iter().chain([tip])).try_for_each(|it| scratch.hand_over(it))?;
        } else {
            candidate.bundle = Some(Bundle {
                reference: CANDIDATE_REF.to_owned(),
                base64: Some(BASE64_STANDARD.encode(scratch.bundle_beyond(tip, known)?)),
                stored: None,
            });
        }
        Ok(candidate)
    }
}
