//! The tries of one merge request, and which of them still count.

use jiff::SignedDuration;
use umpire_contracts::Cause;

use super::summary::{Kind, Summary};

/// In the order that the queue sent them, which a slow model does not change.
#[derive(Default)]
pub(crate) struct Tries(pub(super) Vec<Summary>);

impl Tries {
    pub(crate) fn all(&self) -> &[Summary] {
        &self.0
    }

    /// The last try that tells how the request stands.
    pub(crate) fn standing(&self) -> Option<&Summary> {
        self.0.iter().rfind(|it| is_news(it))
    }

    /// The last try that has taken the place of this one.
    pub(crate) fn successor(&self, id: &str) -> Option<&Summary> {
        let mut from = self.0.iter().skip_while(|it| it.id != id);
        let old = from.next()?;
        from.filter(|later| replaces(later, old)).last()
    }

    /// The first try that nothing has replaced. After refused hand-backs, it still has the hunks.
    pub(crate) fn unreplaced(&self) -> Option<&Summary> {
        let standing = self.standing()?;
        let from = self.0.iter().rev().filter(|it| is_news(it));
        let mut kept = standing;
        for earlier in from.skip(1) {
            if replaces(kept, earlier) {
                break;
            }
            kept = earlier;
        }
        Some(kept)
    }

    /// For each candidate, how long it came after the request's conflict did. A candidate that
    /// `failed` ends no wait.
    pub(crate) fn waits(
        &self,
        failed: impl Fn(&Summary) -> bool,
    ) -> impl Iterator<Item = (&Summary, SignedDuration)> {
        let mut since = None;
        self.0
            .iter()
            .filter(|it| is_news(it))
            .filter_map(move |it| {
                let waited = it.judged.duration_since(*since.get_or_insert(it.received));
                if it.is_ending || it.way.is_some() && !it.fell_through() && !failed(it) {
                    since = None;
                }
                it.way.map(|_| (it, waited.max(SignedDuration::ZERO)))
            })
    }

    /// Whether the try is new.
    pub(super) fn add(&mut self, summary: Summary) -> bool {
        if let Some(known) = self.0.iter_mut().rfind(|it| it.id == summary.id) {
            known.update(summary);
            return false;
        }
        let place = self.0.partition_point(|it| it.received <= summary.received);
        self.0.insert(place, summary);
        true
    }
}

/// A skipped event judged nothing, so the conflict is as it was.
fn is_news(summary: &Summary) -> bool {
    summary.outcome != Kind::Skipped || summary.is_ending
}

/// The refusal of whole files or of a commit leaves the same hunks open, and lists none of them.
fn replaces(later: &Summary, old: &Summary) -> bool {
    let is_aside = later.cause == Some(Cause::ResolutionRefused)
        && later.hunks == 0
        && later.commits.is_some()
        && later.commits == old.commits;
    is_news(later) && !is_aside
}
