//! A backtest for a terminal. The figures come last, where they stay in view.

use std::io::{self, Write};

use itertools::Itertools;
use umpire_text::shown::{BAD, FAINT, GOOD, STRONG, UNSURE, name, one_line};

use super::advice::{Advice, Ranked};
use super::committed::{Counts, State};
use super::compare::Compared;
use super::grade::Grade;
use super::run::Row;
use super::summary::{HunkCount, Report, percent};

/// The most obstacles that are listed, and the most merges that lost work.
const RANKED: usize = 15;

impl Report {
    /// Writes it with colour codes.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let committed = |state| {
            self.merges
                .iter()
                .filter(move |it| it.committed.state == state)
        };
        for row in committed(State::Broken).chain(committed(State::Lost).take(RANKED)) {
            write_committed(out, row)?;
        }
        if let more @ 1.. = self.summary.committed.lost.saturating_sub(RANKED) {
            writeln!(
                out,
                "{FAINT}… and {more} more that lost work, which --html lists{FAINT:#}\n"
            )?;
        }
        for row in (self.merges.iter()).filter(|row| row.grade == Some(Grade::Differs)) {
            write_disagreement(out, row)?;
        }
        write_advice(out, &self.advice)?;
        write_figures(out, self)?;
        for warning in &self.warnings {
            writeln!(out, "{UNSURE}Warning{UNSURE:#}: {}", one_line(warning))?;
        }
        Ok(())
    }
}

fn write_committed(out: &mut impl Write, row: &Row) -> io::Result<()> {
    let (style, title) = match row.committed.state {
        State::Broken => (BAD, "Committed broken"),
        _ => (UNSURE, "Lost work"),
    };
    let (commit, date, subject) = (&row.commit, &row.date, one_line(&row.subject));
    writeln!(out, "{style}{title}{style:#} {commit:.10} {date} {subject}")?;
    for finding in &row.committed.findings {
        let line = finding
            .line
            .map_or(String::new(), |line| format!(":{line}"));
        let (path, detail) = (one_line(&finding.path), one_line(&finding.detail));
        let kind = name(finding.kind);
        writeln!(out, "  {STRONG}{path}{line}{STRONG:#} {kind}: {detail}")?;
    }
    if row.committed.more > 0 {
        writeln!(out, "  {FAINT}… and {} more{FAINT:#}", row.committed.more)?;
    }
    writeln!(out)
}

fn write_disagreement(out: &mut impl Write, row: &Row) -> io::Result<()> {
    let subject = one_line(&row.subject);
    writeln!(
        out,
        "{BAD}Differs{BAD:#} {:.10} {} {subject}",
        row.commit, row.date
    )?;
    for file in row.files.iter().filter(|file| file.grade == Grade::Differs) {
        write_file(out, file)?;
        for hunk in row.hunks.iter().filter(|hunk| hunk.path == file.path) {
            let (choice, by) = (&hunk.choice, name(hunk.decided_by));
            writeln!(
                out,
                "    {FAINT}{choice}, by {by}:{FAINT:#} {}",
                one_line(&hunk.reason)
            )?;
        }
        for edit in row.mended.iter().filter(|edit| edit.path == file.path) {
            let (by, reason) = (one_line(&edit.by), one_line(&edit.reason));
            writeln!(
                out,
                "    {FAINT}line {}, written by {by}:{FAINT:#} {reason}",
                edit.line
            )?;
        }
    }
    writeln!(out)
}

fn write_file(out: &mut impl Write, file: &Compared) -> io::Result<()> {
    let path = one_line(&file.path);
    if let Some(note) = &file.note {
        writeln!(out, "  {STRONG}{path}{STRONG:#}: {note}")?;
    }
    for passage in &file.passages {
        writeln!(out, "  {STRONG}{path}:{}{STRONG:#}", passage.line)?;
        for (title, lines) in [
            ("proposed", &passage.proposed),
            ("committed", &passage.committed),
        ] {
            if lines.is_empty() {
                writeln!(out, "    {FAINT}{title:9} (nothing){FAINT:#}")?;
            }
            for (index, line) in lines.iter().enumerate() {
                let title = if index == 0 { title } else { "" };
                writeln!(out, "    {FAINT}{title:9} |{FAINT:#} {line}")?;
            }
        }
    }
    match file.more {
        0 => Ok(()),
        more => writeln!(out, "  {FAINT}… and {more} more in this file{FAINT:#}"),
    }
}

fn write_advice(out: &mut impl Write, advice: &Advice) -> io::Result<()> {
    let Advice { stopped, left, .. } = advice;
    if *stopped == 0 {
        return Ok(());
    }
    writeln!(
        out,
        "{STRONG}Stopped before the judging{STRONG:#}: {stopped} of the merges"
    )?;
    for Ranked { obstacle, merges } in advice.obstacles.iter().take(RANKED) {
        writeln!(
            out,
            "  {merges:4} {FAINT}{:20}{FAINT:#} {}",
            name(obstacle.cause),
            one_line(&obstacle.what)
        )?;
    }
    if let more @ 1.. = advice.obstacles.len().saturating_sub(RANKED) {
        writeln!(out, "       {FAINT}… and {more} more{FAINT:#}")?;
    }
    if advice.configuration.is_empty() {
        return writeln!(out);
    }
    let helped = stopped - left;
    writeln!(
        out,
        "\n{STRONG}This configuration would let {helped} of them be judged{STRONG:#}\n"
    )?;
    writeln!(out, "{}", advice.configuration)
}

fn write_figures(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let (summary, all) = (&report.summary, &report.summary.all);
    let is_mended = report.merges.iter().any(|row| !row.mended.is_empty());
    let judge = match (&report.model, is_mended) {
        (None, false) => "rules alone".to_owned(),
        (None, true) => "rules and a resolver".to_owned(),
        (Some(model), false) => format!("rules and {model}"),
        (Some(model), true) => format!("rules and {model}, with mending"),
    };
    let (repository, judge) = (one_line(&report.repository), one_line(&judge));
    writeln!(
        out,
        "{STRONG}{repository}{STRONG:#} at {:.10}, judged by {judge}",
        report.tip
    )?;
    writeln!(
        out,
        "  Conflicted  {} of {} merges",
        all.conflicted, summary.merges
    )?;
    if all.conflicted == 0 {
        return Ok(());
    }
    let Counts {
        broken,
        lost,
        passed,
        unread,
    } = summary.committed;
    writeln!(
        out,
        "  Committed   {broken} broken, {lost} with lost work, {passed} passed, {unread} unread"
    )?;
    let (recovered, agreement) = (percent(all.recovered), percent(all.agreement));
    writeln!(
        out,
        "  Recovered   {GOOD}{recovered}{GOOD:#}: {} as committed, {} in another order",
        all.same, all.reordered
    )?;
    writeln!(
        out,
        "  Agreement   {STRONG}{agreement}{STRONG:#}: {} of {} candidates",
        all.agreed(),
        all.candidates()
    )?;
    for (title, part) in [
        ("the model decided a hunk", &summary.with_model),
        ("a hunk took one side", &summary.one_side),
    ] {
        if part.candidates() > 0 {
            writeln!(
                out,
                "{:14}{} of {} where {title}",
                "",
                part.agreed(),
                part.candidates()
            )?;
        }
    }
    let tokens = summary.tokens;
    match summary.median_tokens {
        Some(median) => writeln!(
            out,
            "  Tokens      {} in, {} out; a median of {median} for a merge that reached the model",
            tokens.input, tokens.output
        )?,
        None => writeln!(out, "  Tokens      0")?,
    }
    let causes = summary
        .causes
        .iter()
        .map(|it| format!("\n{:14}{} {}", "", it.merges, name(it.cause)));
    writeln!(out, "  Escalated   {}{}", all.escalated, causes.format(""))?;
    let HunkCount { decided, open } = summary.in_escalated;
    if all.escalated > 0 {
        writeln!(out, "  Their hunks {decided} decided, {open} left open")?;
    }
    Ok(())
}
