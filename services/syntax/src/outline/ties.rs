//! When what one file provides is what another needs. A package is seldom imported by the name
//! that its manifest has for it, so each sort of name has its own way to tell.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

use super::meanings::names;
use super::part::Tie;
use super::tree::Outline;
use crate::format::Format;
use crate::limits::{Limits, ParseError};
use crate::profile::nouns::*;
use crate::profile::{Bond, Effect};
use crate::wildcard::has;

/// Well-known packages whose name does not show how they are imported.
const IMPORTED_AS: &[(&str, &str)] = &[
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("djangorestframework", "rest-framework"),
    ("gitpython", "git"),
    ("grpcio", "grpc"),
    ("opencv-python", "cv2"),
    ("pillow", "pil"),
    ("pycryptodome", "crypto"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
    ("com.google.guava guava", "com.google common"),
];

/// Words of a package's name that its namespace does not have.
const UNSAID: &str = "com org net io api java jvm ktx android php sdk spring boot starter";

impl Tie {
    /// Those of a file that have one of the `bonds`, each with its first line. With `clues`, which
    /// are in lower case, only the parts around them are read.
    pub fn all(
        path: &[u8],
        text: &[u8],
        bonds: &[Bond],
        clues: Option<&[String]>,
        limits: Limits,
    ) -> Result<Vec<(Tie, usize)>, ParseError> {
        let places: Vec<Range<usize>> = match clues {
            _ if text.is_empty() => return Ok(Vec::new()),
            Some(clues) => {
                let lower = text.to_ascii_lowercase();
                let starts = clues.iter().flat_map(|clue| lower.find_iter(clue));
                starts.sorted().map(|at| at..at + 1).collect()
            }
            None => std::iter::once(0..text.len()).collect(),
        };
        let mut found = Vec::from_iter(Tie::of_path(&path.to_str_lossy()).map(|it| (it, 0)));
        let format = Format::of(path, text).showing(bonds);
        if let Some(format) = format.filter(|_| !places.is_empty()) {
            Outline::around(format, text.to_vec(), &places, limits)?.visit(&places, |_, parts| {
                for part in parts.iter().filter(|part| !part.ties.is_empty()) {
                    let clue = places.iter().find(|it| part.range.contains(&it.start));
                    let start = clue.map_or(0, |it| it.start).max(part.start);
                    found.extend(part.ties.iter().map(|tie| (tie.clone(), start)));
                }
            });
        }
        found.retain(|(tie, _)| bonds.contains(&tie.bond));
        found.sort_by_key(|(_, at)| *at);
        let ends = text.find_iter("\n").collect_vec();
        let first = found.into_iter().unique_by(|(tie, _)| tie.clone());
        Ok((first.map(|(tie, at)| (tie, 1 + ends.partition_point(|&end| end < at)))).collect())
    }

    /// All that `text` claims for the whole of itself, each with the lines that make the claim.
    pub fn claims_of_file(format: &Format, text: &[u8]) -> Vec<(Tie, Range<usize>)> {
        let line_end = |at: usize| at + text[at..].lines().next().map_or(0, <[u8]>::len);
        let showing = format.showing(&[Bond::ClaimsInFile]);
        let meanings = showing.iter().flat_map(|it| it.table.meanings(it.meanings));
        let claims =
            meanings.filter_map(|(meaning, patterns)| match *meaning.effects {
                [Effect::Has(bond @ Bond::ClaimsInFile, noun, spelling)] => {
                    let names = names(patterns.text.regex(), text, spelling);
                    Some(names.map(move |(name, at)| {
                        (Tie { bond, noun, name }, at.start..line_end(at.end))
                    }))
                }
                _ => None,
            });
        claims.flatten().collect()
    }

    /// What a file provides by its path alone: a Django migration is known by application and name.
    fn of_path(path: &str) -> Option<Tie> {
        let (application, name) = django_migration(path)?;
        Some(Tie {
            bond: Bond::Provides,
            noun: MIGRATION,
            name: format!("{application} {name}"),
        })
    }

    /// How closely this, which is provided, meets `need`. It is 0 if it does not.
    pub fn fit(&self, need: &Tie) -> usize {
        let (name, needed) = (self.imported_as(), need.name.as_str());
        let is_within = |step| (needed.strip_prefix(name)).is_some_and(|it| it.starts_with(step));
        match self.noun {
            _ if self.noun != need.noun => 0,
            PYTHON_PACKAGE => {
                usize::from([&self.name, name, python_module(name)].contains(&needed))
            }
            _ if name == needed => usize::MAX,
            GO_MODULE if is_within('/') => name.len(),
            NUGET_PACKAGE if is_within('.') => name.len(),
            GEM => {
                let ends = needed.match_indices('/').map(|(at, _)| &needed[..at]);
                let mut starts = ends.chain([needed]);
                (starts.find(|start| letters(start) == letters(name))).map_or(0, str::len)
            }
            ARTIFACT | COMPOSER_PACKAGE => in_namespace(name, needed),
            _ => 0,
        }
    }

    /// Words in lower case, one of which is in any text that needs this.
    pub fn clues(&self) -> Vec<String> {
        let name = match self.noun {
            PYTHON_PACKAGE => python_module(self.imported_as()),
            _ => self.imported_as(),
        };
        let clues = match self.noun {
            ARTIFACT | COMPOSER_PACKAGE => words(name).filter(|it| !has(UNSAID, it)).collect(),
            // `activesupport` is required as `active_support`.
            GEM => Vec::from_iter(words(name).next().map(|it| it.get(..3).unwrap_or(it))),
            _ => Vec::from_iter(words(name).max_by_key(|word| word.len())),
        };
        clues.into_iter().map(str::to_ascii_lowercase).collect()
    }

    /// Whether it serves files outside its own folder too.
    pub fn is_global(&self) -> bool {
        matches!(self.noun, MIGRATION | ELEMENT | CATALOGUE_ENTRY)
    }

    /// Whether a file that provides it may be included from any folder.
    pub fn may_be_included(&self) -> bool {
        self.is_global() || matches!(self.noun, JOB | MAKE_TARGET)
    }

    /// Whether the claim binds the file at `path`. Any number of a Django application's migrations
    /// may follow one of another application's.
    pub fn binds(&self, path: &str) -> bool {
        match (self.name.split_once(' '), django_migration(path)) {
            (Some((claimed, _)), Some((own, _))) => claimed == own,
            _ => true,
        }
    }

    fn imported_as(&self) -> &str {
        let is_package = matches!(self.noun, PYTHON_PACKAGE | ARTIFACT);
        let mut known = IMPORTED_AS.iter().filter(|_| is_package);
        (known.find(|(name, _)| *name == self.name)).map_or(&self.name, |(_, imported)| imported)
    }
}

fn django_migration(path: &str) -> Option<(&str, &str)> {
    let (folder, name) = path.strip_suffix(".py")?.rsplit_once("/migrations/")?;
    Some((folder.rsplit('/').next()?, name)).filter(|_| !name.contains('/'))
}

/// `PyYAML` is `yaml`, and `python-dateutil` is `dateutil`.
fn python_module(name: &str) -> &str {
    let starts = ["python-", "py-", "py"].iter();
    let ends = ["-python", "-py", "-binary"].iter();
    let mut bare = (ends.filter_map(|it| name.strip_suffix(it)))
        .chain(starts.filter_map(|it| name.strip_prefix(it)));
    bare.find(|it| it.len() > 2).unwrap_or(name)
}

/// A namespace is a package's if it has the words of its name, and starts with those or has its
/// vendor's. The more words, the closer.
fn in_namespace(package: &str, namespace: &str) -> usize {
    let (vendor, name) = package.rsplit_once([' ', '/']).unwrap_or(("", package));
    let is_in = |step: &str, word: &str| step == word || word.len() > 3 && step.contains(word);
    let is_said = |word: &&str| words(namespace).any(|step| is_in(step, word));
    let telling = |text| Vec::from_iter(words(text).filter(|word| !has(UNSAID, word)));
    let (vendor, mut own) = (telling(vendor), telling(name));
    own.retain(|word| *word != "core" || vendor.is_empty() || is_said(word));
    let leads = (words(namespace).zip(&own).next()).is_some_and(|(step, word)| is_in(step, word));
    let is_vendors = match own.is_empty() {
        true => !vendor.is_empty() && vendor.iter().all(is_said),
        false => vendor.is_empty() || leads || vendor.iter().any(is_said),
    };
    match is_vendors && own.iter().all(is_said) {
        true => 1 + own.iter().filter(|word| !vendor.contains(word)).count(),
        false => 0,
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    (name.split(|it: char| !it.is_alphanumeric())).filter(|word| !word.is_empty())
}

fn letters(name: &str) -> String {
    words(name).collect::<String>().to_lowercase()
}
