//! A conflict that has no hunks to judge, such as a lockfile or a deletion.

use bstr::{BString, ByteSlice};
use umpire_contracts::{Cause, Side};
use umpire_merge::Carried;

use crate::stop::Stop;

#[derive(Clone)]
pub(crate) struct Obstacle {
    pub(crate) paths: Vec<BString>,
    pub(crate) stop: Stop,
    /// Whether either side's file can be taken whole.
    pub(crate) has_sides: bool,
    /// Whether a command of the operator's clears it, once all else is decided.
    pub(crate) awaits_tool: bool,
    pub(crate) moved: Option<Moved>,
}

/// The option that follows a move.
#[derive(Clone)]
pub(crate) struct Moved {
    /// The one of the obstacle's paths that stays, with its content.
    pub(crate) kept: Option<(BString, Vec<u8>)>,
    pub(crate) carried: Vec<Carried>,
}

/// One of an obstacle's options.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Whole {
    Side(Side),
    Moved,
}

impl Obstacle {
    pub(crate) fn new(paths: Vec<BString>, stop: Stop, has_sides: bool) -> Obstacle {
        Obstacle {
            paths,
            stop,
            has_sides,
            awaits_tool: false,
            moved: None,
        }
    }

    pub(crate) fn is_over(&self, path: &str) -> bool {
        self.paths.iter().any(|own| own.to_str_lossy() == path)
    }

    /// Best first.
    pub(crate) fn options(&self) -> impl Iterator<Item = Whole> {
        let sides = Side::BOTH.into_iter().filter(|_| self.has_sides);
        (self.moved.iter().map(|_| Whole::Moved)).chain(sides.map(Whole::Side))
    }

    pub(crate) fn offer(&mut self, moved: Moved, reason: &str) {
        let detail = format!("{}: {reason}", self.stop.reason());
        self.stop = Stop::at(self.stop.cause(), &self.paths, detail);
        self.moved = Some(moved);
    }

    /// Adds a stop to `obstacles` if the other files can be judged in spite of it.
    pub(crate) fn note<T>(
        obstacles: &mut Vec<Obstacle>,
        path: &BString,
        result: Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match result {
            Err(stop) if stop.is_about_one_file() => {
                let has_sides = stop.cause() != Cause::TooLarge;
                obstacles.push(Obstacle::new(vec![path.clone()], stop, has_sides));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

impl Whole {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Whole::Side(side) => side.as_str(),
            Whole::Moved => super::MOVED,
        }
    }

    /// What speaks against it.
    pub(crate) fn veto(self) -> Option<String> {
        match self {
            Whole::Side(side) => Some(format!(
                "it would drop what the {} did to the file",
                side.other()
            )),
            Whole::Moved => None,
        }
    }
}
