//! Patterns for what files of several formats provide and need.

/// A command that runs a target of the Makefile at hand, and one that runs a package's script.
pub(super) const RUNS_MAKE: &str =
    r#"(?:^|[\s;&|("'@])(?:make|\$\(MAKE\))[ \t]+(?:-[jks]\w*[ \t]+)*(\w[\w./-]*)"#;
pub(super) const RUNS_SCRIPT: &str = r"\b(?:npm|pnpm|yarn|bun) run (?:-s |--silent )?(\w[\w:.-]*)";

/// A dependency in a Gradle script: by its coordinates, or by its entry in the version catalogue.
pub(super) const IN_GRADLE: &str =
    r#"^\w*(?:[iI]mplementation|[aA]pi|Only)[\s(]+(?:["']([\w.-]+):([\w.-]+)|libs\.([\w.]+))"#;
pub(super) const IN_CATALOGUE: &str = r"\blibs\.([\w.]+)";
pub(super) const JVM_IMPORT: &str = r"^import\s+(?:static\s+)?((?:[a-z]\w*\.)+)";

/// A custom property or a Sass variable. A read with a fallback needs nothing.
pub(super) const SETS_VARIABLE: &str = r"(?:^|[\s{;])((?:--|\$)[\w-]+)\s*:";
pub(super) const READS_VARIABLE: &str = r"var\(\s*(--[\w-]+)\s*\)|[\s(,:-](\$[\w-]+)";
