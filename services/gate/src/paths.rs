//! Matching paths against protected patterns.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use bstr::{BStr, BString, ByteSlice};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{GateConfig, POLICY_FILE};

/// Protected paths. A pattern matches at any depth unless it starts with `/`, in any letter case,
/// and covers all that is under a folder that it matches.
#[derive(Clone, Debug)]
pub struct Gate {
    lists: Vec<Arc<GlobSet>>,
}

/// The proof that a path may be read.
#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    path: &'a BStr,
}

#[derive(Debug, thiserror::Error)]
#[error("the protected pattern {pattern:?} is not a valid glob: {reason}")]
pub struct BadPattern {
    pattern: String,
    reason: String,
}

impl Gate {
    pub fn new(config: &GateConfig) -> Result<Gate, BadPattern> {
        Gate { lists: Vec::new() }.with(config.patterns())
    }

    /// This gate with more patterns. There is no way to take one away.
    pub fn with<'a>(
        &self,
        patterns: impl IntoIterator<Item = &'a str>,
    ) -> Result<Gate, BadPattern> {
        let mut list = GlobSetBuilder::new();
        let mut last = "";
        for pattern in patterns {
            let glob = GlobBuilder::new(&glob_of(pattern)?)
                .literal_separator(true)
                .build();
            list.add(glob.map_err(|error| BadPattern::new(pattern, error.kind()))?);
            last = pattern;
        }
        let list = (list.build()).map_err(|error| BadPattern::new(last, error.kind()))?;
        let lists = self.lists.iter().cloned().chain([Arc::new(list)]).collect();
        Ok(Gate { lists })
    }

    pub fn protects(&self, path: impl AsRef<[u8]>) -> bool {
        // An inline event's paths are not git's, so any spelling of a path has to match.
        let lower = path.as_ref().to_lowercase();
        let mut prefix = Vec::with_capacity(lower.len());
        let names = lower.split(|byte| matches!(byte, b'/' | b'\\'));
        names
            .filter(|name| !matches!(*name, b"" | b"."))
            .any(|name| {
                if !prefix.is_empty() {
                    prefix.push(b'/');
                }
                prefix.extend_from_slice(name);
                (self.lists.iter()).any(|list| list.is_match(OsStr::from_bytes(&prefix)))
            })
    }

    /// The protected ones among `paths`, sorted and each once.
    pub fn protected(&self, paths: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<BString> {
        let protected = paths.into_iter().filter(|path| self.protects(path));
        let mut protected: Vec<BString> = protected.map(|path| path.as_ref().into()).collect();
        protected.sort();
        protected.dedup();
        protected
    }

    pub fn pass<'a>(&self, path: &'a (impl AsRef<[u8]> + ?Sized)) -> Option<Pass<'a>> {
        let path = path.as_ref().as_bstr();
        (!self.protects(path)).then_some(Pass { path })
    }
}

impl<'a> Pass<'a> {
    /// The policy file is protected from merges, yet the gate needs it to know its own list.
    pub fn policy_file() -> Pass<'static> {
        Pass {
            path: POLICY_FILE.into(),
        }
    }

    pub fn path(self) -> &'a BStr {
        self.path
    }
}

impl BadPattern {
    fn new(pattern: &str, reason: impl ToString) -> BadPattern {
        BadPattern {
            pattern: pattern.to_owned(),
            reason: reason.to_string(),
        }
    }
}

fn glob_of(pattern: &str) -> Result<String, BadPattern> {
    let lower = pattern.trim().to_lowercase();
    let anchored = lower.strip_prefix("./").or(lower.strip_prefix('/'));
    let names = anchored.unwrap_or(&lower).trim_end_matches('/');
    match names.chars().next() {
        None => Err(BadPattern::new(pattern, "it names no path")),
        Some('!') => Err(BadPattern::new(pattern, "the gate has no exceptions")),
        Some(_) if anchored.is_some() => Ok(names.to_owned()),
        Some(_) => Ok(format!("**/{names}")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PROTECTED: &[&str] = &[
        ".planning/roadmap.md",
        ".env",
        ".env.local",
        "aws/credentials",
        "prod.credentials.yaml",
        "id_ed25519",
        "tls/server.pem",
        "release.keystore",
        ".claude/settings.local.json",
        ".claude/hooks/deep/guard.sh",
        "config.json",
        "chipset.yaml",
        "agents/mayor.yml",
        "skills/security-hygiene/SKILL.md",
        "ProcessContext.ts",
        "loader-context.ts",
        ".grove/records/1.json",
        "MEMORY.md",
        ".umpire.toml",
    ];

    fn default_gate() -> Gate {
        Gate::new(&GateConfig::default()).expect("valid defaults")
    }

    #[test]
    fn a_protected_path_is_protected_at_any_depth_in_any_case() {
        let gate = default_gate();
        let config = ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        };
        let folder = prop::collection::vec(any::<u8>(), 0..12);
        proptest!(config, |(path in prop::sample::select(PROTECTED), folder in folder, upper: u64)| {
            let mixed = path.bytes().enumerate().map(|(at, byte)| {
                if upper >> at & 1 == 1 { byte.to_ascii_uppercase() } else { byte }
            });
            let path: Vec<u8> = folder.into_iter().chain(*b"/").chain(mixed).collect();
            prop_assert!(gate.pass(&path).is_none(), "{:?}", path.as_bstr());
        });
    }

    #[test]
    fn ordinary_paths_pass() {
        let gate = default_gate();
        for path in [
            "src/env.rs",
            "tsconfig.json",
            "docs/planning.md",
            "keys.js",
            "agent.go",
        ] {
            assert!(gate.pass(path).is_some(), "{path}");
        }
    }

    #[test]
    fn other_spellings_of_a_path_match() {
        for path in [".claude//hooks/a", ".claude/./hooks/a", ".claude\\hooks\\a"] {
            assert!(default_gate().protects(path), "{path}");
        }
    }

    #[test]
    fn added_patterns_anchor_and_fold_case() {
        let gate = default_gate().with(["/infra/", "ÉTAT.md"]).expect("valid");
        assert!(gate.protects("infra/main.tf") && !gate.protects("docs/infra/main.tf"));
        assert!(gate.protects("a/état.md") && gate.protects(".env"));
    }

    #[test]
    fn a_pattern_that_would_protect_nothing_is_refused() {
        for pattern in ["", "!.env", "a["] {
            let error = default_gate().with([pattern]).expect_err(pattern);
            assert!(error.to_string().contains(&format!("{pattern:?}")));
        }
    }
}
