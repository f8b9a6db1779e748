//! A summary of every outcome and the ledger's rows, kept in memory so that lists are quick.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;
use futures::StreamExt;
use futures::stream::BoxStream;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};
use umpire_contracts::{Cause, Verdict};
use umpire_jetstream::{Change, Ledger, Recorded, Verdicts, Written};
use umpire_ledger::Row;

use super::page::Failure;

/// Past this many outcomes, the oldest tenth leave the lists. Their own pages still open.
const MOST_OUTCOMES: usize = 100_000;
const LONGEST_DETAIL: usize = 300;
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(super) struct Board {
    known: Mutex<Known>,
    retention: Duration,
    /// How many of the two buckets have been read to their end.
    caught_up: watch::Sender<usize>,
    wanted: Notify,
}

#[derive(Default)]
pub(super) struct Known {
    /// By repository and id. A failed test replaces its candidate.
    outcomes: HashMap<(String, String), Summary>,
    settled: HashSet<(String, String)>,
    /// Oldest first.
    pub rows: Vec<Row>,
    /// Nothing before this time, in Unix seconds, is listed.
    horizon: i64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Summary {
    pub repo: String,
    pub id: String,
    pub mr: String,
    pub at: Timestamp,
    pub outcome: Kind,
    pub cause: Option<Cause>,
    pub detail: String,
    pub agent: Option<String>,
    pub intent: Option<String>,
    /// The files that conflicted or were at fault.
    pub paths: Vec<String>,
    pub hunks: usize,
    pub tokens: u64,
    pub shadow: bool,
    pub settled: bool,
    /// When the event was judged, which a later failure of its tests does not change.
    #[serde(skip)]
    pub judged: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Candidate,
    Escalation,
    Skipped,
}

impl Board {
    pub(super) fn new(retention: Duration) -> Board {
        Board {
            known: Mutex::default(),
            retention,
            caught_up: watch::Sender::new(0),
            wanted: Notify::new(),
        }
    }

    /// Reads both buckets and then each change, until it is dropped. It starts at the first visit,
    /// so that a worker that nobody looks at does not pay for every other worker's verdicts.
    pub(super) async fn follow(self: Arc<Self>, verdicts: Verdicts, ledger: Ledger) {
        self.wanted.notified().await;
        tokio::join!(
            self.absorb(verdicts.watch(), Known::add_outcome),
            self.absorb(ledger.watch(), Known::add_rows),
        );
    }

    /// Waits for the first reading, since half a queue would look like all of it.
    pub(super) async fn read<T>(&self, look: impl FnOnce(&Known) -> T) -> Result<T, Failure> {
        self.wanted.notify_one();
        let mut caught_up = self.caught_up.subscribe();
        let wait = tokio::time::timeout(LONGEST_WAIT, caught_up.wait_for(|&count| count == 2));
        if wait.await.is_err() {
            return Err(Failure {
                status: StatusCode::SERVICE_UNAVAILABLE,
                error: "The stored outcomes are still being read. Try again shortly.".to_owned(),
            });
        }
        let mut known = self.lock();
        if !self.retention.is_zero() {
            let kept = i64::try_from(self.retention.as_secs()).unwrap_or(i64::MAX);
            known.horizon = Timestamp::now().as_second().saturating_sub(kept);
        }
        Ok(look(&known))
    }

    /// Shows a settlement at once, before the watch brings it.
    pub(super) fn mark_settled(&self, repo: &str, id: &str) {
        self.lock().mark_settled((repo.to_owned(), id.to_owned()));
    }

    async fn absorb<T>(
        &self,
        mut changes: BoxStream<'static, umpire_jetstream::Result<Change<T>>>,
        add: fn(&mut Known, T),
    ) {
        while let Some(change) = changes.next().await {
            match change {
                Ok(Change::Put(entry)) => add(&mut self.lock(), entry.value),
                Ok(Change::CaughtUp) => self.caught_up.send_modify(|count| *count += 1),
                Ok(Change::Removed(_)) => {}
                Err(error) => {
                    tracing::warn!(%error, "the console cannot read a stored record");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    /// In no order.
    pub(super) fn outcomes(&self) -> impl Iterator<Item = &Summary> {
        (self.outcomes.values()).filter(|summary| summary.at.as_second() >= self.horizon)
    }

    /// The escalations that nobody has settled, and that no later try has replaced.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Summary> {
        let tries = (self.outcomes()).into_grouping_map_by(|summary| (&summary.repo, &summary.mr));
        let latest = tries.max_by_key(|_, summary| summary.judged).into_values();
        latest.filter(|summary| summary.outcome == Kind::Escalation && !summary.settled)
    }

    fn add_outcome(&mut self, recorded: Recorded) {
        let mut summary = Summary::from(recorded);
        let key = (summary.repo.clone(), summary.id.clone());
        summary.settled = self.settled.contains(&key);
        if let Some(candidate) = self.outcomes.remove(&key) {
            summary.judged = candidate.judged;
            summary.tokens = summary.tokens.max(candidate.tokens);
            (summary.hunks, summary.paths) = (candidate.hunks, candidate.paths);
        }
        self.outcomes.insert(key, summary);
        if self.outcomes.len() > MOST_OUTCOMES {
            let times = self.outcomes.values().map(|summary| summary.at);
            let cut = times.sorted_unstable().nth(MOST_OUTCOMES / 10);
            self.outcomes.retain(|_, summary| Some(summary.at) > cut);
        }
    }

    fn add_rows(&mut self, written: Written) {
        if let Some(row) = written.rows.first().filter(|_| written.settles) {
            self.mark_settled((row.repo.clone().unwrap_or_default(), row.met_in.clone()));
        }
        self.rows.extend(written.rows);
    }

    fn mark_settled(&mut self, key: (String, String)) {
        if let Some(summary) = self.outcomes.get_mut(&key) {
            summary.settled = true;
        }
        self.settled.insert(key);
    }
}

impl From<Recorded> for Summary {
    fn from(
        Recorded {
            outcome,
            at,
            shadow,
            ..
        }: Recorded,
    ) -> Summary {
        let first_reason = outcome.hunks.first().map(|hunk| hunk.reason.clone());
        let (kind, cause, detail, at_fault) = match outcome.verdict {
            Verdict::Candidate { .. } => (Kind::Candidate, None, first_reason, Vec::new()),
            Verdict::Skipped { skipped } => (Kind::Skipped, None, Some(skipped.reason), Vec::new()),
            Verdict::Escalation { escalation: e } => {
                (Kind::Escalation, Some(e.cause), Some(e.detail), e.paths)
            }
        };
        let hunks = outcome.hunks.len();
        let conflicted = outcome.hunks.into_iter().map(|hunk| hunk.path);
        Summary {
            repo: outcome.repo,
            id: outcome.id,
            mr: outcome.mr,
            at,
            outcome: kind,
            cause,
            detail: shortened(&detail.unwrap_or_default()),
            agent: outcome.source.agent,
            intent: outcome.source.intent.as_deref().map(shortened),
            paths: conflicted.chain(at_fault).unique().collect(),
            hunks,
            tokens: outcome.tokens.total(),
            shadow,
            settled: false,
            judged: at,
        }
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_DETAIL) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
