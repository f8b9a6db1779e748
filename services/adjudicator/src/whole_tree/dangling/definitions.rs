//! A definition that was removed or reshaped.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_collisions::names::{self, Defined, File, Link, Use};
use umpire_syntax::outline::words::words;
use umpire_syntax::symbols::Kind;

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use super::suspects::Suspect;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::{Changed, has_line, line_around};
use crate::whole_tree::store::Reading;

/// One definition as the user knew it, and its file as it is merged.
struct Moved<'m, 'f, 'a> {
    scene: &'m Scene<'f, 'a>,
    home: &'m Changed<'m>,
    old: Defined<'m>,
    after: Option<&'m File>,
}

pub(super) fn moved(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let user = scene.user;
    let suspects = scene.suspects.get(home.origin).filter(|it| !it.is_empty());
    let Some((suspects, path)) = suspects.zip(home.path(user.into())) else {
        return Ok(());
    };
    let path = path.to_str_lossy();
    let names = suspects.iter().map(|it| it.name).collect();
    let read = |version| {
        home.read(version, Reading::Taken(user), |path, text| {
            Ok(File::about(path, text, &names, &[], home.limits)?.map(|it| it.lean(|_| false)))
        })
    };
    let before = read(user.into())?;
    let is_defined = |it: &Suspect<'_, '_>| {
        let name = it.name.to_str_lossy();
        before
            .iter()
            .any(|file| file.defining(&name).next().is_some())
    };
    if !suspects.iter().any(is_defined) {
        return Ok(());
    }
    let after = read(Version::Merged)?;
    let after = after.as_deref();
    for Suspect { name, users } in suspects {
        let name = &*name.to_str_lossy();
        let shapes = |file: Option<&File>| {
            let all = file.into_iter().flat_map(|it| it.defining(name));
            all.map(Defined::shape).collect_vec()
        };
        let kept = shapes(after.filter(|it| it.path == path));
        let state = &|version| Ok(shapes(read(version)?.as_deref()));
        let olds = before.iter().flat_map(|it| it.defining(name));
        for old in olds.filter(|it| !kept.contains(&it.shape())) {
            let moved = Moved {
                scene,
                home,
                old,
                after,
            };
            for file in users {
                report.add(&Taken { name, state }, file, |version| {
                    let parsed = scene.uses_in(file, version)?;
                    let uses = parsed.iter().flat_map(|it| it.uses());
                    let uses = uses.filter(|it| it.original_name() == name);
                    // A parent's own shape may be neither the old one nor the merged one.
                    let is_as_merged =
                        || Ok(state(user.other().into())? == state(Version::Merged)?);
                    let broken = uses.map(|it| moved.broken(file, it, version, is_as_merged));
                    broken.flatten_ok().collect()
                })?;
            }
        }
    }
    Ok(())
}

impl Moved<'_, '_, '_> {
    fn broken(
        &self,
        file: &Changed<'_>,
        used: Use<'_>,
        version: Version,
        is_as_merged: impl Fn() -> Result<bool, TreeError>,
    ) -> Result<Option<Broken>, TreeError> {
        let (old, name) = (self.old, &self.old.definition.name);
        let is_merged = version == Version::Merged;
        if used.link(old) == Link::None || is_merged && used.is_unread() {
            return Ok(None);
        }
        let others = self
            .scene
            .successors(name, old.file.language(), Some(self.home))?;
        let files = others.iter().map(|it| &**it).chain(self.after);
        let namesakes = files.flat_map(|it| it.defining(name)).collect_vec();
        let heirs = namesakes.iter().filter(|&&new| used.link(new) > Link::None);
        let has_heirs = heirs.clone().next().is_some();
        let is_rewritten = is_merged && has_heirs && is_rewritten(file, used)?;
        let misfits = heirs.map(|&new| Some((new, names::misfit(used, old, new, is_rewritten)?)));
        let Some(misfits) = misfits.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let (likeness, fault) = match misfits.first() {
            None if self.may_live_on(used, &namesakes)? => return Ok(None),
            None => (String::new(), "removed or renamed it".to_owned()),
            // Where both reshaped it, one call can have been written for either shape.
            Some(_) if !is_merged && !is_as_merged()? && self.is_users_too(file, used)? => {
                return Ok(None);
            }
            Some((new, misfit)) => (
                match is_as_merged()? {
                    true => format!("{:?}", (used.within(), &used.reference.arguments)),
                    false => line_around(used).as_bstr().to_string(),
                },
                format!("changed it to `{}`: {misfit}", new.definition.signature),
            ),
        };
        let broken = Broken {
            line: used.reference.line as usize,
            likeness,
            deed: format!(
                "uses `{}` of {}",
                old.definition.qualified_name(),
                old.file.path
            ),
            fault,
        };
        Ok((!self.means_a_twin(file, used)?).then_some(broken))
    }

    fn is_users_too(&self, file: &Changed<'_>, used: Use<'_>) -> Result<bool, TreeError> {
        let text = file.text(self.scene.user.into())?.unwrap_or_default();
        Ok(has_line(text, line_around(used)))
    }

    fn may_live_on(&self, used: Use<'_>, namesakes: &[Defined<'_>]) -> Result<bool, TreeError> {
        let definition = self.old.definition;
        // What the merged file itself defines needs no home.
        let is_local_matter = used.bound().is_some_and(|it| it.kind != Kind::Import);
        if is_local_matter || self.old.may_live_on(self.after, namesakes) {
            return Ok(true);
        }
        // The grammar does not see what a macro or `setattr` defines, but the word would remain.
        let mover = self.scene.user.other().into();
        let is_written =
            (self.home.text(mover)?).is_some_and(|it| it.contains_str(&definition.name));
        Ok(is_written
            && self.home.parsed(mover)?.is_some_and(|after| {
                let is_seen = after.uses().any(|it| it.reference.name == definition.name);
                definition.is_member && is_seen || !after.symbols.unread.is_empty()
            }))
    }

    /// Whether a nearer module of the home's name defines it too.
    fn means_a_twin(&self, file: &Changed<'_>, used: Use<'_>) -> Result<bool, TreeError> {
        for path in self.scene.twins(file, &self.old.file.path)? {
            let text = file
                .trees
                .read(Version::Merged, path.as_bytes().as_bstr())?;
            let twin = File::around(path, &text.unwrap_or_default(), &[], file.limits);
            let twin = twin.map_err(TreeError::in_file(path.as_bytes()))?;
            let mut namesakes = twin
                .iter()
                .flat_map(|it| it.defining(&self.old.definition.name));
            if namesakes.any(|it| used.link(it) >= used.link(self.old)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether a resolution has a line of its own in a call or right after it, where it may have
/// fitted the call to a new shape.
fn is_rewritten(file: &Changed<'_>, used: Use<'_>) -> Result<bool, TreeError> {
    /// For `.await`, an opening brace and the first line that takes the result.
    const LINES_AFTER: usize = 3;
    if !file.trees.is_written() {
        return Ok(false);
    }
    let sides = [file.text(Version::Target)?, file.text(Version::Source)?];
    if sides.contains(&Some(used.file.text())) {
        return Ok(false);
    }
    let is_known = |line: &[u8]| sides.iter().flatten().any(|text| has_line(text, line));
    let (before, rest) = used.file.text().split_at(used.reference.offset);
    let mut depth = 0;
    let close = words(rest).find(|word| {
        depth += i32::from(word.text == b"(") - i32::from(word.text == b")");
        depth <= 0 && word.text == b")"
    });
    let length = rest[..close.map_or(0, |word| word.range.end)]
        .lines()
        .count();
    let start = before.rfind_byte(b'\n').map_or(0, |at| at + 1);
    let mut near = used.file.text()[start..].lines().take(length + LINES_AFTER);
    Ok(near.any(|line| !is_known(line.trim_ascii())))
}
