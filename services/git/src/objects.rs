//! Reading commits, trees and blobs through one long-lived `git cat-file`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::sync::{Arc, PoisonError};

use bstr::{BString, ByteSlice};
use umpire_gate::Pass;

use crate::{Error, ObjectId, Result, Scratch};

/// The largest commit or tree that is read.
const MAX_STRUCTURE: u64 = 64 << 20;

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

type Folder = Arc<HashMap<BString, Entry>>;

pub(crate) struct Reader {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// By the id of a tree, or of the commit whose root it is.
    folders: HashMap<ObjectId, Folder>,
}

impl Scratch {
    /// The content of the file at the pass's path in a commit or tree, if there is such a file.
    pub fn read(&self, root: &ObjectId, pass: Pass<'_>, limit: u64) -> Result<Option<Vec<u8>>> {
        let file = self
            .entry(root, pass.path())?
            .filter(|entry| entry.mode.is_file());
        file.map(|entry| self.blob(&entry.id, pass, limit))
            .transpose()
    }

    /// A blob that git listed under the pass's path.
    pub fn blob(&self, id: &ObjectId, _pass: Pass<'_>, limit: u64) -> Result<Vec<u8>> {
        self.with_reader(|reader| reader.contents(id.as_str(), limit))
    }

    /// Whether the object is here, which in a partial clone it need not be. Nothing of it is read.
    pub fn has(&self, id: &ObjectId) -> bool {
        self.with_reader(|reader| reader.describe("info", id.as_str()))
            .is_ok()
    }

    /// What stands at `path` in a commit or tree.
    pub fn entry(&self, root: &ObjectId, path: &[u8]) -> Result<Option<Entry>> {
        let (folder, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
        let folder = self.with_reader(|reader| reader.folder_at(root, folder))?;
        Ok(folder.and_then(|folder| folder.get(name.as_bstr()).cloned()))
    }

    /// The names directly in a folder (`""` is the root), sorted; none if there is no such folder.
    pub fn list(&self, root: &ObjectId, folder: &[u8]) -> Result<Vec<BString>> {
        let folder = self.with_reader(|reader| reader.folder_at(root, folder))?;
        let mut names: Vec<_> = folder.iter().flat_map(|f| f.keys().cloned()).collect();
        names.sort();
        Ok(names)
    }

    /// Every file, symlink and submodule in a commit or tree.
    pub fn paths(&self, root: &ObjectId) -> Result<Vec<BString>> {
        let listing = self
            .git("ls-tree")
            .args(["-r", "-z", "--name-only"])
            .arg(root)
            .run()?;
        let paths = listing.split_str("\0").filter(|path| !path.is_empty());
        Ok(paths.map(BString::from).collect())
    }

    /// A commit's headers and message, as git stores them.
    pub(crate) fn raw_commit(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.with_reader(|reader| match reader.describe("info", id.as_str()) {
            Ok((kind, _)) if kind == "commit" => reader.contents(id.as_str(), MAX_STRUCTURE),
            Ok(_) | Err(Error::NoObject(_)) => Err(Error::NoCommit(id.to_string())),
            Err(error) => Err(error),
        })
    }

    fn with_reader<T>(&self, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = match slot.take() {
            Some(reader) => reader,
            None => Reader::new(self.git("cat-file").arg("--batch-command").converse()?)?,
        };
        read(slot.insert(reader))
    }
}

impl Reader {
    fn new(mut child: Child) -> Result<Reader> {
        let answers = child.stdout.take().ok_or(Error::Unexpected("cat-file"))?;
        Ok(Reader {
            child,
            answers: BufReader::new(answers),
            folders: HashMap::new(),
        })
    }

    fn folder_at(&mut self, root: &ObjectId, path: &[u8]) -> Result<Option<Folder>> {
        let mut folder = self.folder(root)?;
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            match folder.get(name.as_bstr()).cloned() {
                Some(entry) if entry.mode == Mode::Folder => folder = self.folder(&entry.id)?,
                _ => return Ok(None),
            }
        }
        Ok(Some(folder))
    }

    fn folder(&mut self, id: &ObjectId) -> Result<Folder> {
        if let Some(folder) = self.folders.get(id) {
            return Ok(folder.clone());
        }
        let tree = self.contents(&format!("{id}^{{tree}}"), MAX_STRUCTURE)?;
        let entries = parse_tree(&tree, id.as_str().len() / 2);
        let folder = Arc::new(entries.ok_or(Error::Unexpected("cat-file"))?);
        self.folders.insert(id.clone(), folder.clone());
        Ok(folder)
    }

    fn contents(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let (_, size) = self.describe("info", name)?;
        if size > limit {
            return Err(Error::TooLarge { size, limit });
        }
        self.describe("contents", name)?;
        let mut bytes = vec![0; size as usize + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }

    /// Sends a command, and reads the kind and size that start its answer.
    fn describe(&mut self, command: &str, name: &str) -> Result<(String, u64)> {
        let unexpected = || Error::Unexpected("cat-file");
        let questions = self.child.stdin.as_mut().ok_or_else(unexpected)?;
        questions.write_all(format!("{command} {name}\n").as_bytes())?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, kind, size] => Ok((kind.to_owned(), size.parse().map_err(|_| unexpected())?)),
            [_, "missing"] => Err(Error::NoObject(name.to_owned())),
            _ => Err(unexpected()),
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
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

/// A tree is a run of `<mode> <name>`, NUL, and the id's raw bytes.
fn parse_tree(mut tree: &[u8], id_size: usize) -> Option<HashMap<BString, Entry>> {
    let mut entries = HashMap::new();
    while let Some((head, rest)) = tree.split_once_str("\0") {
        let (mode, name) = head.split_once_str(" ")?;
        let (id, rest) = rest.split_at_checked(id_size)?;
        let entry = Entry {
            mode: Mode::from_octal(mode)?,
            id: hex::encode(id).parse().ok()?,
        };
        entries.insert(name.into(), entry);
        tree = rest;
    }
    Some(entries)
}
