//! The ladder's input and verdict.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Two missions that are known to work in one area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LadderInput {
    /// 1 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub v: Option<u32>,
    /// The area.
    pub node: String,
    pub x: Mission,
    pub y: Mission,
    /// How many missions touch each path; 2 where none is given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub degrees: Option<BTreeMap<String, u32>>,
    /// The degree from which a file is a smell; 3 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_thin_threshold: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mission {
    pub mission: String,
    pub files: Vec<Touch>,
}

/// What one mission does to one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Touch {
    pub path: String,
    /// The caller's own word for the file. The ladder goes by the path.
    #[serde(default)]
    pub artifact_type: Option<String>,
    /// Null where they were not recorded, so that the region rung cannot clear the file.
    #[serde(default)]
    pub hunks: Option<Vec<Lines>>,
    #[serde(default)]
    pub changed_scenarios: Option<Vec<String>>,
    /// Null where they are not known, which leaves a code file hard.
    #[serde(default)]
    pub symbols: Option<TouchedSymbols>,
}

/// Both ends are included.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Lines {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TouchedSymbols {
    /// What the mission adds, changes or removes.
    pub produced: Vec<String>,
    /// What its changed lines use.
    pub consumed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LadderVerdict {
    pub node: String,
    pub collision: Hardness,
    /// The deepest rung among the files that agree with the verdict.
    pub rung: Rung,
    pub confidence: Confidence,
    pub shared_files: Vec<SharedFile>,
    /// The shared files that so many missions touch that they might be split.
    pub smells: Vec<String>,
    /// The files that stay hard only because their symbols are not known.
    pub deferrals: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SharedFile {
    pub path: String,
    pub collision: Hardness,
    pub rung: Rung,
    pub reason: Reason,
    pub shared_thin: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Hardness {
    /// The missions can run in parallel.
    Soft,
    /// One must wait for the other.
    Hard,
}

/// In order of depth.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Rung {
    File,
    Region,
    Semantic,
    Symbol,
    Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    DisjointHunks,
    DisjointScenarios,
    SameScenario,
    DisjointSymbols,
    SymbolRungDeferred,
    /// Both write one symbol.
    SymbolWaw,
    /// One reads a symbol that the other writes.
    SymbolRaw,
    NoAnchor,
}
