//! Every outcome, newest first.

use std::cmp::Reverse;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, State};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::board::{Kind, Summary};
use super::console::Console;
use super::page::{Answer, Format, Paged};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// Words that must each be in the repository, id, MR, agent, intent, detail or a path.
    q: String,
    outcome: Shown,
    #[serde(skip_serializing)]
    page: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shown {
    #[default]
    All,
    Candidate,
    Escalation,
    Skipped,
}

pub(super) async fn view(
    State(console): State<Arc<Console>>,
    Extension(format): Extension<Format>,
    Query(filter): Query<Filter>,
) -> Answer {
    let query = filter.q.to_lowercase();
    let words = query.split_whitespace().unique().collect_vec();
    let view = console.board.read(|known| {
        let mut found = (known.outcomes())
            .filter(|summary| filter.outcome.includes(summary.outcome) && mentions(summary, &words))
            .collect_vec();
        found.sort_unstable_by_key(|summary| Reverse((summary.at, &summary.id)));
        json!({"filter": filter, "outcomes": Paged::of(found, filter.page, |summary| summary)})
    });
    format.show("outcomes.html", view.await?)
}

impl Shown {
    fn includes(self, kind: Kind) -> bool {
        match self {
            Shown::All => true,
            Shown::Candidate => kind == Kind::Candidate,
            Shown::Escalation => kind == Kind::Escalation,
            Shown::Skipped => kind == Kind::Skipped,
        }
    }
}

fn mentions(summary: &Summary, words: &[&str]) -> bool {
    if words.is_empty() {
        return true;
    }
    let mut fields = [&summary.repo, &summary.id, &summary.mr, &summary.detail]
        .into_iter()
        .chain(&summary.agent)
        .chain(&summary.intent)
        .chain(&summary.paths);
    let text = fields.join(" ").to_lowercase();
    words.iter().all(|word| text.contains(word))
}
