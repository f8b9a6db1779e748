//! What the checks of one merge hold in memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::BString;
use once_cell::sync::OnceCell;
use umpire_collisions::names::File;
use umpire_contracts::Side;
use umpire_syntax::{MOST_WORDS, ParseError};

use crate::trees::{TreeError, Version};

/// Nothing for a file with no symbols.
pub(super) type Parsed = Option<Arc<File>>;

/// A file's path in the base, its version, and how much of it is parsed.
type Key = (BString, Version, Reading);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Whole,
    /// Without the insides of its functions.
    Definitions,
    /// With the definitions that a side may use, and the other took away.
    Taken(Side),
    /// With the insides of the functions in which a side may newly use what the other took away.
    Additions(Side),
}

/// Parsed files are kept while there is room, and parsed again if they are needed after that.
#[derive(Default)]
pub(super) struct Store {
    files: Mutex<HashMap<Key, Arc<OnceCell<Parsed>>>>,
    words: AtomicUsize,
    bytes: AtomicUsize,
}

impl Store {
    const MOST_WORDS: usize = MOST_WORDS;
    /// Text that is only held takes this many bytes for what a parsed word takes.
    const WORD_BYTES: usize = 150;

    /// Texts are held to the end.
    pub(super) fn hold(&self, text: &[u8]) -> Result<(), ParseError> {
        const MOST: usize = 2 * MOST_WORDS;
        let bytes = self.bytes.fetch_add(text.len(), Ordering::Relaxed) + text.len();
        match bytes / Store::WORD_BYTES > MOST {
            true => Err(ParseError::TooWordy(MOST)),
            false => Ok(()),
        }
    }

    pub(super) fn parsed(
        &self,
        key: Key,
        parse: impl FnOnce() -> Result<Option<File>, TreeError>,
    ) -> Result<Parsed, TreeError> {
        let files = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = files().entry(key).or_default().clone();
        let parse = || {
            let file = parse()?;
            let words = file.as_ref().map_or(0, File::words);
            if self.words.fetch_add(words, Ordering::Relaxed) > Store::MOST_WORDS {
                self.words.store(0, Ordering::Relaxed);
                files().clear();
            }
            Ok(file.map(Arc::new))
        };
        cell.get_or_try_init(parse).cloned()
    }
}
