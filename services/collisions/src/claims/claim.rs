//! One owner's claim on one path.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Claim {
    /// The layer's position in the layout.
    pub layer: usize,
    /// The manifest, list or staged folder that makes the claim.
    pub owner: String,
    /// Absolute, with no empty, `.` or `..` components and no final slash.
    pub path: String,
    /// A declared directory may hold other owners' files.
    pub directory: bool,
}

impl Claim {
    /// Reads a path as people write it. A final slash declares a directory.
    pub fn new(layer: usize, owner: &str, written: &str) -> Result<Self, String> {
        Ok(Claim {
            layer,
            owner: owner.to_owned(),
            path: normalize(written)?,
            directory: written.ends_with('/'),
        })
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.directory { "directory" } else { "file" };
        write!(f, "{} claims the {kind} {}", self.owner, self.path)
    }
}

pub(super) fn normalize(written: &str) -> Result<String, String> {
    if written.trim().is_empty() {
        return Err("the path is empty".to_owned());
    }
    let mut components = Vec::new();
    for component in written.split('/') {
        match component {
            "" | "." => {}
            ".." => {
                components
                    .pop()
                    .ok_or_else(|| format!("{written:?} leaves the root"))?;
            }
            name => components.push(name),
        }
    }
    Ok(format!("/{}", components.join("/")))
}

/// The folders above a path, outermost first, without the root.
pub(super) fn parents(path: &str) -> impl Iterator<Item = &str> {
    (path.match_indices('/').map(|(end, _)| &path[..end])).filter(|parent| !parent.is_empty())
}
