//! Resolving in a work tree where git has stopped at a conflict.

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use umpire_contracts::{Cause, HunkReport};
use umpire_git::{ObjectId, Repository, Stopped};

use crate::output::one_line;

pub(super) fn find(repository: &Repository) -> anyhow::Result<Stopped> {
    let stopped = repository.stopped()?.context(
        "no merge, rebase or cherry-pick has stopped here; name two commits with --target and --source",
    )?;
    ensure!(
        stopped.unmerged().next().is_some(),
        "no conflict is left; go on with `git {} --continue`",
        stopped.operation.name()
    );
    Ok(stopped)
}

pub(super) fn check_unedited(stopped: &Stopped) -> anyhow::Result<()> {
    let edited = stopped.edited()?;
    ensure!(edited.is_empty(), edits_in_the_way(edited));
    Ok(())
}

/// Writes and stages the candidate's version of every conflicted file, or of none.
pub(super) fn apply(
    repository: &Repository,
    stopped: &Stopped,
    hunks: &[HunkReport],
    commit: &ObjectId,
) -> anyhow::Result<()> {
    // A model or a test run may have taken minutes.
    ensure!(
        repository.stopped()?.as_ref() == Some(stopped),
        "nothing was written, since the {} has moved on meanwhile",
        stopped.operation.name()
    );
    let judged: BTreeSet<String> = hunks.iter().map(|hunk| hunk.path.clone()).collect();
    let unmerged: BTreeSet<String> = stopped.unmerged().map(ToString::to_string).collect();
    ensure!(
        judged.is_subset(&unmerged),
        edits_in_the_way(judged.difference(&unmerged))
    );
    if !unmerged.is_subset(&judged) {
        bail!(
            "nothing was written, since git stopped at {}, where Umpire found no hunk to judge; \
             a merge option, driver or attribute may be the cause",
            listed(unmerged.difference(&judged))
        );
    }
    check_unedited(stopped)?;
    stopped.take_from(commit).context("cannot write the result")
}

/// What to do in place of a queue's advice, which is to rebase and submit again.
pub(super) fn next_step(stopped: &Stopped, cause: Cause) -> Option<String> {
    let what = match cause {
        // These are for a maintainer, wherever they are met.
        Cause::PathGated | Cause::SensitiveContent => return None,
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
    Some(format!(
        "{what}, stage the result, and run `git {operation} --continue`."
    ))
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

fn edits_in_the_way(paths: impl IntoIterator<Item = impl ToString>) -> String {
    format!(
        "nothing was written, to keep the changes made since git stopped to {}; \
         `git checkout --merge -- PATH` discards them",
        listed(paths)
    )
}

fn listed(paths: impl IntoIterator<Item = impl ToString>) -> String {
    paths
        .into_iter()
        .map(|path| one_line(&path.to_string()))
        .join(", ")
}
