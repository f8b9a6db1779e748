//! The names and the version of a case's files.

use std::path::Path;

use anyhow::ensure;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use umpire_text::{text_file, toml_text};

pub(super) const EVENT: &str = "event.json";
pub(super) const REPOSITORY: &str = "repository.toml";
pub(super) const ANSWERS: &str = "answers.toml";
pub(super) const EXPECTED: &str = "expected.toml";

/// The version of a case's files. Only 1 can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(super) struct Version;

impl TryFrom<u32> for Version {
    type Error = anyhow::Error;

    fn try_from(v: u32) -> anyhow::Result<Version> {
        ensure!(v == 1, "it is {v}, and only 1 is known");
        Ok(Version)
    }
}

impl From<Version> for u32 {
    fn from(Version: Version) -> u32 {
        1
    }
}

pub(super) fn read_toml<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    // A case's own carriage returns are escaped, so these come from an editor or a checkout.
    let text = text_file::read(path)?.replace("\r\n", "\n");
    toml_text::parse(&text, &text_file::name(path))
}
