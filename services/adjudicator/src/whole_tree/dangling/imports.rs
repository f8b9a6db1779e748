//! A file that is no longer where an import finds it, and a name that it no longer exports. The
//! definition may well be where it was, so following names does not find these.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{self, File, Link};
use umpire_syntax::Trait;
use umpire_syntax::outline::Bond;
use umpire_syntax::outline::words::terms;
use umpire_syntax::symbols::{Import, Imported, Mark};

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::{Changed, line_of};

pub(super) fn withdrawn(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, bonds) = (scene.user, [Bond::Exports, Bond::ExportsUnlisted]);
    let is_shared = home.family().is_some_and(|it| scene.shared.contains(&it));
    let Some(path) = home
        .path(user.into())
        .filter(|_| is_shared && home.may_have(&bonds))
    else {
        return Ok(());
    };
    let (path, suspects) = (path.to_str_lossy(), suspects(scene, home)?);
    let default = Imported::Default.export().map(str::as_bytes);
    let mut users = Vec::new();
    for file in scene
        .changed_by(user)
        .filter(|it| !suspects.is_empty() && it.may_have(&bonds))
    {
        let text = file.text(Version::Merged)?.unwrap_or_default();
        let statements = importing(text, names::module_name(&path)).collect_vec();
        let has_default = !statements.is_empty() && default.is_some_and(|it| suspects.contains(it));
        let mut named = statements
            .into_iter()
            .flat_map(terms)
            .filter(|it| suspects.contains(it))
            .peekable();
        if (has_default || named.peek().is_some())
            && let Some(edit) = file.edit(user)?
            && (has_default || named.any(|it| edit.uses(it)))
        {
            users.push(file);
        }
    }
    // Only a file that imports the home is worth reading the home's exports for.
    let mut wanted = Vec::new();
    for file in users {
        let parsed = scene.uses_in(file, Version::Merged)?;
        let names = parsed
            .iter()
            .flat_map(|it| of(it, &path))
            .filter_map(|it| it.what.export());
        let names = names.filter(|it| suspects.contains(it.as_bytes()));
        wanted.extend(names.map(|name| (file, name.to_owned())));
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let exports = |version| home.ties(version, &bonds);
    let (old, new) = (exports(user.into())?, exports(Version::Merged)?);
    if (new.iter()).any(|it| it.bond == Bond::ExportsUnlisted && !old.contains(it)) {
        return Ok(());
    }
    for (file, name) in &wanted {
        let Some(gone) = old.iter().find(|it| it.name == *name && !new.contains(it)) else {
            continue;
        };
        let (twins, state) = (scene.twins(file, &path)?, &|it| {
            Ok(exports(it)?.contains(gone))
        });
        let fault = format!("removed or renamed its export `{name}`");
        report.add(&Taken { name, state }, file, |version| {
            let parsed = scene.uses_in(file, version)?;
            let is_broken = |it: &File, import: &Import| {
                import.what.export() == Some(name)
                    && !twins.iter().any(|twin| leads(it, import, twin))
            };
            Ok(broken(parsed.as_deref(), &path, &fault, is_broken))
        })?;
    }
    Ok(())
}

/// A style sheet or a picture has no names, and is imported as a whole.
pub(super) fn lost_file(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, merged) = (scene.user, home.path(Version::Merged));
    let Some(path) = home.path(user.into()).filter(|&it| merged != Some(it)) else {
        return Ok(());
    };
    let (name, state) = (&*path.to_str_lossy(), &|version| Ok(home.path(version)));
    let may_import = |file: &&Changed<'_>| match home.family() {
        Some(family) => family.has(Trait::ImportsFiles) && file.family() == Some(family),
        None => file.may_have(&[Bond::Exports]),
    };
    let module = names::module_name(name);
    let word = module
        .split(['-', '.'])
        .next()
        .unwrap_or_default()
        .as_bytes();
    for file in scene.changed_by(user).filter(may_import) {
        let is_named = |text: &[u8]| home.family().is_some() || text.contains_str(module);
        let is_suspect = file
            .edit(user)?
            .is_some_and(|it| it.uses(word) || home.family().is_none());
        if !is_suspect || report.has(file) || !file.text(Version::Merged)?.is_some_and(is_named) {
            continue;
        }
        // Another file may answer: one that a side changed, or one that is as near.
        let nearness = |path: &str| names::nearness(path, &file.shown_path().to_str_lossy());
        let changed = scene.files.iter().filter_map(|it| it.path(Version::Merged));
        let near = scene
            .paths(file)?
            .iter()
            .filter(|it| nearness(it) >= nearness(name));
        let others = changed
            .map(|it| it.to_str_lossy())
            .chain(near.map(Into::into));
        report.add(&Taken { name, state }, file, |version| {
            let is_broken =
                |it: &File, import: &Import| !others.clone().any(|other| leads(it, import, &other));
            let parsed = scene.uses_in(file, version)?;
            Ok(broken(
                parsed.as_deref(),
                name,
                "removed or renamed it",
                is_broken,
            ))
        })?;
    }
    Ok(())
}

/// The names that the other side may have stopped exporting, by its lines outside functions.
fn suspects<'f>(
    scene: &Scene<'_, '_>,
    home: &'f Changed<'_>,
) -> Result<HashSet<&'f [u8]>, TreeError> {
    let texts = (home.text(scene.user.into())?).zip(home.text(Version::Merged)?);
    let Some((edit, (before, after))) = home.edit(scene.user.other())?.zip(texts) else {
        return Ok(HashSet::new());
    };
    let exports = |line: &&[u8]| {
        let first = line.fields().next().filter(|it| line.starts_with(it));
        first.is_some_and(|it| home.format().says_that(it, Mark::Public))
    };
    let mut found = HashSet::new();
    for run in edit.runs.iter().filter(|run| run.is_outer) {
        found.extend(
            before[run.before.clone()]
                .lines()
                .filter(exports)
                .flat_map(terms),
        );
        found.extend(edit.dropped(run, before));
    }
    // A name that is still declared as exported is none of them.
    let kept = after.lines().filter(|it| !found.is_empty() && exports(it));
    let heads = kept.flat_map(|line| line.split(|byte| b"(=:<{".contains(byte)).next());
    Ok(&found - &heads.flat_map(terms).collect())
}

/// For each string in `text` that may be a path to `module`: its line, and any list of names that
/// ends there.
fn importing<'t>(text: &'t [u8], module: &'t str) -> impl Iterator<Item = &'t [u8]> {
    let is_path = move |&at: &usize| {
        let is_any = |at: usize, marks: &[u8]| text.get(at).is_some_and(|it| marks.contains(it));
        is_any(at.wrapping_sub(1), b"/'\"`") && is_any(at + module.len(), b"./'\"`")
    };
    text.find_iter(module).filter(is_path).map(|at| {
        let start = text[..at].rfind_byte(b'\n').map_or(0, |it| it + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let opening = text[..start]
            .rfind_byte(b'{')
            .filter(|_| line.contains(&b'}') && !line.contains(&b'{'));
        &text[opening.unwrap_or(start)..start + line.len()]
    })
}

fn broken(
    file: Option<&File>,
    path: &str,
    fault: &str,
    is_broken: impl Fn(&File, &Import) -> bool,
) -> Vec<Broken> {
    let imports = file
        .into_iter()
        .flat_map(|file| of(file, path).map(move |it| (file, it)));
    let broken = imports
        .filter(|(file, it)| is_broken(file, it))
        .map(|(file, it)| Broken {
            line: line_of(file.text(), it.module.as_bytes()),
            likeness: String::new(),
            deed: format!("imports {path}"),
            fault: fault.to_owned(),
        });
    broken.collect_vec()
}

/// The imports in `file` of the one at `path`.
fn of<'f>(file: &'f File, path: &'f str) -> impl Iterator<Item = &'f Import> {
    (file.symbols.imports.iter()).filter(move |it| leads(file, it, path))
}

fn leads(file: &File, import: &Import, path: &str) -> bool {
    file.imports_path(&import.module, path) == Link::Sure
}
