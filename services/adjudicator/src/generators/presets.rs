//! Ready settings for the common package managers and formatters.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// Yarn 1 has no way to write only the lockfile, and later ones refuse its options.
const YARN: &str = concat!(
    r#"aside="$(git rev-parse --absolute-git-dir)/yarn"; if grep -q '^__metadata:' yarn.lock; "#,
    r#"then YARN_INSTALL_STATE_PATH="$aside" YARN_ENABLE_GLOBAL_CACHE=true YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install --mode=update-lockfile; "#,
    r#"else yarn install --ignore-scripts --ignore-engines --non-interactive --modules-folder "$aside" && git clean -dfq -- ':(glob)**/node_modules/**'; fi"#,
);

/// A workspace's folder need not be a module's.
const GO: &str =
    "{ [ ! -e go.mod ] || go mod tidy; } && { [ ! -e go.work.sum ] || go mod download; }";

/// What a preset gives an entry that does not set it.
pub(super) trait Tool: Copy {
    fn paths(self) -> &'static [&'static str];

    fn command(self) -> &'static str;
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Formatter {
    Gofmt,
    Rustfmt,
    Prettier,
    Ruff,
}

/// A package manager. Each command keeps the pins that still fit the manifests, installs nothing
/// into the checkout, and runs no install script if the tool can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Cargo,
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Uv,
    Poetry,
    Go,
    Bundler,
}

impl Preset {
    pub const ALL: [Preset; 9] = {
        use Preset::{Bun, Bundler, Cargo, Go, Npm, Pnpm, Poetry, Uv, Yarn};
        [Cargo, Npm, Pnpm, Yarn, Bun, Uv, Poetry, Go, Bundler]
    };

    /// The one whose tool writes this file.
    pub fn of(path: &[u8]) -> Option<Preset> {
        let name = path.rsplit_str("/").next()?;
        let writes = |it: &Preset| it.paths().iter().any(|own| own.as_bytes() == name);
        Preset::ALL.into_iter().find(writes)
    }

    pub(crate) fn lockfiles(self) -> &'static [&'static str] {
        self.paths()
    }

    /// Whether the tool reads this file to write its lockfile.
    pub(crate) fn reads(self, path: &[u8]) -> bool {
        let endings: &[&str] = match self {
            Preset::Cargo => &["Cargo.toml"],
            Preset::Npm | Preset::Yarn | Preset::Bun => &["package.json"],
            Preset::Pnpm => &["package.json", "pnpm-workspace.yaml"],
            Preset::Uv | Preset::Poetry => &["pyproject.toml"],
            Preset::Go => &["go.mod", "go.work", ".go"],
            Preset::Bundler => &["Gemfile", ".gemspec", "version.rb"],
        };
        endings.iter().any(|ending| path.ends_with_str(ending))
    }
}

impl Tool for Preset {
    fn paths(self) -> &'static [&'static str] {
        match self {
            Preset::Cargo => &["Cargo.lock"],
            Preset::Npm => &["package-lock.json", "npm-shrinkwrap.json"],
            Preset::Pnpm => &["pnpm-lock.yaml"],
            Preset::Yarn => &["yarn.lock"],
            Preset::Bun => &["bun.lock", "bun.lockb"],
            Preset::Uv => &["uv.lock"],
            Preset::Poetry => &["poetry.lock"],
            Preset::Go => &["go.sum", "go.work.sum"],
            Preset::Bundler => &["Gemfile.lock"],
        }
    }

    fn command(self) -> &'static str {
        match self {
            Preset::Cargo => "cargo update --workspace",
            Preset::Npm => "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
            Preset::Pnpm => {
                "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts --ignore-pnpmfile"
            }
            Preset::Yarn => YARN,
            Preset::Bun => "bun install --lockfile-only --ignore-scripts",
            Preset::Uv => "unset UV_FROZEN UV_LOCKED; uv lock",
            Preset::Poetry => "poetry lock --no-interaction",
            Preset::Go => GO,
            Preset::Bundler => "BUNDLE_FROZEN=false bundle lock",
        }
    }
}

impl Tool for Formatter {
    fn paths(self) -> &'static [&'static str] {
        match self {
            Formatter::Gofmt => &["*.go"],
            Formatter::Rustfmt => &["*.rs"],
            Formatter::Prettier => &[
                "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue}",
                "*.{css,scss,less,html,json,jsonc,yaml,yml,md,mdx,graphql}",
            ],
            Formatter::Ruff => &["*.py", "*.pyi"],
        }
    }

    fn command(self) -> &'static str {
        match self {
            Formatter::Gofmt => r#"gofmt -w "$@""#,
            // Only Cargo tells rustfmt a file's edition, and with it the style.
            Formatter::Rustfmt => r#"for f; do (cd "${f%/*}" && cargo fmt --all) || exit; done"#,
            Formatter::Prettier => r#"prettier --write "$@""#,
            Formatter::Ruff => r#"ruff format --force-exclude --no-cache "$@""#,
        }
    }
}
