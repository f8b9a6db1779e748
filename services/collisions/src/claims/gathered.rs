//! The claims that were found, and what could not be read.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::claim::Claim;

#[derive(Debug, Default)]
pub struct Gathered {
    pub claims: Vec<Claim>,
    /// What could not be read, and so may hide a collision.
    pub problems: BTreeSet<Problem>,
    /// How many manifests, lists and staged folders each layer has.
    pub owners: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    pub file: String,
    /// Starts with the field or line, where there is one.
    pub problem: String,
}

impl Problem {
    pub fn new(file: &str, problem: String) -> Self {
        Problem {
            file: file.to_owned(),
            problem,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.problem)
    }
}
