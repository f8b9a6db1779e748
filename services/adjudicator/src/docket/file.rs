//! A file with hunks, and what has been decided on each.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Cause, DecidedBy, Label, Tokens};
use umpire_merge::{Carried, Examined, Hunk, Resolution};

use crate::draft::{Draft, Piece};
use crate::stop::Stop;

/// The name of the option that follows a move.
pub(crate) const MOVED: &str = "moved";

pub(crate) const NO_REASON: &str = "no reason was given";

/// A person may drop a side, but no reason mends a struck combination of the two.
pub(crate) fn is_choosable(option: &Resolution) -> bool {
    option.veto.is_none() || option.label != Label::Independent
}

/// A file whose hunks were examined.
#[derive(Clone)]
pub(crate) struct File {
    pub(crate) path: BString,
    pub(crate) hunks: Vec<Hunk>,
    /// The merged text before each hunk, and then after the last.
    between: Vec<Vec<u8>>,
    /// For each hunk.
    decisions: Vec<Option<Decided>>,
    /// For each hunk: what its option [`MOVED`] does in other files.
    carried: Vec<Vec<Carried>>,
    /// Once every hunk has its option and they were tried together: why they are not safe so.
    together: Option<Result<(), String>>,
    /// Whether a choice has been taken back.
    is_recalled: bool,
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

impl File {
    pub(crate) fn new(path: BString, examined: &Examined) -> File {
        File {
            path,
            hunks: examined.hunks.clone(),
            decisions: vec![None; examined.hunks.len()],
            carried: vec![Vec::new(); examined.hunks.len()],
            between: examined.between().to_vec(),
            together: None,
            is_recalled: false,
        }
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&Hunk, Option<&Decided>)> {
        (self.hunks.iter()).zip(self.decisions.iter().map(Option::as_ref))
    }

    pub(crate) fn undecided(&self) -> Vec<usize> {
        let indexes = 0..self.hunks.len();
        indexes.filter(|&at| self.decisions[at].is_none()).collect()
    }

    pub(crate) fn is_chosen(&self, hunk: usize) -> bool {
        self.decisions[hunk]
            .as_ref()
            .is_some_and(|it| it.option.is_some())
    }

    /// Adds the option [`MOVED`], and returns its index.
    pub(crate) fn offer(
        &mut self,
        hunk: usize,
        option: Resolution,
        carried: Vec<Carried>,
    ) -> usize {
        self.carried[hunk] = carried;
        self.hunks[hunk].options.push(option);
        self.hunks[hunk].options.len() - 1
    }

    pub(crate) fn offered(&self, hunk: usize) -> &[Carried] {
        &self.carried[hunk]
    }

    /// What the options that were taken do in other files.
    pub(super) fn carried(&self) -> impl Iterator<Item = &Carried> {
        let is_moved = |option: Option<&Resolution>| option.is_some_and(|it| it.name == MOVED);
        let hunks = self.chosen().zip(&self.carried);
        let taken =
            hunks.filter(move |(option, _)| is_moved(*option) && self.joint_veto().is_none());
        taken.flat_map(|(_, carried)| carried)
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

    pub(super) fn take_back(&mut self, by: DecidedBy, why: &str) {
        for decided in self.decisions.iter_mut().flatten() {
            if decided.by == by && decided.option.take().is_some() {
                (decided.by, decided.reason) = (DecidedBy::Doubt, why.to_owned());
                (self.together, self.is_recalled) = (None, true);
            }
        }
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

    /// Whether an option was taken that the vetoes struck, or never saw.
    pub(crate) fn is_overruled(&self) -> bool {
        self.chosen()
            .flatten()
            .any(|option| option.veto.is_some() || option.name == MOVED)
    }

    /// Nothing while a hunk is open.
    pub(crate) fn text(&self) -> Option<Vec<u8>> {
        let mut text = self.between[0].clone();
        for (option, after) in self.chosen().zip(&self.between[1..]) {
            text.extend(option?.text.iter().chain(after));
        }
        Some(text)
    }

    /// The option that stands for a hunk. Nothing while it is open.
    pub(crate) fn settled(&self, hunk: usize) -> Option<(&Resolution, &Decided)> {
        let decided = self.decisions[hunk].as_ref();
        let decided = decided.filter(|_| self.joint_veto().is_none())?;
        Some((&self.hunks[hunk].options[decided.option?], decided))
    }

    /// The file with what `fill` gives for each hunk, and the lines, from 0, that each then has.
    pub(crate) fn laid_out(
        &self,
        mut fill: impl FnMut(usize) -> Vec<u8>,
    ) -> (Vec<u8>, Vec<Range<usize>>) {
        let (mut text, mut spans) = (self.between[0].clone(), Vec::new());
        let mut line = text.lines().count();
        for (hunk, after) in self.between[1..].iter().enumerate() {
            let filling = fill(hunk);
            let end = line + filling.lines().count();
            spans.push(line..end);
            line = end + after.lines().count();
            text.extend(filling.iter().chain(after));
        }
        (text, spans)
    }

    fn chosen(&self) -> impl Iterator<Item = Option<&Resolution>> {
        (self.each()).map(|(hunk, decided)| Some(&hunk.options[decided?.option?]))
    }

    /// The whole file, once its options have been tried together.
    pub(super) fn finished(&self) -> Result<Vec<u8>, Stop> {
        let text = self.text().filter(|_| self.together.is_some());
        text.ok_or_else(|| Stop::in_file(Cause::Clash, &self.path, "a hunk is undecided"))
    }

    /// Stops at the first hunk that was found to be a clash.
    pub(super) fn no_clash(&self) -> Result<(), Stop> {
        for (index, decided) in self.decisions.iter().enumerate() {
            if let Some(decided) = decided.as_ref().filter(|it| it.option.is_none()) {
                return Err(self.stop(index, Cause::Clash, &decided.reason));
            }
        }
        Ok(())
    }

    pub(super) fn draft(&self) -> Draft {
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
            clean: None,
            is_recalled: self.is_recalled,
        }
    }

    /// Why the options that were taken are safe one by one and not together.
    pub(crate) fn joint_veto(&self) -> Option<&str> {
        Some(self.together.as_ref()?.as_ref().err()?)
    }

    pub(super) fn safe_together(&self) -> Result<(), Stop> {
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
