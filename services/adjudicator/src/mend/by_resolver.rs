//! The operator's own command as the mender.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use serde::Deserialize;
use umpire_contracts::{Cause, Mended};
use umpire_git::Checkout;
use umpire_shell::Shell;

use super::bench::Bench;
use super::edits::no_secret;
use super::reply::Tried;
use crate::ask::show;
use crate::brief::Brief;
use crate::off_thread::off_thread;
use crate::steps::regenerate;
use crate::stop::Stop;
use crate::view::View;

const INSTRUCTIONS: &str = concat!(include_str!("task.md"), "\n", include_str!("resolver.md"));
/// In bytes. The command can read the rest for itself.
const ROOM: usize = 60_000;
const LONGEST_REPLY: u64 = 1 << 20;
const REASON: &str = "the resolver wrote it";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    question: Option<String>,
    why: HashMap<String, String>,
}

/// Every try starts afresh, from `start`.
pub(super) async fn attempt(
    resolver: &Shell,
    brief: &Brief,
    start: &Bench,
    scratch: &Path,
) -> Result<Tried, Stop> {
    let fault = |error: std::io::Error| {
        Stop::new(
            Cause::WorkerFailed,
            format!("the resolver cannot be run: {error}"),
        )
    };
    let folder = std::path::absolute(scratch)
        .and_then(tempfile::tempdir_in)
        .map_err(fault)?;
    let [input, reply] = ["brief.md", "reply.json"].map(|it| folder.path().join(it));
    fs::write(
        &input,
        format!(
            "{}\n{}",
            INSTRUCTIONS.replace("{reply}", &reply.to_string_lossy()),
            brief.within(ROOM)
        ),
    )
    .map_err(fault)?;
    let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
    let line = format!(
        "export UMPIRE_REPLY={}\nexec <{}\n{}",
        quoted(&reply),
        quoted(&input),
        resolver.line
    );
    let bench = start.clone();
    let (tree, checkout) = off_thread(move || {
        let tree = bench.tree()?;
        let checkout = check_out(&*tree, true)?;
        Ok((tree, checkout))
    })
    .await?;
    let shell = Shell {
        line,
        ..resolver.clone()
    };
    if let Some(failure) = shell.run(checkout.path()).await.map_err(fault)? {
        let subject = match failure.never_started() {
            true => "the resolver, which runs in a fresh checkout and so needs its full path,",
            false => "the resolver",
        };
        return Err(Stop::new(Cause::Uncertain, failure.report(subject)));
    }
    let mut bench = start.clone();
    off_thread(move || {
        let tried = read(&reply).and_then(|Reply { question, why }| {
            match question.filter(|it| !it.trim().is_empty()) {
                Some(question) => Ok(Tried::Asks(question)),
                None => take(&mut bench, &*tree, &checkout).map(|()| Tried::Edited(bench, why)),
            }
        });
        Ok(tried.unwrap_or_else(Tried::Refused))
    })
    .await
}

/// The merged tree as files. Where its tools have `yet_to_run`, their files are the target's.
pub(super) fn check_out(tree: &dyn View, yet_to_run: bool) -> Result<Checkout, Stop> {
    let detail = "a command needs a repository, and the event carries its files";
    let tools = tree
        .tools()
        .ok_or_else(|| Stop::new(Cause::RepositoryUnavailable, detail))?;
    let awaited = yet_to_run.then(|| regenerate::awaited(tree));
    tools.check_out(&awaited.unwrap_or_default())
}

fn read(file: &Path) -> Result<Reply, String> {
    let text = match fs::metadata(file) {
        Err(_) => return Ok(Reply::default()),
        Ok(facts) if !facts.is_file() || facts.len() > LONGEST_REPLY => {
            Err("it is no small file".to_owned())
        }
        Ok(_) => umpire_text::text_file::read(file).map_err(|_| "it is not text".to_owned()),
    };
    // The error's own words could quote the file.
    let reply = text.and_then(|text| match text.trim() {
        "" => Ok(Reply::default()),
        text => serde_json::from_str(text)
            .map_err(|error| format!("line {} is not JSON of the form asked for", error.line())),
    });
    reply.map_err(|why| format!("the file that UMPIRE_REPLY names cannot be read: {why}"))
}

/// Takes over the files as the command has left them.
fn take(bench: &mut Bench, tree: &dyn View, checkout: &Checkout) -> Result<(), String> {
    let tools = tree.tools().ok_or("there is no checkout")?;
    for path in checkout.changed().map_err(|it| it.to_string())? {
        let refuse = |why: &str| format!("{} may not be changed so: {why}", show::cut(&path, 200));
        let old = bench.open(path.as_bstr()).map_err(refuse)?;
        let new = tools
            .read(checkout, path.as_bstr())
            .map_err(|it| refuse(it.reason()))?;
        if new.is_none()
            && fs::symlink_metadata(checkout.path().join(OsStr::from_bytes(&path))).is_ok()
        {
            return Err(refuse("it is no longer a regular file"));
        }
        let [before, after] = [&old, &new].map(|it| it.as_deref().unwrap_or_default());
        no_secret(before, after).map_err(|why| refuse(&why))?;
        if umpire_gate::placeholders(after).any(|it| !before.contains_str(it)) {
            return Err(refuse("it has a placeholder in place of a value"));
        }
        match new {
            Some(_) => bench.edits.extend(listed(&path, before, after)),
            None => bench.edits.push(Mended {
                path: path.to_string(),
                line: 1,
                reason: REASON.to_owned(),
                ..Mended::default()
            }),
        }
        bench.put(path.as_bstr(), new);
    }
    Ok(())
}

/// What replaces a hunk is one edit, though a diff finds lines of the hunk in it.
fn listed(path: &BString, before: &[u8], after: &[u8]) -> Vec<Mended> {
    let [old, new] = [before, after].map(|it| it.lines().collect_vec());
    let joined = |lines: &[&[u8]]| lines.iter().map(|it| it.to_str_lossy() + "\n").collect();
    let edits = show::edits(before, after).into_iter();
    let spans = edits.map(|it| (it.old_lines(), it.new_lines()));
    let spans = spans.coalesce(|first, next| {
        let count = |marker: &[u8]| {
            (old[first.0.clone()].iter())
                .filter(|it| it.starts_with(marker))
                .count()
        };
        match count(b"<<<<<<< ") > count(b">>>>>>> ") {
            true => Ok((first.0.start..next.0.end, first.1.start..next.1.end)),
            false => Err((first, next)),
        }
    });
    let mended = spans.map(|(removed, added)| Mended {
        path: path.to_string(),
        line: added.start + 1,
        reason: REASON.to_owned(),
        old: joined(&old[removed]),
        new: Some(joined(&new[added])),
    });
    mended.collect()
}
