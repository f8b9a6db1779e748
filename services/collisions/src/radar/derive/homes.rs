//! Which unchanged files may define what the new lines use. Only those are parsed.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::symbols::Owner;
use umpire_syntax::{Language, Sharing, Trait};

use super::reader::{Diff, Edited, Reader, When};
use super::stands_on::new_uses;
use crate::names::{File, Link, family, folder, module_name};

const MOST_READ: usize = 3000;
const MOST_PARSED: usize = 500;

/// A changed file, and what it says about where its names come from.
struct User<'a> {
    file: &'a File,
    /// Each module that it names, with the words of which a path to it must hold one.
    modules: Vec<(String, Vec<String>)>,
    /// The names in it, as [`plain`] has them.
    mentioned: HashSet<String>,
}

pub(super) fn of<D: Diff>(
    reader: &Reader<'_, D>,
    edits: &[Edited],
    warnings: &mut Vec<String>,
) -> Result<Vec<File>, D::Error> {
    let mut wanted = HashSet::new();
    let mut users = Vec::new();
    for edit in edits {
        let uses = new_uses(edit);
        let names = uses.iter().map(|it| it.original_name());
        wanted.extend(names.map(|it| it.trim_matches(|c| !is_in_word(c)).as_bytes()));
        users.extend(uses.first().map(|used| User::of(used.file)));
    }
    let versions = edits
        .iter()
        .flat_map(|it| it.before.iter().chain(&it.after));
    let edited: HashSet<_> = versions.map(|file| &file.path).collect();
    let unchanged = reader.diff.paths().iter().filter(|it| !edited.contains(it));
    let ties = unchanged.filter_map(|path| {
        let language = family(Language::of(path)?);
        let users = users
            .iter()
            .filter(|it| family(it.file.language()) == language);
        let (lower, stem) = (path.to_lowercase(), plain(module_name(path)));
        let tie = users.map(|user| user.tie(path, &lower, &stem)).max()?;
        (tie > Link::None).then_some((std::cmp::Reverse(tie), path))
    });
    let mut homes = Vec::new();
    for (count, (_, path)) in ties.sorted().enumerate() {
        if count == MOST_READ || homes.len() == MOST_PARSED {
            warnings.push(format!("only {count} files were searched for definitions"));
            break;
        }
        if let Ok(Some(text)) = reader.text(When::Before, path)?
            && (text.fields_with(|c| !is_in_word(c))).any(|word| wanted.contains(word))
        {
            homes.extend(reader.parse(path, &text).ok().flatten());
        }
    }
    Ok(homes)
}

impl<'a> User<'a> {
    fn of(file: &'a File) -> User<'a> {
        let imports = file.symbols.imports.iter();
        let mut modules: BTreeSet<_> = imports.map(|it| it.module.clone()).collect();
        let mut mentioned = HashSet::new();
        for reference in &file.symbols.references {
            mentioned.insert(plain(&reference.name));
            if let Owner::Path(path) = &reference.owner {
                mentioned.extend(path.iter().map(|it| plain(it)));
                modules.extend(
                    file.language()
                        .has(Trait::ModulePaths)
                        .then(|| path.join("::")),
                );
            }
        }
        let with_words = |module: String| {
            let words = module.split(|c: char| !c.is_alphanumeric());
            let words = words.filter(|it| !["", "crate", "self", "super", "index"].contains(it));
            let words = words.map(str::to_lowercase).collect();
            (module, words)
        };
        User {
            file,
            modules: modules.into_iter().map(with_words).collect(),
            mentioned,
        }
    }

    /// How likely the file at `path` is to be a home, going by its path alone.
    fn tie(&self, path: &str, lower: &str, stem: &str) -> Link {
        // The path of a package at the top does not show its name.
        let is_at_top = !folder(path).contains('/');
        let possible = self.modules.iter().filter(|(_, words)| {
            is_at_top || words.is_empty() || words.iter().any(|word| lower.contains(word))
        });
        let imported = possible.map(|(module, _)| self.file.imports_path(module, path));
        let is_near = folder(path) == folder(&self.file.path);
        let is_named = self.mentioned.contains(stem);
        let language = self.file.language();
        let needs_import =
            language.sharing() == Sharing::Imports && language.has(Trait::ImportsFiles);
        match imported.max().unwrap_or(Link::None) {
            Link::Likely if is_named => Link::Sure,
            Link::None if !needs_import && (is_near || is_named) => Link::Likely,
            link => link,
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The same for `ClaimsService` and `claims_service`.
fn plain(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}
