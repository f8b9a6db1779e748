//! The tree that a mender works on, and what it may do to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::{Cause, Mended, Side};
use umpire_git::Edit;

use crate::brief::{marked, numbered};
use crate::docket::Docket;
use crate::draft::{Clean, Draft};
use crate::steps::generated;
use crate::stop::Stop;
use crate::trees::Version;
use crate::view::View;

/// Git's names for the conflicts over whole files that edits can settle. The first two name a
/// file's new path and then its old one.
const MENDABLE: [&str; 3] = [
    "directory rename suggested",
    "rename/delete",
    "modify/delete",
];

/// Nothing for a file that is deleted.
pub(super) type Content = Option<Vec<u8>>;

#[derive(Clone)]
pub(super) struct Bench {
    /// Git's merge.
    pub(super) view: Arc<dyn View>,
    /// Every file that conflicted, or is no longer as git merged it, but for those that await a tool.
    files: BTreeMap<BString, Content>,
    pub(super) edits: Vec<Mended>,
}

/// The first obstacle that neither a tool nor edits to text could clear.
pub(crate) fn lasting_obstacle(view: &dyn View, docket: &Docket) -> Option<Stop> {
    let is_text = |path: &BString| {
        let text = view.read(Version::Merged, path.as_bstr());
        let is_absent = matches!(view.identity(Version::Merged, path.as_bstr()), Ok(None));
        is_absent
            || matches!(text, Ok(Some(text)) if !text.contains(&0) && refusal(view, path.as_bstr(), &text).is_none())
    };
    let conflicts = view.conflicts();
    let is_mendable = |path: &BString| {
        let naming = conflicts.others.iter().filter(|it| it.paths.contains(path));
        let kinds = Vec::from_iter(naming.map(|it| &*it.kind));
        !kinds.is_empty()
            && kinds.iter().all(|it| MENDABLE.contains(it))
            && !conflicts.texts.contains(path)
            && is_text(path)
    };
    let mut open = docket.obstacles.iter().filter(|it| !it.awaits_tool);
    let lasting = open.find(|it| {
        it.stop.cause() != Cause::UnsupportedConflict || !it.paths.iter().all(is_mendable)
    });
    lasting.map(|it| it.stop.clone())
}

/// The tree with all that is decided in place, and each open hunk between markers.
pub(crate) fn as_decided(view: Arc<dyn View>, docket: &Docket) -> Result<Arc<dyn View>, Stop> {
    Bench::new(view, docket)?.tree()
}

/// Why a mender may not edit the file, which now has this text.
fn refusal(view: &dyn View, path: &BStr, text: &[u8]) -> Option<&'static str> {
    let changes = Side::BOTH
        .into_iter()
        .flat_map(|it| view.changes(it).unwrap_or_default());
    let mut changed = (changes.flat_map(|it| it.old_path.iter().chain([&it.path])))
        .chain(view.conflicts().paths());
    // Changes to protected files are not listed.
    if !changed.any(|it| it == path) {
        Some("it is protected, or neither side changed it")
    } else if generated::is(view, path, [text; 2]).unwrap_or(true) {
        Some("a tool writes it")
    } else if umpire_gate::marked_never_surface(text).is_some() {
        Some("it is marked never to be shown")
    } else {
        None
    }
}

impl Bench {
    /// All that is decided is in place, and each open hunk stands between markers.
    pub(super) fn new(view: Arc<dyn View>, docket: &Docket) -> Result<Bench, Stop> {
        let mut files = BTreeMap::new();
        for (first, file, _) in numbered(docket).filter(|it| it.2 == 0) {
            let (text, _) = file.laid_out(|at| match file.settled(at) {
                Some((option, _)) => option.text.clone(),
                None => marked(first + at, &file.hunks[at]),
            });
            files.insert(file.path.clone(), Some(text));
        }
        let open = docket.obstacles.iter().filter(|it| !it.awaits_tool);
        for path in open.flat_map(|it| &it.paths) {
            files.insert(path.clone(), view.read(Version::Merged, path.as_bstr())?);
        }
        files.extend((docket.whole_edits()?.into_iter()).map(|it| (it.path, it.content)));
        let edits = Vec::new();
        Ok(Bench { view, files, edits })
    }

    pub(super) fn tree(&self) -> Result<Arc<dyn View>, Stop> {
        Ok(self.view.edited(self.listed().collect())?.into())
    }

    /// The file's present content, if a mender may edit it.
    pub(super) fn open(&self, path: &BStr) -> Result<Content, &'static str> {
        let content = match self.files.get(path) {
            Some(content) => content.clone(),
            None => self.view.read(Version::Merged, path).ok().flatten(),
        };
        let text = content.as_deref().unwrap_or_default();
        let is_there = !self.files.contains_key(path)
            && !matches!(self.view.identity(Version::Merged, path), Ok(None));
        match refusal(&*self.view, path, text) {
            Some(why) => Err(why),
            None if text.contains(&0) || content.is_none() && is_there => {
                Err("it is too large, or not text")
            }
            None => Ok(content),
        }
    }

    pub(super) fn put(&mut self, path: &BStr, content: Content) {
        self.files.insert(path.into(), content);
    }

    /// Each edit with its line in the tree as it now is.
    pub(super) fn mended(&self) -> Vec<Mended> {
        let placed = |edit: &Mended| {
            let text = self.files.get(edit.path.as_bytes().as_bstr())?.as_ref()?;
            let new = edit.new.as_deref().filter(|it| !it.trim().is_empty())?;
            let lines = text
                .find_iter(new)
                .map(|at| text[..at].find_iter("\n").count() + 1);
            lines.min_by_key(|line| line.abs_diff(edit.line))
        };
        let edits = self.edits.iter().map(|edit| Mended {
            line: placed(edit).unwrap_or(edit.line),
            ..edit.clone()
        });
        edits.collect()
    }

    /// The tree for a work tree in which git has stopped.
    pub(super) fn drafts(&self) -> Result<Vec<Draft>, Stop> {
        let conflicts = self.view.conflicts();
        // Git has a renamed file under its new name alone.
        let renamed = conflicts
            .others
            .iter()
            .filter(|it| MENDABLE[..2].contains(&&*it.kind));
        let vacated = Vec::from_iter(renamed.filter_map(|it| it.paths.get(1)));
        let draft = |edit: Edit| {
            let path = &edit.path;
            let clean = match conflicts.paths().any(|it| it == path) && !vacated.contains(&path) {
                true => None,
                false => Some(Clean(self.view.read(Version::Merged, path.as_bstr())?)),
            };
            Ok(Draft::whole(edit, clean))
        };
        self.listed().map(draft).collect()
    }

    fn listed(&self) -> impl Iterator<Item = Edit> {
        (self.files.clone().into_iter()).map(|(path, content)| Edit { path, content })
    }
}
