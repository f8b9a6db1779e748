//! A merge as seen from one side, the user, whose new lines may need what the other side moved.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use once_cell::sync::OnceCell;
use umpire_collisions::names::{self, File};
use umpire_contracts::Side;
use umpire_syntax::Language;
use umpire_syntax::outline::words::loose_words;

use super::suspects::{self, Suspect};
use crate::parallel;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::Changed;
use crate::whole_tree::store::{Parsed, Reading};

pub(in crate::whole_tree) struct Scene<'f, 'a> {
    pub(super) files: &'f [Changed<'a>],
    pub(super) user: Side,
    /// The families of languages in which both sides changed a file.
    pub(super) shared: HashSet<Language>,
    /// By the origin of a file that the other side changed.
    pub(super) suspects: HashMap<&'f BString, Vec<Suspect<'f, 'a>>>,
    /// The names of those, by the path of a file that may use them.
    wanted: HashMap<&'f BString, HashSet<&'f [u8]>>,
    paths: OnceCell<Vec<String>>,
}

impl<'f, 'a> Scene<'f, 'a> {
    pub(in crate::whole_tree) fn of(
        files: &'f [Changed<'a>],
        user: Side,
    ) -> Result<Self, TreeError> {
        let by = |side| files.iter().filter(move |file| file.is_changed_by(side));
        let families = |side| HashSet::<_>::from_iter(by(side).filter_map(Changed::family));
        let shared = &families(user) & &families(user.other());
        let code = |side| by(side).filter(|it| it.family().is_some_and(|it| shared.contains(&it)));
        let homes = code(user.other()).filter(|home| home.path(user.into()).is_some());
        let homes = homes.collect_vec();
        let edits = parallel::try_map(&homes, |&home| home.edit(user.other()))?;
        let moved = edits
            .into_iter()
            .flatten()
            .flat_map(|edit| edit.disturbed.keys());
        let moved: foldhash::HashSet<&[u8]> = moved.map(|name| name.as_bytes()).collect();
        let users = code(user).filter(|_| !moved.is_empty()).collect_vec();
        let mentions = parallel::try_map(&users, |&file| {
            let used = file.edit(user)?.into_iter().flat_map(|edit| edit.used());
            let used = used.filter(|name| moved.contains(name)).unique();
            Ok::<_, TreeError>(used.map(|name| (name, file)).collect_vec())
        })?;
        let mentions = mentions.into_iter().flatten().into_group_map();
        let suspects = parallel::try_map(&homes, |&home| suspects::of(home, user, &mentions))?;
        let mut wanted = HashMap::<_, HashSet<_>>::new();
        for Suspect { name, users } in suspects.iter().flatten() {
            for file in users {
                wanted.entry(file.shown_path()).or_default().insert(*name);
            }
        }
        Ok(Scene {
            files,
            user,
            shared,
            suspects: homes.iter().map(|it| it.origin).zip(suspects).collect(),
            wanted,
            paths: OnceCell::new(),
        })
    }

    /// The files that the user knew, and the other side changed.
    pub(in crate::whole_tree) fn homes(&self) -> impl Iterator<Item = &'f Changed<'a>> {
        let homes = self.changed_by(self.user.other());
        homes.filter(|home| home.path(self.user.into()).is_some())
    }

    pub(super) fn changed_by(
        &self,
        side: Side,
    ) -> impl Iterator<Item = &'f Changed<'a>> + use<'f, 'a> {
        self.files.iter().filter(move |it| it.is_changed_by(side))
    }

    /// A version of `file`, with at least the functions in which a use may be broken.
    pub(super) fn uses_in(
        &self,
        file: &Changed<'_>,
        version: Version,
    ) -> Result<Parsed, TreeError> {
        if version != Version::Merged {
            return file.parsed(version);
        }
        let runs = file.edit(self.user)?.into_iter().flat_map(|it| &it.runs);
        let wanted = self.wanted.get(file.shown_path());
        let is_wanted = |name: &[u8]| wanted.is_some_and(|it| it.contains(name));
        file.read(version, Reading::Additions(self.user), |path, text| {
            let places = runs.map(|run| run.after.clone()).flat_map(|run| {
                let words = loose_words(&text[run.clone()]);
                let names = words.filter(|word| is_wanted(word.text));
                names.map(move |word| run.start + word.range.start..run.start + word.range.end)
            });
            let parsed = File::around(path, text, &places.collect_vec(), file.limits)?;
            Ok(parsed.map(|it| it.lean(|name| is_wanted(name.as_bytes()))))
        })
    }

    /// The merged files that changed, and in which the other side seems to have written `name`.
    pub(super) fn successors(
        &self,
        name: &str,
        of: Language,
        but: Option<&Changed<'_>>,
    ) -> Result<Vec<Arc<File>>, TreeError> {
        let (mover, word) = (
            self.user.other(),
            name.trim_start_matches(['@', '#']).as_bytes(),
        );
        let mut found = Vec::new();
        for file in self
            .changed_by(mover)
            .filter(|it| it.family() == Some(of.family()))
            .filter(|it| but.is_none_or(|but| but.shown_path() != it.shown_path()))
        {
            if (file.edit(mover)?)
                .is_some_and(|it| it.disturbed.contains_key(word.as_bstr()) || it.defines(word))
            {
                found.extend(file.definitions(Version::Merged)?);
            }
        }
        Ok(found)
    }

    /// Every path of the merged tree, which is costly.
    pub(super) fn paths(&self, of: &Changed<'_>) -> Result<&[String], TreeError> {
        let list = || {
            Ok(of
                .trees
                .paths(Version::Merged)?
                .iter()
                .map(ToString::to_string)
                .collect())
        };
        self.paths.get_or_try_init(list).map(Vec::as_slice)
    }

    /// The modules that `file` may mean in the place of the one at `home`.
    pub(super) fn twins(&self, file: &Changed<'_>, home: &str) -> Result<Vec<&String>, TreeError> {
        let (user, paths) = (file.shown_path().to_str_lossy(), self.paths(file)?.iter());
        Ok(paths.filter(|it| names::hides(it, home, &user)).collect())
    }
}
