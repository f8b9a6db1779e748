//! The merge of files that an event carries.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::{Candidate, InlineFile, ResolvedFile, Side, Sides};
use umpire_gate::Gate;
use umpire_git::{NewFile, Segment};

use super::{
    Merging, Opened, check_whole_tree, conflicted, fit_to_show, generated, pass_gate, unsupported,
};
use crate::stop::Stop;
use crate::trees::{Change, ChangeKind, TreeError, Trees, Version};
use crate::{Limits, Settings};

#[derive(Clone)]
pub(crate) struct InlineMerge {
    files: BTreeMap<BString, File>,
    target_changes: Vec<Change>,
    source_changes: Vec<Change>,
    limits: Limits,
}

#[derive(Clone)]
struct File {
    sides: Sides<Option<Vec<u8>>>,
    /// Nothing if the merge deletes it, or until its conflicts are resolved.
    merged: Option<Vec<u8>>,
}

impl InlineMerge {
    /// What only a repository would let Umpire check.
    pub(crate) const UNCHECKED: [&str; 4] = [
        "the repository's .umpire.toml: gate additions, claims and precedents",
        "the repository's .gitattributes",
        "names defined or used in files that the event does not carry",
        "paths and migration numbers of files that the event does not carry",
    ];

    pub(crate) fn open(
        files: &[InlineFile],
        changed_paths: &[String],
        gate: &Gate,
        settings: &Settings,
    ) -> Result<Opened, Stop> {
        pass_gate(
            gate,
            files.iter().map(|file| &file.path).chain(changed_paths),
        )?;
        Stop::past_limit("files", files.len(), settings.limits.files)?;
        let mut merge = InlineMerge {
            files: BTreeMap::new(),
            target_changes: changes(files, |file| &file.target),
            source_changes: changes(files, |file| &file.source),
            limits: settings.limits,
        };
        let mut conflicts = Vec::new();
        for file in files {
            let path = BString::from(file.path.as_str());
            let sides = Sides {
                base: &file.base,
                target: &file.target,
                source: &file.source,
            };
            let sides = sides.map(|text| text.clone().map(String::into_bytes));
            let merged = if sides.target == sides.base {
                sides.source.clone()
            } else if sides.source == sides.base || sides.source == sides.target {
                sides.target.clone()
            } else {
                let blobs = texts(&path, &sides, &settings.limits)?;
                let texts = blobs.each_ref().map(Vec::as_slice);
                let marked = umpire_git::merge_texts(texts, &settings.workplace())?;
                let segments = umpire_git::segments(&marked, texts);
                if matches!(segments.as_deref(), Some([] | [Segment::Merged(_)])) {
                    Some(marked)
                } else {
                    conflicts.push(conflicted(path.clone(), blobs, &marked)?);
                    None
                }
            };
            merge.files.insert(path, File { sides, merged });
        }
        Ok((Box::new(merge), conflicts))
    }

    fn present(&self, version: Version) -> impl Iterator<Item = &BString> {
        let files = self.files.iter();
        files
            .filter(move |(_, file)| file.at(version).is_some())
            .map(|(path, _)| path)
    }
}

impl Merging for InlineMerge {
    fn conclude(&self, resolved: Vec<NewFile>) -> Result<Candidate, Stop> {
        let mut merge = self.clone();
        for NewFile { path, content } in resolved {
            merge
                .files
                .entry(path)
                .and_modify(|file| file.merged = Some(content));
        }
        check_whole_tree(&merge, None, &self.limits)?;
        let files = merge.files.into_iter().map(|(path, file)| {
            // The whole file goes out in the outcome, not only its hunks.
            fit_to_show(&path, file.merged.as_deref().unwrap_or_default())?;
            Ok(ResolvedFile {
                path: path.to_string(),
                content: file
                    .merged
                    .map(|content| content.to_str_lossy().into_owned()),
            })
        });
        Ok(Candidate {
            files: Some(files.collect::<Result<_, Stop>>()?),
            ..Candidate::default()
        })
    }
}

impl Trees for InlineMerge {
    fn changes(&self, side: Side) -> &[Change] {
        match side {
            Side::Target => &self.target_changes,
            Side::Source => &self.source_changes,
        }
    }

    fn read(&self, version: Version, path: &BStr) -> Result<Option<Vec<u8>>, TreeError> {
        let content = self.files.get(path).and_then(|file| file.at(version));
        Ok(content
            .filter(|content| content.len() as u64 <= self.limits.file_bytes)
            .cloned())
    }

    fn list(&self, version: Version, folder: &BStr) -> Result<Vec<BString>, TreeError> {
        let slash: &[u8] = if folder.is_empty() { b"" } else { b"/" };
        let names = self.present(version).filter_map(|path| {
            let inside = path.strip_prefix(folder.as_bytes())?.strip_prefix(slash)?;
            inside.split_str("/").next().map(BString::from)
        });
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn paths(&self, version: Version) -> Result<Vec<BString>, TreeError> {
        Ok(self.present(version).cloned().collect())
    }
}

impl File {
    fn at(&self, version: Version) -> Option<&Vec<u8>> {
        match version {
            Version::Base => self.sides.base.as_ref(),
            Version::Target => self.sides.target.as_ref(),
            Version::Source => self.sides.source.as_ref(),
            Version::Merged => self.merged.as_ref(),
        }
    }
}

fn changes(files: &[InlineFile], side: impl Fn(&InlineFile) -> &Option<String>) -> Vec<Change> {
    let changed = files.iter().filter(|file| *side(file) != file.base);
    let changes = changed.map(|file| Change {
        path: file.path.as_str().into(),
        old_path: None,
        kind: ChangeKind::between(file.base.is_some(), side(file).is_some()),
    });
    changes.collect()
}

/// The three texts of a file that both sides changed, if git can merge them by line.
fn texts(
    path: &BString,
    sides: &Sides<Option<Vec<u8>>>,
    limits: &Limits,
) -> Result<Sides<Vec<u8>>, Stop> {
    let paths = std::slice::from_ref(path);
    if sides.target.is_none() || sides.source.is_none() {
        return Err(unsupported("modify/delete", paths));
    }
    sides.each_ref().try_map(|text| {
        let text = text.as_deref().unwrap_or_default();
        let (size, limit) = (text.len() as u64, limits.file_bytes);
        if size > limit {
            generated::by_name(path)?;
            Err(Stop::from(umpire_git::Error::TooLarge { size, limit }).about(path))
        } else if text.contains(&0) {
            Err(unsupported("binary", paths))
        } else {
            Ok(text.to_vec())
        }
    })
}
