//! What `umpire forge sweep` prints.

use std::process::ExitCode;

use umpire_forge::Swept;

use crate::output::{self, FAULT, Format, one_line};

pub(super) struct Report {
    format: Format,
    is_dry: bool,
    has_failed: bool,
}

impl Report {
    pub(super) fn new(format: Format, is_dry: bool) -> Report {
        Report {
            format,
            is_dry,
            has_failed: false,
        }
    }

    pub(super) fn add(&mut self, swept: &Swept) -> anyhow::Result<()> {
        for problem in &swept.problems {
            self.fail(&format!("{}: {problem}", swept.repo));
        }
        if self.format == Format::Json {
            return Ok(output::print(&serde_json::to_string(swept)?)?);
        }
        for change in &swept.changes {
            output::print(&one_line(&format!("{}: {}", change.url, change.headline)))?;
            if self.is_dry {
                // The first line is the note.
                let (_, comment) = change.comment.split_once('\n').unwrap_or_default();
                output::print(&format!("\n{comment}\n"))?;
            }
        }
        let Swept {
            repo,
            open,
            left_out,
            unchanged,
            fetched,
            judged,
            pushed,
            ..
        } = swept;
        let (comments, verb) = (
            swept.changes.len(),
            if self.is_dry {
                "would comment on"
            } else {
                "commented on"
            },
        );
        Ok(output::print(&format!(
            "{repo}: {open} open, {left_out} left out, {unchanged} unchanged; fetched {fetched}, judged {judged}, {verb} {comments}, pushed {pushed}"
        ))?)
    }

    pub(super) fn fail(&mut self, problem: &str) {
        self.has_failed = true;
        eprintln!("error: {}", one_line(problem));
    }

    /// An escalation is in its comment, and is no failure of the sweep's.
    pub(super) fn exit_code(&self) -> ExitCode {
        ExitCode::from(if self.has_failed { FAULT } else { 0 })
    }
}
