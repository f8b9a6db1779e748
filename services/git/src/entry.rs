//! What a tree holds under a name.

use bstr::ByteSlice;
use gix_object::tree::{self, EntryKind};

use crate::ObjectId;

/// A file or folder in a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

impl From<&tree::Entry> for Entry {
    fn from(entry: &tree::Entry) -> Entry {
        let mode = match entry.mode.kind() {
            EntryKind::Blob => Mode::File,
            EntryKind::BlobExecutable => Mode::Executable,
            EntryKind::Link => Mode::Symlink,
            EntryKind::Commit => Mode::Submodule,
            EntryKind::Tree => Mode::Folder,
        };
        let id = ObjectId::of(&entry.oid);
        Entry { mode, id }
    }
}

impl Mode {
    pub fn is_file(self) -> bool {
        matches!(self, Mode::File | Mode::Executable)
    }

    /// Nothing for `000000`, which stands for an absent file.
    pub(crate) fn from_octal(octal: &[u8]) -> Option<Mode> {
        let bits = u32::from_str_radix(octal.to_str().ok()?, 8).ok()?;
        match bits >> 12 {
            0o10 if bits & 0o100 != 0 => Some(Mode::Executable),
            0o10 => Some(Mode::File),
            0o12 => Some(Mode::Symlink),
            0o16 => Some(Mode::Submodule),
            0o04 => Some(Mode::Folder),
            _ => None,
        }
    }

    pub fn octal(self) -> &'static str {
        match self {
            Mode::File => "100644",
            Mode::Executable => "100755",
            Mode::Symlink => "120000",
            Mode::Submodule => "160000",
            Mode::Folder => "040000",
        }
    }
}
