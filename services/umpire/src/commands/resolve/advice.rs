//! What to do next in a work tree where git has stopped.

use itertools::Itertools;
use umpire_contracts::{Cause, Outcome, Verdict};
use umpire_git::Stopped;
use umpire_handback::{Applied, Progress};

use crate::output::one_line;

/// Replaces a queue's advice, which is to rebase and submit again.
pub(super) fn advise(outcome: &mut Outcome, stopped: &Stopped, written: &[Applied]) {
    let Verdict::Escalation { escalation } = &mut outcome.verdict else {
        return;
    };
    let what = match escalation.cause {
        // These are for a maintainer, wherever they are met.
        Cause::PathGated | Cause::SensitiveContent => return,
        Cause::ResolutionRefused => {
            "Choose among the options shown, with --why TEXT for one that drops a side."
                .clone_into(&mut escalation.next);
            return;
        }
        _ if !written.is_empty() => "Resolve what is left",
        Cause::NoModel => "Name a model with --model, or resolve the conflict yourself",
        Cause::ModelUnavailable => {
            "Try again once the model answers, or resolve the conflict yourself"
        }
        Cause::GeneratedFile => {
            "Generate these files again with their own tool, resolve any others"
        }
        Cause::SemanticConflict => "Resolve the conflict, mend what is named above",
        _ => "Resolve the conflict yourself",
    };
    let operation = stopped.operation.name();
    escalation.next = format!(
        "{what}, check it with `umpire review`, stage the result, and run `git {operation} --continue`."
    );
    if written.is_empty() && outcome.hunks.iter().any(|hunk| hunk.choice != "none") {
        escalation.next += " `umpire resolve --apply --partial` writes what is decided.";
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
            Progress::Edited => "your edits are kept; check them with `umpire review`".to_owned(),
            Progress::Untouched => "left as it was".to_owned(),
        };
        format!("  {}: {state}", one_line(&path.to_string()))
    };
    files.iter().map(line).join("\n")
}

/// The command line as it could be typed again.
pub(super) fn this_command() -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=./:@,+".contains(c);
    let words = std::env::args_os().skip(1).map(|word| {
        let word = one_line(&word.to_string_lossy());
        if !word.is_empty() && word.chars().all(is_plain) {
            word
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    });
    format!("umpire {}", words.format(" "))
}
