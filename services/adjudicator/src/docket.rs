//! A merge request's hunks, and what has been decided on each.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::{Cause, DecidedBy, HunkReport, Label, OptionReport, Tokens};
use umpire_git::NewFile;

use crate::merging::fit_to_show;
use crate::stop::Stop;
use crate::{Confirm, Settings, parallel};
use umpire_merge::{ConflictedFile, Examined, Hunk, Segment};

pub(crate) struct Docket {
    files: Vec<(ConflictedFile, Examined)>,
    /// For each file, for each hunk.
    decisions: Vec<Vec<Option<Decided>>>,
}

/// A hunk's place in the docket.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    file: usize,
    hunk: usize,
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
    /// Examines every file, and decides all that costs nothing.
    pub(crate) fn new(files: Vec<ConflictedFile>, settings: &Settings) -> Result<Docket, Stop> {
        let segments = files.iter().flat_map(|file| &file.segments);
        let hunks = segments.filter(|segment| matches!(segment, Segment::Conflict(_)));
        Stop::past_limit("hunks", hunks.count(), settings.limits.hunks)?;
        let examined = parallel::try_map(&files, |file| {
            let examined = umpire_merge::examine(file, settings.limits.syntax())
                .map_err(|error| Stop::from(error).about(&file.path))?;
            for hunk in &examined.hunks {
                for side in hunk.sides.each_ref().into_array() {
                    fit_to_show(&file.path, &[&hunk.before[..], side, &hunk.after].concat())?;
                }
            }
            Ok::<_, Stop>(examined)
        })?;
        let mut docket = Docket {
            decisions: examined
                .iter()
                .map(|file| vec![None; file.hunks.len()])
                .collect(),
            files: files.into_iter().zip(examined).collect(),
        };
        for place in docket.undecided() {
            if let Some(decided) = for_free(docket.at(place).1, settings.judge.confirm) {
                docket.decide(place, decided);
            }
        }
        Ok(docket)
    }

    pub(crate) fn at(&self, place: Place) -> (&ConflictedFile, &Hunk) {
        let (file, examined) = &self.files[place.file];
        (file, &examined.hunks[place.hunk])
    }

    pub(crate) fn undecided(&self) -> Vec<Place> {
        let open = self.places().filter(|(_, decided)| decided.is_none());
        open.map(|(place, _)| place).collect()
    }

    /// The span that a hunk's work and its decision are logged in.
    pub(crate) fn span(&self, place: Place) -> tracing::Span {
        let (file, hunk) = self.at(place);
        tracing::info_span!("hunk", path = &*file.path.to_str_lossy(), line = hunk.line)
    }

    pub(crate) fn decide(&mut self, place: Place, decided: Decided) {
        let options = &self.at(place).1.options;
        let choice = decided.option.map_or("none", |index| &options[index].name);
        let _hunk = self.span(place).entered();
        tracing::info!(choice, by = ?decided.by, "hunk decided");
        self.decisions[place.file][place.hunk] = Some(decided);
    }

    /// Stops at the first hunk that has no option left.
    pub(crate) fn no_clash(&self) -> Result<(), Stop> {
        let mut decided = self
            .places()
            .filter_map(|(place, decided)| Some((place, decided?)));
        match decided.find(|(_, decided)| decided.option.is_none()) {
            Some((place, decided)) => Err(self.stop(place, Cause::Clash, &decided.reason)),
            None => Ok(()),
        }
    }

    pub(crate) fn stop(&self, place: Place, cause: Cause, reason: &str) -> Stop {
        let (file, hunk) = self.at(place);
        Stop::in_file(
            cause,
            &file.path,
            format!("at line {}, {reason}", hunk.line),
        )
    }

    /// Every file with its choices made. One undecided hunk means that there is none.
    pub(crate) fn compose(&self) -> Result<Vec<NewFile>, Stop> {
        let files = self.files.iter().zip(&self.decisions);
        let composed = files.map(|((file, examined), decisions)| {
            let clash = |detail: String| Stop::in_file(Cause::Clash, &file.path, detail);
            let choices = decisions.iter().map(|decided| decided.as_ref()?.option);
            let choices: Option<Vec<usize>> = choices.collect();
            let choices = choices.ok_or_else(|| clash("a hunk is undecided".to_owned()))?;
            let content = (examined.compose(&choices))
                .map_err(|veto| clash(format!("with its hunks put together, {veto}")))?;
            Ok(NewFile {
                path: file.path.clone(),
                content,
            })
        });
        composed.collect()
    }

    /// The hunks that were decided, in order.
    pub(crate) fn reports(&self) -> Vec<HunkReport> {
        let report = |(place, decided): (Place, Option<&Decided>)| {
            let (file, hunk) = self.at(place);
            Some(decided?.clone().report(file, hunk))
        };
        self.places().filter_map(report).collect()
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = (Place, Option<&Decided>)> {
        self.decisions
            .iter()
            .enumerate()
            .flat_map(|(file, decisions)| {
                let hunks = decisions.iter().enumerate();
                hunks.map(move |(hunk, decided)| (Place { file, hunk }, decided.as_ref()))
            })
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

    fn report(self, file: &ConflictedFile, hunk: &Hunk) -> HunkReport {
        let text = |bytes: &[u8]| bytes.to_str_lossy().into_owned();
        let chosen = self.option.map(|index| &hunk.options[index]);
        let options = hunk.options.iter().map(|option| OptionReport {
            name: option.name.clone(),
            text: text(&option.text),
            veto: option.veto.clone(),
        });
        HunkReport {
            path: text(&file.path),
            line: hunk.line,
            symbol: hunk.symbol.clone(),
            label: chosen.map_or(Label::Clash, |option| option.label),
            choice: chosen.map_or("none", |option| &option.name).to_owned(),
            decided_by: self.by,
            reason: self.reason,
            sides: hunk.sides.each_ref().map(|side| text(side)),
            options: options.collect(),
            tokens: self.tokens,
            model: self.model,
            prompt: self.prompt,
        }
    }
}

fn for_free(hunk: &Hunk, confirm: Confirm) -> Option<Decided> {
    if hunk.surviving().next().is_none() {
        let vetoes = hunk
            .options
            .iter()
            .filter_map(|option| option.veto.as_deref());
        let reason = format!("no option is safe: {}", vetoes.unique().take(2).join("; "));
        return Some(Decided::free(None, DecidedBy::Veto, reason));
    }
    let ruling = hunk.ruling.clone().filter(|_| confirm == Confirm::Never)?;
    Some(Decided::free(
        Some(ruling.option),
        DecidedBy::Rule,
        ruling.reason,
    ))
}
