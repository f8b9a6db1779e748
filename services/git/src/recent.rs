//! The objects that were read last. An id names one content for ever, so all who read a repository
//! can share them: a train's merges each walk the history that the earlier ones made.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix_hash::ObjectId as Id;
use gix_object::Kind;

const MOST_BYTES: usize = 32 << 20;
/// What an entry costs besides its content.
const ENTRY_BYTES: usize = 100;

pub(crate) type Object = (Kind, Arc<[u8]>);

#[derive(Clone, Default)]
pub(crate) struct Recent(Arc<Mutex<Held>>);

#[derive(Default)]
struct Held {
    by_id: HashMap<Id, Object>,
    bytes: usize,
}

impl Recent {
    pub(crate) fn get(&self, id: Id) -> Option<Object> {
        locked(&self.0).by_id.get(&id).cloned()
    }

    pub(crate) fn keep(&self, id: Id, object: &Object) {
        let (bytes, mut held) = (object.1.len() + ENTRY_BYTES, locked(&self.0));
        if bytes > MOST_BYTES / 8 {
            return;
        } else if held.bytes + bytes > MOST_BYTES {
            *held = Held::default();
        }
        held.bytes += bytes;
        held.by_id.insert(id, object.clone());
    }
}

/// With no content, which may be secret.
impl fmt::Debug for Recent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Recent")
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
