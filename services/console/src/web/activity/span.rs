//! The stretches of time that figures are for.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;

/// Each ends now.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Span {
    Hour,
    Day,
    Week,
    Month,
}

impl Span {
    /// The shortest span that shows everything.
    pub(super) fn covering(oldest: Timestamp, now: Timestamp) -> Span {
        let mut spans = [Span::Hour, Span::Day, Span::Week].into_iter();
        (spans.find(|span| span.start(now) <= oldest)).unwrap_or(Span::Month)
    }

    pub(crate) fn start(self, now: Timestamp) -> Timestamp {
        now - SignedDuration::from_secs(self.measures().0)
    }

    /// The bars' numbers. They follow the clock, so the first and the last are part bars.
    pub(super) fn bars(self, now: Timestamp) -> RangeInclusive<i64> {
        self.bar_of(self.start(now))..=self.bar_of(now)
    }

    pub(super) fn bar_of(self, time: Timestamp) -> i64 {
        time.as_second() / self.measures().1
    }

    /// When a bar begins, and what it is called.
    pub(super) fn bar(self, number: i64) -> (Timestamp, String) {
        let (_, seconds, label) = self.measures();
        let from = Timestamp::from_second(number * seconds).unwrap_or_default();
        (from, from.strftime(label).to_string())
    }

    /// The seconds in it and in each bar, and how a bar is labelled.
    fn measures(self) -> (i64, i64, &'static str) {
        match self {
            Span::Hour => (HOUR, 120, "%H:%M"),
            Span::Day => (DAY, HOUR, "%H:%M"),
            Span::Week => (7 * DAY, DAY, "%b %-d"),
            Span::Month => (30 * DAY, DAY, "%b %-d"),
        }
    }
}
