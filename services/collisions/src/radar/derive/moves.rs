//! The definitions that a diff removes, reshapes or modifies.

use std::collections::{BTreeMap, HashMap};

use bstr::ByteSlice;
use itertools::{Itertools, iproduct};
use sha2::{Digest, Sha256};
use umpire_contracts::radar::{Change, Fingerprint, Fit, Moved};
use umpire_syntax::symbols::{Definition, Kind, Need, Parameter};
use umpire_syntax::{Language, Sharing, Trait};

use super::reader::Edited;
use crate::names::{File, accepted, are_unrelated, family, is_comment, module_name};

/// All that one file defines under one qualified name, such as a function's overloads.
pub(super) struct Symbol<'a> {
    pub file: &'a File,
    definitions: Vec<&'a Definition>,
}

pub(super) type Symbols<'a> = BTreeMap<String, Symbol<'a>>;

pub(super) fn symbols(file: Option<&File>) -> Symbols<'_> {
    let Some(file) = file else {
        return Symbols::new();
    };
    let named = file.symbols.definitions.iter().filter(|it| {
        !it.is_local
            && !matches!(
                it.kind,
                Kind::Module | Kind::Extension | Kind::Parameter | Kind::Import
            )
    });
    let groups = named.into_group_map_by(|it| it.qualified_name());
    (groups.into_iter())
        .map(|(name, definitions)| (name, Symbol { file, definitions }))
        .collect()
}

pub(super) fn of(edits: &[Edited]) -> Vec<Moved> {
    let versions = edits
        .iter()
        .map(|it| (it, symbols(it.before.as_ref()), symbols(it.after.as_ref())))
        .collect_vec();
    let mut arrived: HashMap<_, Vec<_>> = HashMap::new();
    for (_, before, after) in &versions {
        for (name, new) in after.iter().filter(|(name, _)| !before.contains_key(*name)) {
            arrived.entry(name).or_default().push(new);
        }
    }
    let mut moved = Vec::new();
    for (edit, before, after) in &versions {
        for (name, old) in before {
            let after_file = edit.after.as_ref();
            let mut elsewhere = arrived.get(name).into_iter().flatten().copied();
            let heir = (after.get(name))
                .or_else(|| elsewhere.find(|new| old.lives_on_as(new, after_file)));
            let (change, fingerprint) = match heir.map(Symbol::fingerprint) {
                None if old.may_be_misread(after_file) => continue,
                None if old.is_passed_on(after_file) => (Change::Modified, None),
                None => (Change::Removed, None),
                Some(new) => match old.fingerprint() {
                    old if old == new => continue,
                    old if old.shape == new.shape => (Change::Modified, Some(new)),
                    _ => (Change::Signature, Some(new)),
                },
            };
            let reshaped = heir.filter(|_| change == Change::Signature);
            moved.push(Moved {
                symbol: name.clone(),
                path: old.file.path.clone(),
                change,
                before: Some(old.signature()).filter(|it| !it.is_empty()),
                after: reshaped.map(Symbol::signature),
                compatible: reshaped.is_some_and(|new| old.is_served_by(new)),
                fingerprint,
                to: (arrived.get(name).into_iter().flatten())
                    .find(|new| change == Change::Removed && old.is_alike(new))
                    .map(|new| new.file.path.clone()),
                fit: reshaped.map(|new| old.fit(new)),
            });
        }
    }
    moved
}

impl Symbol<'_> {
    /// Blind to layout and to lines of comment. A type's body leaves out its members, which are
    /// symbols of their own.
    pub(super) fn fingerprint(&self) -> Fingerprint {
        let mut body = Vec::new();
        for definition in &self.definitions {
            let mut from = definition.range.start;
            for member in self.members(definition) {
                let end = member.range.start.max(from);
                body.extend(self.file.text()[from..end].lines());
                from = member.range.end.max(from);
            }
            body.extend(self.file.text()[from..definition.range.end.max(from)].lines());
        }
        body.retain(|line| !is_comment(line));
        Fingerprint {
            shape: digest(self.signature().as_bytes()),
            body: digest(&body.concat()),
        }
    }

    /// A type's includes the members that its implementations or literals must have.
    fn signature(&self) -> String {
        let one = |definition: &&Definition| match self.demanded(definition).join(", ") {
            names if names.is_empty() => definition.signature.clone(),
            names => format!("{} {{ {names} }}", definition.signature),
        };
        self.definitions.iter().map(one).sorted().dedup().join("; ")
    }

    fn demanded<'a>(&'a self, of: &'a Definition) -> impl Iterator<Item = &'a String> {
        let language = self.file.language();
        let demanded = self.members(of).filter(|it| match it.kind {
            // In C++ these are only the methods that are defined in another file.
            Kind::Function => {
                it.is_declaration
                    && language.sharing() != Sharing::Linker
                    && !it.signature.contains("?(")
            }
            Kind::Field => language.has(Trait::CompleteLiterals),
            _ => false,
        });
        demanded.map(|it| &it.name).sorted().dedup()
    }

    fn fit(&self, new: &Symbol<'_>) -> Fit {
        let language = self.file.language();
        let pairs = || iproduct!(&self.definitions, &new.definitions);
        let is_callable = pairs().all(|(a, b)| a.parameters.is_some() && b.parameters.is_some());
        let calls = pairs().filter(|(old, new)| is_called_alike(old, new));
        let calls = calls.filter_map(|(old, new)| accepted(old, new, language));
        let before = self.definitions.iter().flat_map(|it| self.demanded(it));
        let before = before.collect_vec();
        let now = new.definitions.iter().flat_map(|it| new.demanded(it));
        Fit {
            mentions: pairs().any(|(old, new)| is_named_alike(old, new, language)),
            calls: is_callable.then(|| calls.collect()),
            demands: now.filter(|it| !before.contains(it)).cloned().collect(),
        }
    }

    /// Whether `new`, of the same name in another file, is this definition and no namesake.
    fn is_alike(&self, new: &Symbol<'_>) -> bool {
        let (one, other) = (self.definitions[0], new.definitions[0]);
        family(self.file.language()) == family(new.file.language())
            && one.kind == other.kind
            && one.parameters == other.parameters
    }

    fn members<'a>(&'a self, of: &'a Definition) -> impl Iterator<Item = &'a Definition> {
        let all = match of.kind {
            Kind::Type => &self.file.symbols.definitions[..],
            _ => &[],
        };
        let start = all.partition_point(|it| it.range.start <= of.range.start);
        let inside = (all[start..].iter()).take_while(|it| it.range.start < of.range.end);
        inside.filter(|it| it.owner() == Some(&of.name))
    }

    /// Whether its users reach `new`, in another file, with no change of their own.
    fn lives_on_as(&self, new: &Symbol<'_>, after: Option<&File>) -> bool {
        let first = self.definitions[0];
        let is_type_kept = after.zip(first.owner()).is_some_and(|(after, owner)| {
            after.language().has(Trait::SpreadMembers)
                && after.symbols.named(owner).next().is_some()
        });
        // A file that is left with nothing of its own stands for the one that it names.
        let is_facade = after.is_some_and(|after| {
            symbols(Some(after)).is_empty()
                && after.text().contains_str(module_name(&new.file.path))
        });
        family(self.file.language()) == family(new.file.language())
            && (self.file.shares_package(new.file)
                || is_type_kept
                || is_facade
                || self.is_passed_on(after))
    }

    /// Whether its file now imports it, or its type, under the same name.
    fn is_passed_on(&self, after: Option<&File>) -> bool {
        let name = self.definitions[0].qualified_name();
        let outermost = name.split('.').next().unwrap_or_default();
        let mut bindings = after.into_iter().flat_map(|it| it.defining(outermost));
        // Without `export`, it was its file's own, or is handed out by a statement that still works.
        let needs_no_export = self.file.language().has(Trait::ExplicitExports)
            && !self
                .file
                .defining(outermost)
                .any(|it| says(it.definition, "export"));
        bindings.any(|it| {
            it.definition.kind == Kind::Import
                && (needs_no_export
                    || it.file.language().has(Trait::PassesImportsOn)
                    || it.definition.is_declaration)
        })
    }

    /// A file that is half written can hide a definition from the grammar.
    fn may_be_misread(&self, after: Option<&File>) -> bool {
        after.is_some_and(|after| {
            after.symbols.unread.len() > self.file.symbols.unread.len()
                && after.text().contains_str(&self.definitions[0].name)
        })
    }

    /// Whether `new` takes every use that this one took.
    fn is_served_by(&self, new: &Symbol<'_>) -> bool {
        let language = self.file.language();
        (self.definitions.iter())
            .all(|old| (new.definitions.iter()).any(|new| serves(old, new, language)))
    }
}

fn serves(old: &Definition, new: &Definition, language: Language) -> bool {
    let (Some(before), Some(after)) = (&old.parameters, &new.parameters) else {
        let generics = |it: &Definition| it.signature.matches('<').count();
        let is_extended = new.signature.contains(old.signature.trim_end_matches(':'));
        return old.kind == new.kind
            && (old.signature == new.signature
                || old.signature == old.name
                || (old.kind == Kind::Type && is_extended && generics(old) == generics(new)));
    };
    let passes_by_name = language.has(Trait::NamedArguments);
    let is_kept = |(old, new): (&Parameter, &Parameter)| {
        let may_be_renamed =
            !passes_by_name && !old.by_name_only && before.iter().all(|it| it.name != new.name);
        (old.name == new.name || may_be_renamed)
            && (old.type_text.is_empty() || old.type_text == new.type_text)
            && (old.by_name_only || !new.by_name_only)
            && (old.need == new.need || (old.need, new.need) == (Need::Required, Need::Optional))
    };
    let is_annotated = old.result.is_empty() && !language.has(Trait::ExactTypes);
    is_called_alike(old, new)
        && (old.result == new.result || is_annotated)
        && after.len() >= before.len()
        && before.iter().zip(after).all(is_kept)
        && (after[before.len()..].iter()).all(|it| it.need != Need::Required)
}

/// Whether a use that only names the definition, or reads it, still holds.
fn is_named_alike(old: &Definition, new: &Definition, language: Language) -> bool {
    let written = |it: &Definition| {
        let rest = it.signature.split_once(&it.name).unwrap_or_default().1;
        let rest = rest.split(['=', '`']).next().unwrap_or_default();
        rest.replace([' ', ',', ':', ';'], "")
    };
    let (before, after) = (written(old), written(new));
    match old.kind {
        _ if serves(old, new, language) => true,
        Kind::Function | Kind::Type => !loses_reach(old, new),
        _ if before.is_empty() || after.is_empty() => !loses_reach(old, new),
        _ if language.has(Trait::ExactTypes) => before == after && !loses_reach(old, new),
        _ => !are_unrelated(&before, &after) && !loses_reach(old, new),
    }
}

fn says(definition: &Definition, wanted: &str) -> bool {
    let words = (definition.signature).split(|c: char| !c.is_alphanumeric() && c != '_');
    (words.take_while(|word| *word != definition.name)).any(|word| word == wanted)
}

/// Whether fewer files may name it.
fn loses_reach(old: &Definition, new: &Definition) -> bool {
    let lost = |word| says(old, word) && !says(new, word);
    ["pub", "public", "export"].into_iter().any(lost)
        || !says(old, "private") && says(new, "private")
}

/// Whether the words before a function's name ask nothing new of its callers.
fn is_called_alike(old: &Definition, new: &Definition) -> bool {
    let differs = |word| says(old, word) != says(new, word);
    let is_unsafe_now = !says(old, "unsafe") && says(new, "unsafe");
    !(["async", "static", "get", "set"].into_iter().any(differs)
        || is_unsafe_now
        || loses_reach(old, new))
}

/// Formatters add and drop spaces, trailing commas and semicolons.
fn digest(text: &[u8]) -> u32 {
    let kept = |byte: &u8| !byte.is_ascii_whitespace() && !b",;".contains(byte);
    let digest = Sha256::digest(text.iter().copied().filter(kept).collect_vec());
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}
