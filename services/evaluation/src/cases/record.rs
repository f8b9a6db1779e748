//! Making a case from a merge that was just judged.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use sha2::{Digest, Sha256};
use umpire_adjudicator::{Opened, Repositories, Request, Settings};
use umpire_contracts::{Cause, ConflictEvent, Outcome, Parent, Side, Sides, Verdict};
use umpire_gate::Gate;
use umpire_git::{Mode, ObjectId, Renames, Scratch};
use umpire_text::shown::name;

use super::expected::Expected;
use super::files::{Blob, File, Files};
use super::format::{ANSWERS, EVENT, EXPECTED, REPOSITORY, Version};
use super::play::{Case, Player};
use super::script::Answers;

/// The most content that one case holds.
const MAX_BYTES: usize = 32 << 20;
const NAME_CHARS: usize = 60;

pub struct Recorder {
    folder: PathBuf,
    player: Player,
    repositories: Arc<dyn Repositories>,
}

/// How much of a repository a case holds. The least that gives the same outcome is kept.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// The files that the outcome names.
    Named,
    /// Every file that either side changes.
    Changed,
}

/// The merge that was judged, in its repository.
struct Original {
    scratch: Scratch,
    gate: Gate,
    commits: Sides<ObjectId>,
    file_bytes: u64,
}

impl Recorder {
    pub fn new(
        folder: &Path,
        player: Player,
        repositories: Arc<dyn Repositories>,
    ) -> anyhow::Result<Recorder> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot record in {}", folder.display()))?;
        Ok(Recorder {
            folder: folder.to_owned(),
            player,
            repositories,
        })
    }

    /// Writes a case that was seen to replay, and returns its folder. An error says why there is none.
    pub async fn record(
        &self,
        event: &ConflictEvent,
        request: Request,
        outcome: &Outcome,
    ) -> anyhow::Result<PathBuf> {
        check_recordable(outcome)?;
        ensure!(event.resolution.is_none(), "a case holds no resolution");
        let is_rebase = event.shape == umpire_contracts::Shape::Rebase;
        ensure!(!is_rebase, "a case holds no rebase");
        ensure!(
            outcome.regenerated.is_empty() && outcome.formatted.is_empty(),
            "a case holds no regenerated or formatted file"
        );
        for reach in [Reach::Named, Reach::Changed] {
            let case = Case {
                files: self.files(event, request, outcome, reach).await?,
                event: without_commits(event, outcome)?,
                answers: Answers::of(outcome),
            };
            let played = self.player.play(&case).await?;
            if is_faithful(&played.outcome, outcome) {
                return self.write(&case, &played.found);
            }
        }
        bail!(
            "the outcome rests on something that a case cannot hold, such as history, a protected file or a resolver's work"
        )
    }

    async fn files(
        &self,
        event: &ConflictEvent,
        request: Request,
        outcome: &Outcome,
        reach: Reach,
    ) -> anyhow::Result<Option<Files>> {
        if event.files.is_some() {
            return Ok(None);
        }
        let (repositories, settings) = (self.repositories.clone(), self.player.settings.clone());
        let outcome = outcome.clone();
        let read = move || {
            Original::open(&outcome, request, &*repositories, &settings)?.files(&outcome, reach)
        };
        tokio::task::spawn_blocking(read).await?.map(Some)
    }

    fn write(&self, case: &Case, expected: &Expected) -> anyhow::Result<PathBuf> {
        let mut texts = vec![
            (EVENT, serde_json::to_string_pretty(&case.event)? + "\n"),
            (EXPECTED, toml::to_string(expected)?),
        ];
        if let Some(files) = &case.files {
            texts.push((REPOSITORY, toml::to_string(files)?));
        }
        if !case.answers.is_empty() {
            texts.push((ANSWERS, toml::to_string(&case.answers)?));
        }
        // Named by its content, so that a repeat changes nothing and nothing else is overwritten.
        let digest = Sha256::digest(texts.iter().map(|(_, text)| text).join("\0"));
        let title = format!("{}-{}", case.event.repo, case.event.id);
        let plain = title
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        let plain: String = plain.take(NAME_CHARS).collect();
        let folder = self.folder.join(format!(
            "{}-{}",
            plain.trim_matches('-'),
            hex::encode(&digest[..4])
        ));
        let draft = tempfile::tempdir_in(&self.folder)?;
        for (name, text) in texts {
            fs::write(draft.path().join(name), text)?;
        }
        match fs::rename(&draft, &folder) {
            Err(error) if !folder.is_dir() => Err(error.into()),
            _ => Ok(folder),
        }
    }
}

impl Original {
    fn open(
        outcome: &Outcome,
        request: Request,
        repositories: &dyn Repositories,
        settings: &Settings,
    ) -> anyhow::Result<Original> {
        let commit = |parent: &Parent| parent.commit.as_deref().unwrap_or_default().parse();
        let commits: [ObjectId; 2] = [commit(&outcome.target)?, commit(&outcome.source)?];
        let repository = repositories
            .open(&outcome.repo, &commits)
            .map_err(anyhow::Error::msg)?;
        let tips = commits.each_ref();
        let Opened { scratch, gate, .. } =
            Opened::for_merge(&repository, &outcome.repo, settings, tips, request)?;
        let base = request.bases(&scratch, tips)?.swap_remove(0);
        let [target, source] = commits;
        Ok(Original {
            gate,
            commits: Sides {
                base,
                target,
                source,
            },
            file_bytes: settings.limits.file_bytes,
            scratch,
        })
    }

    fn files(&self, outcome: &Outcome, reach: Reach) -> anyhow::Result<Files> {
        let mut paths: BTreeSet<BString> = outcome
            .hunks
            .iter()
            .map(|hunk| hunk.path.as_str().into())
            .collect();
        if let Verdict::Escalation { escalation } = &outcome.verdict {
            paths.extend(escalation.paths.iter().map(|path| path.as_str().into()));
        }
        if let Verdict::Candidate { candidate } = &outcome.verdict {
            paths.extend(candidate.mended.iter().map(|it| it.path.as_str().into()));
        }
        if reach == Reach::Changed {
            paths.extend(paths.iter().flat_map(attribute_files).collect_vec());
            for side in Side::BOTH {
                let changes =
                    self.scratch
                        .diff(&self.commits.base, &self.commits[side], Renames::Ignore)?;
                paths.extend(changes.into_iter().map(|change| change.path));
            }
        }
        let (mut files, mut bytes) = (Vec::new(), 0);
        for path in paths {
            let versions = self
                .commits
                .each_ref()
                .try_map(|commit| self.blob(commit, &path))?;
            let present = versions
                .each_ref()
                .into_array()
                .into_iter()
                .flatten()
                .collect_vec();
            bytes += present.iter().map(|blob| blob.content.len()).sum::<usize>();
            ensure!(
                bytes <= MAX_BYTES,
                "its files hold more than {} MiB",
                MAX_BYTES >> 20
            );
            if !present.is_empty() {
                let Sides {
                    base,
                    target,
                    source,
                } = versions;
                files.push(File {
                    path: path.to_string(),
                    unchanged: None,
                    base,
                    target,
                    source,
                });
            }
        }
        Ok(Files { v: Version, files })
    }

    /// Nothing for what is absent, protected, too large or no file.
    fn blob(&self, commit: &ObjectId, path: &BString) -> anyhow::Result<Option<Blob>> {
        let entry = self.scratch.entry(commit, path)?;
        let entry = entry.filter(|entry| entry.mode.is_file() || entry.mode == Mode::Symlink);
        let (Some(entry), Some(pass)) = (entry, self.gate.pass(path)) else {
            return Ok(None);
        };
        let content = match self.scratch.blob(&entry.id, pass, self.file_bytes) {
            Err(umpire_git::Error::TooLarge { .. }) => return Ok(None),
            read => read?,
        };
        check_no_secret(&path.to_string(), &content)?;
        Ok(Some(Blob {
            mode: entry.mode,
            content,
        }))
    }
}

fn check_recordable(outcome: &Outcome) -> anyhow::Result<()> {
    let cause = match &outcome.verdict {
        Verdict::Candidate { .. } => return Ok(()),
        Verdict::Skipped { .. } => bail!("a skipped event has not been through the gate"),
        Verdict::Escalation { escalation } => escalation.cause,
    };
    match cause {
        Cause::Clash
        | Cause::Uncertain
        | Cause::SemanticConflict
        | Cause::UnsupportedConflict
        | Cause::GeneratedFile
        | Cause::NoModel => Ok(()),
        Cause::PathGated | Cause::SensitiveContent => bail!("protected content is never recorded"),
        _ => bail!("`{}` says nothing about the merge itself", name(cause)),
    }
}

/// A case holds whole files, so they are scanned whole.
fn check_no_secret(path: &str, content: &[u8]) -> anyhow::Result<()> {
    umpire_gate::sensitive(content).map_or(Ok(()), |what| bail!("{path:?} holds {what}"))
}

/// The event as a case holds it. The outcome's copy of the sides has no intent that holds a secret.
fn without_commits(event: &ConflictEvent, outcome: &Outcome) -> anyhow::Result<ConflictEvent> {
    for file in event.files.iter().flatten() {
        for text in [&file.base, &file.target, &file.source]
            .into_iter()
            .flatten()
        {
            check_no_secret(&file.path, text.as_bytes())?;
        }
    }
    let [target, source] = [&outcome.target, &outcome.source].map(|parent| Parent {
        commit: None,
        ..parent.clone()
    });
    let labels = ConflictEvent {
        target,
        source,
        files: None,
        ..event.clone()
    };
    check_no_secret(EVENT, &serde_json::to_vec(&labels)?)?;
    Ok(ConflictEvent {
        files: event.files.clone(),
        ..labels
    })
}

/// Every `.gitattributes` that could speak of the file.
fn attribute_files(path: &BString) -> Vec<BString> {
    let folders = [0]
        .into_iter()
        .chain(path.find_iter("/").map(|slash| slash + 1));
    folders
        .map(|end| [&path[..end], b".gitattributes"].concat().into())
        .collect()
}

fn is_faithful(replayed: &Outcome, original: &Outcome) -> bool {
    let mut hunks = replayed.hunks.iter().zip(&original.hunks);
    Expected::without_files(replayed) == Expected::without_files(original)
        && hunks.all(|(one, other)| one.sides == other.sides && one.options == other.options)
}
