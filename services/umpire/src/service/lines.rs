//! One line of text for each published message.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use umpire_bus::{Published, Topic};
use umpire_contracts::radar::Collision;
use umpire_contracts::service::Rejected;
use umpire_contracts::{Outcome, Verdict};

/// Writes a line to standard output at once, since the next may be hours away.
pub(crate) fn print(line: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}")?;
    out.flush()
}

pub(crate) fn published(message: &Published) -> String {
    let text = match message.topic {
        Topic::Rejected => message.parse().map(|rejected| rejection(&rejected)),
        Topic::Collision => message.parse().map(|found| collision(&found)),
        _ => message.parse().map(|parsed| outcome(&parsed)),
    };
    let text = text.unwrap_or_else(|error| one_line(&format!("unreadable  {error}")));
    format!("{:.0}  {text}", message.at)
}

pub(crate) fn outcome(outcome: &Outcome) -> String {
    let summary = match &outcome.verdict {
        Verdict::Candidate { candidate } => match (&candidate.commit, &candidate.files) {
            (Some(commit), _) => commit.clone(),
            (None, Some(files)) => files.iter().map(|file| &file.path).join(", "),
            (None, None) => "the files are in the object store".to_owned(),
        },
        Verdict::Escalation { escalation } => {
            format!("{}: {}", name(escalation.cause), escalation.detail)
        }
        Verdict::Skipped { skipped } => skipped.reason.clone(),
    };
    let (topic, repo, id) = (Topic::of(&outcome.verdict), &outcome.repo, &outcome.id);
    one_line(&format!("{:10}  {repo}  {id}  {summary}", topic.as_str()))
}

pub(crate) fn rejection(rejected: &Rejected) -> String {
    let (subject, reason) = (&rejected.subject, &rejected.reason);
    let id = rejected.id.as_deref().unwrap_or("-");
    one_line(&format!("rejected    {subject}  {id}  {reason}"))
}

/// Other people's text, unable to start a line or steer the terminal.
pub(crate) fn one_line(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}

fn collision(found: &Collision) -> String {
    let (repo, id, status) = (&found.repo, &found.id, found.status.as_str());
    let (source, affected) = (&found.source_session, &found.affected_session);
    let detail = found.closed_because.as_ref().unwrap_or(&found.detail);
    one_line(&format!(
        "collision   {repo}  {id}  {status}  {source} -> {affected}: {detail}"
    ))
}

/// A variant as messages spell it.
pub(crate) fn name(variant: impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
