//! From the four versions of a file to what seems amiss in it.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Finding, FindingKind, Side, Sides};
use umpire_syntax::outline::words::loose_words;
use umpire_syntax::{Format, Limits, MOST_WORDS, ParseError};

use super::comparison::{Comparison, Logics};
use super::loss::{Remark, Spelled};
use super::versions::Parsed;
use super::{extra, lost, markers};
use crate::verdict::Hazard;
use crate::vetoes::{Fault, faults_in};

/// A file as it was handed back. A version in which it is absent is empty.
pub struct ResolvedText {
    pub path: BString,
    pub sides: Sides<Vec<u8>>,
    pub result: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    /// What a veto would have struck, and a person may well have meant.
    pub warnings: Vec<String>,
}

/// One file's review, before [`settle`](super::settle) has held it against the others'.
#[derive(Default)]
pub struct Account<'t> {
    pub(super) path: &'t [u8],
    /// Code can be carried only between files that have the same.
    pub(super) family: &'t [u8],
    pub(super) is_running: bool,
    pub(super) file: Option<&'t ResolvedText>,
    /// What no other file can explain.
    pub(super) review: Review,
    pub(super) remarks: Vec<Remark<'t>>,
    /// The words that are in effect here and from neither side, and their statements' digests.
    pub(super) words: HashSet<Spelled>,
    pub(super) statements: HashSet<u64>,
    pub(super) logics: Logics,
    /// The digests of the base's statements that neither side keeps here as they were. If one side
    /// moved such a statement to another file, the other side's edit may replace it there.
    pub(super) superseded: HashSet<u64>,
}

impl ResolvedText {
    /// The lines that neither side has.
    pub fn written(&self) -> Vec<&[u8]> {
        let known = self.texts().into_array().into_iter();
        let known = known.flat_map(|it| it.lines());
        let known: HashSet<_> = known.map(<[u8]>::trim_ascii).collect();
        let lines = self.result.lines();
        lines
            .filter(|it| !known.contains(it.trim_ascii()))
            .collect()
    }

    /// Whether the result has every line that `side` added, and lacks every one that it removed.
    /// A line is known by its neighbours too, since a lockfile has most lines many times.
    pub fn has_lines_of(&self, side: Side) -> bool {
        let [base, own, result] = [&self.sides.base, &self.sides[side], &self.result].map(|text| {
            let lines = [&b""[..]].into_iter().chain(text.lines()).chain([&b""[..]]);
            lines.tuple_windows::<(_, _, _)>().counts()
        });
        base.keys().chain(own.keys()).all(|line| {
            let [base, own, result] = [&base, &own, &result].map(|it| it.get(line).unwrap_or(&0));
            base == own || base.cmp(own) == base.cmp(result)
        })
    }

    /// The first conflict marker that was left in.
    pub fn markers(&self) -> Option<Finding> {
        let is_prose = self.format().genre().is_prose();
        let (line, _) = markers::left(self.texts(), &self.result, is_prose)?;
        let detail = "a conflict marker remains; resolve that conflict";
        Some(Finding {
            line: Some(line),
            ..Finding::new(FindingKind::Markers, &self.path, detail)
        })
    }

    /// Whether every version is short enough to be reviewed.
    pub fn fits(&self) -> Result<(), ParseError> {
        let mut texts = self.texts().into_array().into_iter().chain([&*self.result]);
        match texts.any(|it| it.len() > MOST_WORDS && loose_words(it).nth(MOST_WORDS).is_some()) {
            true => Err(ParseError::TooWordy(MOST_WORDS)),
            false => Ok(()),
        }
    }

    /// A file with markers has no other finding, as all would follow from those. `shared` gives a
    /// later version than the base that both sides once held, and is asked only if something seems
    /// lost: what a side has revised since then is its own to revise.
    pub fn review(
        &self,
        shared: impl FnOnce() -> Option<Vec<u8>>,
        limits: Limits,
    ) -> Result<Account<'_>, ParseError> {
        self.fits()?;
        let mut account = Account::default();
        if let Some(markers) = self.markers() {
            account.review.findings.push(markers);
            return Ok(account);
        }
        let parsed = self.parsed(&self.sides.base, limits)?;
        account = self.account(&parsed);
        let outline = parsed.into_result();
        let is_lost = |remark: &Remark| remark.how.kind() == FindingKind::Lost;
        if account.remarks.iter().any(is_lost)
            && Side::BOTH
                .iter()
                .all(|&it| self.sides[it] != self.sides.base)
            && let Some(shared) = shared()
            && shared != self.sides.base
        {
            let later = self.account(&self.parsed(&shared, limits)?).remarks;
            let later: HashSet<_> = later
                .iter()
                .filter(|it| is_lost(it))
                .map(|it| it.line)
                .collect();
            (account.remarks).retain(|it| !is_lost(it) || later.contains(&it.line));
        }
        if !self.result.is_empty() && Side::BOTH.iter().all(|&it| self.sides[it] != self.result) {
            let faults = faults_in(|_| Ok(outline), self.texts(), &self.result, limits)?;
            account.review = broken(&self.path, faults)?;
        }
        Ok(account)
    }

    fn parsed<'t>(&'t self, base: &'t [u8], limits: Limits) -> Result<Parsed<'t>, ParseError> {
        let sides = Sides {
            base,
            ..self.texts()
        };
        Parsed::of(self.format(), sides, &self.result, limits)
    }

    fn account<'t>(&'t self, parsed: &Parsed<'t>) -> Account<'t> {
        let (format, all) = (parsed.format, Comparison::of(parsed));
        let (base, result) = (&all.sides.base, &all.result);
        let written = result
            .each()
            .filter(|&at| !result[at].is_dead && !all.written[at].is_empty());
        let words = written.clone().flat_map(|at| &all.written[at]);
        let is_superseded = |&origin: &usize| {
            let views = Side::BOTH.map(|side| all.of_side(side));
            let became = views.map(|view| view.became(origin).map(|at| view.wrote(at)));
            became.contains(&None) && !became.contains(&Some(false))
        };
        Account {
            path: &self.path,
            family: match format.language() {
                Some(language) => language.family().name().as_bytes(),
                None => self.path.rsplit_str(".").next().unwrap_or_default(),
            },
            is_running: format.genre().is_prose(),
            file: Some(self),
            logics: all.logics.clone(),
            review: Review::default(),
            remarks: lost::find(&all)
                .into_iter()
                .chain(extra::find(&all))
                .collect(),
            words: words.map(|it| (it.voice, it.text.to_vec())).collect(),
            statements: written.map(|at| result.own[at]).collect(),
            superseded: base
                .each()
                .filter(is_superseded)
                .map(|at| base.own[at])
                .collect(),
        }
    }

    /// Whether it is a new file that repeats most of what `other` had and still has, as a backup does.
    pub(super) fn copies(&self, other: &ResolvedText) -> bool {
        fn lines(text: &[u8]) -> HashSet<&[u8]> {
            let lines = text.lines().map(<[u8]>::trim_ascii);
            lines
                .filter(|it| it.iter().any(u8::is_ascii_alphanumeric))
                .collect()
        }
        self.texts()
            .into_array()
            .iter()
            .all(|it| it.trim_ascii().is_empty())
            && {
                let [old, kept, own] =
                    [&other.sides.base, &other.result, &self.result].map(|it| lines(it));
                2 * old
                    .intersection(&kept)
                    .filter(|it| own.contains(*it))
                    .count()
                    > old.len()
            }
    }

    fn format(&self) -> Format {
        let mut texts = [&self.result, &self.sides.target, &self.sides.source].into_iter();
        Format::of(
            &self.path,
            texts.find(|it| !it.is_empty()).unwrap_or(&self.sides.base),
        )
    }

    fn texts(&self) -> Sides<&[u8]> {
        self.sides.each_ref().map(Vec::as_slice)
    }
}

impl Hazard {
    /// What a review makes of it. Nothing if a person may well have meant it, so that it only warns.
    pub fn finding(&self) -> Option<FindingKind> {
        match self {
            Hazard::InventedOrder(..) | Hazard::Unreached { .. } | Hazard::Released { .. } => None,
            Hazard::ParsesWorse | Hazard::Refused(_) | Hazard::Unmatched(_) => {
                Some(FindingKind::Syntax)
            }
            _ => Some(FindingKind::Duplicate),
        }
    }
}

/// What a review makes of the vetoes' faults.
fn broken(path: &[u8], faults: Vec<Fault>) -> Result<Review, ParseError> {
    let mut review = Review::default();
    for fault in faults {
        if let Hazard::Unreadable(error) = fault.hazard {
            return Err(error);
        }
        let Some(kind) = fault.hazard.finding() else {
            let warning = format!("{}: {}", path.as_bstr(), fault.hazard);
            review.warnings.push(warning);
            continue;
        };
        let step = match kind {
            FindingKind::Syntax => "mend it at or before this line",
            _ => "keep one, or tell the two apart",
        };
        review.findings.push(Finding {
            line: fault.line,
            ..Finding::new(kind, path, format!("{}; {step}", fault.hazard))
        });
    }
    Ok(review)
}
