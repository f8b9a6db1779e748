//! One line of text for each published message.

use itertools::Itertools;
use umpire_contracts::radar::Collision;
use umpire_contracts::service::Rejected;
use umpire_contracts::{Outcome, Verdict};
use umpire_jetstream::{Published, Topic};

use crate::output::{name, one_line};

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

fn collision(found: &Collision) -> String {
    let (repo, id, status) = (&found.repo, &found.id, found.status.as_str());
    let (source, affected) = (&found.source_session, &found.affected_session);
    let detail = found.closed_because.as_ref().unwrap_or(&found.detail);
    one_line(&format!(
        "collision   {repo}  {id}  {status}  {source} -> {affected}: {detail}"
    ))
}
