//! Outcomes over time, the files that conflict most, and budgets.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, State};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::board::{Kind, Summary};
use super::console::Console;
use super::page::{Answer, Format};

const FILES: usize = 10;
const BUDGETS: usize = 50;

#[derive(Deserialize)]
pub(super) struct Asked {
    span: Option<Span>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Span {
    Hour,
    Day,
    Month,
}

#[derive(Default, Serialize)]
struct Counts {
    candidate: usize,
    escalation: usize,
    skipped: usize,
    total: usize,
    tokens: u64,
}

pub(super) async fn view(
    State(console): State<Arc<Console>>,
    Extension(format): Extension<Format>,
    Query(asked): Query<Asked>,
) -> Answer {
    let now = Timestamp::now().as_second();
    let view = console.board.read(|known| {
        let oldest = known.outcomes().map(|summary| summary.at.as_second()).min();
        let span = (asked.span).unwrap_or_else(|| Span::covering(oldest.unwrap_or(now), now));
        let recent = (known.outcomes())
            .filter(|summary| summary.at.as_second() >= span.start(now))
            .collect_vec();
        let causes = recent.iter().filter_map(|summary| summary.cause).counts();
        let causes = (causes.into_iter())
            .sorted_by_key(|&(cause, count)| (Reverse(count), cause))
            .map(|(cause, count)| json!({"cause": cause, "count": count}));
        json!({
            "span": span,
            "totals": Counts::of(recent.iter().copied()),
            "chart": chart(&recent, span, now),
            "causes": causes.collect_vec(),
            "files": files(&recent),
        })
    });
    let mut view = view.await?;
    let mut budgets = console.budget.readings().await?;
    let share = |used: u64, limit: u64| used.saturating_mul(1000) / limit.max(1);
    budgets.sort_by_key(|reading| Reverse(share(reading.used, reading.meter.limit)));
    budgets.truncate(BUDGETS);
    view["budgets"] = json!(budgets);
    format.show("activity.html", view)
}

impl Span {
    /// The shortest span that shows everything.
    fn covering(oldest: i64, now: i64) -> Span {
        let mut spans = [Span::Hour, Span::Day].into_iter();
        (spans.find(|span| span.start(now) <= oldest)).unwrap_or(Span::Month)
    }

    /// The number of bars, the seconds in each, and how each is labelled.
    fn bars(self) -> (i64, i64, &'static str) {
        match self {
            Span::Hour => (30, 120, "%H:%M"),
            Span::Day => (24, 3_600, "%H:%M"),
            Span::Month => (30, 86_400, "%b %-d"),
        }
    }

    fn start(self, now: i64) -> i64 {
        let (bars, seconds, _) = self.bars();
        (now / seconds + 1 - bars) * seconds
    }
}

impl Counts {
    fn of<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> Counts {
        let mut counts = Counts::default();
        for summary in summaries {
            *match summary.outcome {
                Kind::Candidate => &mut counts.candidate,
                Kind::Escalation => &mut counts.escalation,
                Kind::Skipped => &mut counts.skipped,
            } += 1;
            counts.total += 1;
            counts.tokens = counts.tokens.saturating_add(summary.tokens);
        }
        counts
    }
}

fn chart(recent: &[&Summary], span: Span, now: i64) -> Value {
    let ((bars, seconds, label), start) = (span.bars(), span.start(now));
    // Another worker's clock may be a little ahead.
    let bar_of = |summary: &&Summary| ((summary.at.as_second() - start) / seconds).min(bars - 1);
    let mut by_bar = recent.iter().copied().into_group_map_by(bar_of);
    let most = by_bar.values().map(Vec::len).max().unwrap_or_default();
    let bars = (0..bars).map(|bar| {
        let from = Timestamp::from_second(start + bar * seconds).unwrap_or_default();
        let counts = Counts::of(by_bar.remove(&bar).unwrap_or_default());
        json!({"from": from, "label": from.strftime(label).to_string(), "counts": counts})
    });
    json!({"top": round_top(most), "bars": bars.collect_vec()})
}

/// The top of the axis: a round number whose half is whole.
fn round_top(most: usize) -> usize {
    let unit = 10_usize.pow(most.max(1).ilog10());
    let tops = [2, 4, 6, 8, 10].map(|step| step * unit);
    tops.into_iter().find(|&top| top >= most).unwrap_or(most)
}

fn files(recent: &[&Summary]) -> Vec<Value> {
    let mut by_file = BTreeMap::<_, Vec<&Summary>>::new();
    for summary in recent {
        for path in &summary.paths {
            (by_file.entry((&summary.repo, path)).or_default()).push(summary);
        }
    }
    (by_file.into_iter())
        .sorted_by_key(|(_, summaries)| Reverse(summaries.len()))
        .take(FILES)
        .map(|((repo, path), all)| json!({"repo": repo, "path": path, "counts": Counts::of(all)}))
        .collect()
}
