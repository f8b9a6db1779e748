//! The hooks that run the review, beside the user's own and under hook managers.

use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use umpire_git::{Repository, Result, SettingsFile, Worktree};

use super::change::{Change, mode_of, read};
use super::plan::{Call, MARK, Plan, moved};

/// A merge, a rebase and a cherry-pick run the first before they commit. `git am` and
/// `git rebase --apply` run the second.
const HOOKS: [&str; 2] = ["prepare-commit-msg", "pre-applypatch"];
const REVIEW: &str = "review --hook";
const SHELL: &str = "#!/bin/sh\n";
const NO_PROGRAM: &str =
    "echo 'umpire is not found, so nothing is reviewed; install it, and run: umpire install' >&2";
/// Runs the hook that made way. It may go by its own name or look for files beside itself, so it is
/// called in a folder of links that looks as the hooks folder did.
const EARLIER: &str = concat!(
    r#"[ ! -x "${0%/*}/HOOK.before-umpire" ] || (own=$(CDPATH='' cd -- "${0%/*}" && pwd) && "#,
    r#"view=$(mktemp -d "$own.XXXXXX") && trap 'rm -rf "$view"' EXIT && ln -s "$own"/* "$view" && "#,
    r#"ln -sf "$own/HOOK.before-umpire" "$view/HOOK" && "$view/HOOK" "$@") || exit"#,
);
const FOR_LEFTHOOK: &str = concat!(
    "lefthook writes its hooks again, and the review is then gone; put this in lefthook-local.yml: ",
    "{prepare-commit-msg: &umpire {commands: {umpire: {run: umpire review --hook}}}, pre-applypatch: *umpire}",
);

/// Whether git will run the review in a work tree, with a sentence that says so or why not.
pub enum Health {
    Sound(String),
    Weak(String),
    Broken(String),
}

/// One hook, which a manager may have spread over two files.
struct Hook {
    name: &'static str,
    /// What git runs.
    entry: PathBuf,
    /// Where the review outlasts the manager's next run.
    lasting: PathBuf,
    is_husky: bool,
}

/// Says whether every hook will run the review.
pub(super) fn plan(plan: &mut Plan<'_>) -> Result<bool> {
    let (places, is_wanted) = (plan.places, plan.wish.call.is_some());
    let mut has_review = is_wanted && !places.hooks.is_empty();
    if is_wanted && !has_review {
        plan.note(
            "no hook: core.hooksPath is not set, and setting it would switch off each repository's \
             own hooks; run `umpire install` in a repository for the hook",
        );
    }
    let lefthook = places
        .worktrees
        .first()
        .map(lefthook)
        .transpose()?
        .flatten();
    if is_wanted && lefthook == Some(false) {
        plan.note(FOR_LEFTHOOK);
    }
    for folder in &places.hooks {
        if folder.exists() && !folder.is_dir() {
            plan.note(switched_off(folder));
            has_review = false;
            continue;
        }
        for name in HOOKS {
            let hook = Hook::find(folder, name)?;
            let is_by_hand = lefthook == Some(true)
                || review_line(&hook.lasting)?.is_some_and(|line| !is_marked(&line));
            if hook.entry != hook.lasting {
                plan.edit(&hook.entry, false, |_| hook.edit(&hook.entry, None))?;
            }
            let file = &hook.lasting;
            has_review &= plan.edit(file, !is_by_hand, |call| hook.edit(file, call))?;
        }
    }
    Ok(has_review)
}

/// Nothing for a bare repository, where nobody commits.
pub fn health(repository: &Repository) -> Result<Option<Health>> {
    let settings = SettingsFile::of_repository(repository);
    let (Some(worktree), Some(folder)) = (repository.worktree(), settings.hooks()?) else {
        return Ok(None);
    };
    let (lefthook, mut gap) = (lefthook(&worktree)?, None);
    for name in HOOKS {
        let hook = Hook::find(&folder, name)?;
        let line = review_line(&hook.lasting)?.or(review_line(&hook.entry)?);
        let words = line.as_ref().and_then(|it| shlex::bytes::split(it));
        let mut pairs = words.iter().flat_map(|it| it.windows(2));
        let is_program = |it: &&[Vec<u8>]| {
            it[1].ends_with(b"/umpire") || it[0] == b"-v" && it[1].starts_with(b"/")
        };
        let first = words
            .iter()
            .flat_map(|it| it.first())
            .find(|it| it.ends_with(b"/umpire"));
        let program = first.or(pairs.find(is_program).map(|it| &it[1]));
        if let Some(gone) = program.filter(|it| !it.to_path_lossy().exists()) {
            return Ok(Some(Health::Broken(format!(
                "{name} calls {}, which is gone; run `umpire install`",
                gone.as_bstr()
            ))));
        }
        let runs = mode_of(&hook.entry, 0) & 0o100 != 0;
        gap = gap.or(match line.is_some() || lefthook == Some(true) {
            _ if folder.exists() && !folder.is_dir() => Some(switched_off(&folder)),
            true if runs => None,
            true if hook.is_husky => Some("husky has not set up this work tree; run it".to_owned()),
            _ if lefthook == Some(true) => Some(format!("no {name}; run `lefthook install`")),
            _ => Some(format!("{name} runs no review; run `umpire install`")),
        });
    }
    let has_driver = settings.in_force("merge.default")?.as_deref() == Some("umpire");
    Ok(Some(match gap {
        Some(gap) if has_driver => Health::Broken(format!("the driver works unchecked: {gap}")),
        Some(gap) => Health::Weak(gap),
        None if lefthook == Some(false) => Health::Weak(FOR_LEFTHOOK.to_owned()),
        None => Health::Sound(format!("{} run the review", HOOKS.join(" and "))),
    }))
}

impl Hook {
    fn find(folder: &Path, name: &'static str) -> io::Result<Hook> {
        let entry = folder.join(name);
        let is_husky = folder.ends_with(".husky/_");
        let text = read(&entry)?.unwrap_or_default();
        let lasting = match folder.parent() {
            Some(team) if is_husky => team.join(name),
            _ if text.contains_str("generated by pre-commit") => entry.with_extension("legacy"),
            _ => entry.clone(),
        };
        Ok(Hook {
            name,
            entry,
            lasting,
            is_husky,
        })
    }

    /// A shell script gains one line. Any other hook is renamed, and called after the review.
    fn edit(&self, file: &Path, call: Option<&Call>) -> io::Result<Vec<Change>> {
        let (present, moved) = (read(file)?, moved(file));
        let mut lines = Vec::from_iter(present.iter().flat_map(|it| it.lines_with_terminator()));
        let count = lines.len();
        lines.retain(|line| !is_marked(line));
        let (is_ours, mode) = (lines.len() < count, mode_of(file, 0o755));
        let was_moved = moved.symlink_metadata().is_ok();
        let Some(call) = call else {
            let is_empty = lines == [SHELL.as_bytes()];
            return Ok(Vec::from_iter(is_ours.then(|| match is_empty {
                true if was_moved => Change::Rename(moved, file.to_owned()),
                true => Change::Remove(file.to_owned()),
                false => Change::write(file, lines.concat(), mode, "without the review"),
            })));
        };
        let first = lines.first().filter(|it| it.starts_with(b"#!"));
        let first = first.filter(|it| it.ends_with(b"\n")).copied();
        let mut words = first.iter().flat_map(|it| it.fields());
        let is_shell = words.any(|word| {
            let name = word.rsplit_str("/").next().unwrap_or(word);
            matches!(name, b"sh" | b"bash" | b"dash" | b"zsh")
        });
        // Husky hands its files to `sh`, whatever their mode and first line.
        let takes_line = self.is_husky || is_shell && mode & 0o100 != 0;
        let moves =
            file.symlink_metadata().is_ok() && !is_ours && (!takes_line || file.is_symlink());
        if moves && was_moved {
            let (file, moved) = (file.display(), moved.display());
            let note = format!("{file} gets no review until {moved} is out of the way");
            return Ok(vec![Change::Note(note)]);
        }
        let review = call.in_shell(&format!("{REVIEW} || exit 1"), NO_PROGRAM);
        let mut own = format!("{review} {MARK}\n");
        if moves || was_moved {
            own += &format!("{} {MARK}\n", EARLIER.replace("HOOK", self.name));
        }
        let (content, new_mode) = match moves || present.is_none() {
            true => ([SHELL, &own].concat().into_bytes(), 0o755),
            false => {
                lines.insert(usize::from(first.is_some()), own.as_bytes());
                let runs = if self.is_husky { 0 } else { 0o100 };
                (lines.concat(), mode | runs)
            }
        };
        let mut changes = Vec::from_iter(moves.then(|| Change::Rename(file.to_owned(), moved)));
        if (present.as_ref(), mode) != (Some(&content), new_mode) {
            let what = "to review each resolution before it is committed";
            changes.push(Change::write(file, content, new_mode, what));
        }
        Ok(changes)
    }
}

fn is_marked(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(MARK.as_bytes())
}

fn review_line(file: &Path) -> io::Result<Option<Vec<u8>>> {
    let text = read(file)?.unwrap_or_default();
    let mut code = (text.lines()).filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let line = code.find(|line| line.contains_str("umpire") && line.contains_str(REVIEW));
    Ok(line.map(<[u8]>::to_vec))
}

/// Whether lefthook's settings run the review, if the work tree has any.
fn lefthook(worktree: &Worktree) -> io::Result<Option<bool>> {
    let mut found = None;
    for (start, local, ending) in itertools::iproduct!(
        ["", ".", ".config/"],
        ["", "-local"],
        ["yml", "yaml", "toml", "json"]
    ) {
        let file = (worktree.top).join(format!("{start}lefthook{local}.{ending}"));
        if file.is_file() {
            found = found.max(Some(review_line(&file)?.is_some()));
        }
    }
    Ok(found)
}

fn switched_off(folder: &Path) -> String {
    format!(
        "no hook: core.hooksPath is {}, so git runs none",
        folder.display()
    )
}
