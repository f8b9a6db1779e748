//! What the user's own git would do, with their settings.

use std::path::Path;

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};

use crate::Result;
use crate::process::Git;

/// Git's status for an option that it does not know.
const USAGE: i32 = 129;

/// The value of a setting such as `merge.conflictStyle` in the repository at `folder`.
pub fn user_setting(folder: &Path, name: &str) -> Result<Option<String>> {
    let finished = Git::as_user(folder, "config")
        .args(["--get", name])
        .finish()?;
    let value = finished.stdout.trim_ascii().to_str_lossy().into_owned();
    Ok((finished.code == Some(0)).then_some(value))
}

/// The shell command that starts the user's editor.
pub fn user_editor(folder: &Path) -> Result<String> {
    let answer = Git::as_user(folder, "var").arg("GIT_EDITOR").run()?;
    Ok(answer.trim_ascii().to_str_lossy().into_owned())
}

/// Git's own merge of three files in the current folder's repository, and whether it is clean.
pub fn user_merge(files: Sides<&Path>, marker_size: usize) -> Result<(Vec<u8>, bool)> {
    let merge = |options: &[&str]| {
        let labels = [Side::Target.as_str(), "base", Side::Source.as_str()];
        (Git::as_user(Path::new("."), "merge-file").args(options))
            .args(["--stdout", &format!("--marker-size={marker_size}")])
            .args(labels.into_iter().flat_map(|label| ["-L", label]))
            .arg("--")
            .args([files.target, files.base, files.source])
            .finish()
    };
    // This is the diff that a merge of commits uses. Before 2.44, git cannot use it here.
    let mut finished = merge(&["--diff-algorithm=histogram"])?;
    if finished.code == Some(USAGE) {
        finished = merge(&[])?;
    }
    match finished.code {
        Some(conflicts @ 0..=127) => Ok((finished.stdout, conflicts == 0)),
        _ => Err(finished.failure()),
    }
}
