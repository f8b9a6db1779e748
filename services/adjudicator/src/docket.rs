//! A merge request's conflicts, and what has been decided on each.

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Cause, DecidedBy, Side, Tokens};
use umpire_git::Edit;

use crate::draft::{Draft, Piece};
use crate::stop::Stop;
use umpire_merge::{Examined, Hunk, Resolution};

pub(crate) struct Docket {
    pub(crate) files: Vec<File>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) taken: Vec<Taken>,
}

/// An obstacle that someone cleared by taking one side's file.
pub(crate) struct Taken {
    pub(crate) path: BString,
    pub(crate) side: Side,
    /// Nothing if that side deleted it.
    pub(crate) content: Option<Vec<u8>>,
    pub(crate) reason: String,
}

/// A conflict that has no hunks to judge, such as a lockfile or a deletion.
pub(crate) struct Obstacle {
    pub(crate) paths: Vec<BString>,
    pub(crate) stop: Stop,
    /// Whether either side's file can be taken whole.
    pub(crate) has_sides: bool,
}

/// A file whose hunks were examined.
pub(crate) struct File {
    pub(crate) path: BString,
    pub(crate) hunks: Vec<Hunk>,
    /// The merged text before each hunk, and then after the last.
    between: Vec<Vec<u8>>,
    /// For each hunk.
    decisions: Vec<Option<Decided>>,
    /// Once every hunk has its option and they were tried together: why they are not safe so.
    together: Option<Result<(), String>>,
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
        let mut edits = Vec::new();
        for file in self.files {
            let content = file.text().filter(|_| file.together.is_some());
            if content.is_none() {
                return Err(Stop::in_file(
                    Cause::Clash,
                    &file.path,
                    "a hunk is undecided",
                ));
            }
            let path = file.path;
            edits.push(Edit { path, content });
        }
        let taken = self.taken.into_iter();
        edits.extend(taken.map(|Taken { path, content, .. }| Edit { path, content }));
        Ok(edits)
    }

    /// Every file but the obstacles, as far as it is decided.
    pub(crate) fn drafts(&self) -> Vec<Draft> {
        let taken = self.taken.iter().map(|taken| Draft {
            path: taken.path.clone(),
            pieces: taken.content.clone().map(|text| vec![Piece::Merged(text)]),
        });
        self.files.iter().map(File::draft).chain(taken).collect()
    }
}

impl Obstacle {
    pub(crate) fn is_over(&self, path: &str) -> bool {
        self.paths.iter().any(|own| own.to_str_lossy() == path)
    }

    /// What speaks against taking one side's file whole.
    pub(crate) fn veto(side: Side) -> String {
        format!("it would drop what the {} did to the file", side.other())
    }

    /// Adds a stop to `obstacles` if the other files can be judged in spite of it.
    pub(crate) fn note<T>(
        obstacles: &mut Vec<Obstacle>,
        path: &BString,
        result: Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match result {
            Err(stop) if stop.is_about_one_file() => {
                let paths = vec![path.clone()];
                obstacles.push(Obstacle {
                    paths,
                    has_sides: stop.cause() != Cause::TooLarge,
                    stop,
                });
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
            between: examined.between().to_vec(),
            together: None,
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
        self.together = None;
    }

    pub(crate) fn stop(&self, hunk: usize, cause: Cause, reason: &str) -> Stop {
        let detail = format!("at line {}, {reason}", self.hunks[hunk].line);
        Stop::in_file(cause, &self.path, detail)
    }

    /// Whether every hunk has its option, and they have yet to be tried together.
    pub(crate) fn is_ready(&self) -> bool {
        self.together.is_none() && self.choices().is_some()
    }

    pub(crate) fn tried_together(&mut self, veto: Option<String>) {
        let joint = |veto| format!("with its hunks put together, {veto}");
        self.together = Some(veto.map(joint).map_or(Ok(()), Err));
    }

    /// Whether someone chose an option that a veto struck.
    pub(crate) fn is_overruled(&self) -> bool {
        self.chosen().flatten().any(|option| option.veto.is_some())
    }

    /// Nothing while a hunk is open.
    pub(crate) fn text(&self) -> Option<Vec<u8>> {
        let mut text = self.between[0].clone();
        for (option, after) in self.chosen().zip(&self.between[1..]) {
            text.extend(option?.text.iter().chain(after));
        }
        Some(text)
    }

    fn chosen(&self) -> impl Iterator<Item = Option<&Resolution>> {
        (self.each()).map(|(hunk, decided)| Some(&hunk.options[decided?.option?]))
    }

    fn draft(&self) -> Draft {
        let hunks = self.hunks.iter().zip(self.chosen());
        let hunks = hunks.map(|(hunk, option)| Piece::Hunk {
            line: hunk.line,
            sides: hunk.sides.clone(),
            resolved: (option.filter(|_| self.joint_veto().is_none())).map(|it| it.text.clone()),
        });
        let between = self.between.iter().cloned().map(Piece::Merged);
        Draft {
            path: self.path.clone(),
            pieces: Some(between.interleave(hunks).collect()),
        }
    }

    /// Why the options that were taken are safe one by one and not together.
    pub(crate) fn joint_veto(&self) -> Option<&str> {
        Some(self.together.as_ref()?.as_ref().err()?)
    }

    fn safe_together(&self) -> Result<(), Stop> {
        let stop = |veto| Stop::in_file(Cause::Clash, &self.path, veto);
        self.joint_veto().map(stop).map_or(Ok(()), Err)
    }

    pub(crate) fn choices(&self) -> Option<Vec<usize>> {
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
