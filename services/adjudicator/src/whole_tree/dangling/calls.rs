//! A function that was reshaped, in a language with no symbols.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{self, Misfit};
use umpire_syntax::calls::{Call, Function};

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::Changed;

pub(super) fn reshaped(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, path) = (scene.user, home.shown_path());
    let is_alike = |it: &&Changed<'_>| it.family().is_none() && it.format().may_call();
    let users = scene.changed_by(user).take_while(|_| is_alike(&home));
    let users = users.filter(is_alike).collect_vec();
    if users.is_empty() {
        return Ok(());
    }
    let (Some(edit), Some(before)) = (home.edit(user.other())?, home.text(user.into())?) else {
        return Ok(());
    };
    // The line above each change, and its last.
    let places = (edit.runs.iter()).flat_map(|it| {
        [
            it.before.start.saturating_sub(1),
            it.before.end.saturating_sub(1),
        ]
    });
    let path = path.to_str_lossy();
    let module = names::module_name(&path).split('.').next();
    let module = letters(module.unwrap_or_default().as_bytes());
    for name in places
        .filter_map(|at| Function::name_at(before, at))
        .unique()
    {
        let state = &|version| Ok(Function::of(home.text(version)?.unwrap_or_default(), name));
        let (old, new) = (state(user.into())?, state(Version::Merged)?);
        for &file in users.iter().filter(|_| old != new) {
            let merged = file.text(Version::Merged)?.unwrap_or_default();
            let is_reached = || {
                std::ptr::eq(file, home)
                    || Function::of(merged, name) == Function::default()
                        && (names::is_distinctive(&name.to_str_lossy())
                            || letters(merged).contains_str(&module))
            };
            if !merged.contains_str(name) || !is_reached() {
                continue;
            }
            let taken = Taken {
                name: &name.to_str_lossy(),
                state,
            };
            report.add(&taken, file, |version| {
                let text = file.text(version)?.unwrap_or_default();
                let own = file.text(user.into())?.unwrap_or_default();
                let broken = |call: Call<'_>| {
                    let misfit =
                        match old.is_reordered_for(&call, &new) && own.contains_str(call.text()) {
                            true => Misfit::Order,
                            false => Misfit::of_length(old.outgrows(&call, &new)?),
                        };
                    Some(Broken {
                        line: 1 + text[..call.range.start].find_iter("\n").count(),
                        likeness: call.text().as_bstr().to_string(),
                        deed: format!("uses `{}` of {path}", taken.name),
                        fault: format!("changed it: {misfit}"),
                    })
                };
                Ok(Call::all(text, name).filter_map(broken).collect())
            })?;
        }
    }
    Ok(())
}

/// A module is named as its file is, but for case and underscores.
fn letters(text: &[u8]) -> Vec<u8> {
    text.to_ascii_lowercase().replace("_", "")
}
