//! JSON files as the chipset keeps them: sorted keys, written by rename.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use umpire_text::text_file;

/// The JSON files in `folder`, by name. A folder that is not there has none.
pub(crate) fn list(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    let is_json = |path: &PathBuf| {
        let extension = path.extension();
        extension.is_some_and(|it| it.eq_ignore_ascii_case("json"))
    };
    let paths = entries.flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = paths.filter(is_json).collect();
    paths.sort();
    Ok(paths)
}

/// The file that holds the record with this id, if there is one. An id is never a path.
pub(crate) fn find(folder: &Path, id: &str) -> Option<PathBuf> {
    let file = folder.join(format!("{id}.json"));
    (!id.contains('/') && file.is_file()).then_some(file)
}

pub(crate) fn read<T: DeserializeOwned>(file: &Path) -> anyhow::Result<T> {
    let context = || file.display().to_string();
    let value: Value = serde_json::from_str(&text_file::read(file)?).with_context(context)?;
    serde_path_to_error::deserialize(value).with_context(context)
}

pub(crate) fn write(file: &Path, record: &impl Serialize) -> anyhow::Result<()> {
    let mut value = serde_json::to_value(record)?;
    value.sort_all_objects();
    let write = || -> anyhow::Result<()> {
        let folder = file.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let permissions = fs::metadata(file).map(|old| old.permissions());
        let mut draft = tempfile::Builder::new()
            .suffix(".tmp")
            .permissions(permissions.unwrap_or_else(|_| Permissions::from_mode(0o666)))
            .tempfile_in(folder)?;
        draft.write_all(format!("{value:#}\n").as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
