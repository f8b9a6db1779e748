//! The three versions of anything in a merge.

use std::fmt;
use std::ops::Index;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One value for each version in a merge, so that argument order cannot swap them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sides<T> {
    /// The common ancestor.
    pub base: T,
    /// The branch merged into.
    pub target: T,
    /// The merge request.
    pub source: T,
}

/// One of the two parents of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Target,
    Source,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            base: f(self.base),
            target: f(self.target),
            source: f(self.source),
        }
    }

    pub fn try_map<U, E>(self, mut f: impl FnMut(T) -> Result<U, E>) -> Result<Sides<U>, E> {
        Ok(Sides {
            base: f(self.base)?,
            target: f(self.target)?,
            source: f(self.source)?,
        })
    }

    pub fn each_ref(&self) -> Sides<&T> {
        Sides {
            base: &self.base,
            target: &self.target,
            source: &self.source,
        }
    }

    pub fn zip<U>(self, other: Sides<U>) -> Sides<(T, U)> {
        Sides {
            base: (self.base, other.base),
            target: (self.target, other.target),
            source: (self.source, other.source),
        }
    }

    /// Base, target, source.
    pub fn into_array(self) -> [T; 3] {
        [self.base, self.target, self.source]
    }

    /// The same merge in the other direction.
    pub fn swapped(self) -> Self {
        Sides {
            base: self.base,
            target: self.source,
            source: self.target,
        }
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Target => &self.target,
            Side::Source => &self.source,
        }
    }
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Target, Side::Source];

    pub fn other(self) -> Side {
        match self {
            Side::Target => Side::Source,
            Side::Source => Side::Target,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Side::Target => "target",
            Side::Source => "source",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
