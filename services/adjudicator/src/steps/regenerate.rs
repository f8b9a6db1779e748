//! Between steps 7 and 8: conflicted lockfiles and generated files are made again by their tools.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Cause, Side, Sides};
use umpire_git::{Checkout, Edit};

use crate::docket::{Docket, Made};
use crate::draft::Clean;
use crate::generators::{Generator, Pins, Preset};
use crate::stop::Stop;
use crate::trees::Version;
use crate::view::View;

/// The conflicts that a command of the operator's settles: those of a file that both sides keep.
pub(crate) fn awaited(view: &dyn View) -> Vec<BString> {
    let (conflicts, Some(tools)) = (view.conflicts(), view.tools()) else {
        return Vec::new();
    };
    let binaries = conflicts.others.iter().filter(|it| it.kind == "binary");
    let paths = (conflicts.texts.iter()).chain(binaries.flat_map(|it| &it.paths));
    let is_alone = |path: &&BString| conflicts.paths().filter(|it| it == path).count() == 1;
    let covered = paths.filter(|path| tools.generators().cover(path));
    covered.filter(is_alone).cloned().collect()
}

/// The lockfiles with no conflict that a command of the operator's makes from one of `edited`.
pub(crate) fn outdated<'p>(
    view: &dyn View,
    edited: impl Iterator<Item = &'p [u8]>,
) -> Vec<BString> {
    let Some(tools) = view.tools() else {
        return Vec::new();
    };
    let beside_or_above = |path: &'p [u8]| {
        let ends = path.find_iter("/").map(|slash| slash + 1);
        let folders = [0].into_iter().chain(ends).map(|end| &path[..end]);
        let presets = Preset::ALL.into_iter().filter(|it| it.reads(path));
        let names = presets.flat_map(Preset::lockfiles).collect_vec();
        let places = folders.cartesian_product(names);
        places.map(|(folder, name)| BString::from([folder, name.as_bytes()].concat()))
    };
    let is_made = |path: &BString| {
        tools.generators().cover(path)
            && !view.conflicts().paths().contains(path)
            && matches!(view.identity(Version::Merged, path.as_bstr()), Ok(Some(_)))
    };
    edited
        .flat_map(beside_or_above)
        .unique()
        .filter(is_made)
        .collect()
}

/// Why such a file is open while anything else is.
pub(crate) fn waiting(path: &[u8]) -> Stop {
    let detail = "its own tool makes it again, once every other conflict is resolved";
    Stop::in_file(Cause::GeneratedFile, path, detail)
}

/// Clears the obstacles that wait for their tools, or gives them the reason why they stay.
pub(crate) fn clear(
    view: &dyn View,
    docket: &mut Docket,
    warnings: &mut Vec<String>,
) -> Result<(), Stop> {
    let waiting = docket.obstacles.iter().filter(|it| it.awaits_tool);
    let paths = waiting.flat_map(|it| it.paths.clone()).collect_vec();
    if paths.is_empty() {
        return Ok(());
    }
    let made = files(&*view.edited(docket.edits()?)?, &paths, warnings);
    docket.made = made.inspect_err(|stop| {
        for obstacle in &mut docket.obstacles {
            (obstacle.stop, obstacle.awaits_tool) = (stop.clone(), false);
        }
    })?;
    docket.obstacles.clear();
    Ok(())
}

/// Runs the tools of `paths` on the view's merged tree, from the target's version of each.
pub(crate) fn files(
    view: &dyn View,
    paths: &[BString],
    warnings: &mut Vec<String>,
) -> Result<Vec<Made>, Stop> {
    files_and_outdated(view, paths, &[], warnings)
}

/// The same, and also those of `outdated`, from the merged version of each.
pub(crate) fn files_and_outdated(
    view: &dyn View,
    paths: &[BString],
    outdated: &[BString],
    warnings: &mut Vec<String>,
) -> Result<Vec<Made>, Stop> {
    let Some(tools) = view.tools().filter(|_| paths.len() + outdated.len() > 0) else {
        return Ok(Vec::new());
    };
    let checkout = tools.check_out(paths)?;
    let generators = &tools.generators().makers;
    let jobs = paths.iter().chain(outdated).filter_map(|path| {
        let folder = path.rsplit_once_str("/").unwrap_or_default().0;
        Some(((Generator::first(generators, path)?, folder), path.clone()))
    });
    // Each path that is made, with the command that was the first to touch it.
    let mut makers = BTreeMap::new();
    for ((position, folder), own) in BTreeMap::from_iter(jobs.into_group_map()) {
        let generator = &generators[position];
        let fail = |detail| Stop::at(Cause::GeneratedFile, &own, detail);
        let folder = checkout.path().join(OsStr::from_bytes(folder));
        generator.run(&folder, &[]).map_err(fail)?;
        let changed = checkout
            .changed()
            .map_err(|error| fail(error.to_string()))?;
        let is_stray =
            |path: &&BString| !makers.contains_key(*path) && !generator.paths.covers(path);
        if let Some(stray) = changed.iter().find(is_stray) {
            let line = &generator.shell.line;
            return Err(fail(format!(
                "`{line}` also changed {stray}, which is not among its `paths`"
            )));
        }
        let conflicted = own.iter().filter(|it| paths.contains(it));
        for path in conflicted.cloned().chain(changed) {
            makers.entry(path).or_insert(&generator.shell.line);
        }
    }
    let mut made = Vec::new();
    for (path, by) in makers {
        let mut content = tools.read(&checkout, path.as_bstr())?;
        let fail =
            |what: &str| Stop::in_file(Cause::GeneratedFile, &path, format!("`{by}` {what}"));
        let versions = Side::BOTH.map(|side| tools.version(side.into(), path.as_bstr()));
        let [target, source] = versions.map(Result::unwrap_or_default);
        let clean = match (paths.contains(&path), &content) {
            (true, None) => return Err(fail("left no such file")),
            (true, _) => None,
            (false, _) => Some(Clean(tools.version(Version::Merged, path.as_bstr())?)),
        };
        let parents = [&target, &source].map(|it| it.as_deref().unwrap_or_default());
        if let Some(text) = &mut content {
            *text = without_folder(text, &checkout, parents[0]).map_err(fail)?;
            if text.trim_ascii().is_empty() && parents.iter().all(|it| !it.trim_ascii().is_empty())
            {
                return Err(fail("left it empty, though it is not empty on either side"));
            }
        }
        let text = content.as_deref().unwrap_or_default();
        check(text, parents).map_err(|what| fail(&what))?;
        if clean.is_none() && text == parents[0] && !has_inputs(view, path.as_bstr())? {
            return Err(fail(
                "left it as the target has it. The source changed it and nothing that it is made \
                 from, as when a pin is moved on purpose, so that change would be lost",
            ));
        }
        if clean.is_none() {
            let base = tools.version(Version::Base, path.as_bstr())?;
            let sides = Sides {
                base: base.as_deref().unwrap_or_default(),
                target: parents[0],
                source: parents[1],
            };
            check_pins(text, sides, Preset::of(&path), by).map_err(|what| fail(&what))?;
            warnings.extend(Preset::of(&path).and_then(|_| lost_lines(&path, text, sides)));
        }
        let (edit, by) = (Edit { path, content }, by.clone());
        made.push(Made { edit, by, clean });
    }
    Ok(made)
}

/// Only the lines that neither side has are the tool's to answer for.
fn check(text: &[u8], parents: [&[u8]; 2]) -> Result<(), String> {
    let known: HashSet<_> = parents.into_iter().flat_map(<[u8]>::lines).collect();
    let new = text
        .lines()
        .filter(|line| !known.contains(line))
        .collect_vec();
    let is_marker = |line: &&[u8]| {
        [b"<<<<<<<", b">>>>>>>"]
            .iter()
            .any(|it| line.starts_with(*it))
    };
    if new.iter().any(is_marker) {
        return Err("left conflict markers in it".to_owned());
    }
    match umpire_gate::sensitive(&bstr::join("\n", new)) {
        Some(what) => Err(format!("wrote {what} into it")),
        None => Ok(()),
    }
}

/// The checkout's folder has another name on every run. npm gives that name to a package that has none.
fn without_folder(
    text: &[u8],
    checkout: &Checkout,
    target: &[u8],
) -> Result<Vec<u8>, &'static str> {
    let folder = checkout.path().file_name().unwrap_or_default().as_bytes();
    let field = |name: &[u8]| [b"\"name\": \"", name, b"\""].concat();
    let own = target.split_once_str("\"name\": \"");
    let text = match own.and_then(|(_, rest)| rest.split_once_str("\"")) {
        Some((name, _)) => text.replace(field(folder), field(name)),
        None => text.to_vec(),
    };
    match text.contains_str(folder) {
        true => Err("wrote the name of its temporary folder into it"),
        false => Ok(text),
    }
}

fn check_pins(
    text: &[u8],
    sides: Sides<&[u8]>,
    preset: Option<Preset>,
    command: &str,
) -> Result<(), String> {
    let has_hooks = |text: &[u8]| text.contains_str("\npnpmfileChecksum:");
    if command.contains("--ignore-pnpmfile") && (has_hooks(sides.target) || has_hooks(sides.source))
    {
        return Err(
            "skips the .pnpmfile.cjs that this lockfile depends on; to run that code, \
             give a `run` without --ignore-pnpmfile"
                .to_owned(),
        );
    }
    let (made, sides) = (Pins::of(text), sides.map(Pins::of));
    let fault = match preset {
        // Go's pins are in go.mod, and its tool prunes the sums as it likes.
        Some(Preset::Go) => None,
        Some(_) => made.undone(&sides).or_else(|| made.dropped(&sides)),
        None => made.undone(&sides),
    };
    fault.map_or(Ok(()), Err)
}

/// Whether the source changed any file that could explain its change to this one.
fn has_inputs(view: &dyn View, path: &BStr) -> Result<bool, Stop> {
    let preset = Preset::of(path);
    let is_input = |other: &BString| other != path && preset.is_none_or(|it| it.reads(other));
    Ok(view
        .changes(Side::Source)?
        .iter()
        .any(|it| is_input(&it.path)))
}

fn lost_lines(path: &BString, text: &[u8], sides: Sides<&[u8]>) -> Option<String> {
    let others = [sides.base, sides.target, text];
    let known: HashSet<_> = others.into_iter().flat_map(<[u8]>::lines).collect();
    let lost = sides
        .source
        .lines()
        .filter(|it| !known.contains(it))
        .count();
    (lost > 0).then(|| {
        format!("{path}: the tool started from the target's pins, and did not write {lost} of the source's new lines")
    })
}
