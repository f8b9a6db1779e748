//! Listing proposals and disputes, and promoting a proposal.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use umpire_gate::POLICY_FILE;
use umpire_ledger::{OCCASIONS, Precedents, Proposal, Review, Row, review};

use crate::output::Format;
use crate::output::{one_line, print};

#[derive(clap::Args)]
pub(super) struct Promote {
    /// Proposals, by the ids that `umpire ledger proposals` shows
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Every proposal
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// The checkout whose .umpire.toml gets them
    #[arg(long, visible_alias = "root", value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

pub(super) fn list(rows: &[Row], format: Format) -> anyhow::Result<()> {
    let Review {
        proposals,
        disputes,
    } = review(rows);
    if format == Format::Json {
        return Ok(print(&serde_json::to_string_pretty(&proposals)?)?);
    }
    for proposal in &proposals {
        let Proposal {
            id,
            repo,
            a,
            b,
            case,
            chose,
            occasions,
            ..
        } = proposal;
        print(&heading(id, repo.as_deref(), case))?;
        print(&one_line(&format!(
            "    {a} against {b}: chose {chose} on {occasions} occasions"
        )))?;
    }
    if proposals.is_empty() {
        print(&format!(
            "No pair has been chosen the same way on {OCCASIONS} occasions."
        ))?;
    }
    if !disputes.is_empty() {
        let count = disputes.len();
        print(&format!(
            "Decided differently, so not named finely enough: {count}. See `umpire ledger disputes`."
        ))?;
    }
    Ok(())
}

pub(super) fn list_disputes(rows: &[Row], format: Format) -> anyhow::Result<()> {
    let disputes = review(rows).disputes;
    if format == Format::Json {
        return Ok(print(&serde_json::to_string_pretty(&disputes)?)?);
    }
    for dispute in &disputes {
        let (a, b) = (&dispute.a, &dispute.b);
        let choices = (dispute.choices.iter()).map(|(chose, rows)| format!("{chose} ({rows})"));
        print(&heading(
            &dispute.id,
            dispute.repo.as_deref(),
            &dispute.case,
        ))?;
        print(&one_line(&format!(
            "    {a} against {b}: {}",
            choices.format(", ")
        )))?;
    }
    Ok(print(match disputes.len() {
        0 => "No pair has been decided differently.",
        _ => "These cases are not named finely enough, and are never promoted.",
    })?)
}

impl Promote {
    pub(super) fn run(&self, rows: &[Row]) -> anyhow::Result<()> {
        let review = review(rows);
        let chosen = self.chosen(&review)?;
        let path = self.repo.join(POLICY_FILE);
        let failed = || format!("cannot promote into {}", path.display());
        let before = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(failed)?,
        };
        let (mut text, mut added) = (before, 0);
        for proposal in &chosen {
            if let Some(promoted) = Precedents::promote(&text, proposal).with_context(failed)? {
                (text, added) = (promoted, added + 1);
            }
        }
        if added == 0 {
            return Ok(print("There is nothing new to promote.")?);
        }
        replace(&path, &text).with_context(failed)?;
        Ok(print(&format!(
            "Promoted {added} into {}. Review and commit it; it counts where judge.precedents is on.",
            path.display()
        ))?)
    }

    fn chosen<'a>(&self, review: &'a Review) -> anyhow::Result<Vec<&'a Proposal>> {
        let find = |id: &String| match review.proposals.iter().find(|p| p.id == *id) {
            Some(proposal) => Ok(proposal),
            None if review.disputes.iter().any(|dispute| dispute.id == *id) => {
                bail!("{id} was decided differently, so it is never promoted")
            }
            None => bail!("there is no proposal {id:?}; see `umpire ledger proposals`"),
        };
        let chosen: Vec<_> = match self.all {
            true => review.proposals.iter().collect(),
            false => self.ids.iter().map(find).try_collect()?,
        };
        ensure!(
            chosen.iter().map(|proposal| &proposal.repo).all_equal(),
            "these proposals are from several repositories; pick one with --repo-name"
        );
        Ok(chosen)
    }
}

fn heading(id: &str, repo: Option<&str>, case: &str) -> String {
    let repo = repo.map_or(String::new(), |repo| format!("{repo}: "));
    one_line(&format!("{id}  {repo}{case}"))
}

/// The file holds the gate's additions too, so a failed write must not leave half of it.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let Ok(old) = fs::metadata(path) else {
        return Ok(fs::write(path, text)?);
    };
    let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(old.permissions())?;
    new.persist(path)?;
    Ok(())
}
