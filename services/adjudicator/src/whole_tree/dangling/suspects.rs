//! Which new lines may use a definition that seems to have moved, told by words alone.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use once_cell::unsync::Lazy;
use umpire_collisions::names;
use umpire_contracts::Side;
use umpire_syntax::Sharing;
use umpire_syntax::sketch::WayIn;

use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::{Changed, line_at};

/// A shorter name is on many lines by chance.
const SHORTEST_RARE: usize = 8;

pub(super) struct Suspect<'f, 'a> {
    pub name: &'f [u8],
    pub users: Vec<&'f Changed<'a>>,
}

/// Those of `home`. `mentions` has the files in which `user` newly has each name.
pub(super) fn of<'f, 'a>(
    home: &'f Changed<'a>,
    user: Side,
    mentions: &HashMap<&[u8], Vec<&'f Changed<'a>>>,
) -> Result<Vec<Suspect<'f, 'a>>, TreeError> {
    let (Some(path), Some(edit)) = (home.path(user.into()), home.edit(user.other())?) else {
        return Ok(Vec::new());
    };
    let (path, before) = (path.to_str_lossy(), home.text(user.into())?);
    let lines = Lazy::new(|| before.unwrap_or_default().lines().collect_vec());
    let suspects = edit.disturbed.iter().filter_map(|(name, places)| {
        let users = mentions.get(name.as_bytes())?.iter().copied();
        let ways = places.iter().map(|&at| home.format().way_in(&lines[..=at]));
        let ways = ways.collect_vec();
        let users = users.filter(|file| {
            let text = file.text(Version::Merged).ok().flatten();
            let place = file.shown_path().to_str_lossy();
            let has_way =
                |text, way| std::ptr::eq(*file, home) || has(text, &place, way, &path, name);
            file.family() == home.family()
                && text.is_some_and(|text| {
                    may_reach(file, text, &path, name) && ways.iter().any(|it| has_way(text, it))
                })
        });
        let users = users.collect_vec();
        (!users.is_empty()).then_some(Suspect { name, users })
    });
    Ok(suspects.collect())
}

/// A short word counts only where the file names its home, or imports it.
fn may_reach(file: &Changed<'_>, text: &[u8], home: &str, name: &[u8]) -> bool {
    names::folder(home) == names::folder(&file.shown_path().to_str_lossy())
        || name.len() >= SHORTEST_RARE && !file.shares(Sharing::Folder)
        || text.contains_str(names::module_name(home))
        || text
            .find_iter(name)
            .any(|at| file.format().is_import(line_at(text, at)))
}

/// Whether the file at `path` names what it has to, for a use of `name` to be linked to `home`.
fn has(text: &[u8], path: &str, way: &WayIn<'_>, home: &str, name: &[u8]) -> bool {
    match way {
        WayIn::Any => true,
        WayIn::Closed => false,
        WayIn::Module => {
            // One that stands for its folder can be imported as `.` or `crate`.
            let module = names::module_name(home);
            !home[names::folder(home).len()..].contains(module)
                || module.is_empty()
                || path.contains(module)
                || text.contains_str(module)
        }
        // It may be part of a longer name, as in `NewCart`.
        WayIn::Type(owners) => {
            names::is_distinctive(&name.to_str_lossy())
                || owners.iter().any(|it| text.contains_str(it))
        }
    }
}
