//! Across files: a use that one side adds, of a definition that the other removed or reshaped.

use std::collections::{BTreeSet, HashMap, HashSet};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use umpire_collisions::names::{self, Defined, File, Link, Use};
use umpire_contracts::Side;
use umpire_syntax::symbols::{Definition, Imported, Kind, Owner};
use umpire_syntax::{Language, Sharing, Trait};

use super::changed::Changed;
use super::lookups::{is_always_built, is_rewritten, is_unread, successors};
use super::search::{Checked, finding, first, first_in_parallel};
use crate::parallel;
use crate::trees::{TreeError, Version};

/// The files in which one side's added lines have each name.
type Mentions<'f, 'a> = HashMap<(Language, &'f [u8]), Vec<&'f Changed<'a>>>;

pub(super) fn broken(files: &[Changed<'_>], user: Side) -> Checked {
    let families = |side| -> HashSet<_> {
        let changed = files.iter().filter(|file| file.is_changed_by(side));
        changed.filter_map(Changed::family).collect()
    };
    let shared = &families(user) & &families(user.other());
    let code = || {
        files
            .iter()
            .filter_map(|file| Some((file, file.family().filter(|f| shared.contains(f))?)))
    };
    let users = code()
        .filter(|(file, _)| file.is_changed_by(user))
        .collect_vec();
    parallel::try_map(&users, |(file, _)| file.edit(user))?;
    let mut mentions = Mentions::new();
    for (file, family) in users {
        for name in file.edit(user)?.iter().flat_map(|edit| &edit.used) {
            mentions.entry((family, name)).or_default().push(file);
        }
    }
    let homes = code()
        .filter(|(home, _)| home.is_changed_by(user.other()) && home.path(user.into()).is_some());
    let homes = homes.collect_vec();
    let edits = parallel::try_map(&homes, |(home, _)| home.edit(user.other()))?;
    let moved = edits
        .into_iter()
        .flatten()
        .flat_map(|edit| &edit.disturbed)
        .map(|name| name.as_bytes())
        .collect();
    first_in_parallel(&homes, |&(home, family)| {
        let Some(edit) = home.edit(user.other())? else {
            return Ok(None);
        };
        let join = Join {
            files,
            home,
            user,
            moved: &moved,
        };
        let users = |name: &[u8]| {
            mentions
                .get(&(family, name))
                .into_iter()
                .flatten()
                .copied()
                .collect_vec()
        };
        let suspects: BTreeSet<&BString> = (edit.disturbed.iter())
            .filter(|name| mentions.contains_key(&(family, name.as_bytes())))
            .collect();
        match first(suspects, |name| {
            join.on_name(&name.to_str_lossy(), users(name))
        })? {
            None => join.on_path(users),
            found => Ok(found),
        }
    })
}

/// One file that the other side changed, as `user` knew it and as it is merged.
struct Join<'f, 'a> {
    files: &'f [Changed<'a>],
    home: &'f Changed<'a>,
    user: Side,
    /// Every name that the other side may have moved, in any file.
    moved: &'f HashSet<&'f [u8]>,
}

impl<'f, 'a> Join<'f, 'a> {
    fn on_name(&self, name: &str, mut users: Vec<&'f Changed<'a>>) -> Checked {
        users.retain(|file| self.may_reach(file, name));
        if users.is_empty() {
            return Ok(None);
        }
        let Some(before) = self.home.definitions(self.user.into())? else {
            return Ok(None);
        };
        if before.defining(name).next().is_none() {
            return Ok(None);
        }
        let after = self.home.definitions(Version::Merged)?;
        let is_moved = |old: &Defined<'_>| {
            !after.is_some_and(|after| after.defining(name).any(|new| is_same(*old, new)))
        };
        let moved = before.defining(name).filter(is_moved).collect_vec();
        if moved.is_empty() {
            return Ok(None);
        }
        first(users, |file| {
            let uses = file
                .additions(self.user, self.moved)?
                .into_iter()
                .flat_map(File::uses);
            first(uses.filter(|used| used.original_name() == name), |used| {
                first(&moved, |&old| self.on_use(file, used, old))
            })
        })
    }

    /// A short word is on many lines by chance, so it counts only where the file names its home.
    fn may_reach(&self, file: &Changed<'_>, name: &str) -> bool {
        let home = self
            .home
            .path(self.user.into())
            .map(|path| path.to_str_lossy());
        let (Some(home), Ok(Some(text))) = (home, file.text(Version::Merged)) else {
            return false;
        };
        let is_neighbour = names::folder(&home) == names::folder(&file.shown_path().to_str_lossy());
        let is_plain = name.len() < 8 || file.shares(Sharing::Folder);
        let is_imported = || {
            let mut lines = text.lines().filter(|line| line.contains_str(name));
            lines.any(|line| {
                ["import ", "use "]
                    .iter()
                    .any(|word| line.contains_str(word))
            })
        };
        is_neighbour || !is_plain || text.contains_str(names::module_name(&home)) || is_imported()
    }

    fn on_use(&self, file: &Changed<'a>, used: Use<'f>, old: Defined<'f>) -> Checked {
        let link = used.link(old);
        if link == Link::None || is_unread(used) {
            return Ok(None);
        }
        let mover = self.user.other();
        let name = &old.definition.name;
        let candidates = successors(self.files, mover, name, old.file.language())?;
        let heirs = candidates
            .iter()
            .filter(|&&new| used.link(new) > Link::None)
            .collect_vec();
        let fault = if heirs.is_empty() {
            let is_gone = !self.may_live_on(used, old, &candidates)?;
            is_gone.then(|| "removed or renamed it".to_owned())
        } else {
            let misfit = match is_rewritten(file, used)? {
                true => names::miscount,
                false => names::misfit,
            };
            let reasons = heirs.iter().map(|&&new| {
                let reason =
                    misfit(used, old, new).or_else(|| names::unmet_member(used, old, new))?;
                Some(format!(
                    "changed it to `{}`: {reason}",
                    new.definition.signature
                ))
            });
            reasons
                .collect::<Option<Vec<_>>>()
                .and_then(|all| all.into_iter().next())
        };
        let Some(fault) = fault else { return Ok(None) };
        // The side that made the change has such a use too, so it must be sound after all.
        let mut known = file.parsed(mover.into())?.into_iter().flat_map(File::uses);
        let is_known = known.any(|other| {
            let is_alike = match heirs.is_empty() {
                true => true,
                false => {
                    other.reference.arguments == used.reference.arguments
                        && other.within() == used.within()
                }
            };
            other.reference.name == used.reference.name && is_alike && other.link(old) >= link
        });
        let detail = format!(
            "the {} uses `{}` of {} in {} (line {}), but the {mover} {fault}",
            self.user,
            old.definition.qualified_name(),
            old.file.path,
            file.shown_path(),
            used.reference.line,
        );
        Ok((!is_known).then(|| finding(detail, &[self.home, file])))
    }

    /// Whether a definition that left its place may still answer to the use from another.
    fn may_live_on(
        &self,
        used: Use<'_>,
        old: Defined<'_>,
        candidates: &[Defined<'_>],
    ) -> Result<bool, TreeError> {
        let definition = old.definition;
        let after = self.home.definitions(Version::Merged)?;
        let is_override = definition.signature.contains("@Override")
            || definition.signature.contains("override ")
            || old
                .holder()
                .is_some_and(|it| it.kind == Kind::Extension && !it.supertypes.is_empty());
        // Each platform may have its own definition, in a file that nobody changed.
        let has_twin = !is_always_built(old);
        // A member may have gone to a supertype, or to an embedded type.
        let has_moved = candidates.iter().any(|new| match definition.is_member {
            true => new.definition.is_member && !is_sibling(old, *new),
            false => {
                old.file.language().sharing() == Sharing::Linker
                    && new.definition.kind != Kind::Function
            }
        });
        // What `bindings` has passed, and what the merged file itself defines, needs no home.
        let is_local_matter = used.reference.owner == Owner::Nothing
            && (used.file.symbols)
                .binding(&used.reference.name, used.reference.offset)
                .is_some_and(|found| found.kind != Kind::Import);
        let has_new_glob = after.is_some_and(|after| {
            let mut imports = after.symbols.imports.iter();
            after.language().sharing() != Sharing::Linker
                && imports
                    .any(|it| it.what == Imported::All && !old.file.symbols.imports.contains(it))
        });
        if is_override
            || has_twin
            || has_moved
            || is_local_matter
            || has_new_glob
            || definition.kind == Kind::Module
        {
            return Ok(true);
        }
        // The grammar does not see what a macro or `setattr` defines, but the word would remain.
        let mover = self.user.other().into();
        let is_written = self
            .home
            .text(mover)?
            .is_some_and(|text| text.contains_str(&definition.name));
        Ok(is_written
            && self.home.parsed(mover)?.is_some_and(|after| {
                let is_seen = after.uses().any(|it| it.reference.name == definition.name);
                definition.is_member && is_seen || !after.symbols.unread.is_empty()
            }))
    }

    /// An import of a whole file that the other side deleted or moved.
    fn on_path(&self, users: impl Fn(&[u8]) -> Vec<&'f Changed<'a>>) -> Checked {
        let Some(old) = self.home.path(self.user.into()) else {
            return Ok(None);
        };
        if !self.home.has(Trait::ImportsFiles) || self.home.path(Version::Merged) == Some(old) {
            return Ok(None);
        }
        let old = old.to_str_lossy();
        let word = names::module_name(&old)
            .split(['-', '.'])
            .next()
            .unwrap_or_default();
        first(users(word.as_bytes()), |file| {
            let Some(merged) = file.additions(self.user, self.moved)? else {
                return Ok(None);
            };
            let means = |module: &str, path: &str| merged.imports_path(module, path) == Link::Sure;
            let mut imports = merged.symbols.imports.iter();
            let Some(import) = imports.find(|import| means(&import.module, &old)) else {
                return Ok(None);
            };
            let mover = self.user.other();
            let known = file.parsed(mover.into())?;
            let is_known = known.is_some_and(|known| {
                known
                    .symbols
                    .imports
                    .iter()
                    .any(|it| it.module == import.module)
            });
            if is_known || self.is_replaced(file, &old, |path| means(&import.module, path))? {
                return Ok(None);
            }
            let detail = format!(
                "the {} imports {old} in {}, but the {mover} removed or moved it",
                self.user,
                file.shown_path()
            );
            Ok(Some(finding(detail, &[self.home, file])))
        })
    }

    /// Whether another file `answers` to the import of `old`: one that a side changed, or one that
    /// is as near to the importing file.
    fn is_replaced(
        &self,
        file: &Changed<'_>,
        old: &str,
        answers: impl Fn(&str) -> bool,
    ) -> Result<bool, TreeError> {
        let changed = self.files.iter();
        let mut changed = changed.filter_map(|file| file.path(Version::Merged));
        let user = file.shown_path().to_str_lossy();
        let nearness = |path: &str| {
            let steps = path.split('/').zip(user.split('/'));
            steps.take_while(|(own, other)| own == other).count()
        };
        Ok(changed.any(|path| answers(&path.to_str_lossy()))
            || (file.trees.paths(Version::Merged)?.iter())
                .map(|path| path.to_str_lossy())
                .any(|path| nearness(&path) >= nearness(old) && answers(&path)))
    }
}

/// Whether `new` is `old` as every user knew it.
fn is_same(old: Defined<'_>, new: Defined<'_>) -> bool {
    let shape = |it: &Definition| (it.container.clone(), it.signature.clone());
    let members = |of: Defined<'_>| match of.definition.kind {
        Kind::Type => of.file.members(&of.definition.name).map(shape).collect(),
        _ => Vec::new(),
    };
    old.file.path == new.file.path
        && shape(old.definition) == shape(new.definition)
        && members(old) == members(new)
}

/// Whether `new` was there beside `old` all along, as a namesake in another type.
fn is_sibling(old: Defined<'_>, new: Defined<'_>) -> bool {
    let mut namesakes = old.file.defining(&old.definition.name);
    let is_related = old
        .holder()
        .zip(new.definition.owner())
        .is_some_and(|(holder, owner)| holder.supertypes.iter().any(|name| name == owner));
    !is_related
        && old.file.path == new.file.path
        && namesakes.any(|it| it.definition.container == new.definition.container)
}
