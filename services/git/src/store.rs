//! A folder of objects and those that it borrows, read and written without starting git.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use gix_object::{CommitRefIter, Find, FindHeader, Kind, Tree, TreeRef, Write};
use gix_odb::{HandleArc, loose, store};
use gix_pack::cache::lru::MemoryCappedHashmap;
use gix_zlib::Compression;

use crate::alternates::Door;
use crate::recent::{Object, Recent, locked};
use crate::{Error, ObjectId, Result};

/// The largest commit or tree that is read.
pub(crate) const MAX_STRUCTURE: u64 = 64 << 20;
/// For each thread. Versions of one file share most of a chain of deltas.
const DELTA_CACHE_BYTES: usize = 16 << 20;
const CACHED_ENTRIES: usize = 200_000;

pub(crate) struct Store {
    pub(crate) hash: gix_hash::Kind,
    shared: Arc<gix_odb::Store>,
    _door: Option<Door>,
    own: loose::Store,
    /// A handle serves one thread at a time.
    idle: Mutex<Vec<HandleArc>>,
    folders: Mutex<Folders>,
    recent: Recent,
}

#[derive(Default)]
struct Folders {
    by_id: HashMap<gix_hash::ObjectId, Arc<Tree>>,
    roots: HashMap<ObjectId, ObjectId>,
    entries: usize,
}

impl Store {
    pub(crate) fn open(objects: &Path, format: &str, recent: Recent) -> Result<Store> {
        let hash = format.parse().map_err(|_| Error::Unexpected("rev-parse"))?;
        let options = store::init::Options::default();
        let door = Door::to(objects)?;
        let entry = door.as_ref().map_or(objects, |door| &door.entry);
        let shared = gix_odb::Store::at_opts(entry.into(), hash, &mut [].into_iter(), options)?;
        let uncompressed = loose::Options {
            compression: Compression::NONE,
            ..loose::Options::default()
        };
        Ok(Store {
            hash,
            _door: door,
            shared: Arc::new(shared),
            own: loose::Store::at_opts(objects, hash, uncompressed),
            idle: Mutex::default(),
            folders: Mutex::default(),
            recent,
        })
    }

    /// An object's kind and size, with none of its content read.
    pub(crate) fn header(&self, id: &ObjectId) -> Result<(Kind, u64)> {
        let raw = Some(id.raw()).filter(|raw| raw.kind() == self.hash);
        let header = raw.map(|raw| self.with_handle(|handle| handle.try_header(&raw)));
        match header.transpose().map_err(Error::damaged)?.flatten() {
            Some(header) => Ok((header.kind, header.size)),
            None => Err(Error::NoObject(id.to_string())),
        }
    }

    pub(crate) fn read(&self, id: &ObjectId, limit: u64) -> Result<(Kind, Vec<u8>)> {
        let (kind, content) = self.shared(id, limit)?;
        Ok((kind, content.to_vec()))
    }

    /// As [`Store::read`], with no copy.
    pub(crate) fn shared(&self, id: &ObjectId, limit: u64) -> Result<Object> {
        let known = self.recent.get(id.raw());
        let (kind, size) = match &known {
            Some((kind, content)) => (*kind, content.len() as u64),
            None => self.header(id)?,
        };
        if size > limit {
            return Err(Error::TooLarge { size, limit });
        } else if let Some(known) = known {
            return Ok(known);
        }
        // The buffer also holds the deltas, so only the content is kept.
        let mut buffer = Vec::new();
        let found = self.with_handle(|handle| handle.try_find(&id.raw(), &mut buffer));
        let found = found.map_err(Error::damaged)?;
        let object = found.ok_or_else(|| Error::NoObject(id.to_string()))?;
        let object = (kind, object.data.into());
        self.recent.keep(id.raw(), &object);
        Ok(object)
    }

    /// A commit's headers and message, as git stores them.
    pub(crate) fn commit(&self, id: &ObjectId) -> Result<Vec<u8>> {
        match self.read(id, MAX_STRUCTURE) {
            Ok((Kind::Commit, commit)) => Ok(commit),
            Ok(_) | Err(Error::NoObject(_)) => Err(Error::NoCommit(id.to_string())),
            Err(error) => Err(error),
        }
    }

    /// A commit's tree, or a tree itself.
    pub(crate) fn tree_of(&self, root: &ObjectId) -> Result<ObjectId> {
        if let Some(tree) = locked(&self.folders).roots.get(root) {
            return Ok(tree.clone());
        }
        let tree = match self.header(root)?.0 {
            Kind::Tree => root.clone(),
            Kind::Commit => {
                let (_, commit) = self.read(root, MAX_STRUCTURE)?;
                let tree = CommitRefIter::from_bytes(&commit, self.hash).tree_id();
                ObjectId::of(&tree.map_err(Error::damaged)?)
            }
            Kind::Blob | Kind::Tag => return Err(Error::NoCommit(root.to_string())),
        };
        (locked(&self.folders).roots).insert(root.clone(), tree.clone());
        Ok(tree)
    }

    pub(crate) fn folder(&self, id: &gix_hash::oid) -> Result<Arc<Tree>> {
        if let Some(folder) = locked(&self.folders).by_id.get(id) {
            return Ok(folder.clone());
        }
        let (_, bytes) = self.shared(&ObjectId::of(id), MAX_STRUCTURE)?;
        let folder = TreeRef::from_bytes(&bytes, self.hash).map_err(Error::damaged)?;
        let folder = Arc::new(folder.into_owned());
        let mut folders = locked(&self.folders);
        if folders.entries > CACHED_ENTRIES {
            *folders = Folders::default();
        }
        folders.entries += folder.entries.len() + 1;
        folders.by_id.insert(id.to_owned(), folder.clone());
        Ok(folder)
    }

    pub(crate) fn write(&self, kind: Kind, content: &[u8]) -> Result<ObjectId> {
        let written = self.own.write_buf(kind, content);
        let id = written.map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(ObjectId::of(&id))
    }

    pub(crate) fn id_of(&self, blob: &[u8]) -> Result<ObjectId> {
        let id = gix_object::compute_hash(self.hash, Kind::Blob, blob);
        Ok(ObjectId::of(&id.map_err(Error::damaged)?))
    }

    /// Whether the object was written here, and is not borrowed.
    pub(crate) fn owns(&self, id: &gix_hash::oid) -> bool {
        self.own.contains(id)
    }

    pub(crate) fn with_handle<T>(&self, work: impl FnOnce(&HandleArc) -> T) -> T {
        let idle = locked(&self.idle).pop();
        let handle = idle.unwrap_or_else(|| {
            (self.shared.to_cache_arc())
                .with_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)))
        });
        let done = work(&handle);
        locked(&self.idle).push(handle);
        done
    }
}
