//! The demo's agent at a terminal: a partial result, a resolution that is refused, and one that
//! passes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use umpire_git::Repository;

use super::shop;
use crate::output;

const FILE: &str = "shipping.py";

/// Runs this very program in a new checkout at `folder`, where git has stopped at a conflict.
pub(super) fn show(repository: &Repository, folder: &Path) -> anyhow::Result<()> {
    let request = &shop::HANDED_BACK;
    output::print(&format!(
        "\n=== The hand-back: agent {} merges {} into {}, and git stops",
        request.author,
        request.name,
        shop::MAIN.name
    ))?;
    repository.sample_merge(folder, shop::MAIN.name, request.name)?;
    let umpire = |args: &[&str], wanted: i32| {
        output::print(&format!("\n$ umpire {}", args.join(" ")))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(args).current_dir(folder).env_clear();
        let kept = ["PATH", "TMPDIR", "TERM", "NO_COLOR"].into_iter();
        command.envs(kept.filter_map(|name| Some((name, std::env::var_os(name)?))));
        let status = command.status().context("cannot run this program again")?;
        ensure!(status.code() == Some(wanted), "that ended with {status}");
        Ok(())
    };
    let write = |what: &str, text: &str| {
        output::print(&format!("\nThe agent {what}."))?;
        anyhow::Ok(fs::write(folder.join(FILE), text)?)
    };
    let review = ["review", "--by", request.author];
    umpire(&["resolve", "--apply", "--partial"], 1)?;
    write(
        "keeps its own side of shipping.py",
        "FREE_ABOVE = 50\nCARRIER = 'courier'\n",
    )?;
    umpire(&review, 1)?;
    write(
        "puts the target's change back",
        "FREE_ABOVE = 40\nCARRIER = 'courier'\n",
    )?;
    umpire(&review, 0)
}
