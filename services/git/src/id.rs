//! Object ids.

use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A full SHA-1 or SHA-256 id in lower-case hex, so that it can never be an option or a revision.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

impl ObjectId {
    pub fn from_hex(hex: &[u8]) -> Result<ObjectId> {
        let text = String::from_utf8_lossy(hex);
        if matches!(hex.len(), 40 | 64) && hex.iter().all(u8::is_ascii_hexdigit) {
            Ok(ObjectId(text.to_ascii_lowercase()))
        } else {
            Err(Error::BadId(text.chars().take(80).collect()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn of(raw: &gix_hash::oid) -> ObjectId {
        ObjectId(hex::encode(raw.as_bytes()))
    }

    pub(crate) fn raw(&self) -> gix_hash::ObjectId {
        gix_hash::ObjectId::from_hex(self.0.as_bytes()).expect("checked when it was made")
    }

    /// The first digits, for people.
    pub fn short(&self) -> &str {
        &self.0[..10]
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(hex: &str) -> Result<ObjectId> {
        ObjectId::from_hex(hex.as_bytes())
    }
}

impl TryFrom<String> for ObjectId {
    type Error = Error;

    fn try_from(hex: String) -> Result<ObjectId> {
        hex.parse()
    }
}

impl AsRef<OsStr> for ObjectId {
    fn as_ref(&self) -> &OsStr {
        self.0.as_ref()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
