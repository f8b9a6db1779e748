//! Making the candidate commit and handing it over.

use bstr::{BString, ByteSlice, ByteVec};

use crate::{Error, Mode, ObjectId, Result, Scratch};

/// The name under which a bundle offers the candidate.
pub const CANDIDATE_REF: &str = "refs/umpire/candidate";

const COMMITTER: &str = "Umpire <umpire@localhost>";

/// A resolved file.
#[derive(Clone, Debug)]
pub struct NewFile {
    pub path: BString,
    pub content: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct NewCommit {
    pub commit: ObjectId,
    pub tree: ObjectId,
    pub parent: ObjectId,
}

impl Scratch {
    /// Commits the `merged` tree with `files` replaced. The only parent is `target`, since a commit
    /// with two would conflict again when rebased. The author and message are the source's, and
    /// the date comes from the parents, so a retry gives the same id.
    pub fn commit(
        &self,
        merged: &ObjectId,
        files: &[NewFile],
        target: &ObjectId,
        source: &ObjectId,
    ) -> Result<NewCommit> {
        let unexpected = || Error::Unexpected("cat-file");
        let parents = [self.raw_commit(target)?, self.raw_commit(source)?];
        let date = parents
            .iter()
            .filter_map(|raw| commit_date(raw))
            .max()
            .unwrap_or(0);
        let [_, original] = &parents;
        let said = original
            .split_once_str("\n\n")
            .map_or(&[][..], |(_, said)| said);

        let mut script = format!("commit {CANDIDATE_REF}\nmark :1\nauthor ").into_bytes();
        script.push_str(header(original, "author ").ok_or_else(unexpected)?);
        script.push_str(format!("\ncommitter {COMMITTER} {date} +0000\n"));
        if let Some(encoding) = header(original, "encoding ") {
            script.push_str([b"encoding ", encoding, b"\n"].concat());
        }
        let trailer = format!("\n\nUmpire-Source: {source}\n");
        push_data(
            &mut script,
            &[said.trim_ascii_end(), trailer.as_bytes()].concat(),
        );
        script.push_str(format!("from {target}\nM 040000 {merged} \"\"\n"));
        for file in files {
            let mode = self
                .entry(merged, &file.path)?
                .map_or(Mode::File, |entry| entry.mode);
            push_file(&mut script, mode, &file.path, &file.content);
        }
        script.push_str("\nget-mark :1\nls :1 \"\"\n");

        let options = ["--quiet", "--force", "--date-format=raw-permissive"];
        let answer = self.git("fast-import").args(options).input(script).run()?;
        let [commit, _, _, tree] = answer.fields().take(4).collect::<Vec<_>>()[..] else {
            return Err(Error::Unexpected("fast-import"));
        };
        Ok(NewCommit {
            commit: ObjectId::from_hex(commit)?,
            tree: ObjectId::from_hex(tree)?,
            parent: target.clone(),
        })
    }

    /// A bundle that any clone with the parent can fetch [`CANDIDATE_REF`] from.
    pub fn bundle(&self, made: &NewCommit) -> Result<Vec<u8>> {
        let git = self
            .git("bundle")
            .args(["create", "--quiet", "-", CANDIDATE_REF]);
        git.arg(format!("^{}", made.parent)).run()
    }

    /// Adds the commit's objects to the borrowed repository, and touches no ref, index or file.
    pub fn hand_over(&self, made: &NewCommit) -> Result<()> {
        let options = [
            "--quiet",
            "--revs",
            "--stdout",
            "--window=0",
            "--compression=0",
            // Only the new objects: a partial clone need not hold every blob of the source's.
            "--local",
            "--missing=allow-any",
        ];
        let revisions = format!("{}\n^{}\n", made.commit, made.parent);
        let pack = self
            .git("pack-objects")
            .args(options)
            .input(revisions)
            .run()?;
        self.origin
            .git("unpack-objects")
            .arg("-q")
            .input(pack)
            .run()?;
        Ok(())
    }
}

pub(crate) fn header<'a>(commit: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut headers = commit.lines().take_while(|line| !line.is_empty());
    headers.find_map(|line| line.strip_prefix(name.as_bytes()))
}

fn commit_date(commit: &[u8]) -> Option<u64> {
    let seconds = header(commit, "committer ")?.rsplit_str(" ").nth(1)?;
    seconds.to_str().ok()?.parse().ok()
}

/// The path is written in octal, so that no byte of it has a meaning to git.
pub(crate) fn push_file(script: &mut Vec<u8>, mode: Mode, path: &[u8], content: &[u8]) {
    let path: String = path.iter().map(|byte| format!("\\{byte:03o}")).collect();
    script.push_str(format!("M {} inline \"{path}\"\n", mode.octal()));
    push_data(script, content);
}

pub(crate) fn push_data(script: &mut Vec<u8>, data: &[u8]) {
    script.push_str(format!("data {}\n", data.len()));
    script.push_str(data);
    script.push(b'\n');
}
