//! From the four versions of a file to findings.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};
use umpire_contracts::{Finding, FindingKind, Side, Sides};
use umpire_syntax::outline::words::loose_words;
use umpire_syntax::{Format, Limits, MOST_WORDS, ParseError, Trait};

use super::extra::{self, Extra};
use super::lost::{How, Inquiry, Loss};
use super::markers;
use super::text::{Pool, Text};
use crate::lines::merge_lines;
use crate::verdict::{Excerpt, Hazard};
use crate::vetoes::faults;

/// The most findings of one kind and side in a file, and the most lines that one shows.
const LISTED: usize = 10;
const SHOWN: usize = 12;
const LONGEST_LINE: usize = 300;

/// A file as it was handed back. A version in which it is absent is empty.
pub struct ResolvedText {
    pub path: BString,
    pub sides: Sides<Vec<u8>>,
    pub result: Vec<u8>,
}

/// The lines in a resolution that neither side has in the same file. What was moved or rewritten
/// is among them.
pub struct Written<'a> {
    pool: Pool<'a>,
    superseded: HashSet<&'a [u8]>,
}

#[derive(Debug, Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    /// What a veto would have struck, and a person may well have meant.
    pub warnings: Vec<String>,
}

impl<'a> Written<'a> {
    /// Past this, a resolution is a rewrite, and what it moved is not followed.
    const MOST_BYTES: usize = 2 << 20;

    pub fn of(lines: impl IntoIterator<Item = &'a [u8]>) -> Written<'a> {
        let mut bytes = 0;
        let pool = Pool::of(lines.into_iter().take_while(|line| {
            bytes += line.len() + 1;
            bytes <= Self::MOST_BYTES
        }));
        let superseded = HashSet::new();
        Written { pool, superseded }
    }

    /// Notes the base's lines that neither side keeps in this file. If one side moved such a line
    /// to another file, the other side's edit may replace it there.
    pub fn note_superseded(&mut self, file: &'a ResolvedText) {
        let lines = |text: &'a Vec<u8>| text.lines().map(<[u8]>::trim_ascii);
        let kept: HashSet<_> = lines(&file.sides.target)
            .chain(lines(&file.sides.source))
            .collect();
        (self.superseded).extend(lines(&file.sides.base).filter(|line| !kept.contains(line)));
    }
}

impl ResolvedText {
    /// Its share of [`Written`].
    pub fn written(&self) -> Result<Vec<&[u8]>, ParseError> {
        for text in self.texts().into_array().into_iter().chain([&*self.result]) {
            if text.len() > MOST_WORDS && loose_words(text).nth(MOST_WORDS).is_some() {
                return Err(ParseError::TooWordy(MOST_WORDS));
            }
        }
        let known = self
            .texts()
            .into_array()
            .into_iter()
            .flat_map(|it| it.lines());
        let known: HashSet<_> = known.map(<[u8]>::trim_ascii).collect();
        let lines = self.result.lines();
        Ok(lines
            .filter(|it| !known.contains(it.trim_ascii()))
            .collect())
    }

    /// The first conflict marker that was left in.
    pub fn markers(&self) -> Option<Finding> {
        let is_prose = Format::of(&self.path, &self.result).genre().is_prose();
        let (line, _) = markers::left(self.texts(), &self.result, is_prose)?;
        Some(Finding {
            line: Some(line),
            ..Finding::new(
                FindingKind::Markers,
                &self.path,
                "a conflict marker remains",
            )
        })
    }

    /// A file with markers has no other finding, as all would follow from those.
    pub fn review(&self, written: &Written<'_>, limits: Limits) -> Result<Review, ParseError> {
        let mut review = Review::default();
        if let Some(markers) = self.markers() {
            review.findings.push(markers);
            return Ok(review);
        }
        if Side::BOTH.iter().all(|&it| self.sides[it] != self.result) {
            review = broken(&self.path, self.texts(), &self.result, limits)?;
        }
        let format = Format::of(&self.path, &self.result);
        let (sides, result) = (self.texts().map(Text::new), Text::new(&self.result));
        for side in Side::BOTH {
            let inquiry = Inquiry {
                base: &sides.base,
                own: &sides[side],
                other: &sides[side.other()],
                result: &result,
                written: &written.pool,
                superseded: &written.superseded,
                is_prose: format.genre().is_prose(),
                is_indented: format.has(Trait::NestsByIndent),
            };
            let losses = inquiry.losses().into_iter();
            (review.findings).extend(capped(losses.map(|loss| self.lost(side, loss))));
        }
        let extras = extra::find(&merge_lines(self.texts()), &sides, &result).into_iter();
        (review.findings).extend(capped(extras.map(|extra| self.extra(extra))));
        Ok(review)
    }

    fn texts(&self) -> Sides<&[u8]> {
        self.sides.each_ref().map(Vec::as_slice)
    }

    fn lost(&self, side: Side, Loss { line, how, lines }: Loss<'_>) -> Finding {
        let what = named(&lines);
        let detail = match how {
            How::Dropped => format!("the {side} wrote {what}, and the result lacks it"),
            How::Kept => format!("the {side} removed or replaced {what}, and the result keeps it"),
            How::Unnested => format!("the {side} indented {what} anew, and the result does not"),
        };
        Finding {
            side: Some(side),
            line: Some(line),
            text: Some(shown(&lines)),
            ..Finding::new(FindingKind::Lost, &self.path, detail)
        }
    }

    fn extra(&self, extra: Extra) -> Finding {
        let lines = Vec::from_iter(extra.text.lines());
        let deed = if extra.is_added { "wrote" } else { "removed" };
        let detail = format!("neither side {deed} {}", named(&lines));
        Finding {
            line: Some(extra.line),
            text: Some(shown(&lines)),
            ..Finding::new(FindingKind::Extra, &self.path, detail)
        }
    }
}

impl Hazard {
    /// What a review makes of it. Nothing if a person may well have meant it, so that it only warns.
    pub fn finding(&self) -> Option<FindingKind> {
        match self {
            Hazard::InventedOrder(..) | Hazard::Unreached { .. } | Hazard::Released { .. } => None,
            Hazard::ParsesWorse | Hazard::Unmatched(_) => Some(FindingKind::Syntax),
            _ => Some(FindingKind::Duplicate),
        }
    }
}

/// What the vetoes find in a whole file.
pub fn broken(
    path: &[u8],
    sides: Sides<&[u8]>,
    result: &[u8],
    limits: Limits,
) -> Result<Review, ParseError> {
    let mut review = Review::default();
    if result.is_empty() {
        return Ok(review);
    }
    for fault in faults(path, sides, result, limits)? {
        if let Hazard::Unreadable(error) = fault.hazard {
            return Err(error);
        }
        let Some(kind) = fault.hazard.finding() else {
            let warning = format!("{}: {}", path.as_bstr(), fault.hazard);
            review.warnings.push(warning);
            continue;
        };
        review.findings.push(Finding {
            line: fault.line,
            ..Finding::new(kind, path, &fault.hazard)
        });
    }
    Ok(review)
}

fn capped(findings: impl ExactSizeIterator<Item = Finding>) -> Vec<Finding> {
    let more = findings.len().saturating_sub(LISTED);
    let mut listed = Vec::from_iter(findings.take(LISTED));
    if let Some(last) = listed.last_mut().filter(|_| more > 0) {
        last.detail += &format!("; the file has {more} more such places");
    }
    listed
}

fn named(lines: &[&[u8]]) -> String {
    let first = Excerpt::of(lines.first().copied().unwrap_or_default());
    match lines.len() {
        0 | 1 => first.to_string(),
        2 => format!("{first} and 1 more line"),
        count => format!("{first} and {} more lines", count - 1),
    }
}

fn shown(lines: &[&[u8]]) -> String {
    let cut = |line: &&[u8]| {
        line.chars()
            .take(LONGEST_LINE)
            .chain(['\n'])
            .collect::<String>()
    };
    lines.iter().take(SHOWN).map(cut).collect()
}
