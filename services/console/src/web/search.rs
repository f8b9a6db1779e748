//! What a search of the outcomes matches.

use itertools::Itertools;
use serde_json::json;

use super::board::Summary;

/// Every term must match.
pub(super) struct Search {
    /// From `MR 417`, `PR 417`, `#417` or `!417`: that request, and not 4170.
    requests: Vec<String>,
    words: Vec<String>,
}

impl Search {
    pub(super) fn of(query: &str) -> Search {
        let query = query.to_lowercase();
        let (mut requests, mut words) = (Vec::new(), Vec::new());
        let mut rest = query.split_whitespace();
        while let Some(word) = rest.next() {
            let named = match word {
                "mr" | "pr" => rest.next(),
                _ => word.strip_prefix(['#', '!']).filter(|it| !it.is_empty()),
            };
            match named {
                Some(name) => requests.push(bare(name).to_owned()),
                None => words.push(word.to_owned()),
            }
        }
        Search { requests, words }
    }

    pub(super) fn matches(&self, summary: &Summary) -> bool {
        self.requests.iter().all(|name| is_named(&summary.mr, name))
            && (self.words.is_empty() || {
                let text = text(summary);
                self.words.iter().all(|word| text.contains(word))
            })
    }
}

/// As it is left after copying `MR #417:` from a page.
fn bare(name: &str) -> &str {
    name.trim_start_matches(['#', '!'])
        .trim_end_matches([':', ','])
}

/// A queue may call request 417 `mr-417`.
fn is_named(mr: &str, name: &str) -> bool {
    let mr = mr.to_lowercase();
    (mr.strip_suffix(name)).is_some_and(|before| !before.ends_with(char::is_alphanumeric))
}

fn text(summary: &Summary) -> String {
    let Summary {
        repo,
        id,
        mr,
        detail,
        names,
        ..
    } = summary;
    let labels = [json!(summary.cause), json!(summary.outcome)];
    let marks = [(summary.shadow, "shadow"), (summary.settled, "settled")];
    let mut fields = [repo, id, mr, detail, names]
        .into_iter()
        .chain(
            [
                &summary.agent,
                &summary.intent,
                &summary.resolved_by,
                &summary.url,
            ]
            .into_iter()
            .flatten(),
        )
        .chain(&summary.paths)
        .map(String::as_str)
        .chain(labels.iter().filter_map(|label| label.as_str()))
        .chain(
            marks
                .into_iter()
                .filter_map(|(is, mark)| is.then_some(mark)),
        );
    fields.join(" ").to_lowercase()
}
