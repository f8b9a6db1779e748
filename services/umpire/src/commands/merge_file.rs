//! `umpire merge-file`: a merge driver for git, in which only rules decide.

use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use bstr::{BStr, ByteSlice};
use umpire_adjudicator::policy::Policy;
use umpire_adjudicator::{Draft, Settings, draft_file};
use umpire_contracts::Sides;
use umpire_gate::Gate;
use umpire_git::{Repository, Scratch};
use umpire_handback::{Markers, Style};

use crate::config::Config;
use crate::output::one_line;
use crate::wiring;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The common ancestor's version: git's %O
    base: PathBuf,
    /// The current branch's version, which is replaced by the result: %A
    target: PathBuf,
    /// The other branch's version: %B
    source: PathBuf,
    /// The file's path in the repository: %P
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    path: PathBuf,
    /// The length of conflict markers: %L
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    marker_size: u16,
}

impl Args {
    /// Git's own result is written first, so it is what any fault leaves.
    pub(crate) fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let files = Sides {
            base: &*self.base,
            target: &*self.target,
            source: &*self.source,
        };
        let versions = files.try_map(|file| {
            fs::read(file).with_context(|| format!("cannot read {}", file.display()))
        })?;
        let by_git = umpire_git::user_merge(files, self.marker_size.into());
        // Git leaves a binary file as the target has it, and unresolved.
        let (by_git, is_clean) = match by_git {
            Err(error @ umpire_git::Error::Failed { .. }) => return Ok(self.leave(error)),
            by_git => by_git?,
        };
        self.write(&by_git)?;
        if is_clean {
            return Ok(ExitCode::SUCCESS);
        }
        let improved = std::panic::catch_unwind(|| self.improve(config, versions));
        Ok(match improved {
            Ok(Ok(is_whole)) => ExitCode::from(u8::from(!is_whole)),
            Ok(Err(error)) => self.leave(format_args!("{error:#}")),
            Err(_) => self.leave("Umpire met a fault of its own"),
        })
    }

    /// Writes what rules decide, if they decide anything, and says whether that was all.
    fn improve(&self, config: Option<&Path>, versions: Sides<Vec<u8>>) -> anyhow::Result<bool> {
        let config = Config::load(config)?;
        let settings = wiring::settings(&config)?;
        let gate = gate(&config, &settings)?;
        let draft = draft_file(self.path(), versions, &gate, &settings);
        let draft = draft.map_err(|escalation| anyhow!(escalation.detail))?;
        let Some(draft) = draft.filter(|draft| draft.decided().any(|is_decided| is_decided)) else {
            return Ok(false);
        };
        let markers = Markers {
            style: Style::of_user(Path::new("."))?,
            size: self.marker_size.into(),
        };
        self.write(&markers.render(draft.pieces.as_deref().unwrap_or_default()))?;
        self.say(summary(&draft));
        Ok(draft.is_whole())
    }

    fn write(&self, content: &[u8]) -> anyhow::Result<()> {
        let write = || {
            let target = self.target.canonicalize()?;
            let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            new.write_all(content)?;
            fs::set_permissions(&new, fs::metadata(&target)?.permissions())?;
            new.persist(&target).map_err(|error| error.error)
        };
        write().with_context(|| format!("cannot write {}", self.target.display()))?;
        Ok(())
    }

    fn leave(&self, why: impl std::fmt::Display) -> ExitCode {
        let why = why.to_string();
        let why = why
            .strip_prefix(&format!("{}: ", self.path()))
            .unwrap_or(&why);
        self.say(format!("left as git merges it: {why}"));
        ExitCode::FAILURE
    }

    fn say(&self, what: String) {
        let line = one_line(&format!("umpire: {}: {what}", self.path()));
        // The result stands whether or not anyone is listening.
        let _ = writeln!(std::io::stderr(), "{line}");
    }

    fn path(&self) -> &BStr {
        self.path.as_os_str().as_bytes().as_bstr()
    }
}

/// The operator's gate, with the additions of the commit that is checked out, if one is.
fn gate(config: &Config, settings: &Settings) -> anyhow::Result<Gate> {
    let here = Path::new(".");
    let gate = settings.gate_for(&wiring::repo_name(config, here));
    let head = Repository::open(here).and_then(|it| Ok((it.commits(["HEAD"])?, it)));
    let Ok(([head], repository)) = head else {
        return Ok(gate.clone());
    };
    let scratch = Scratch::new(&repository, &settings.workplace())?;
    Ok(Policy::at(&scratch, &head)?.tighten(gate)?)
}

fn summary(draft: &Draft) -> String {
    let decided = draft.decided().filter(|&is_decided| is_decided).count();
    match draft.decided().count() {
        1 => "rules decided its 1 hunk".to_owned(),
        all => format!("rules decided {decided} of its {all} hunks"),
    }
}
