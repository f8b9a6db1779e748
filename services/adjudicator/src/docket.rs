//! A merge request's conflicts, and what has been decided on each.

use bstr::{BString, ByteSlice};
use umpire_contracts::{Cause, DecidedBy, Tokens};
use umpire_git::Edit;

use crate::stop::Stop;
use umpire_merge::{Examined, Hunk};

pub(crate) struct Docket {
    pub(crate) files: Vec<File>,
    pub(crate) obstacles: Vec<Obstacle>,
}

/// A conflict that has no hunks to judge, such as a lockfile or a deletion.
pub(crate) struct Obstacle {
    pub(crate) paths: Vec<BString>,
    pub(crate) stop: Stop,
}

/// A file whose hunks were examined.
pub(crate) struct File {
    pub(crate) path: BString,
    pub(crate) hunks: Vec<Hunk>,
    /// For each hunk.
    decisions: Vec<Option<Decided>>,
    /// Once every hunk has its option: the file, or why those options are not safe together.
    composed: Option<Result<Vec<u8>, String>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Decided {
    /// An index into the hunk's options; nothing for a clash.
    pub(crate) option: Option<usize>,
    pub(crate) by: DecidedBy,
    pub(crate) reason: String,
    pub(crate) tokens: Tokens,
    pub(crate) model: Option<String>,
    pub(crate) prompt: Option<String>,
}

impl Docket {
    /// Stops at the first thing that no model's answer could mend.
    pub(crate) fn unobstructed(&self) -> Result<(), Stop> {
        if let Some(obstacle) = self.obstacles.first() {
            return Err(obstacle.stop.clone());
        }
        for file in &self.files {
            let mut decided = file.decisions.iter().enumerate();
            let clash = decided.find_map(|(index, decided)| {
                Some((index, decided.as_ref().filter(|it| it.option.is_none())?))
            });
            if let Some((index, decided)) = clash {
                return Err(file.stop(index, Cause::Clash, &decided.reason));
            }
        }
        self.files.iter().try_for_each(File::safe_together)
    }

    /// Whether a model's answers could still make a candidate.
    pub(crate) fn needs_model(&self) -> bool {
        let is_undecided = |file: &File| !file.undecided().is_empty();
        self.unobstructed().is_ok() && self.files.iter().any(is_undecided)
    }

    /// Every file with its choices made. One open hunk means that there is none.
    pub(crate) fn into_edits(self) -> Result<Vec<Edit>, Stop> {
        self.unobstructed()?;
        let edits = self.files.into_iter().map(|file| match file.composed {
            Some(Ok(content)) => Ok(Edit {
                path: file.path,
                content: Some(content),
            }),
            _ => Err(Stop::in_file(
                Cause::Clash,
                &file.path,
                "a hunk is undecided",
            )),
        });
        edits.collect()
    }
}

impl Obstacle {
    /// Adds a stop to `obstacles` if the other files can be judged in spite of it.
    pub(crate) fn note<T>(
        obstacles: &mut Vec<Obstacle>,
        path: &BString,
        result: Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match result {
            Err(stop) if stop.is_about_one_file() => {
                let paths = vec![path.clone()];
                obstacles.push(Obstacle { paths, stop });
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

impl File {
    pub(crate) fn new(path: BString, examined: &Examined) -> File {
        File {
            path,
            hunks: examined.hunks.clone(),
            decisions: vec![None; examined.hunks.len()],
            composed: None,
        }
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&Hunk, Option<&Decided>)> {
        (self.hunks.iter()).zip(self.decisions.iter().map(Option::as_ref))
    }

    pub(crate) fn undecided(&self) -> Vec<usize> {
        let indexes = 0..self.hunks.len();
        indexes.filter(|&at| self.decisions[at].is_none()).collect()
    }

    /// The span that a hunk's work and its decision are logged in.
    pub(crate) fn span(&self, hunk: usize) -> tracing::Span {
        let line = self.hunks[hunk].line;
        tracing::info_span!("hunk", path = &*self.path.to_str_lossy(), line)
    }

    pub(crate) fn decide(&mut self, hunk: usize, decided: Decided) {
        let options = &self.hunks[hunk].options;
        let choice = decided.option.map_or("none", |index| &options[index].name);
        let _hunk = self.span(hunk).entered();
        tracing::info!(choice, by = ?decided.by, "hunk decided");
        self.decisions[hunk] = Some(decided);
        self.composed = None;
    }

    pub(crate) fn stop(&self, hunk: usize, cause: Cause, reason: &str) -> Stop {
        let detail = format!("at line {}, {reason}", self.hunks[hunk].line);
        Stop::in_file(cause, &self.path, detail)
    }

    /// Whether it can be composed, and has not been.
    pub(crate) fn is_ready(&self) -> bool {
        self.composed.is_none() && self.choices().is_some()
    }

    /// Does nothing while a hunk is open.
    pub(crate) fn compose(&mut self, examined: &Examined) {
        self.composed = self.choices().map(|choices| {
            let composed = examined.compose(&choices);
            composed.map_err(|veto| format!("with its hunks put together, {veto}"))
        });
    }

    /// Why the options that were taken are safe one by one and not together.
    pub(crate) fn joint_veto(&self) -> Option<&str> {
        Some(self.composed.as_ref()?.as_ref().err()?)
    }

    fn safe_together(&self) -> Result<(), Stop> {
        let stop = |veto| Stop::in_file(Cause::Clash, &self.path, veto);
        self.joint_veto().map(stop).map_or(Ok(()), Err)
    }

    fn choices(&self) -> Option<Vec<usize>> {
        self.each().map(|(_, decided)| decided?.option).collect()
    }
}

impl Decided {
    /// A decision that no model had a part in.
    pub(crate) fn free(option: Option<usize>, by: DecidedBy, reason: String) -> Decided {
        Decided {
            option,
            by,
            reason,
            tokens: Tokens::default(),
            model: None,
            prompt: None,
        }
    }
}
