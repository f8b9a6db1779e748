//! Whether the names that an edit brings in mean the same in another file.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use umpire_syntax::outline::words::{Class, loose_words, squeezed};
use umpire_syntax::outline::{Outline, Part, Role};
use umpire_syntax::{Limits, ParseError, Sharing};

/// Signs of a path or module that is found from the file's own place.
const RELATIVE: [&str; 10] = [
    "./",
    "](",
    "from .",
    "super::",
    "self::",
    "include",
    "require_relative",
    "import.meta",
    "__dirname",
    "__file__",
];

/// A path and its text.
type File<'a> = (&'a [u8], &'a [u8]);

/// What the top of a file gives to the definitions in it.
#[derive(Default)]
struct Scope {
    /// Each name with what it stands for: where it is imported from, or its definition.
    bound: BTreeMap<Vec<u8>, Vec<u8>>,
    imported: BTreeSet<Vec<u8>>,
    /// Imports that give more than they name, such as a glob, a header or a trait.
    silent: BTreeSet<Vec<u8>>,
    /// Whether the files of a folder see each other's names.
    is_shared: bool,
}

/// Why a definition that goes from `before` to `after` might not work in `home` as it does in `old`.
pub(super) fn doubt(
    old: File<'_>,
    home: File<'_>,
    before: &[u8],
    after: &[u8],
    limits: Limits,
) -> Result<Option<String>, ParseError> {
    let (there, here) = (Scope::of(old, limits)?, Scope::of(home, limits)?);
    let is_beside = folder(old.0) == folder(home.0);
    let is_relative = |text: &[u8]| RELATIVE.iter().any(|sign| text.contains_str(sign));
    let old_lines: BTreeSet<_> = before.lines().collect();
    if (after.lines()).any(|line| !old_lines.contains(line) && is_relative(line)) {
        return Ok(Some(
            "the edit names something from its file's own place".into(),
        ));
    }
    let (had, has) = (names(before), names(after));
    for &name in has.difference(&had) {
        let is_alike = match (there.bound.get(name), here.bound.get(name)) {
            (None, None) => there.silent.is_subset(&here.silent) && (is_beside || !there.is_shared),
            (one, other) => one == other && (is_beside || !one.is_some_and(|it| is_relative(it))),
        };
        if !is_alike {
            let name = name.as_bstr();
            return Ok(Some(format!(
                "the edit uses `{name}`, which may not mean the same there"
            )));
        }
    }
    let mut dropped = had.difference(&has);
    let unused = dropped.find(|&&name| here.imported.contains(name));
    Ok(unused.map(|name| {
        format!(
            "the edit may leave `{}` imported and unused",
            name.as_bstr()
        )
    }))
}

impl Scope {
    fn of((path, text): File<'_>, limits: Limits) -> Result<Scope, ParseError> {
        let outline = Outline::new(path, text.into(), limits)?;
        let sharing = outline.language().map(|language| language.sharing());
        let mut scope = Scope {
            is_shared: sharing.is_some_and(|it| it != Sharing::Imports),
            ..Scope::default()
        };
        let (imports, others): (Vec<_>, Vec<_>) =
            (outline.root().parts().into_iter()).partition(|part| part.role == Role::Import);
        let used: BTreeSet<_> = others.iter().flat_map(|it| names(it.text())).collect();
        for part in &others {
            let meaning = squeezed(part.bare_text());
            let names = part.names.iter();
            (scope.bound).extend(names.map(|name| (name.clone().into_bytes(), meaning.clone())));
        }
        for import in &imports {
            let origin = import.key.clone().unwrap_or_default().into_bytes();
            let given = given(import);
            if given.is_empty() || !given.iter().all(|name| used.contains(name.as_bytes())) {
                scope.silent.insert(squeezed(import.bare_text()));
            }
            for name in given {
                let meaning = [
                    if origin.starts_with(b".") {
                        &b"./"[..]
                    } else {
                        b""
                    },
                    &origin,
                ]
                .concat();
                scope.bound.insert(name.clone().into_bytes(), meaning);
                scope.imported.insert(name.into_bytes());
            }
        }
        Ok(scope)
    }
}

/// The names that an import brings in, by itself or by its items.
fn given(import: &Part<'_>) -> Vec<String> {
    match &import.names[..] {
        [] if import.is_nested() => import.parts().iter().flat_map(given).collect(),
        names => names.to_vec(),
    }
}

fn names(text: &[u8]) -> BTreeSet<&[u8]> {
    let names = loose_words(text).filter(|word| word.class == Class::Name);
    names.map(|word| word.text).collect()
}

fn folder(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").unwrap_or_default().0
}
