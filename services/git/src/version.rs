//! Whether the git on the `PATH` will do.

use std::path::Path;

use bstr::ByteSlice;

use crate::process::Git;
use crate::{Error, Result};

const OLDEST: (u32, u32) = (2, 39);

/// Git's own words for its version, or an error if it is too old to merge without a checkout.
pub fn version() -> Result<String> {
    let said = Git::sealed(Path::new("."), "version").run()?;
    let said = said.trim().to_str_lossy().into_owned();
    let mut numbers = said.split([' ', '.']).filter_map(|word| word.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(version) if version >= OLDEST => Ok(said),
        _ => Err(Error::Start(std::io::Error::other(said))),
    }
}
