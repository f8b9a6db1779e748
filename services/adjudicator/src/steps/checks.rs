//! Step 8: the checks on the whole tree, once every conflict is resolved.

use bstr::{BStr, BString, ByteSlice};
use umpire_contracts::Side;

use super::{attributes, claimed};
use crate::settings::Limits;
use crate::stop::Stop;
use crate::trees::{Change, TreeError, Trees, Version};
use crate::view::View;
use crate::whole_tree;

struct Checked<'a> {
    view: &'a dyn View,
    /// By [`Side`].
    changes: [&'a [Change]; 2],
}

pub(crate) fn run(view: &dyn View, limits: &Limits) -> Result<(), Stop> {
    // A file that is marked as binary was merged by line here, where the queue's git would not.
    for path in view.blended()? {
        if attributes::marks(view, path.as_bstr())?.binary {
            return Err(Stop::unsupported("binary", &[path]));
        }
    }
    let trees = Checked::of(view)?;
    if let Some(finding) = claimed::check(&trees, view.policy().claims.as_ref())? {
        return Err(finding.into());
    }
    match whole_tree::check(&trees, limits.syntax())? {
        Some(finding) => Err(finding.into()),
        None => Ok(()),
    }
}

impl Checked<'_> {
    fn of(view: &dyn View) -> Result<Checked<'_>, Stop> {
        let changes = [view.changes(Side::Target)?, view.changes(Side::Source)?];
        Ok(Checked { view, changes })
    }
}

impl Trees for Checked<'_> {
    fn changes(&self, side: Side) -> &[Change] {
        self.changes[side as usize]
    }

    fn read(&self, version: Version, path: &BStr) -> Result<Option<Vec<u8>>, TreeError> {
        self.view.read(version, path)
    }

    fn list(&self, version: Version, folder: &BStr) -> Result<Vec<BString>, TreeError> {
        self.view.list(version, folder)
    }

    fn paths(&self, version: Version) -> Result<Vec<BString>, TreeError> {
        self.view.paths(version)
    }
}
