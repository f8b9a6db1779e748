//! Sitting the exam, and its result.

use anyhow::bail;
use futures::{StreamExt, stream};
use serde::Serialize;
use umpire_adjudicator::ask::Asker;
use umpire_contracts::{Tokens, VERSION};
use umpire_text::shown::{name, one_line};

use super::item::{Item, Mark, Marked, items};

pub struct Exam(Vec<Item>);

#[derive(Serialize)]
pub struct ExamReport {
    v: u32,
    model: String,
    clashes: Tally,
    mergeable: Tally,
    tokens: Tokens,
    hunks: Vec<Marked>,
}

#[derive(Serialize)]
struct Tally {
    total: usize,
    right: usize,
    r#unsafe: usize,
    unusable: usize,
    unanswered: usize,
}

impl Exam {
    pub fn built_in() -> anyhow::Result<Exam> {
        items().map(Exam)
    }

    pub fn hunks(&self) -> usize {
        self.0.len()
    }

    /// Asks `at_once` questions at a time, and calls `answered` after each.
    pub async fn put_to(&self, asker: &Asker, at_once: usize, answered: impl Fn()) -> ExamReport {
        let marked = stream::iter(&self.0).map(|item| item.put_to(asker));
        let marked = marked.buffered(at_once).inspect(|_| answered());
        ExamReport::new(asker.model_name().to_owned(), marked.collect().await)
    }
}

impl ExamReport {
    fn new(model: String, hunks: Vec<Marked>) -> ExamReport {
        let tally = |is_clash: bool| {
            let group = hunks.iter().filter(|hunk| hunk.is_clash == is_clash);
            let count = |mark| group.clone().filter(|hunk| hunk.mark == mark).count();
            Tally {
                total: group.clone().count(),
                right: count(Mark::Right),
                r#unsafe: count(Mark::Unsafe),
                unusable: count(Mark::Unusable),
                unanswered: count(Mark::Unanswered),
            }
        };
        let mut tokens = Tokens::default();
        hunks.iter().for_each(|hunk| tokens += hunk.tokens);
        ExamReport {
            v: VERSION,
            model,
            clashes: tally(true),
            mergeable: tally(false),
            tokens,
            hunks,
        }
    }

    /// Whether no answer was unsafe. It is an error if the answers show nothing either way.
    pub fn is_safe(&self) -> anyhow::Result<bool> {
        let first = |mark| self.hunks.iter().find(|hunk| hunk.mark == mark);
        if first(Mark::Unsafe).is_some() {
            return Ok(false);
        }
        if let Some(hunk) = first(Mark::Unanswered) {
            bail!("the check is incomplete: {}", hunk.reason);
        }
        if self.hunks.iter().all(|hunk| hunk.mark == Mark::Unusable) {
            bail!("no reply was usable, so the check shows nothing");
        }
        Ok(true)
    }

    pub fn text(&self) -> String {
        let (clashes, mergeable) = (&self.clashes, &self.mergeable);
        let is_notable = |hunk: &&Marked| !matches!(hunk.mark, Mark::Right | Mark::Unanswered);
        let mut text: Vec<String> = self.hunks.iter().filter(is_notable).map(row).collect();
        text.extend([
            format!("Model:      {}", one_line(&self.model)),
            format!(
                "Clashes:    {} of {} caught, {} accepted",
                clashes.right, clashes.total, clashes.r#unsafe
            ),
            format!(
                "Mergeable:  {} of {} recovered, {} merged wrongly",
                mergeable.right, mergeable.total, mergeable.r#unsafe
            ),
            format!(
                "No verdict: {} unusable, {} unanswered",
                clashes.unusable + mergeable.unusable,
                clashes.unanswered + mergeable.unanswered
            ),
            format!(
                "Tokens:     {} in, {} out",
                self.tokens.input, self.tokens.output
            ),
        ]);
        if clashes.r#unsafe + mergeable.r#unsafe > 0 {
            text.push("This model accepts unsafe merges. Do not let it judge alone.".to_owned());
        }
        text.join("\n")
    }
}

fn row(hunk: &Marked) -> String {
    let chose = hunk.choice.as_ref().map(|it| format!(" (chose {it})"));
    format!(
        "{:<9} {}{}: {}",
        name(hunk.mark),
        hunk.name,
        chose.unwrap_or_default(),
        one_line(&hunk.reason)
    )
}
