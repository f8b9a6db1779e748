//! Reads every layer's claims out of a tree of files.

use std::collections::BTreeSet;

use super::claim::Claim;
use super::gathered::{Gathered, Problem};
use super::layout::{Globs, Layer, Layout};
use super::manifest;

/// A folder on disk, or a commit. Paths are relative to its root, with `/` between components.
pub trait Tree {
    /// The files under a folder, which is `""` or ends in a slash. An empty folder is listed with
    /// a final slash. A folder that does not exist has no files.
    fn files(&self, folder: &str, links: Links) -> Vec<Result<String, Problem>>;

    /// A file's text, or why it cannot be read.
    fn read(&self, path: &str) -> Result<String, String>;

    /// The one name of a file that symbolic links give several.
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }
}

/// What listing does at a symbolic link to a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Links {
    Follow,
    /// A staged link is installed as a link, so it is a file like any other.
    AsFiles,
}

pub fn gather(layout: &Layout, tree: &dyn Tree) -> Gathered {
    let mut found = Gathered::default();
    for (index, layer) in layout.layers.iter().enumerate() {
        let manifests = owners(&layer.manifests, layer, tree, &mut found);
        let lists = owners(&layer.lists, layer, tree, &mut found);
        for owner in &manifests {
            if let Some(text) = read(owner, tree, &mut found) {
                manifest::read(&text, owner, index, layer, &mut found);
            }
        }
        for owner in &lists {
            if let Some(text) = read(owner, tree, &mut found) {
                read_list(&text, owner, index, &mut found);
            }
        }
        let staged = read_staged(index, layer, tree, &mut found);
        found.owners.push(manifests.len() + lists.len() + staged);
    }
    found
}

/// A recipe reached by two names is one owner, which must not collide with itself.
fn owners(globs: &Globs, layer: &Layer, tree: &dyn Tree, found: &mut Gathered) -> BTreeSet<String> {
    let files = candidates(globs, layer, tree, Links::Follow, found);
    let matching = files.iter().filter(|file| globs.matches(file));
    (matching.filter(|file| !file.ends_with('/')))
        .map(|file| tree.real_path(file))
        .filter(|file| !layer.exclude.matches(file))
        .collect()
}

fn candidates(
    globs: &Globs,
    layer: &Layer,
    tree: &dyn Tree,
    links: Links,
    found: &mut Gathered,
) -> Vec<String> {
    let mut files = Vec::new();
    for folder in globs.folders() {
        for entry in tree.files(&folder, links) {
            match entry {
                Ok(file) if !layer.exclude.matches(&file) => files.push(file),
                Err(problem) if !layer.exclude.matches(&problem.file) => {
                    found.problems.insert(problem);
                }
                _ => {}
            }
        }
    }
    files
}

fn read(file: &str, tree: &dyn Tree, found: &mut Gathered) -> Option<String> {
    let text = tree.read(file);
    (text.map_err(|problem| found.problems.insert(Problem::new(file, problem)))).ok()
}

/// One path a line. Blank lines and lines that start with `#` say nothing.
fn read_list(text: &str, owner: &str, index: usize, found: &mut Gathered) {
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match Claim::new(index, owner, line) {
            Ok(claim) => found.claims.push(claim),
            Err(problem) => {
                let problem = format!("line {number}: {problem}");
                found.problems.insert(Problem::new(owner, problem));
            }
        }
    }
}

/// Each staged folder claims what it holds. Returns the number of folders.
fn read_staged(index: usize, layer: &Layer, tree: &dyn Tree, found: &mut Gathered) -> usize {
    let files = candidates(&layer.staged, layer, tree, Links::AsFiles, found);
    let mut folders = BTreeSet::new();
    for file in &files {
        if let Some(folder) = layer.staged_folder(file) {
            folders.insert(folder);
            let claim = Claim::new(index, folder, &file[folder.len()..]);
            found.claims.extend(claim);
        } else if layer.staged.matches(file) {
            // The staged folder is itself a link, which the listing above did not enter.
            let inside = tree.files(&format!("{file}/"), Links::AsFiles);
            for entry in inside {
                match entry {
                    Ok(inner) => {
                        folders.insert(file);
                        let owner = tree.real_path(file);
                        (found.claims).extend(Claim::new(index, &owner, &inner[file.len()..]));
                    }
                    Err(problem) => drop(found.problems.insert(problem)),
                }
            }
        }
    }
    folders.len()
}
