//! Which paths are protected.

use std::sync::Arc;

use bstr::{BStr, BString, ByteSlice};

use crate::{BadPattern, GateConfig, POLICY_FILE, Patterns};

/// Protected paths: the operator's, less the operator's exceptions, and those that were added.
#[derive(Clone, Debug)]
pub struct Gate {
    protected: Arc<Patterns>,
    allowed: Arc<Patterns>,
    added: Vec<Arc<Patterns>>,
}

/// The proof that a path may be read.
#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    path: &'a BStr,
}

/// Why a path is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protection<'a> {
    pub pattern: &'a str,
    /// Whether a line in `gate.allow` would lift it.
    pub can_be_allowed: bool,
}

impl Gate {
    pub fn new(config: &GateConfig) -> Result<Gate, BadPattern> {
        Ok(Gate {
            protected: Patterns::new(config.patterns())?.into(),
            allowed: Patterns::new(config.allow.iter().map(String::as_str))?.into(),
            added: Vec::new(),
        })
    }

    /// This gate with more patterns, which no exception applies to.
    pub fn with<'a>(
        &self,
        patterns: impl IntoIterator<Item = &'a str>,
    ) -> Result<Gate, BadPattern> {
        let mut gate = self.clone();
        gate.added.push(Patterns::new(patterns)?.into());
        Ok(gate)
    }

    pub fn protects(&self, path: impl AsRef<[u8]>) -> bool {
        let path = path.as_ref();
        self.protected.covers(path) && !self.allows(path)
            || self.added.iter().any(|list| list.covers(path))
    }

    pub fn protection(&self, path: &[u8]) -> Option<Protection<'_>> {
        let added = self.added.iter().find_map(|list| list.covering(path));
        let own = || self.protected.covering(path).filter(|_| !self.allows(path));
        Some(Protection {
            pattern: added.or_else(own)?,
            can_be_allowed: added.is_none() && !is_policy_file(path),
        })
    }

    /// Whether only an exception keeps the path from being protected.
    pub fn excepts(&self, path: &[u8]) -> bool {
        self.allows(path) && self.protected.covers(path) && !self.protects(path)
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

    /// A wide exception such as `*.toml` must not let a request rewrite its repository's own gate.
    fn allows(&self, path: &[u8]) -> bool {
        self.allowed.covers(path) && !is_policy_file(path)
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

fn is_policy_file(path: &[u8]) -> bool {
    let mut names = path.split(|byte| matches!(byte, b'/' | b'\\'));
    names.any(|name| name.eq_ignore_ascii_case(POLICY_FILE.as_bytes()))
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

    fn allowing(patterns: &[&str]) -> Gate {
        let allow = patterns.iter().map(|&it| it.to_owned()).collect();
        let config = GateConfig {
            allow,
            ..GateConfig::default()
        };
        Gate::new(&config).expect("valid patterns")
    }

    #[test]
    fn an_exception_lifts_neither_an_addition_nor_the_policy_file() {
        let gate = allowing(&[".env.example", "*.toml"]);
        assert!(gate.excepts(b"web/.env.example") && gate.excepts(b"secrets.toml"));
        assert!(gate.protects(".env") && gate.protects(".umpire.toml"));
        assert!(!gate.excepts(b"Cargo.toml"));
        let gate = gate.with(["web"]).expect("valid");
        let protection = gate.protection(b"web/.env.example").expect("protected");
        assert_eq!(
            (protection.pattern, protection.can_be_allowed),
            ("web", false)
        );
    }

    #[test]
    fn the_exact_pattern_allows_its_path_and_no_neighbour() {
        let config = ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            cases: 64,
            ..ProptestConfig::default()
        };
        proptest!(config, |(folder in r"[a!*?\[\]{},Σé -]{1,6}", end in r"[b*\]{ Σ]{0,4}")| {
            let path = format!("{folder}/.env{end}");
            let gate = allowing(&[&Patterns::exactly(path.as_bytes())]);
            prop_assert!(gate.excepts(path.as_bytes()));
            let neighbours = [format!("x{path}"), format!("x/{path}"), format!("{path}x")];
            prop_assert!(neighbours.iter().all(|it| gate.protects(it)));
        });
    }

    #[test]
    fn a_pattern_that_would_protect_nothing_is_refused() {
        for pattern in ["", "!.env", "a["] {
            let error = default_gate().with([pattern]).expect_err(pattern);
            assert!(error.to_string().contains(&format!("{pattern:?}")));
        }
    }
}
