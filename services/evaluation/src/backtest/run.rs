//! Judging one past merge again.

use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use tokio::task::spawn_blocking;
use umpire_adjudicator::{Adjudicator, Delivery, Opened, Request};
use umpire_contracts::{
    Cause, ConflictEvent, DecidedBy, Label, Outcome, Parent, Resolution, Tokens, Verdict,
};
use umpire_git::{Merge, ObjectId, PastMerge};

use super::advice::Obstacle;
use super::committed::Committed;
use super::compare::Compared;
use super::grade::Grade;
use super::obstacles;

/// The convoy whose budget bounds a whole run.
pub(super) const CONVOY: &str = "backtest";

pub struct Backtest {
    /// The repository's configured name.
    pub repo: String,
    pub adjudicator: Adjudicator,
    /// It can read the objects that the adjudicator's candidates are made of.
    pub opened: Opened,
}

pub enum Tried {
    /// Git merges it with no conflict.
    Clean,
    /// Git cannot merge it again, as when a clone is shallow.
    Unreadable {
        why: String,
    },
    Conflicted(Box<Row>),
}

/// One conflicted merge.
#[derive(Serialize)]
pub struct Row {
    pub(super) commit: String,
    pub(super) target: String,
    pub(super) source: String,
    pub(super) date: String,
    pub(super) subject: String,
    pub(super) committed: Committed,
    /// The worst of its files'. Nothing if it escalated.
    pub(super) grade: Option<Grade>,
    pub(super) cause: Option<Cause>,
    pub(super) detail: Option<String>,
    pub(super) tokens: Tokens,
    pub(super) hunks: Vec<Decision>,
    /// What a mender wrote in the candidate.
    pub(super) mended: Vec<Written>,
    /// How many hunks, and conflicts over a whole file, were left open.
    pub(super) open: usize,
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) files: Vec<Compared>,
}

#[derive(Serialize)]
pub(super) struct Decision {
    pub(super) path: String,
    pub(super) line: usize,
    pub(super) label: Label,
    pub(super) choice: String,
    pub(super) decided_by: DecidedBy,
    pub(super) reason: String,
}

#[derive(Serialize)]
pub(super) struct Written {
    pub(super) path: String,
    pub(super) line: usize,
    pub(super) by: String,
    pub(super) reason: String,
}

impl Backtest {
    pub async fn try_again(self: Arc<Self>, merge: PastMerge) -> anyhow::Result<Tried> {
        let (own, parents) = (self.clone(), merge.clone());
        let merged = match spawn_blocking(move || {
            own.opened.scratch.merge(&parents.target, &parents.source)
        })
        .await?
        {
            Ok(merged) if merged.texts.is_empty() && merged.others.is_empty() => {
                return Ok(Tried::Clean);
            }
            Ok(merged) => merged,
            Err(error) => {
                return Ok(Tried::Unreadable {
                    why: error.to_string(),
                });
            }
        };
        let parent = |commit: &ObjectId| Parent {
            commit: Some(commit.to_string()),
            ..Parent::default()
        };
        let event = ConflictEvent {
            convoy: Some(CONVOY.to_owned()),
            target: parent(&merge.target),
            source: parent(&merge.source),
            ..ConflictEvent::bare(&self.repo, merge.commit.as_str())
        };
        let request = Request {
            delivery: Delivery::Objects,
            ..Request::default()
        };
        let outcome = self.adjudicator.judge(&event, request).await;
        let handed_back = ConflictEvent {
            resolution: Some(Resolution {
                by: CONVOY.to_owned(),
                commit: Some(merge.commit.to_string()),
                ..Resolution::default()
            }),
            ..event
        };
        let committed = Committed::of(self.adjudicator.judge(&handed_back, request).await);
        let row = spawn_blocking(move || self.row(&merge, &merged, outcome, committed)).await?;
        Ok(row.map_or_else(
            |error| Tried::Unreadable {
                why: error.to_string(),
            },
            |row| Tried::Conflicted(Box::new(row)),
        ))
    }

    fn row(
        &self,
        merge: &PastMerge,
        merged: &Merge,
        outcome: Outcome,
        committed: Committed,
    ) -> umpire_git::Result<Row> {
        let obstacles = obstacles::of(
            &self.opened,
            &self.adjudicator.settings,
            merge,
            merged,
            &outcome,
        )?;
        let (mut files, mut mended, mut escalated) = (Vec::new(), Vec::new(), None);
        match outcome.verdict {
            Verdict::Candidate { candidate } => {
                let tree = candidate.tree.unwrap_or_default().parse()?;
                let taken = (outcome.hunks.iter())
                    .flat_map(|hunk| hunk.options.iter().filter(|it| it.name == hunk.choice));
                let homes = taken
                    .flat_map(|option| &option.elsewhere)
                    .map(|it| &it.path);
                let paths = (outcome.hunks.iter().map(|hunk| &hunk.path))
                    .chain(homes)
                    .chain(candidate.mended.iter().map(|it| &it.path))
                    .chain(outcome.regenerated.iter().map(|it| &it.path));
                for path in paths.unique() {
                    files.push(self.compare(path, &tree, &merge.commit)?);
                }
                let by = candidate.resolved_by.unwrap_or_default();
                mended.extend(candidate.mended.into_iter().map(|edit| Written {
                    path: edit.path,
                    line: edit.line,
                    by: by.clone(),
                    reason: edit.reason,
                }));
            }
            Verdict::Escalation { escalation } => {
                escalated = Some((escalation.cause, escalation.detail))
            }
            Verdict::Skipped { .. } => unreachable!("the event is conflicted, and names no agent"),
        }
        let (cause, detail) = escalated.unzip();
        let hunks = outcome.hunks.into_iter().map(|hunk| Decision {
            path: hunk.path,
            line: hunk.line,
            label: hunk.label,
            choice: hunk.choice,
            decided_by: hunk.decided_by,
            reason: hunk.reason,
        });
        let time = Timestamp::from_second(merge.time).unwrap_or_default();
        let secret = umpire_gate::sensitive(merge.subject.as_bytes());
        Ok(Row {
            commit: merge.commit.to_string(),
            target: merge.target.to_string(),
            source: merge.source.to_string(),
            date: time.strftime("%F").to_string(),
            subject: secret.map_or_else(
                || merge.subject.clone(),
                |what| format!("(it holds {what})"),
            ),
            committed,
            grade: files.iter().map(|file| file.grade).max(),
            cause,
            detail,
            tokens: outcome.tokens,
            hunks: hunks.collect(),
            mended,
            open: outcome.open.len(),
            obstacles,
            files,
        })
    }

    fn compare(
        &self,
        path: &str,
        proposed: &ObjectId,
        committed: &ObjectId,
    ) -> umpire_git::Result<Compared> {
        let settings = &self.adjudicator.settings;
        let Some(pass) = self.opened.gate.pass(path) else {
            return Ok(Compared::unmatched(path, "it is protected"));
        };
        let proposed = self.opened.scratch.read(proposed, pass, u64::MAX)?;
        Ok(
            match (
                proposed,
                self.opened
                    .scratch
                    .read(committed, pass, settings.limits.file_bytes),
            ) {
                (Some(proposed), Ok(Some(committed))) => Compared::of(path, &proposed, &committed),
                (None, Ok(None)) => Compared::of(path, b"", b""),
                (None, Ok(_)) => Compared::unmatched(path, "the merge commit keeps the file"),
                (_, Ok(_)) => Compared::unmatched(path, "the merge commit has no such file"),
                (_, Err(umpire_git::Error::TooLarge { .. })) => {
                    Compared::unmatched(path, "the committed file is past `limits.file_bytes`")
                }
                (_, Err(error)) => return Err(error),
            },
        )
    }
}
