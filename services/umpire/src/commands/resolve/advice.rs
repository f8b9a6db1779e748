//! What to do next in a work tree where git has stopped.

use std::path::Path;

use itertools::Itertools;
use umpire_contracts::{Cause, Outcome, Verdict};
use umpire_handback::{Applied, Progress};

use crate::commands::local::Typed;
use crate::output::one_line;

/// Replaces a queue's advice, which is to rebase and submit again. `review` is the command that
/// checks a resolution. With `is_partial`, all that is decided has been written.
pub(super) fn advise(outcome: &mut Outcome, review: &str, is_partial: bool) {
    let Verdict::Escalation { escalation } = &mut outcome.verdict else {
        return;
    };
    let what = match escalation.cause {
        _ if escalation.question.is_some() => return,
        // These are for a maintainer, wherever they are met.
        Cause::PathGated | Cause::SensitiveContent => return,
        Cause::ResolutionRefused => {
            "Choose among the options shown, with --why TEXT for one that drops a side."
                .clone_into(&mut escalation.next);
            return;
        }
        _ if !is_partial && outcome.hunks.iter().any(|hunk| hunk.choice != "none") => {
            let command = Typed::again(&["--record"], None, &["--apply", "--partial"]);
            escalation.next = format!("Write what is decided, and mark the rest: {command}");
            return;
        }
        Cause::GeneratedFile => {
            "Generate these files again with their own tool, resolve any others"
        }
        _ if outcome.open.is_empty() && is_partial => "Mend what is named above",
        _ if outcome.open.is_empty() => "Resolve the conflict, mend what is named above",
        _ => "Resolve what is open",
    };
    escalation.next = format!("{what}, and then run `{review}`.");
}

/// With `--questions`, a merge that lacks a model lacks only its answers.
pub(super) fn await_answers(outcome: &mut Outcome, questions: &Path) {
    if let Verdict::Escalation { escalation } = &mut outcome.verdict
        && escalation.cause == Cause::NoModel
    {
        escalation.next = format!(
            "Have the questions in {} answered, and run this again with --answers FILE.",
            questions.display()
        );
    }
}

/// A line for each file that git had left unresolved.
pub(super) fn progress(files: &[Applied]) -> String {
    let line = |Applied { path, progress }: &Applied| {
        let state = match progress {
            Progress::Staged => "decided and staged".to_owned(),
            Progress::Unstaged => "decided, and not staged".to_owned(),
            Progress::Marked(lines) if lines.len() == 1 => "1 open hunk is marked".to_owned(),
            Progress::Marked(lines) if lines.is_empty() => "it still has markers".to_owned(),
            Progress::Marked(lines) => format!("{} open hunks are marked", lines.len()),
            Progress::Edited => "your edits are kept".to_owned(),
            Progress::Untouched => "left as it was".to_owned(),
        };
        format!("  {}: {state}", one_line(&path.to_string()))
    };
    files.iter().map(line).join("\n")
}
