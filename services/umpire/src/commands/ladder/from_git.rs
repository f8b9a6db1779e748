//! The ladder's input, from two ranges of commits.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use bstr::BString;
use umpire_adjudicator::Limits;
use umpire_adjudicator::policy::Policy;
use umpire_collisions::ladder::pairing::{self, PathChange};
use umpire_collisions::ladder::touch::{self, Hunk, Revision};
use umpire_contracts::ladder::{LadderInput, Mission, Touch};
use umpire_gate::{Gate, Pass};
use umpire_git::{Change, Entry, Error, ObjectId, Renames, Repository, Scratch};

use super::node::Node;
use crate::config::Config;
use crate::wiring;

struct Reader {
    scratch: Scratch,
    gate: Gate,
    limits: Limits,
}

/// One mission's changes.
struct Range {
    head: ObjectId,
    changes: Vec<Change>,
    /// From the common base to this mission's own, by the later path.
    earlier: HashMap<BString, Change>,
}

/// Lists only the files that the missions share, since no other can affect the verdict.
pub(super) fn read(
    config: &Config,
    root: &Path,
    node: Node,
    ranges: [String; 2],
) -> anyhow::Result<LadderInput> {
    let repository = Repository::open(root)
        .with_context(|| format!("cannot open the repository at {}", root.display()))?;
    let settings = wiring::settings(config)?;
    let scratch = Scratch::new(&repository, &settings.workplace())?;
    let x = ends(&repository, &scratch, &ranges[0]).context("--x")?;
    let y = ends(&repository, &scratch, &ranges[1]).context("--y")?;
    let common = fork(&scratch, &x[0], &y[0])?;
    let mut gate = settings.gate_for(&wiring::repo_name(config, root)).clone();
    for base in [&x[0], &y[0]] {
        gate = Policy::at(&scratch, base)?.tighten(&gate)?;
    }
    let reader = Reader {
        scratch,
        gate,
        limits: settings.limits,
    };
    let touches = reader.touches(
        [reader.range(&common, x)?, reader.range(&common, y)?],
        &node,
    )?;
    let (x_files, y_files) = touches.into_iter().map(|[x, y]| (x, y)).unzip();
    let [x_name, y_name] = ranges;
    let [x, y] =
        [(x_name, x_files), (y_name, y_files)].map(|(mission, files)| Mission { mission, files });
    Ok(LadderInput {
        v: None,
        node: node.name,
        x,
        y,
        degrees: None,
        shared_thin_threshold: None,
    })
}

/// Where the commits of `A..B` start and end. What A gained since B left it is not B's work.
fn ends(repository: &Repository, scratch: &Scratch, range: &str) -> anyhow::Result<[ObjectId; 2]> {
    let (from, to) = (range.split_once("...").or(range.split_once("..")))
        .with_context(|| format!("{range:?} is not a range such as main..topic"))?;
    let [from, to] =
        repository.commits([from, to].map(|it| if it.is_empty() { "HEAD" } else { it }))?;
    Ok([fork(scratch, &from, &to)?, to])
}

fn fork(scratch: &Scratch, one: &ObjectId, other: &ObjectId) -> Result<ObjectId, Error> {
    let bases = scratch.merge_bases(one, other)?;
    bases.into_iter().next().ok_or(Error::Unrelated)
}

impl Reader {
    fn range(&self, common: &ObjectId, [base, head]: [ObjectId; 2]) -> Result<Range, Error> {
        let earlier = self.diff(common, &base)?.into_iter();
        Ok(Range {
            earlier: earlier
                .map(|change| (change.path.clone(), change))
                .collect(),
            changes: self.diff(&base, &head)?,
            head,
        })
    }

    /// Looking for renames reads files, so the gated ones are left out of that.
    fn diff(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<Change>, Error> {
        if from == to {
            return Ok(Vec::new());
        }
        let mut changes = self.scratch.diff(from, to, Renames::Ignore)?;
        changes.retain(|change| self.gate.protects(&change.path));
        let gated: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
        changes.extend(self.scratch.diff(from, to, Renames::DetectExcept(&gated))?);
        Ok(changes)
    }

    fn touches(&self, ranges: [Range; 2], node: &Node) -> Result<Vec<[Touch; 2]>, Error> {
        let paths = ranges.each_ref().map(Range::paths);
        let pairing = pairing::pair([&paths[0], &paths[1]], |mission, folder| {
            let entry = self.scratch.entry(&ranges[mission].head, folder.as_bytes());
            entry.map(|entry| entry.is_some())
        })?;
        let contested = pairing.contested.iter().filter(|path| node.holds(path));
        let mut touches: Vec<_> = contested
            .map(|path| [touch::whole(path), touch::whole(path)])
            .collect();
        for (path, [x, y]) in &pairing.edited {
            if !node.holds(path) && !paths[0][*x].from.as_ref().is_some_and(|it| node.holds(it)) {
                continue;
            }
            touches.push(
                match (
                    self.revision(&ranges[0], *x)?,
                    self.revision(&ranges[1], *y)?,
                ) {
                    (Some(x), Some(y)) => touch::of_revisions(path, [&x, &y], self.limits.syntax()),
                    _ => [touch::unread(path), touch::unread(path)],
                },
            );
        }
        Ok(touches)
    }

    /// `None` unless every version is a text that may be read.
    fn revision(&self, range: &Range, index: usize) -> Result<Option<Revision>, Error> {
        let change = &range.changes[index];
        let earlier = range.earlier.get(origin(change));
        let common = earlier.map_or(&change.old, |earlier| &earlier.old);
        let (Some(pass), Some(common), Some(old), Some(new)) = (
            self.gate.pass(&change.path),
            common,
            &change.old,
            &change.new,
        ) else {
            return Ok(None);
        };
        let (Some(before), Some(after)) = (self.text(old, pass)?, self.text(new, pass)?) else {
            return Ok(None);
        };
        if common != old && self.text(common, pass)?.is_none() {
            return Ok(None);
        }
        let hunks = |from: &Entry, to: &Entry| -> Result<Vec<Hunk>, Error> {
            let lines = self.scratch.changed_lines(&from.id, &to.id, pass)?;
            Ok(lines
                .into_iter()
                .map(|(old, new)| Hunk { old, new })
                .collect())
        };
        Ok(Some(Revision {
            before,
            after,
            hunks: hunks(old, new)?,
            since_common_base: hunks(common, old)?,
        }))
    }

    fn text(&self, entry: &Entry, pass: Pass<'_>) -> Result<Option<Vec<u8>>, Error> {
        if !entry.mode.is_file() {
            return Ok(None);
        }
        match self.scratch.blob(&entry.id, pass, self.limits.file_bytes) {
            Err(Error::TooLarge { .. }) => Ok(None),
            read => read.map(|text| Some(text).filter(|text| !text.contains(&0))),
        }
    }
}

impl Range {
    fn paths(&self) -> Vec<PathChange> {
        let paths = |change: &Change| {
            let from = self.earlier.get(origin(change)).unwrap_or(change);
            PathChange {
                from: change.old.as_ref().map(|_| origin(from).to_string()),
                to: change.new.as_ref().map(|_| change.path.to_string()),
            }
        };
        self.changes.iter().map(paths).collect()
    }
}

fn origin(change: &Change) -> &BString {
    change.old_path.as_ref().unwrap_or(&change.path)
}
