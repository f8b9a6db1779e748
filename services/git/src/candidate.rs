//! Making the candidate commit.

use bstr::{BString, ByteSlice, ByteVec};
use gix_object::tree::{Editor, EntryKind};
use gix_object::{Kind, Tree, WriteTo};

use crate::message::header;
use crate::{Error, Mode, ObjectId, Result, Scratch};

pub(crate) const COMMITTER: &str = "Umpire <umpire@localhost>";

/// What becomes of one file of a tree.
#[derive(Clone, Debug)]
pub struct Edit {
    pub path: BString,
    /// Nothing deletes it.
    pub content: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct NewCommit {
    pub commit: ObjectId,
    pub tree: ObjectId,
    pub parent: ObjectId,
}

impl Scratch {
    /// The tree of `root` with these edits. A file keeps its mode.
    pub fn edited(&self, root: &ObjectId, edits: &[Edit]) -> Result<ObjectId> {
        let top = Tree::clone(&*self.store.folder(&self.tree_of(root)?.raw())?);
        self.store.with_handle(|objects| {
            let mut editor = Editor::new(top, objects, self.store.hash);
            for Edit { path, content } in edits {
                let names = path.split_str("/").map(ByteSlice::as_bstr);
                let Some(content) = content else {
                    editor.remove(names).map_err(Error::damaged)?;
                    continue;
                };
                let kind = match self.entry(root, path)?.map(|entry| entry.mode) {
                    Some(Mode::Executable) => EntryKind::BlobExecutable,
                    _ => EntryKind::Blob,
                };
                let blob = self.store.write(Kind::Blob, content)?.raw();
                editor.upsert(names, kind, blob).map_err(Error::damaged)?;
            }
            let written = editor.write(|folder| {
                let mut bytes = Vec::new();
                folder.write_to(&mut bytes)?;
                self.store.write(Kind::Tree, &bytes).map(|id| id.raw())
            });
            Ok(ObjectId::of(&written?))
        })
    }

    /// The only parent is `target`, since a commit with two would conflict again when rebased. The
    /// author and message are the source's, and the date comes from the parents, so a retry gives
    /// the same id. `resolved_by` names whoever wrote or chose the resolution, if Umpire did not.
    /// `trailers` are those of [`Scratch::credits`].
    pub fn commit_tree(
        &self,
        tree: &ObjectId,
        [target, source]: [&ObjectId; 2],
        trailers: &[String],
        resolved_by: Option<&str>,
    ) -> Result<NewCommit> {
        let (original, committer) = (
            &self.store.commit(source)?,
            self.committer([target, source])?,
        );
        let (_, said) = original.split_once_str("\n\n").unwrap_or_default();
        let author = header(original, "author ")
            .ok_or_else(|| Error::damaged(format!("the commit {source} has no author")))?;

        let mut commit = format!("tree {tree}\nparent {target}\nauthor ").into_bytes();
        commit.push_str(author);
        commit.push_str(format!("\ncommitter {committer}\n"));
        if let Some(encoding) = header(original, "encoding ") {
            commit.push_str([b"encoding ", encoding, b"\n"].concat());
        }
        commit.push(b'\n');
        let said = said.trim_ascii_end();
        commit.push_str(said);
        // Git reads trailers from the last paragraph only.
        commit.push_str(if ends_with_trailers(said) {
            "\n"
        } else {
            "\n\n"
        });
        commit.push_str(String::from_iter(
            trailers.iter().map(|it| format!("{it}\n")),
        ));
        commit.push_str(own_trailers(source, resolved_by));
        Ok(NewCommit {
            commit: self.store.write(Kind::Commit, &commit)?,
            tree: tree.clone(),
            parent: target.clone(),
        })
    }

    /// Umpire, at the later of the parents' dates.
    pub(crate) fn committer(&self, [one, other]: [&ObjectId; 2]) -> Result<String> {
        let date = (self.graph.node(one.raw())?.time).max(self.graph.node(other.raw())?.time);
        Ok(format!("{COMMITTER} {date} +0000"))
    }
}

pub(crate) fn own_trailers(source: &ObjectId, resolved_by: Option<&str>) -> String {
    let by = resolved_by.map(|name| resolver_trailer(name) + "\n");
    format!("Umpire-Source: {source}\n{}", by.unwrap_or_default())
}

pub(crate) fn resolver_trailer(name: &str) -> String {
    format!(
        "Umpire-Resolved-By: {}",
        name.replace(char::is_control, " ")
    )
}

/// As `git interpret-trailers` documents it: the last paragraph is all trailers, or a quarter
/// trailers with one of git's own among them.
pub(crate) fn ends_with_trailers(message: &[u8]) -> bool {
    let lines = Vec::from_iter(message.lines());
    let Some(gap) = lines.iter().rposition(|line| line.trim_ascii().is_empty()) else {
        return false;
    };
    let is_gits = |line: &[u8]| {
        line.starts_with(b"Signed-off-by: ") || line.starts_with(b"(cherry picked from commit ")
    };
    let is_trailer = |line: &[u8]| {
        let is_key = |key: &[u8]| key.iter().all(|&c| c.is_ascii_alphanumeric() || c == b'-');
        let key = line.split_once_str(":").map(|(key, _)| key);
        is_gits(line) || key.is_some_and(|key| !key.is_empty() && is_key(key))
    };
    let mut last = lines[gap + 1..].to_vec();
    last.retain(|line| !line[0].is_ascii_whitespace());
    let trailers = last.iter().filter(|line| is_trailer(line)).count();
    trailers > 0
        && (trailers == last.len() || 4 * trailers >= last.len() && last.iter().any(|l| is_gits(l)))
}
