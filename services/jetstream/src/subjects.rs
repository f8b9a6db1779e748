//! The names of subjects, streams and buckets, all made from one prefix.

use umpire_contracts::Verdict;

use crate::{Error, Result};

const MAX_REPO_NAME: usize = 128;

#[derive(Clone, Debug)]
pub struct Subjects {
    prefix: String,
}

/// A kind of message that is kept in a stream, under `<prefix>.<topic>.<repo>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Conflicted,
    Tested,
    Candidate,
    Escalation,
    Skipped,
    Collision,
    /// The one topic whose subject has no repository.
    Rejected,
}

impl Subjects {
    pub fn new(prefix: &str) -> Result<Subjects> {
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let is_token = |token: &str| !token.is_empty() && token.chars().all(plain);
        if prefix.len() > 64 || !prefix.split('.').all(is_token) {
            return Err(Error::Invalid(format!(
                "nats.prefix {prefix:?} must be at most 64 letters, digits, `-` and `_`, \
                 with single dots between words"
            )));
        }
        Ok(Subjects {
            prefix: prefix.to_owned(),
        })
    }

    /// `<prefix>.<rest>`, such as `umpire.radar.report`.
    pub fn named(&self, rest: &str) -> String {
        format!("{}.{rest}", self.prefix)
    }

    /// The subject of `topic` for one repository.
    pub fn of(&self, topic: Topic, repo: &str) -> Result<String> {
        check_repo_name(repo).map_err(Error::Invalid)?;
        Ok(self.unchecked(topic, repo))
    }

    /// The pattern that matches `topic` for every repository.
    pub fn all(&self, topic: Topic) -> String {
        self.unchecked(topic, ">")
    }

    /// What follows `<prefix>.<rest>.` in `subject`.
    pub(crate) fn after<'a>(&self, rest: &str, subject: &'a str) -> Option<&'a str> {
        subject.strip_prefix(&self.named(rest))?.strip_prefix('.')
    }

    pub(crate) fn stream(&self, name: &str) -> String {
        self.bucket(name).to_ascii_uppercase()
    }

    pub(crate) fn bucket(&self, name: &str) -> String {
        format!("{}_{name}", self.prefix.replace('.', "_"))
    }

    fn unchecked(&self, topic: Topic, repo: &str) -> String {
        match topic {
            Topic::Rejected => self.named(topic.as_str()),
            _ => format!("{}.{}.{repo}", self.prefix, topic.as_str()),
        }
    }
}

impl Topic {
    /// The topics that Umpire publishes.
    pub(crate) const OUT: [Topic; 5] = [
        Topic::Candidate,
        Topic::Escalation,
        Topic::Skipped,
        Topic::Collision,
        Topic::Rejected,
    ];

    pub fn of(verdict: &Verdict) -> Topic {
        match verdict {
            Verdict::Candidate { .. } => Topic::Candidate,
            Verdict::Escalation { .. } => Topic::Escalation,
            Verdict::Skipped { .. } => Topic::Skipped,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Topic::Conflicted => "conflicted",
            Topic::Tested => "tested",
            Topic::Candidate => "candidate",
            Topic::Escalation => "escalation",
            Topic::Skipped => "skipped",
            Topic::Collision => "collision",
            Topic::Rejected => "rejected",
        }
    }
}

/// Whether `name` can end a subject without becoming a pattern or breaking the protocol.
pub fn check_repo_name(name: &str) -> Result<(), String> {
    let breaks = |c: char| c.is_whitespace() || c.is_control() || c == '*' || c == '>';
    if name.len() > MAX_REPO_NAME || name.contains(breaks) || name.split('.').any(str::is_empty) {
        return Err(format!(
            "a repository's name must have 1 to {MAX_REPO_NAME} bytes, no space, `*` or `>`, \
             and dots only between words"
        ));
    }
    Ok(())
}
