//! What kept merges from being judged, and the configuration that would let them through.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use serde::Serialize;
use umpire_adjudicator::Preset;
use umpire_contracts::Cause;
use umpire_gate::{Gate, Patterns};

/// The most files of one protected folder that get a line each.
const MOST_FILES: usize = 3;

/// One thing that ends a merge before its hunks count.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(super) struct Obstacle {
    pub(super) cause: Cause,
    /// A path, or a kind of conflict.
    pub(super) what: String,
    #[serde(skip)]
    pub(super) remedy: Option<Remedy>,
    /// The folder around a protected file, if that is what is protected.
    #[serde(skip)]
    folder: Option<BString>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Remedy {
    /// A pattern for `gate.allow`.
    Allow(String),
    Preset(Preset),
    /// A pattern for a `[[regenerate]]` whose command only the operator knows.
    Command(String),
}

#[derive(Serialize)]
pub(super) struct Advice {
    /// The conflicted merges that met any obstacle.
    pub(super) stopped: usize,
    /// Those that no setting would let through.
    pub(super) left: usize,
    /// The commonest first.
    pub(super) obstacles: Vec<Ranked>,
    /// TOML, with each line's count in a comment. Empty if nothing would help.
    pub(super) configuration: String,
    lines: Vec<Line>,
}

#[derive(Serialize)]
pub(super) struct Ranked {
    #[serde(flatten)]
    pub(super) obstacle: Obstacle,
    pub(super) merges: usize,
}

#[derive(Serialize)]
struct Line {
    /// `gate.allow`, `regenerate.preset` or `regenerate.paths`.
    key: &'static str,
    value: String,
    /// The merges that need it, and that all the lines together let through.
    merges: usize,
    /// Those that need no other line.
    alone: usize,
}

impl Obstacle {
    pub(super) fn protected(gate: &Gate, path: &BString) -> Option<Obstacle> {
        let can_be_allowed = gate.protection(path)?.can_be_allowed;
        let mut folders = path.find_iter("/").map(|slash| &path[..slash]);
        Some(Obstacle {
            folder: folders
                .find(|it| can_be_allowed && gate.protects(it))
                .map(BString::from),
            cause: Cause::PathGated,
            what: path.to_string(),
            remedy: can_be_allowed.then(|| Remedy::Allow(Patterns::exactly(path))),
        })
    }

    pub(super) fn generated(path: &BString) -> Obstacle {
        let command = || Remedy::Command(Patterns::exactly(path));
        Obstacle {
            folder: None,
            cause: Cause::GeneratedFile,
            what: path.to_str_lossy().into_owned(),
            remedy: Some(Preset::of(path).map_or_else(command, Remedy::Preset)),
        }
    }

    pub(super) fn other(cause: Cause, what: impl Into<String>) -> Obstacle {
        Obstacle {
            cause,
            what: what.into(),
            remedy: None,
            folder: None,
        }
    }

    fn widened(&self, folder: &BString) -> Obstacle {
        Obstacle {
            what: format!("{folder}/"),
            remedy: Some(Remedy::Allow(Patterns::exactly(folder))),
            ..self.clone()
        }
    }
}

impl Advice {
    pub(super) fn of<'a>(merges: impl Iterator<Item = &'a [Obstacle]>) -> Advice {
        let stopped = by_folder(&merges.filter(|it| !it.is_empty()).collect_vec());
        let counts = stopped.iter().flat_map(|it| it.iter().unique()).counts();
        let ranked = counts
            .into_iter()
            .sorted_by_key(|&(it, merges)| (Reverse(merges), it));
        let needs =
            (stopped.iter()).filter_map(|all| all.iter().map(|it| it.remedy.as_ref()).collect());
        let needs: Vec<BTreeSet<&Remedy>> = needs.collect();
        let counts = needs.iter().flatten().copied().counts().into_iter();
        let lines = counts.sorted_by_key(|&(remedy, merges)| (Reverse(merges), remedy));
        let lines = lines.map(|(remedy, merges)| {
            let (key, value) = match remedy {
                Remedy::Allow(pattern) => ("gate.allow", pattern.clone()),
                Remedy::Preset(preset) => ("regenerate.preset", umpire_text::shown::name(preset)),
                Remedy::Command(pattern) => ("regenerate.paths", pattern.clone()),
            };
            let alone = needs.iter().filter(|it| it.iter().eq([&remedy])).count();
            Line {
                key,
                value,
                merges,
                alone,
            }
        });
        let lines = lines.collect_vec();
        Advice {
            stopped: stopped.len(),
            left: stopped.len() - needs.len(),
            obstacles: Vec::from_iter(ranked.map(|(it, merges)| Ranked {
                obstacle: it.clone(),
                merges,
            })),
            configuration: configuration(&lines),
            lines,
        }
    }
}

impl Line {
    /// On one line, and with nothing in it that a terminal would act on.
    fn quoted(&self) -> String {
        let escaped = self.value.chars().map(|c| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if umpire_text::shown::one_line(&c.to_string()).chars().eq([c]) => c.to_string(),
            _ => format!("\\U{:08X}", u32::from(c)),
        });
        format!("\"{}\"", escaped.format(""))
    }

    fn count(&self) -> String {
        let noun = if self.merges == 1 { "merge" } else { "merges" };
        match self.merges - self.alone {
            0 => format!("# {} {noun}", self.merges),
            shared => format!("# {} {noun}, {shared} only with other lines", self.merges),
        }
    }
}

/// A protected folder stands for its files where they are many.
fn by_folder(merges: &[&[Obstacle]]) -> Vec<Vec<Obstacle>> {
    let all = merges.iter().copied().flatten().unique();
    let files = all.filter_map(|it| it.folder.as_ref()).counts();
    let widened = |it: &Obstacle| match &it.folder {
        Some(folder) if files[folder] > MOST_FILES => it.widened(folder),
        _ => it.clone(),
    };
    merges
        .iter()
        .map(|all| all.iter().map(widened).collect())
        .collect()
}

fn configuration(lines: &[Line]) -> String {
    let under = |key| lines.iter().filter(move |line| line.key == key);
    let allowed = under("gate.allow").map(|it| format!("  {},  {}\n", it.quoted(), it.count()));
    let allowed = Some(allowed.collect::<String>()).filter(|it| !it.is_empty());
    let gate = allowed.map(|list| {
        format!("[gate]\n# Keep only the paths that hold no secret and that agents may change.\nallow = [\n{list}]\n")
    });
    let presets = under("regenerate.preset")
        .map(|it| format!("[[regenerate]]\npreset = {}  {}\n", it.quoted(), it.count()));
    let commands = under("regenerate.paths").map(|it| {
        let (pattern, count) = (it.quoted(), it.count());
        format!("# [[regenerate]]\n# paths = [{pattern}]  {count}\n# run = \"the command that writes it\"\n")
    });
    gate.into_iter().chain(presets).chain(commands).join("\n")
}
