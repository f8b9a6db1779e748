//! The history that a candidate has.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// One commit whose only parent is the target.
    #[default]
    Squash,
    /// The target merged into the source: one commit whose parents are the source and the target.
    Merge,
    /// The source's commits on top of the target, each judged on its own.
    Rebase,
}

impl Shape {
    pub fn is_squash(&self) -> bool {
        *self == Shape::Squash
    }
}

impl FromStr for Shape {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Shape, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "squash" => Ok(Shape::Squash),
            "merge" => Ok(Shape::Merge),
            "rebase" => Ok(Shape::Rebase),
            _ => Err("the shapes are squash, merge and rebase"),
        }
    }
}
