//! A case's repository: the three versions of each of its files.

use std::collections::HashSet;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use umpire_contracts::Sides;
use umpire_git::{Mode, TreeFile};

use super::format::{REPOSITORY, Version};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Files {
    pub(super) v: Version,
    #[serde(rename = "file")]
    pub(super) files: Vec<File>,
}

/// A version that is left out is absent.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) path: String,
    /// All three versions at once.
    pub(super) unchanged: Option<Blob>,
    pub(super) base: Option<Blob>,
    pub(super) target: Option<Blob>,
    pub(super) source: Option<Blob>,
}

/// A file's mode and bytes. Plain text in a plain file is written as just a string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub(super) struct Blob {
    pub(super) mode: Mode,
    pub(super) content: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a string, or a table with `text` or `base64`"
)]
enum Written {
    Plain(String),
    Text {
        mode: Option<String>,
        text: String,
    },
    Bytes {
        mode: Option<String>,
        base64: String,
    },
}

impl Files {
    pub(super) fn trees(&self) -> anyhow::Result<Sides<Vec<TreeFile>>> {
        let mut seen = HashSet::new();
        for File {
            path,
            unchanged,
            base,
            target,
            source,
        } in &self.files
        {
            let has_versions = base.is_some() || target.is_some() || source.is_some();
            ensure!(
                has_versions != unchanged.is_some(),
                "{REPOSITORY}: {path:?} needs either `unchanged`, or some of `base`, `target` and `source`"
            );
            let is_plain = path.split('/').all(|name| !["", ".", ".."].contains(&name));
            ensure!(
                is_plain,
                "{REPOSITORY}: {path:?} is not a path inside a repository"
            );
            ensure!(seen.insert(path), "{REPOSITORY} has {path:?} twice");
        }
        let tree = |version: fn(&File) -> &Option<Blob>| {
            let present = self.files.iter().filter_map(|file| {
                let Blob { mode, content } =
                    version(file).clone().or_else(|| file.unchanged.clone())?;
                Some(TreeFile {
                    path: file.path.as_str().into(),
                    mode,
                    content,
                })
            });
            present.collect()
        };
        Ok(Sides {
            base: tree(|file| &file.base),
            target: tree(|file| &file.target),
            source: tree(|file| &file.source),
        })
    }
}

impl Blob {
    pub(super) fn plain(text: &str) -> Blob {
        Blob {
            mode: Mode::File,
            content: text.into(),
        }
    }
}

impl From<Blob> for Written {
    fn from(Blob { mode, content }: Blob) -> Written {
        let mode = (mode != Mode::File).then(|| mode.octal().to_owned());
        match String::from_utf8(content) {
            Ok(text) if mode.is_none() => Written::Plain(text),
            Ok(text) => Written::Text { mode, text },
            Err(error) => Written::Bytes {
                mode,
                base64: BASE64_STANDARD.encode(error.as_bytes()),
            },
        }
    }
}

impl TryFrom<Written> for Blob {
    type Error = anyhow::Error;

    fn try_from(written: Written) -> anyhow::Result<Blob> {
        let (mode, content) = match written {
            Written::Plain(text) => (None, text.into_bytes()),
            Written::Text { mode, text } => (mode, text.into_bytes()),
            Written::Bytes { mode, base64 } => (
                mode,
                BASE64_STANDARD
                    .decode(base64)
                    .context("`base64` is not base64")?,
            ),
        };
        let mut known = [Mode::File, Mode::Executable, Mode::Symlink].into_iter();
        let mode = known.find(|known| mode.as_ref().is_none_or(|mode| mode == known.octal()));
        Ok(Blob {
            mode: mode.context("`mode` must be 100644, 100755 or 120000")?,
            content,
        })
    }
}
