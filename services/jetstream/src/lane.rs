//! The kinds of work that wait in the queues, and their subjects.

use crate::Bus;

/// The messages of one subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub kind: Kind,
    pub repo: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Conflicted,
    Tested,
    /// Conflict events that the rules could not finish.
    Model,
    /// Conflict events that need a mender.
    Mend,
    /// Reminders that a candidate's test result is due.
    Deadline,
    /// Settled escalations, to be judged again with their choices made.
    Composed,
}

impl Lane {
    /// Another lane of the same repository.
    pub fn of(&self, kind: Kind) -> Lane {
        let repo = self.repo.clone();
        Lane { kind, repo }
    }

    pub(crate) fn subject(&self, bus: &Bus) -> String {
        self.kind.subject(bus, &self.repo)
    }
}

impl Kind {
    pub(crate) const ALL: [Kind; 6] = [
        Kind::Conflicted,
        Kind::Tested,
        Kind::Model,
        Kind::Mend,
        Kind::Deadline,
        Kind::Composed,
    ];

    /// What stands between the prefix and the repository in its subjects.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Conflicted => "conflicted",
            Kind::Tested => "tested",
            Kind::Model => "work.model",
            Kind::Mend => "work.mend",
            Kind::Deadline => "work.deadline",
            Kind::Composed => "work.composed",
        }
    }

    pub(crate) fn subject(self, bus: &Bus, repo: &str) -> String {
        bus.subjects().named(&format!("{}.{repo}", self.name()))
    }

    /// Our own work has its own stream, so that a full inbox cannot keep itself from emptying.
    pub(crate) fn stream(self, bus: &Bus) -> String {
        bus.subjects().stream(match self {
            Kind::Conflicted | Kind::Tested => "events",
            Kind::Model | Kind::Mend | Kind::Deadline | Kind::Composed => "work",
        })
    }
}
