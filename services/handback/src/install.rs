//! The settings and files that make git and agents call Umpire, and taking them back.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use bstr::ByteSlice;
use itertools::Itertools;
use serde_json::{Value, json};
use umpire_git::{Repository, Result, SettingsFile};

/// The one hook that a merge, a rebase and a cherry-pick all run before they commit.
const HOOK: &str = "prepare-commit-msg";
/// Ends every line of a hook that is Umpire's.
const MARK: &str = "# umpire install";
const SHELL: &str = "#!/bin/sh\n";

pub struct Places {
    settings: SettingsFile,
    hooks: Option<PathBuf>,
    /// The file that lists MCP servers, and where its earlier bytes are kept.
    mcp: Option<(PathBuf, PathBuf)>,
}

pub enum Change {
    /// Nothing unsets it.
    Setting(&'static str, Option<String>),
    Write {
        file: PathBuf,
        content: Vec<u8>,
        mode: u32,
        what: &'static str,
    },
    Remove(PathBuf),
    Rename(PathBuf, PathBuf),
    /// Something that is left as it is, and why.
    Note(String),
}

impl Places {
    pub fn of_repository(repository: &Repository) -> Result<Places> {
        let settings = SettingsFile::of_repository(repository);
        let kept = repository.common_folder().join("umpire-mcp.before");
        Ok(Places {
            hooks: settings.hooks()?,
            mcp: repository
                .worktree()?
                .map(|it| (it.top.join(".mcp.json"), kept)),
            settings,
        })
    }

    pub fn of_user(home: &Path) -> Result<Places> {
        let settings = SettingsFile::of_user(home);
        Ok(Places {
            hooks: settings.hooks()?,
            mcp: Some((
                home.join(".claude.json"),
                home.join(".claude.json.before-umpire"),
            )),
            settings,
        })
    }
}

/// What it takes to have `command` called, or with nothing to have it called no more.
pub fn plan(places: &Places, command: Option<&Vec<String>>) -> Result<Vec<Change>> {
    let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
    let line = command.map(|words| words.iter().map(quote).join(" "));
    let mut changes = driver(&places.settings, line.as_deref())?;
    match &places.hooks {
        Some(folder) => changes.extend(hook(&folder.join(HOOK), line.as_deref())?),
        None if command.is_some() => changes.push(Change::Note(
            "no hook: core.hooksPath is not set, and setting it would switch off each repository's \
             own hooks; run `umpire install` in a repository for the hook"
                .to_owned(),
        )),
        None => {}
    }
    if let Some((file, kept)) = &places.mcp {
        changes.extend(mcp(file, kept, command)?);
    }
    Ok(changes)
}

/// As the default driver, it leaves alone every file whose attributes name another.
fn driver(settings: &SettingsFile, command: Option<&str>) -> Result<Vec<Change>> {
    let line = |command: &str| {
        let command = command.replace('%', "%%");
        format!("{command} merge-file %O %A %B --path %P --marker-size %L")
    };
    let (mut changes, wanted) = (Vec::new(), command.map(line));
    if settings.get("merge.umpire.driver")? != wanted {
        changes.push(Change::Setting("merge.umpire.driver", wanted));
    }
    changes.extend(match (settings.get("merge.default")?.as_deref(), command) {
        (None, Some(_)) => Some(Change::Setting("merge.default", Some("umpire".to_owned()))),
        (Some("umpire"), None) => Some(Change::Setting("merge.default", None)),
        (Some(other), Some(_)) if other != "umpire" => Some(Change::Note(format!(
            "merge.default stays {other}; give files the attribute merge=umpire to use the driver"
        ))),
        _ => None,
    });
    Ok(changes)
}

/// A shell script gains one line. Any other hook is renamed, and called after the review.
fn hook(file: &Path, command: Option<&str>) -> io::Result<Vec<Change>> {
    let (present, moved) = (read(file)?, file.with_extension("before-umpire"));
    let mut lines = Vec::from_iter(present.iter().flat_map(|it| it.lines_with_terminator()));
    let count = lines.len();
    lines.retain(|line| !line.trim_ascii_end().ends_with(MARK.as_bytes()));
    let (is_ours, mode) = (lines.len() < count, mode_of(file, 0o755));
    let write = |content, mode, what| Change::Write {
        file: file.to_owned(),
        content,
        mode,
        what,
    };
    let was_moved = moved.symlink_metadata().is_ok();
    let Some(command) = command else {
        return Ok(match lines[..] {
            _ if !is_ours => Vec::new(),
            [only] if only == SHELL.as_bytes() && was_moved => {
                vec![Change::Rename(moved, file.to_owned())]
            }
            [only] if only == SHELL.as_bytes() => vec![Change::Remove(file.to_owned())],
            _ => vec![write(lines.concat(), mode, "without the review")],
        });
    };
    let is_shell = lines.first().is_some_and(|first| {
        let mut words = first
            .fields()
            .filter_map(|word| word.rsplit_str("/").next());
        first.starts_with(b"#!")
            && first.ends_with(b"\n")
            && words.any(|it| matches!(it, b"sh" | b"bash" | b"dash" | b"zsh"))
    });
    let moves =
        present.is_some() && !is_ours && (!is_shell || file.is_symlink() || mode & 0o100 == 0);
    let mut own = format!("{command} review --hook || exit 1 {MARK}\n");
    if moves || was_moved {
        own += &format!(
            "[ ! -x \"$0.before-umpire\" ] || \"$0.before-umpire\" \"$@\" || exit {MARK}\n"
        );
    }
    if moves || present.is_none() {
        lines = vec![SHELL.as_bytes()];
    }
    lines.insert(1.min(lines.len()), own.as_bytes());
    let content = lines.concat();
    let mut changes = Vec::from_iter(moves.then(|| Change::Rename(file.to_owned(), moved)));
    if present.as_ref() != Some(&content) {
        let mode = if moves { 0o755 } else { mode };
        changes.push(write(
            content,
            mode,
            "to review each resolution before it is committed",
        ));
    }
    Ok(changes)
}

fn mcp(file: &Path, kept: &Path, command: Option<&Vec<String>>) -> io::Result<Vec<Change>> {
    let invalid = |why: String| io::Error::other(format!("{}: {why}", file.display()));
    let parse = |bytes: &Option<Vec<u8>>| {
        let bytes = bytes.as_deref().unwrap_or_default();
        let bytes = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .trim_ascii();
        let all = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { bytes });
        let mut all: serde_json::Map<_, Value> = all.map_err(|it| invalid(it.to_string()))?;
        match all.entry("mcpServers").or_insert(json!({})).is_object() {
            true => Ok(Value::Object(all)),
            false => Err(invalid("`mcpServers` is not an object".to_owned())),
        }
    };
    let (present, earlier) = (read(file)?, read(kept)?);
    let mut all = parse(&present)?;
    let entry = command.and_then(|words| words.split_first()).map(|(program, rest)| {
        json!({"command": program, "args": Vec::from_iter(rest.iter().map(String::as_str).chain(["mcp"]))})
    });
    let had = all["mcpServers"].get("umpire").cloned();
    if had == entry {
        return Ok(Vec::new());
    }
    let mode = mode_of(file, 0o644);
    let write = |file: &Path, content, what| Change::Write {
        file: file.to_owned(),
        content,
        mode,
        what,
    };
    let pretty = |all: &Value| format!("{all:#}\n").into_bytes();
    if let Some(entry) = entry {
        all["mcpServers"]["umpire"] = entry;
        let copy = present.filter(|_| had.is_none());
        let copy = copy.map(|bytes| write(kept, bytes, "as a copy for --undo"));
        return Ok(copy
            .into_iter()
            .chain([write(file, pretty(&all), "with the MCP server umpire")])
            .collect());
    }
    all["mcpServers"]
        .as_object_mut()
        .map(|it| it.shift_remove("umpire"));
    let restore = match (all == parse(&earlier)?, earlier.clone()) {
        (true, Some(bytes)) => write(file, bytes, "as it was"),
        (true, None) => Change::Remove(file.to_owned()),
        (false, _) => write(file, pretty(&all), "without the MCP server umpire"),
    };
    Ok([restore]
        .into_iter()
        .chain(earlier.map(|_| Change::Remove(kept.to_owned())))
        .collect())
}

impl Change {
    pub fn is_note(&self) -> bool {
        matches!(self, Change::Note(_))
    }

    pub fn make(&self, places: &Places) -> Result<()> {
        match self {
            Change::Setting(name, value) => places.settings.set(name, value.as_deref())?,
            Change::Write {
                file,
                content,
                mode,
                ..
            } => {
                let file = file.canonicalize().unwrap_or_else(|_| file.clone());
                let folder = file.parent().unwrap_or(&file);
                fs::create_dir_all(folder)?;
                let mut new = tempfile::NamedTempFile::new_in(folder)?;
                new.write_all(content)?;
                fs::set_permissions(&new, Permissions::from_mode(*mode))?;
                new.persist(file).map_err(|error| error.error)?;
            }
            Change::Remove(file) => fs::remove_file(file)?,
            Change::Rename(from, to) => fs::rename(from, to)?,
            Change::Note(_) => {}
        }
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Change::Setting(name, Some(value)) => write!(f, "set {name} = {value}"),
            Change::Setting(name, None) => write!(f, "unset {name}"),
            Change::Write { file, what, .. } => write!(f, "write {} {what}", file.display()),
            Change::Remove(file) => write!(f, "remove {}", file.display()),
            Change::Rename(from, to) => write!(f, "rename {} to {}", from.display(), to.display()),
            Change::Note(note) => f.write_str(note),
        }
    }
}

fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

fn mode_of(file: &Path, usual: u32) -> u32 {
    fs::metadata(file).map_or(usual, |facts| facts.permissions().mode() & 0o777)
}
