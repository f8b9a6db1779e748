//! An outcome as text for a person.

use std::io::{self, Write};

use itertools::Itertools;
use umpire_contracts::{Candidate, DecidedBy, HunkReport, Label, Outcome, Verdict};
use umpire_text::shown::{BAD, FAINT, GOOD, STRONG, UNSURE};

use crate::output::{name, one_line};

/// The most lines shown of one side of a hunk.
const SHOWN: usize = 25;

/// Prints each hunk and then the verdict, in colour only on a terminal.
pub(crate) fn print(outcome: &Outcome) -> io::Result<()> {
    let out = &mut anstream::stdout().lock();
    for hunk in &outcome.hunks {
        write_hunk(out, hunk)?;
    }
    match &outcome.verdict {
        Verdict::Candidate { candidate } => {
            write_candidate(out, candidate)?;
            if outcome.hunks.is_empty() && outcome.stored.is_none() {
                writeln!(
                    out,
                    "  Git merges the two with no conflict, so there was no hunk to judge."
                )?;
            }
        }
        Verdict::Escalation { escalation } => {
            writeln!(out, "{BAD}Escalation{BAD:#} ({})", name(escalation.cause))?;
            writeln!(out, "  {}", paragraph(&escalation.detail))?;
            writeln!(out, "  Next: {}", one_line(&escalation.next))?;
        }
        Verdict::Skipped { skipped } => {
            writeln!(
                out,
                "{UNSURE}Skipped{UNSURE:#}: {}",
                one_line(&skipped.reason)
            )?;
        }
    }
    if outcome.tokens.total() > 0 {
        writeln!(
            out,
            "  Tokens: {} in, {} out",
            outcome.tokens.input, outcome.tokens.output
        )?;
    }
    for check in &outcome.unchecked {
        writeln!(out, "  Not checked: {}", one_line(check))?;
    }
    for warning in &outcome.warnings {
        writeln!(out, "  {UNSURE}Warning{UNSURE:#}: {}", one_line(warning))?;
    }
    Ok(())
}

/// Text that may quote a test's output. No line after the first can pass for one of Umpire's.
pub(crate) fn paragraph(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| one_line(&line.replace('\t', "    ")));
    lines.format("\n  | ").to_string()
}

fn write_hunk(out: &mut impl Write, hunk: &HunkReport) -> io::Result<()> {
    write!(
        out,
        "{STRONG}{}:{}{STRONG:#}",
        one_line(&hunk.path),
        hunk.line
    )?;
    if let Some(symbol) = &hunk.symbol {
        write!(out, " in {}", one_line(symbol))?;
    }
    writeln!(out)?;
    write_text(out, "base", &hunk.sides.base)?;
    write_text(out, "target", &hunk.sides.target)?;
    write_text(out, "source", &hunk.sides.source)?;
    let chosen = hunk
        .options
        .iter()
        .find(|option| option.name == hunk.choice);
    if let Some(option) = chosen.filter(|_| hunk.label == Label::Independent) {
        write_text(out, "merged", &option.text)?;
    }
    let by = name(hunk.decided_by);
    let by = hunk.model.as_deref().map_or(by, one_line);
    let label = name(hunk.label);
    match (hunk.label, hunk.decided_by) {
        (_, DecidedBy::Doubt) => write!(out, "  {UNSURE}undecided{UNSURE:#}")?,
        (Label::Clash, _) => write!(out, "  {BAD}{label}{BAD:#}, by {by}")?,
        _ => write!(
            out,
            "  {GOOD}{label}{GOOD:#}, {}, by {by}",
            one_line(&hunk.choice)
        )?,
    }
    writeln!(out, ": {}\n", one_line(&hunk.reason))
}

fn write_text(out: &mut impl Write, title: &str, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return writeln!(out, "  {FAINT}{title:6} (nothing){FAINT:#}");
    }
    for (index, line) in text.lines().take(SHOWN).enumerate() {
        let title = if index == 0 { title } else { "" };
        writeln!(
            out,
            "  {FAINT}{title:6} |{FAINT:#} {}",
            one_line(&line.replace('\t', "    "))
        )?;
    }
    match text.lines().count().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  {FAINT}{:6} | … {more} more{FAINT:#}", ""),
    }
}

fn write_candidate(out: &mut impl Write, candidate: &Candidate) -> io::Result<()> {
    write!(out, "{GOOD}Candidate{GOOD:#}")?;
    if let (Some(commit), Some(parent)) = (&candidate.commit, &candidate.parent) {
        write!(out, " {} on {}", one_line(commit), one_line(parent))?;
    }
    writeln!(out)?;
    for file in candidate.files.iter().flatten() {
        let fate = if file.content.is_some() {
            "resolved"
        } else {
            "deleted"
        };
        writeln!(out, "  {fate} {}", one_line(&file.path))?;
    }
    Ok(())
}
